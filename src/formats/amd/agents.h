/* Turns rocprofv3's agents, from CSV, rocpd or JSON, into a machine. */
#pragma once

#include <countertop/io/format.h>

typedef enum AgentProperty {
    AGENT_NAME, /* gfx942 for a GPU; this and the next are text */
    AGENT_PRODUCT_NAME,
    AGENT_DEVICE_ID,
    AGENT_CU_COUNT,
    AGENT_SIMD_PER_CU,
    AGENT_NUM_XCC,
    AGENT_NUM_SHADER_BANKS,
    AGENT_MAX_WAVES_PER_CU,
    AGENT_WAVE_FRONT_SIZE,
    AGENT_MAX_ENGINE_CLK_FCOMPUTE,
    AGENT_PROPERTY_COUNT,
} AgentProperty;

/* A CPU or a GPU. A zeroed one has no properties. */
typedef struct Agent {
    Value properties[AGENT_PROPERTY_COUNT];
    bool used; /* it is known to have run dispatches */
} Agent;

typedef ARRAY(Agent) AgentArray;

/* rocprofv3's own, such as cu_count. */
const char *agent_property_name(AgentProperty property);

/* The machine of the GPUs that were used, or of all if none is marked; CPUs are passed over. Where those
 * differ it has only what they share, with a notice. It is checked against the known GPUs. */
Machine agents_describe(const Agent *agents, size_t count, const Input *input);
