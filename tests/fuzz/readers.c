/* Targets that load their input. Columns are lazy, so they go on to run and export views. */
#include "sandbox.h"
#include "targets.h"
#include <countertop/load/formats.h>

#include <countertop/base/utf8.h>
#include <countertop/export/report.h>
#include <countertop/load/recognition.h>

#include <fcntl.h>
#include <unistd.h>

#define INPUT_FILE "in/input"

enum { VIEWS_PER_INPUT = 2, MOST_PROFILES = 3 };

/* These are run besides each view as it comes. */
static const Query variations[] = {
    {"kernels", .by = "family,grid", .detailed = true},
    {"dispatches", .sort = "-duration_ns"},
    {"dispatches", .columns = "lane,gap_ns,unrecorded_ns,startup,occurrence,exposed_ns,time"},
    {"channels", .by = "dispatch", .scale = "log", .fold_xcds = true},
    {"channels", .across = "rank"},
    {"channels", .across = "run"},
    {"timeline", .metric = "duration_ns"},
    {"runs", .per = "cycle"},
    {"runs", .by = "rank"},
    {"metrics", .per = "second"},
    {"correlate", .metric = "duration_ns"},
    {"correlate", .metric = "ipc"},
    {"plan", .plan = "PM_CYC,PM_INST_CMPL"},
    {"plan", .plan = "PAPI_TOT_CYC,PAPI_L1_DCM"},
};

#define DISPATCHES                                                                                       \
    "Agent_Id,Kernel_Name,Start_Timestamp,End_Timestamp,GRBM_GUI_ACTIVE,SQ_WAVES,SQ_INSTS_VALU_FMA_F32," \
    "TCC_EA_RDREQ_sum,TCC_REQ[0],TCC_REQ[1]\n1,a,10,30,5,4,64,2,1,2\n2,b,40,90,7,8,0,6,3,9\n"
#define GROUPS                                                                                           \
    "{ Number of groups\n1\n#0,0,0,first,Apples\n##0A,0A\n00000000,00000000,00000000,00000000\nAll the " \
    "apples\n"

/* Formats whose files matter only to another file, the `user`, which finds them by name. */
static const struct {
    const Format *format;
    const char *name;
    const char *user;
    const char *text;
} companions[] = {
    {&sysinfo_format, "in/sysinfo.csv", "in/pmc_perf.csv", DISPATCHES},
    {&ceilings_format, "in/roofline.csv", "in/pmc_perf.csv", DISPATCHES},
    {&agent_info_format, "in/1_agent_info.csv", "in/1_kernel_trace.csv", DISPATCHES},
    {&power_events_format, "in/events", "in/groups", GROUPS},
};

ProfileArray trial_load(const Trial *trial, const char *path, ReadOptions options)
{
    ProfileArray profiles = {0};
    const LoadRequest request = {trial->engine, &path,    1, options, notices_new(trial->engine->strings),
                                 profiles_keep, &profiles};
    Task task = engine_task(trial->engine, NULL);
    if (!load_profiles(&request, &task) && task.error.message[0] == '\0') abort(); /* it must say why */
    notices_release(request.skipped);
    return profiles;
}

static ssize_t discard(void *cookie, const char *bytes, size_t length)
{
    return (ssize_t)length;
}

void trial_export(const Trial *trial, Profile *profile, const Query *query, uint64_t choice)
{
    Task task = engine_task(trial->engine, NULL);
    const View *view = view_find(query->view);
    if (!view_fits(view, profile) || !view_accepts(view, query, &task.error)) return;
    ARRAY(const ExportFormat *) formats = {0};
    for (size_t i = 0; export_format_at(i); i++)
        if (export_accepts(export_format_at(i), query, &(Error){0}))
            ARRAY_PUSH(&formats, export_format_at(i));
    for (size_t i = 0; i < formats.count; i++) {
        if (!trial->thorough && i != choice % formats.count) continue;
        const ExportSetup setup = export_setup(formats.items[i], choice >> 8 & 1);
        Report *report = export_format_is_report(setup.format) ? report_new() : NULL;
        Result *result = report ? report_add(report, trial->engine, profile, query, &task)
                                : export_query(&setup, trial->engine, profile, query, &task);
        const Output output = {fopencookie(NULL, "w", (cookie_io_functions_t){.write = discard}), "nowhere"};
        if (result && report) report_write(report, &setup, NULL, &output, &task);
        if (result && !report) export_result(result, NULL, &setup, &output, &task);
        fclose(output.stream);
        report_delete(report);
        if (!result) break;
        result_release(result);
    }
    free(formats.items);
}

static void run_views(const Trial *trial, Profile *loaded)
{
    Profile *profile = profile_against(loaded, loaded, NULL);
    ARRAY(Query) queries = {0};
    for (size_t i = 0; view_at(i); i++)
        if (view_fits(view_at(i), profile)) ARRAY_PUSH(&queries, (Query){view_at(i)->name});
    for (size_t i = 0; i < COUNT_OF(variations); i++)
        if (view_fits(view_find(variations[i].view), profile)) ARRAY_PUSH(&queries, variations[i]);
    uint64_t choice = hash_span(trial->input);
    for (size_t i = 0; i < (trial->thorough ? queries.count : VIEWS_PER_INPUT); i++) {
        choice = hash_mix(choice, i);
        Query query = queries.items[trial->thorough ? i : (choice >> 32) % queries.count];
        query.limit = SIZE_MAX;
        trial_export(trial, strcmp(query.view, "compare") == 0 ? profile : loaded, &query, choice);
    }
    Task task = engine_task(trial->engine, NULL);
    profile_check(loaded, &task);
    free(queries.items);
    profile_release(profile);
}

static void load_and_view(const Trial *trial, const char *path)
{
    const uint64_t choice = hash_span(trial->input);
    ProfileArray profiles =
        trial_load(trial, path, (ReadOptions){.progressive = choice & 1, .wants_lanes = choice & 2});
    for (size_t i = 0; i < MIN(profiles.count, MOST_PROFILES); i++) run_views(trial, profiles.items[i]);
    profiles_done(&profiles);
}

/* Writes the input's file. NULL if no format recognises it. */
static const Format *format_of(const Trial *trial)
{
    sandbox_write(INPUT_FILE, trial->input);
    Task task = engine_task(trial->engine, NULL);
    Input input = {trial->engine, &(ReadOptions){0}};
    const Format *format = NULL;
    if (input_open(&input, &task, INPUT_FILE)) input_recognise(&input, &format, &task.error);
    input_close(&input);
    return format;
}

static bool is_own(const Target *target, const Format *format)
{
    for (size_t i = 0; format && i < COUNT_OF(target->formats); i++)
        if (target->formats[i] == format) return true;
    return false;
}

bool reader_takes(const Trial *trial)
{
    if (trial->target->formats[0]) return is_own(trial->target, format_of(trial));
    /* A stream is any that is not text, and one in 16 of the others. */
    return format_of(trial) && (!utf8_is_valid(trial->input) || hash_span(trial->input) % 16 == 0);
}

void fuzz_reader(const Trial *trial)
{
    const Format *format = format_of(trial);
    if (!is_own(trial->target, format)) return;
    const char *path = INPUT_FILE;
    for (size_t i = 0; i < COUNT_OF(companions); i++) {
        if (companions[i].format != format) continue;
        if (trial->thorough || hash_span(trial->input) >> 8 & 1) load_and_view(trial, path);
        rename(INPUT_FILE, companions[i].name);
        sandbox_write(path = companions[i].user, span_of(companions[i].text));
    }
    load_and_view(trial, path);
}

/* Compressed, UTF-16 or plain: as a file, and through a pipe. */
void fuzz_stream(const Trial *trial)
{
    if (trial->thorough || hash_span(trial->input) >> 8 & 1) {
        sandbox_write(INPUT_FILE, trial->input);
        load_and_view(trial, INPUT_FILE);
        if (!trial->thorough) return;
    }
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0 || fcntl(ends[1], F_SETFL, O_NONBLOCK) != 0) abort();
    if (write(ends[1], trial->input.bytes, trial->input.length) < 0) abort(); /* as much as the pipe holds */
    dup2(ends[0], STDIN_FILENO);
    close(ends[0]);
    close(ends[1]);
    load_and_view(trial, "-");
}

/* The input is what `head` prints of several files: each follows a line "==> PATH <==". */
void fuzz_folder(const Trial *trial)
{
    static const char mark[] = "==> ";
    Text path = {0};
    const char *end = trial->input.bytes + trial->input.length;
    for (const char *next = memmem(trial->input.bytes, trial->input.length, mark, strlen(mark)); next;) {
        Span rest = span_between(next + strlen(mark), end);
        Span name;
        if (!span_next_word(&rest, &name)) break;
        text_clear(&path);
        text_printf(&path, "in/%.*s", (int)name.length, name.bytes);
        span_next_line(&rest, &name);
        next = memmem(rest.bytes, rest.length, mark, strlen(mark));
        sandbox_write(text_string(&path),
                      next && next > rest.bytes ? span_between(rest.bytes, next - 1) : rest);
    }
    text_done(&path);
    load_and_view(trial, "in");
}
