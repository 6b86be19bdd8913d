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

/* Behind a script, only whole lines of counts show a log, since the script may name what a profiler prints.
 */
static const Format *format_behind_script(const Input *input)
{
    Input log = *input;
    log.head = after_shell_quotations(input->head);
    if (likwid_format.recognises(&log)) return &likwid_format;
    return perf_has_counts(log.head) ? &perf_format : NULL;
}

const Format *format_for(const Input *input)
{
    if (is_code_or_prose(input->head)) return format_behind_script(input);
    for (size_t i = 0; i < COUNT_OF(formats); i++)
        if (formats[i]->recognises(input)) return formats[i];
    return NULL;
}
