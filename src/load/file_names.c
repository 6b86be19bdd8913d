/* What the profilers' file names mean. A name only proposes: the contents have the last word. */
#include "files.h"

#define AGENT_INFO "agent_info"

/* What follows an execution's prefix, longest first where one ends another. */
static const char *const companion_endings[] = {
    "counter_collection",
    "memory_copy_trace",
    "memory_copy_stats",
    "memory_allocation_trace",
    "scratch_memory_trace",
    "hip_api_trace",
    "hip_api_stats",
    "hsa_api_trace",
    "hsa_api_stats",
    "marker_api_trace",
    "marker_api_stats",
    "rccl_api_trace",
    "rccl_api_stats",
    "rocdecode_api_trace",
    "rocjpeg_api_trace",
    "hip_trace",
    "hsa_trace",
    "kernel_stats",
    "domain_stats",
    "hip_stats",
    "hsa_stats",
    "copy_stats",
    "stats",
    "results",
};

static bool take_ending(Span *name, const char *ending)
{
    if (!span_ends_with(*name, ending)) return false;
    name->length -= strlen(ending);
    return true;
}

static Span without_extension(Span path)
{
    static const char *const extensions[] = {".gz", ".zst", ".csv", ".tsv", ".txt", ".md", ".db", ".json"};
    for (size_t i = 0; i < COUNT_OF(extensions); i++)
        if (path_tail(path, 1).length > strlen(extensions[i])) take_ending(&path, extensions[i]);
    return path;
}

static Span pass_name(const File *file)
{
    static const char lead[] = "results_";
    const Span name = path_tail(span_of(file->stem), 1);
    return span_starts_with(name, lead) ? span_of(name.bytes + strlen(lead)) : name;
}

const char *file_pass_name(StringPool *strings, const File *file)
{
    return strings_intern_repaired(strings, pass_name(file));
}

static FileRole role_in_workload(Span name)
{
    if (span_is(name, "sysinfo") || span_is(name, "roofline")) return FILE_MACHINE;
    if (span_is(name, "pmc_perf")) return FILE_JOINED;
    if (span_is(name, "timestamps")) return FILE_TIMESTAMPS;
    const bool is_level = span_starts_with(name, "SQ_") || span_starts_with(name, "SQC_");
    if (is_level || span_starts_with(name, "pmc_perf_SQ")) return FILE_LEVEL_PASS;
    const size_t lead = strlen("pmc_perf_");
    return span_starts_with(name, "pmc_perf_") && name.length > lead &&
                   strspn(name.bytes + lead, "0123456789") == name.length - lead
               ? FILE_PASS
               : FILE_TRACE;
}

/* Takes an ending off a stem if it is the whole name, or follows an underscore or a point. */
static bool take_kind(Span *stem, const char *ending)
{
    Span prefix = *stem;
    if (!take_ending(&prefix, ending) ||
        !(path_tail(prefix, 1).length == 0 || take_ending(&prefix, "_") || take_ending(&prefix, ".")))
        return false;
    *stem = prefix;
    return true;
}

/* Leaves the execution's prefix in `stem`. rocprof v1 writes results.csv and results.stats.csv, where
 * rocprofv3 writes 12_results.db and 12_kernel_stats.csv. */
static FileRole role_in_execution(Span *stem)
{
    FileRole role = FILE_TRACE;
    if (take_kind(stem, AGENT_INFO)) role = FILE_MACHINE;
    for (size_t i = 0; role == FILE_TRACE && i < COUNT_OF(companion_endings); i++)
        if (!span_is(path_tail(*stem, 1), "results") && take_kind(stem, companion_endings[i]))
            role = FILE_COMPANION;
    if (role == FILE_TRACE) take_kind(stem, "kernel_trace");
    return role;
}

const char *folder_label(StringPool *strings, const char *folder)
{
    Span label = span_of(folder);
    while (take_ending(&label, "/")) continue;
    const Span last = path_tail(label, 1);
    const bool is_unnamed = last.length == 0 || span_is(last, ".") || span_is(last, "..");
    char *real = is_unnamed ? realpath(*folder ? folder : ".", NULL) : NULL;
    if (is_unnamed && !real) memory_check_errno();
    const char *interned = strings_intern(strings, real ? span_of(real) : label);
    free(real);
    return interned;
}

File file_describe(StringPool *strings, const char *path)
{
    File file = {strings_intern_text(strings, path),
                 strings_intern(strings, span_between(path, path_tail(span_of(path), 1).bytes)),
                 strings_intern(strings, without_extension(span_of(path)))};
    file.role = role_in_workload(pass_name(&file));
    Span prefix = span_of(file.stem);
    const bool in_workload = file.role != FILE_TRACE;
    if (!in_workload) file.role = role_in_execution(&prefix);
    file.label = in_workload ? folder_label(strings, file.folder) : strings_intern(strings, prefix);
    return file;
}

void file_list_machine_paths(StringPool *strings, const File *file, NameArray *paths)
{
    ARRAY_PUSH(paths, strings_printf(strings, "%ssysinfo.csv", file->folder));
    ARRAY_PUSH(paths, strings_printf(strings, "%sroofline.csv", file->folder));
    ARRAY_PUSH(paths, strings_printf(strings, "%s%s" AGENT_INFO ".csv", file->label,
                                     file->label == file->folder ? "" : "_"));
}

const char *file_scope(const File *machine)
{
    const bool is_own =
        machine->choice == FILE_LEFT_TO_ITS_NAME && span_ends_with(span_of(machine->stem), AGENT_INFO);
    return is_own ? machine->label : machine->folder;
}

bool file_describes(const File *machine, const File *file)
{
    return span_ends_with(span_of(machine->stem), AGENT_INFO) ? machine->label == file->label
                                                              : machine->folder == file->folder;
}
