/* Communication beside which the GPU does nothing else. What would help depends on why that is. */
#include "finder.h"

#include <countertop/analysis/time/lanes.h>

#define RULE "exposed-communication"

enum {
    LEAST_EXPOSED_PERCENT = 10,
    MOST_FOREIGN_PERCENT =
        10, /* of a GPU's other work, on a queue that still counts as communication's own */
};

/* Where the communication runs, and what else there is, whatever the filter. */
typedef struct Queues {
    double *shared; /* by kernel: its time on queues that also carry other work */
    double other_work;
    uint32_t *most_exposed; /* by kernel: the row of its call that is exposed for longest */
} Queues;

static double other_work_of(const Lane *lane, const double *communicates)
{
    double time = 0;
    for (const Activity *call = lane->activities.items; call < ARRAY_END(&lane->activities); call++)
        time += communicates[call->row] == 1 ? 0 : (double)(call->end - call->start);
    return time;
}

static void survey_queues(Queues *queues, const Device *device, const Grouping *kernels,
                          const double *communicates)
{
    double other_work = 0;
    for (size_t i = 0; i < device->lane_count; i++)
        other_work += other_work_of(&device->lanes[i], communicates);
    queues->other_work += other_work;
    for (const Lane *lane = device->lanes; lane < device->lanes + device->lane_count; lane++) {
        if (100 * other_work_of(lane, communicates) <= MOST_FOREIGN_PERCENT * other_work) continue;
        for (const Activity *call = lane->activities.items; call < ARRAY_END(&lane->activities); call++)
            if (row_set_has(kernels->rows, call->row))
                queues->shared[grouping_id(kernels, call->row)] += (double)(call->end - call->start);
    }
}

static bool find_queues(Queues *queues, const Findings *findings, Task *task)
{
    Listing every;
    listing_init(&every, findings->selection);
    row_set_release(every.rows);
    every.rows = row_set_all(findings->selection->table->row_count);
    double *communicates = findings_evaluate(findings, &every, IS_COMMUNICATION, task);
    listing_done(&every);
    const Lanes *lanes =
        communicates ? profile_lanes(findings->context->engine, findings->context->profile, task) : NULL;
    for (size_t i = 0; lanes && i < lanes->devices.count; i++)
        survey_queues(queues, &lanes->devices.items[i], findings->listing.grouping, communicates);
    free(communicates);
    return lanes != NULL;
}

static bool find_most_exposed(Queues *queues, const Findings *findings, Task *task)
{
    const Grouping *kernels = findings->listing.grouping;
    Listing calls;
    listing_init(&calls, findings->selection);
    double *exposed = findings_evaluate(findings, &calls, "exposed_ns", task);
    listing_done(&calls);
    if (!exposed) return false;
    double *most = memory_zeroed(kernels->count, sizeof *most);
    for (size_t row = 0, next = 0; row < kernels->rows->row_count; row++) {
        if (!row_set_has(kernels->rows, row)) continue;
        const uint32_t kernel = grouping_id(kernels, row);
        if (exposed[next] > most[kernel]) {
            most[kernel] = exposed[next];
            queues->most_exposed[kernel] = (uint32_t)row;
        }
        next++;
    }
    free(most);
    free(exposed);
    return true;
}

/* The subject of a straggler that costs the others at least half of this time; NULL if there is none. */
static const char *straggler_behind(const Findings *findings, double exposed)
{
    for (size_t i = 0; i < findings->list.count; i++) {
        const Finding *finding = &findings->list.items[i];
        if (strcmp(finding->topic.rule, "straggler") == 0 && finding->stake >= exposed / 2)
            return finding->subject;
    }
    return NULL;
}

static void report(Findings *findings, size_t kernel, double exposed, const Queues *queues)
{
    const double time = findings->times[kernel];
    const char *straggler = straggler_behind(findings, exposed);
    const bool knows_queues = !table_standard(findings->selection->table, COLUMN_QUEUE)->absent;
    const bool has_own_queue = knows_queues && queues->shared[kernel] < time / 2;
    const bool lacks_work = queues->other_work < exposed / 2;
    Finding *finding =
        findings_add_row(findings, &(Topic){RULE, "kernels", .view = "timeline"}, kernel, exposed);
    finding->place.row = value_integer(queues->most_exposed[kernel]);
    text_printf(&finding->headline, "the GPU does nothing but communicate for %s",
                label_real(exposed, UNIT_NANOSECONDS).text);
    text_printf(&finding->evidence, "For %s of its %s (%s) the GPU runs nothing but communication.",
                label_real(exposed, UNIT_NANOSECONDS).text, label_real(time, UNIT_NANOSECONDS).text,
                label_real(100 * exposed / time, UNIT_PERCENT).text);
    if (knows_queues)
        text_add(&finding->evidence,
                 has_own_queue ? " It has its own queue." : " It shares its queue with other work.");
    if (lacks_work)
        text_printf(&finding->evidence, " All other kernels take %s.",
                    label_real(queues->other_work, UNIT_NANOSECONDS).text);

    const char **advice = &finding->topic.advice;
    if (straggler)
        *advice =
            strings_printf(findings->strings,
                           "The ranks wait here for %s, which computes longer. Mend that first.", straggler);
    else if (lacks_work)
        *advice = "There is too little other work to hide it behind. Its time includes waiting for the "
                  "slowest rank, "
                  "so compare the ranks; if they are even, send less, or in fewer messages.";
    else if (has_own_queue)
        *advice = "The other queues wait for it, or have nothing to run. Launch it as soon as its input is "
                  "ready, and "
                  "wait only where its result is used. It may also be waiting for the slowest rank.";
    else if (knows_queues)
        *advice =
            "Start it earlier on a stream of its own, beside work that does not need its result. Its time "
            "includes waiting for the slowest rank, so compare the ranks too.";
    else
        *advice =
            "Let it run beside work that does not need its result. Its time includes waiting for the slowest "
            "rank, so compare the ranks too.";
}

static bool judge_kernels(Findings *findings, const double *communicates, Task *task)
{
    const size_t count = findings->listing.rows->count;
    double *exposed = findings_evaluate(findings, &findings->listing, "exposed_ns", task);
    Queues queues = {memory_zeroed(count, sizeof *queues.shared),
                     .most_exposed = memory_zeroed(count, sizeof *queues.most_exposed)};
    const bool done =
        exposed && find_queues(&queues, findings, task) && find_most_exposed(&queues, findings, task);
    for (size_t i = 0; done && i < count; i++)
        if (communicates[i] == 1 && exposed[i] > 0 &&
            100 * exposed[i] >= LEAST_EXPOSED_PERCENT * findings->times[i])
            report(findings, i, exposed[i], &queues);
    free(queues.shared);
    free(queues.most_exposed);
    free(exposed);
    return done;
}

bool find_exposed_communication(Findings *findings, Task *task)
{
    const Catalog *catalog = findings->selection->catalog;
    for (size_t i = 0; i < catalog->rules.count; i++)
        if (strcmp(catalog->rules.items[i].name, RULE) == 0) return true; /* the user's own takes its place */
    double *communicates = findings_evaluate(findings, &findings->listing, IS_COMMUNICATION, task);
    if (!communicates) return false;
    bool any = false;
    for (size_t i = 0; i < findings->listing.rows->count; i++) any |= communicates[i] == 1;
    bool traced = false;
    const bool done = (!any || findings_require_trace(findings, RULE, task, &traced)) &&
                      (!traced || judge_kernels(findings, communicates, task));
    free(communicates);
    return done;
}
