#include "agents.h"

#include "description.h"

static const struct {
    const char *name;
    ConstantId constant; /* CONSTANT_COUNT for none */
} properties[AGENT_PROPERTY_COUNT] = {
    [AGENT_NAME] = {"name", CONSTANT_ARCH},
    [AGENT_PRODUCT_NAME] = {"product_name", CONSTANT_COUNT},
    [AGENT_DEVICE_ID] = {"device_id", CONSTANT_COUNT},
    [AGENT_CU_COUNT] = {"cu_count", CONSTANT_CU_COUNT},
    [AGENT_SIMD_PER_CU] = {"simd_per_cu", CONSTANT_SIMD_PER_CU},
    [AGENT_NUM_XCC] = {"num_xcc", CONSTANT_XCD_COUNT},
    [AGENT_NUM_SHADER_BANKS] = {"num_shader_banks", CONSTANT_SE_COUNT},
    [AGENT_MAX_WAVES_PER_CU] = {"max_waves_per_cu", CONSTANT_WAVES_PER_CU},
    [AGENT_WAVE_FRONT_SIZE] = {"wave_front_size", CONSTANT_WAVE_SIZE},
    [AGENT_MAX_ENGINE_CLK_FCOMPUTE] = {"max_engine_clk_fcompute", CONSTANT_CLOCK_MHZ},
};

const char *agent_property_name(AgentProperty property)
{
    return properties[property].name;
}

static bool is_gpu(const Agent *agent)
{
    const Value name = agent->properties[AGENT_NAME];
    return name.tag == VALUE_TEXT && span_starts_with(span_of(name.text), "gfx");
}

/* Keeps the properties that the GPUs in question agree on, and says whether they agree on all. */
static bool find_shared(const Agent *agents, size_t count, Agent *shared)
{
    bool any_used = false;
    for (size_t i = 0; i < count; i++) any_used |= is_gpu(&agents[i]) && agents[i].used;
    bool first = true;
    bool alike = true;
    for (size_t i = 0; i < count; i++) {
        if (!is_gpu(&agents[i]) || (any_used && !agents[i].used)) continue;
        if (first) *shared = agents[i];
        first = false;
        for (size_t k = 0; k < AGENT_PROPERTY_COUNT; k++) {
            if (value_compare(shared->properties[k], agents[i].properties[k]) == 0) continue;
            shared->properties[k] = value_missing();
            alike &= properties[k].constant == CONSTANT_COUNT;
        }
    }
    return alike;
}

Machine agents_describe(const Agent *agents, size_t count, const Input *input)
{
    Agent shared = {0};
    if (!find_shared(agents, count, &shared))
        notices_add(
            input->notices, input->path, 0,
            "the GPUs differ, so the machine has only the constants that they share; --machine NAME or "
            "--set NAME=VALUE supplies the rest");
    const Value product = shared.properties[AGENT_PRODUCT_NAME];
    Description description = {input, .product = product.tag == VALUE_TEXT ? product.text : NULL,
                               .chip_id = shared.properties[AGENT_DEVICE_ID]};
    for (size_t i = 0; i < AGENT_PROPERTY_COUNT; i++)
        if (properties[i].constant != CONSTANT_COUNT)
            description_set(&description, properties[i].constant, shared.properties[i]);
    return description_check(&description);
}
