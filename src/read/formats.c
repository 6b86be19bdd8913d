#include "formats.h"

#include "writing.h"

/* The first that recognises an input reads it. */
static const Format *const formats[] = {
    &database_format,           &rocprof_json_format, &rocprof_format, &rocprof_activities_format,
    &rocprof_statistics_format, &ncu_format,          &nsys_format,    &sysinfo_format,
    &agent_info_format,         &ceilings_format,     &mummi_format,   &power_groups_format,
    &power_events_format,       &papi_json_format,    &likwid_format,  &perf_format,
    &number_table_format, /* last, as it takes almost any table */
};

const Format *format_for(const Input *input)
{
    if (is_code_or_prose(input->head)) return NULL;
    for (size_t i = 0; i < COUNT_OF(formats); i++)
        if (formats[i]->recognises(input)) return formats[i];
    return NULL;
}
