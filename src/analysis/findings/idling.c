/* The time in which a GPU ran no kernel: copies, long pauses, and stretches in which launching cannot keep
 * up. */
#include "finder.h"

#include <countertop/analysis/time/lanes.h>
#include <countertop/analysis/time/startup.h>
#include <countertop/model/reading.h>

#include <inttypes.h>

enum {
    PAUSE_NS = 100000, /* a shorter gap is that of a launch */
    STRETCH_DISPATCHES = 32,
    LEAST_DISPATCHES = 8,
    LEAST_PAUSED_NS = 1000000,
    LEAST_PERCENT = 5,            /* of the time from start-up on */
    MOST_UNRECORDED_PERCENT = 10, /* of the same, for a trace that has not been cut down */
};

#define RULES "idle-gpu launch-bound exposed-copies"

static const Topic exposed_copies = {
    "exposed-copies", "GPUs",
    "Keep the data on the GPU between kernels, or copy the next piece on another stream while a kernel runs.",
    "timeline"};
static const Topic idle_gpu = {"idle-gpu", "GPUs",
                               "Trace the API calls and copies too, to see what the host does meanwhile, and "
                               "queue the next work before that.",
                               "timeline"};
static const Topic launch_bound = {
    "launch-bound", "GPUs",
    "Fuse the short kernels, replay them as a graph, or stop synchronising between them.", "timeline"};

/* The advice for a trace that has the host's API calls. */
static const char idle_beside_calls[] =
    "The timeline shows which API calls the host makes meanwhile; between them it computes or does I/O. "
    "Queue the next work before that.";
static const char launches_beside_calls[] =
    "Tracing API calls widens such gaps, so check with a trace of kernels alone. Then fuse the short "
    "kernels, replay them as a graph, or stop synchronising between them.";

/* What the trace has beside its kernels. */
typedef struct Others {
    Lane *copies; /* by recording, since traces do not say which GPU a copy belongs to */
    Lane *work;   /* likewise the fills and whole graphs, which are computing */
    bool has_api_calls;
    NameArray host_bound; /* the GPUs whose gaps that finding explains */
} Others;

/* Dispatches in a row, with the gaps before them. */
typedef struct Stretch {
    size_t count;
    int64_t start;
    int64_t end;
    int64_t idle;
    int64_t work; /* the time in which its kernels ran */
    uint32_t row; /* of its last dispatch */
} Stretch;

/* Stretches of one kind, added up. */
typedef struct Idling {
    size_t count;
    int64_t length;
    int64_t idle;
    int64_t work;
    Stretch latest;
    Stretch worst;
} Idling;

typedef struct Survey {
    size_t dispatches;
    int64_t length;
    int64_t unrecorded;
    int64_t gaps;
    Idling copies; /* here `idle` is the time in which a copy ran and no kernel did */
    Idling pauses;
    Idling launches;
} Survey;

static void add_stretch(Idling *idling, Stretch stretch)
{
    idling->count += stretch.count;
    idling->length += stretch.end - stretch.start;
    idling->idle += stretch.idle;
    idling->work += stretch.work;
    const Stretch latest = idling->latest;
    idling->latest = latest.count > 0 && latest.end == stretch.start
                         ? (Stretch){latest.count + stretch.count, latest.start, stretch.end,
                                     latest.idle + stretch.idle, .row = stretch.row}
                         : stretch;
    if (idling->latest.idle > idling->worst.idle) idling->worst = idling->latest;
}

/* The gap before a kernel's first call goes to loading its code. */
static bool is_first_call(const Lane *lane, const Activity *call)
{
    return lane_first_call(lane, call->kernel) == (size_t)(call - lane->activities.items);
}

/* Gives the part of the gap in which no copy ran either. */
static int64_t add_gap(Survey *survey, const Lane *copies, const Lane *work, int64_t from,
                       const Activity *next)
{
    const int64_t to = next->start;
    const int64_t copied = copies->activities.count > 0 ? lane_busy_between(copies, from, to) : 0;
    const int64_t worked = work->activities.count > 0 ? lane_busy_between(work, from, to) : 0;
    const int64_t idle = MAX(to - from - copied - worked, 0);
    survey->gaps += to - from - worked;
    if (copied > 0) add_stretch(&survey->copies, (Stretch){1, from, to, copied, .row = next->row});
    if (idle >= PAUSE_NS) add_stretch(&survey->pauses, (Stretch){1, from, to, idle, .row = next->row});
    return idle;
}

/* A gap belongs to the dispatch that ends it, and counts if that is selected. */
static Survey survey_device(const Device *device, const Lane *copies, const Lane *work, const RowSet *rows)
{
    const Recording *recording = device->lanes->recording;
    Survey survey = {0};
    Stretch stretch = {0};
    int64_t latest_end = -1;
    Sweep sweep = sweep_from(device, 0);
    for (const Activity *call = NULL; (call = sweep_next(&sweep)) != NULL;) {
        const int64_t from = latest_end;
        latest_end = MAX(latest_end, call->end);
        const bool counts = from >= recording->startup->end && row_set_has(rows, call->row) &&
                            (call->start - from < PAUSE_NS || !is_first_call(sweep.lane, call));
        const int64_t gap = counts ? MAX(call->start - from, 0) : 0;
        const bool is_known = recording->unrecorded.activities.count == 0 || gap == 0 ||
                              lane_busy_between(&recording->unrecorded, from, call->start) == 0;
        survey.dispatches += counts;
        survey.length += counts ? latest_end - from : 0;
        survey.unrecorded += is_known ? 0 : gap;
        const int64_t idle = is_known && gap > 0 ? add_gap(&survey, copies, work, from, call) : 0;
        if (!counts || !is_known || gap >= PAUSE_NS) {
            stretch = (Stretch){0};
            continue;
        }
        stretch = (Stretch){stretch.count + 1,   stretch.count > 0 ? stretch.start : from, latest_end,
                            stretch.idle + idle, stretch.work + (latest_end - from - gap), call->row};
        if (stretch.count < STRETCH_DISPATCHES) continue;
        if (stretch.idle > stretch.end - stretch.start - stretch.idle) add_stretch(&survey.launches, stretch);
        stretch = (Stretch){0};
    }
    sweep_done(&sweep);
    return survey;
}

static Finding *add_idling(Findings *findings, const Topic *topic, const Lanes *lanes, const Device *device,
                           const Survey *survey, const Idling *idling, const char *state)
{
    Finding *finding = findings_add(findings, topic, device->lanes[0].gpu, (double)idling->idle);
    finding->place =
        (FindingPlace){.rank = lanes->of_job ? value_integer(device->lanes->rank) : value_missing(),
                       .row = value_integer(idling->worst.row),
                       .gpu = value_text(device->lanes[0].gpu),
                       .from = value_integer((Integer)idling->worst.start - findings->origin),
                       .to = value_integer((Integer)idling->worst.end - findings->origin)};
    text_printf(&finding->headline, "%s for %s of its time after start-up", state,
                label_share((double)idling->idle, (double)survey->length).text);
    const Integer margin = (idling->worst.end - idling->worst.start) / 4;
    if (lanes->of_job)
        text_printf(&finding->where, "%s == %" PRId64 " && ", lanes->rank_column, device->lanes->rank);
    text_printf(&finding->where, "%s >= ", lanes_end_formula(lanes));
    value_append_exact(&finding->where, value_integer(idling->worst.start - margin));
    text_printf(&finding->where, " && %s <= ", lanes_start_formula(lanes));
    value_append_exact(&finding->where, value_integer(idling->worst.end + margin));
    return finding;
}

static bool is_material(int64_t part, const Survey *survey, int percent)
{
    return part > 0 && (Integer)100 * part >= (Integer)percent * survey->length;
}

static void report(Findings *findings, const Lanes *lanes, const Device *device, const Survey *survey,
                   const Others *others)
{
    Topic idle = idle_gpu;
    Topic launch = launch_bound;
    if (others->has_api_calls) {
        idle.advice = idle_beside_calls;
        launch.advice = launches_beside_calls;
    }
    const Idling *copies = &survey->copies;
    if (copies->idle >= LEAST_PAUSED_NS && is_material(copies->idle, survey, LEAST_PERCENT))
        text_printf(
            &add_idling(findings, &exposed_copies, lanes, device, survey, copies, "waiting for copies")
                 ->evidence,
            "Copies fill %s of the %s between its kernels, which is %s of its %s after start-up.",
            label_duration(copies->idle).text, label_duration(survey->gaps).text,
            label_real(100 * (double)copies->idle / (double)survey->length, UNIT_PERCENT).text,
            label_duration(survey->length).text);
    for (size_t i = 0; i < others->host_bound.count; i++)
        if (others->host_bound.items[i] == device->lanes->gpu) return;
    const Idling *pauses = &survey->pauses;
    if (pauses->idle >= LEAST_PAUSED_NS && is_material(pauses->idle, survey, LEAST_PERCENT))
        text_printf(
            &add_idling(findings, &idle, lanes, device, survey, pauses, "idle in long pauses")->evidence,
            "Start-up and first calls aside, it runs no kernel%s for %s of %s (%s), in %s of 100 µs or "
            "more; the longest lasts %s.",
            copies->count > 0 ? " or copy" : "", label_duration(pauses->idle).text,
            label_duration(survey->length).text,
            label_real(100 * (double)pauses->idle / (double)survey->length, UNIT_PERCENT).text,
            label_plural(pauses->count, "pause", "pauses").text, label_duration(pauses->worst.idle).text);
    const Idling *launches = &survey->launches;
    if (is_material(launches->idle, survey, LEAST_PERCENT))
        text_printf(
            &add_idling(findings, &launch, lanes, device, survey, launches, "waiting between short kernels")
                 ->evidence,
            "For %s it waits more than it works: %s dispatches run %s each, with %s between them.",
            label_duration(launches->length).text, label_count(launches->count).text,
            label_duration(launches->work / (int64_t)launches->count).text,
            label_duration(launches->idle / (int64_t)launches->count).text);
}

static bool gather_others(const Lanes *lanes, Others *others, Task *task)
{
    Lane *copies = others->copies;
    for (size_t i = 0; i < lanes->lanes.count; i++) {
        const Lane *lane = &lanes->lanes.items[i];
        others->has_api_calls |= lane->kind == LANE_API_CALLS;
        if (lane->gpu || !lane_is_gpu_work(lane)) continue;
        Lane *own =
            &(lane->kind == LANE_COPIES ? copies : others->work)[lane->recording - lanes->recordings.items];
        for (size_t k = 0; k < lane->activities.count; k++)
            ARRAY_PUSH(&own->activities, lane->activities.items[k]);
    }
    bool done = true;
    for (size_t i = 0; done && i < 2 * lanes->recordings.count; i++)
        done = copies[i].activities.count == 0 || lane_summarise(&copies[i], task);
    return done;
}

static void judge_devices(Findings *findings, const Lanes *lanes, const Others *others, Task *task)
{
    size_t most_dispatches = 0;
    for (size_t i = 0; i < lanes->devices.count && task_continues(task); i++) {
        const Device *device = &lanes->devices.items[i];
        const size_t recording = (size_t)(device->lanes->recording - lanes->recordings.items);
        const Survey survey = survey_device(device, &others->copies[recording], &others->work[recording],
                                            findings->selection->rows);
        most_dispatches = MAX(most_dispatches, survey.dispatches);
        if (survey.dispatches < LEAST_DISPATCHES) continue;
        if (is_material(survey.unrecorded, &survey, MOST_UNRECORDED_PERCENT))
            findings_skip(findings, RULES,
                          "Dispatches are missing from the trace, so its gaps are not known to be idle.",
                          "Trace all kernels, and open the whole file.");
        else
            report(findings, lanes, device, &survey, others);
    }
    if (most_dispatches < LEAST_DISPATCHES)
        findings_skip(findings, RULES, "Too few dispatches follow start-up and the kernels' first calls.",
                      "Trace more iterations, or select more of them.");
}

/* Sets what the lanes' clock reads where the column `time` is zero. */
static bool find_origin(Findings *findings, const Lanes *lanes, Task *task)
{
    const Activity *any = lanes->devices.items[0].lanes->activities.items;
    Block *time = NULL;
    if (!columns_gather(task, table_standard(findings->selection->table, COLUMN_TIME), 1, &any->row, 1,
                        &time))
        return false;
    findings->origin = time->tags[0] == VALUE_INTEGER ? any->start - time->cells[0].integer : lanes->start;
    block_release(time);
    return true;
}

bool find_idling(Findings *findings, Task *task)
{
    bool traced = false;
    if (!findings_require_trace(findings, RULES, task, &traced)) return false;
    if (!traced) return true;
    const Lanes *lanes =
        profile_lanes_with_startups(findings->context->engine, findings->context->profile, task);
    if (!lanes || !find_origin(findings, lanes, task)) return false;
    Others others = {memory_zeroed(2 * lanes->recordings.count, sizeof(Lane))};
    others.work = others.copies + lanes->recordings.count;
    const bool done =
        gather_others(lanes, &others, task) && find_host_bound(findings, lanes, &others.host_bound, task);
    if (done) judge_devices(findings, lanes, &others, task);
    for (size_t i = 0; i < 2 * lanes->recordings.count; i++) lane_done(&others.copies[i]);
    free(others.host_bound.items);
    free(others.copies);
    return done && task_continues(task);
}
