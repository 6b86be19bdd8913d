#include "targets.h"

#include "sandbox.h"
#include <countertop/load/formats.h>

#include <stdio.h>

enum { INPUTS_PER_ENGINE = 1000 };

static const Target targets[] = {
    {"formula", fuzz_formula, "formulas", "formula/{lexer,syntax,compile}.c base/units.c"},
    {"commands", fuzz_commands, "commands",
     "ui/{actions,commands,keymap,config/saved_view,editing}.c ui/panes/pane_table.c draw/theme.c "
     "formula/{catalog,rule}.c model/machine_catalog.c "
     "view/view.c"},
    {"keys", fuzz_keys, "keys", "../tests/ui/test_robustness.c"},
    {"database",
     fuzz_reader,
     "files",
     "load/databases.c formats/amd/{rocpd,rpd,rocprof_database}.c formats/nvidia/nsys_database.c "
     "model/range_names.c",
     {&database_format}},
    {"json",
     fuzz_reader,
     "files",
     "{io,formats/*}/*json*.c formats/amd/agents.c",
     {&rocprof_json_format, &papi_json_format}},
    {"trace", fuzz_reader, "files", "formats/pytorch/*.[ch]", {&kineto_format, &chrome_trace_format}},
    {"power",
     fuzz_reader,
     "files",
     "formats/power/power{,_files,_tables}.c",
     {&power_groups_format, &power_events_format}},
    {"events", fuzz_reader, "files", "formats/pmu/*.c", {&pmu_events_format}},
    {"mummi", fuzz_reader, "files", "formats/mummi/mummi*.c", {&mummi_format}},
    {"perf", fuzz_reader, "files", "formats/cpu/perf*.c model/event_names.c", {&perf_format}},
    {"likwid", fuzz_reader, "files", "formats/cpu/likwid*.c", {&likwid_format}},
    {"nvidia",
     fuzz_reader,
     "files",
     "formats/nvidia/*.c io/log_lines.c",
     {&ncu_format, &nsys_format, &nsys_calls_format}},
    {"nvidia-text",
     fuzz_reader,
     "files",
     "formats/nvidia/{*_text,text_columns}.c",
     {&ncu_text_format, &nsys_text_format}},
    {"machine",
     fuzz_reader,
     "files",
     "formats/amd/{sysinfo,agent*,ceilings,description}.c",
     {&sysinfo_format, &agent_info_format, &ceilings_format}},
    {"rocprof",
     fuzz_reader,
     "files",
     "formats/amd/rocprof{,_columns,_text}.c model/dispatches.c",
     {&rocprof_format, &rocprof_text_format}},
    {"activities",
     fuzz_reader,
     "files",
     "formats/amd/rocprof_{activities,operations,statistics,tables}.c model/activities.c",
     {&rocprof_activities_format, &rocprof_operations_format, &rocprof_statistics_format}},
    {"table",
     fuzz_reader,
     "files",
     "formats/table/*.c catalog/schema/table.txt",
     {&operator_list_format, &number_table_format}},
    {"stream", fuzz_stream, "files", "io/{bytes,decoder}.c"},
    {"folder", fuzz_folder, "folders", "load/*.c"},
};

const Target *target_at(size_t index)
{
    return index < COUNT_OF(targets) ? &targets[index] : NULL;
}

const Target *target_named(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(targets); i++)
        if (strcmp(targets[i].name, name) == 0) return &targets[i];
    return NULL;
}

/* Reading the catalog takes longer than most inputs do, so they share an engine until its strings pile up. */
static const Engine *shared_engine(void)
{
    static Engine *engine;
    static size_t uses;
    if (uses++ % INPUTS_PER_ENGINE == 0) {
        if (engine) engine_delete(engine);
        engine = engine_new(1, CACHE_BYTES);
    }
    return engine;
}

void target_run(const Target *target, Span input, bool thorough)
{
    sandbox_enter();
    target->run(&(Trial){target, shared_engine(), input, thorough});
    sandbox_leave();
}

bool target_takes(const Target *target, Span seed)
{
    if (strcmp(target->seeds, "files") != 0) return true;
    sandbox_enter();
    const bool taken = reader_takes(&(Trial){target, shared_engine(), seed});
    sandbox_leave();
    return taken;
}

Text file_text(const char *path)
{
    FILE *file = fopen(path, "re");
    if (!file) {
        perror(path);
        exit(EXIT_FAILURE);
    }
    Text text = {0};
    char piece[4096];
    for (size_t got = 0; (got = fread(piece, 1, sizeof piece, file)) > 0;)
        text_append(&text, (Span){piece, got});
    fclose(file);
    return text;
}
