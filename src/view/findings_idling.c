/* The time in which a GPU ran no kernel: long pauses, and stretches in which launching cannot keep up. */
#include "findings.h"
#include "lane_parts.h"

#include <inttypes.h>

enum {
    PAUSE_NS = 100000, /* a shorter gap is that of a launch */
    STRETCH_DISPATCHES = 32,
    LEAST_DISPATCHES = 8,
    LEAST_PAUSED_NS = 1000000,
    LEAST_PERCENT = 5,            /* of the time from start-up on */
    MOST_UNRECORDED_PERCENT = 10, /* of the same, for a trace that has not been cut down */
};

static const Topic idle_gpu = {"idle-gpu", "GPUs",
                               "See what the host does meanwhile: synchronising, copying, allocating or I/O. "
                               "Queue the next work before it.",
                               "timeline"};
static const Topic launch_bound = {
    "launch-bound", "GPUs",
    "Fuse the short kernels, replay them as a graph, or stop synchronising between them. Tracing API calls "
    "widens such gaps.",
    "timeline"};

static bool has_counters(const Table *table)
{
    for (size_t i = 0; i < table->columns.count; i++) {
        const Column *column = &table->columns.items[i];
        if (!column->hidden && (column->kind == KIND_COUNT || column->kind == KIND_LEVEL) &&
            column->unit != UNIT_NANOSECONDS && !span_ends_with(span_of(column->name), "ns"))
            return true;
    }
    return false;
}

static bool dispatches_overlap(const Lanes *lanes)
{
    double summed = 0;
    double busy = 0;
    for (size_t i = 0; i < lanes->lanes.count && lanes->lanes.items[i].gpu; i++)
        for (size_t k = 0; k < lanes->lanes.items[i].activities.count; k++)
            summed += (double)(lanes->lanes.items[i].activities.items[k].end -
                               lanes->lanes.items[i].activities.items[k].start);
    for (size_t i = 0; i < lanes->devices.count; i++)
        busy += (double)device_busy_between(&lanes->devices.items[i], lanes->start, lanes->end);
    return summed > 1.01 * busy;
}

bool findings_are_traced(const Findings *findings, Task *task, bool *traced)
{
    const Table *table = findings->selection->table;
    *traced = false;
    if (findings->result->subject != SUBJECT_DISPATCHES) return true;
    const Lanes *lanes = profile_lanes(findings->result->engine, findings->result->profile, task);
    const Column *rank = table_find(table, "rank");
    RowSet *all = row_set_all(table->row_count);
    Grouping *ranks = lanes ? grouping_new(task, all, rank, rank ? 1 : 0) : NULL;
    row_set_release(all);
    if (!ranks) return false;
    /* A device that stands for the GPUs of several ranks mixes their clocks. */
    *traced = lanes->devices.count >= ranks->count && (!has_counters(table) || dispatches_overlap(lanes));
    grouping_release(ranks);
    return true;
}

/* Dispatches in a row, with the gaps before them. */
typedef struct Stretch {
    size_t count;
    int64_t start;
    int64_t end;
    int64_t idle;
} Stretch;

/* Stretches of one kind, added up. */
typedef struct Idling {
    size_t count;
    int64_t length;
    int64_t idle;
    Stretch latest;
    Stretch worst;
} Idling;

typedef struct Survey {
    size_t dispatches;
    int64_t length;
    int64_t unrecorded;
    Idling pauses;
    Idling launches;
} Survey;

static void add_stretch(Idling *idling, Stretch stretch)
{
    idling->count += stretch.count;
    idling->length += stretch.end - stretch.start;
    idling->idle += stretch.idle;
    const Stretch latest = idling->latest;
    idling->latest =
        latest.count > 0 && latest.end == stretch.start
            ? (Stretch){latest.count + stretch.count, latest.start, stretch.end, latest.idle + stretch.idle}
            : stretch;
    if (idling->latest.idle > idling->worst.idle) idling->worst = idling->latest;
}

/* The gap before a kernel's first call goes to loading its code. */
static bool is_first_call(const Lane *lane, const Activity *call)
{
    return lane_first_call(lane, call->kernel) == (size_t)(call - lane->activities.items);
}

/* A gap belongs to the dispatch that ends it, and counts if that is selected. */
static Survey survey_device(const Device *device, const RowSet *rows)
{
    const Recording *recording = device->lanes->recording;
    Survey survey = {0};
    Stretch stretch = {0};
    int64_t reach = -1;
    Sweep sweep = sweep_from(device, 0);
    for (const Activity *call = NULL; (call = sweep_next(&sweep)) != NULL;) {
        const int64_t from = reach;
        reach = MAX(reach, call->end);
        const bool counts = from >= recording->startup_end && row_set_has(rows, call->row) &&
                            (call->start - from < PAUSE_NS || !is_first_call(sweep.lane, call));
        const int64_t gap = counts ? MAX(call->start - from, 0) : 0;
        const bool is_known = gap == 0 || lane_busy_between(&recording->unrecorded, from, call->start) == 0;
        survey.dispatches += counts;
        survey.length += counts ? reach - from : 0;
        survey.unrecorded += is_known ? 0 : gap;
        if (is_known && gap >= PAUSE_NS) add_stretch(&survey.pauses, (Stretch){1, from, call->start, gap});
        if (!counts || !is_known || gap >= PAUSE_NS) {
            stretch = (Stretch){0};
            continue;
        }
        stretch =
            (Stretch){stretch.count + 1, stretch.count > 0 ? stretch.start : from, reach, stretch.idle + gap};
        if (stretch.count < STRETCH_DISPATCHES) continue;
        if (stretch.idle > stretch.end - stretch.start - stretch.idle) add_stretch(&survey.launches, stretch);
        stretch = (Stretch){0};
    }
    free(sweep.next);
    return survey;
}

static Finding *add_idling(Findings *findings, const Topic *topic, const Lanes *lanes, const Device *device,
                           const Idling *idling)
{
    Finding *finding = findings_add(findings, topic, device->lanes[0].gpu, (double)idling->idle);
    const Integer margin = (idling->worst.end - idling->worst.start) / 4;
    if (lanes->of_job) text_printf(&finding->where, "rank == %" PRId64 " && ", device->lanes->rank);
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

static void report(Findings *findings, const Lanes *lanes, const Device *device, const Survey *survey)
{
    if (survey->dispatches < LEAST_DISPATCHES ||
        is_material(survey->unrecorded, survey, MOST_UNRECORDED_PERCENT))
        return;
    const Idling *pauses = &survey->pauses;
    if (pauses->idle >= LEAST_PAUSED_NS && is_material(pauses->idle, survey, LEAST_PERCENT))
        text_printf(&add_idling(findings, &idle_gpu, lanes, device, pauses)->evidence,
                    "Start-up and first calls aside, it runs no kernel for %s of %s (%s), in %s of 100 µs or "
                    "more; the longest lasts %s.",
                    label_duration(pauses->idle).text, label_duration(survey->length).text,
                    label_real(100 * (double)pauses->idle / (double)survey->length, UNIT_PERCENT).text,
                    label_plural(pauses->count, "pause", "pauses").text,
                    label_duration(pauses->worst.idle).text);
    const Idling *launches = &survey->launches;
    if (is_material(launches->idle, survey, LEAST_PERCENT))
        text_printf(&add_idling(findings, &launch_bound, lanes, device, launches)->evidence,
                    "For %s it waits more than it works: %s dispatches run %s each, with %s between them.",
                    label_duration(launches->length).text, label_count(launches->count).text,
                    label_duration((launches->length - launches->idle) / (int64_t)launches->count).text,
                    label_duration(launches->idle / (int64_t)launches->count).text);
}

bool find_idling(Findings *findings, Task *task)
{
    bool traced = false;
    if (!findings_are_traced(findings, task, &traced)) return false;
    if (!traced) return true;
    const Lanes *lanes = profile_lanes(findings->result->engine, findings->result->profile, task);
    for (size_t i = 0; lanes && i < lanes->devices.count && task_continues(task); i++) {
        const Survey survey = survey_device(&lanes->devices.items[i], findings->selection->rows);
        report(findings, lanes, &lanes->devices.items[i], &survey);
    }
    return lanes && task_continues(task);
}
