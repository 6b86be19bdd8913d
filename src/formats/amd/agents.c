#include "agents.h"

#include "description.h"

static const struct {
    const char *name;
    const char *constant; /* NULL for none */
} properties[AGENT_PROPERTY_COUNT] = {
    [AGENT_NAME] = {"name", "arch"},
    [AGENT_PRODUCT_NAME] = {"product_name"},
    [AGENT_DEVICE_ID] = {"device_id"},
    [AGENT_CU_COUNT] = {"cu_count", "cu_count"},
    [AGENT_SIMD_PER_CU] = {"simd_per_cu", "simd_per_cu"},
    [AGENT_NUM_XCC] = {"num_xcc", "xcd_count"},
    [AGENT_NUM_SHADER_BANKS] = {"num_shader_banks", "se_count"},
    [AGENT_MAX_WAVES_PER_CU] = {"max_waves_per_cu", "waves_per_cu"},
    [AGENT_WAVE_FRONT_SIZE] = {"wave_front_size", "wave_size"},
    [AGENT_MAX_ENGINE_CLK_FCOMPUTE] = {"max_engine_clk_fcompute", "clock_mhz"},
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
            alike &= !properties[k].constant;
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
        if (properties[i].constant)
            description_set(&description, properties[i].constant, shared.properties[i]);
    return description_check(&description);
}
