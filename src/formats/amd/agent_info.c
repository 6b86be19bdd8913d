/* agent_info.csv of rocprofv3: a row for each CPU and GPU. */
#include "agents.h"
#include "description.h"

#include <countertop/io/format.h>

static bool is_header(const Fields *fields)
{
    return fields_include(fields, "Agent_Type") && fields_include(fields, agent_property_name(AGENT_NAME)) &&
           fields_include(fields, agent_property_name(AGENT_CU_COUNT));
}

static const HeaderTest header_test = {"Agent_Type", is_header};

static bool recognises(const Input *input)
{
    return csv_has_header(input, &header_test);
}

static Machine describe(const NamedCsv *csv, const Input *input)
{
    const size_t count = csv->records->row_count;
    Agent *agents = memory_zeroed(count, sizeof *agents);
    for (size_t row = 0; row < count; row++)
        for (size_t i = 0; i < AGENT_PROPERTY_COUNT; i++)
            agents[row].properties[i] = block_get(csv->values[i], row);
    const Machine machine = agents_describe(agents, count, input);
    free(agents);
    return machine;
}

static bool read_agents(const Input *input, Task *task)
{
    WantedField wanted[AGENT_PROPERTY_COUNT];
    for (AgentProperty i = 0; i < AGENT_PROPERTY_COUNT; i++)
        wanted[i] =
            (WantedField){agent_property_name(i), i <= AGENT_PRODUCT_NAME ? FIELD_TEXT : FIELD_NUMBER};
    return description_read(&(NamedCsvForm){&header_test, wanted, AGENT_PROPERTY_COUNT}, describe, input,
                            task);
}

static const NameRule file_names[] = {{"agent_info", NAME_ENDING, FILE_MACHINE, ".csv"}, {0}};

const Format agent_info_format = {"agent_info.csv", recognises, read_agents, .when_alone = DESCRIPTION_ALONE,
                                  .file_names = file_names};
