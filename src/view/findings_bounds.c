/* What bounds each kernel, by the roofline. */
#include "findings.h"
#include "views.h"

#include <countertop/view/roofline.h>

#include <math.h>

/* In percent of a roof. */
#define ATTAINABLE_OF_THEORETICAL 80.0
#define BOUND_FROM 50.0
#define BOUND_WITHOUT_ARITHMETIC_FROM 75.0

static const Topic memory_bound = {"memory-bound", "kernels",
                                   "Near the roof only moving fewer bytes helps: fuse kernels, reuse data "
                                   "through the LDS, or use narrower types.",
                                   "roofline"};
static const Topic compute_bound = {
    "compute-bound", "kernels",
    "Near the roof only cheaper arithmetic helps: fewer operations, a lower precision, or the matrix units.",
    "roofline"};
static const Topic below_roofline = {
    "below-roofline", "kernels",
    "Something else holds it up: look at occupancy, the wavefronts' waiting, cache traffic and integer work.",
    "roofline"};

/* What is worked out for each kernel. */
enum { BANDWIDTH, IS_LONG, VECTOR_USE, INPUT_COUNT };

static const char *const formulas[INPUT_COUNT] = {
    [BANDWIDTH] = "hbm_bandwidth",
    [IS_LONG] =
        "category != 'communication' && mean_ns >= 20us", /* a shorter one is mostly ramping up and down */
    [VECTOR_USE] = "valu_utilization"};

static Finding *add_bound(Findings *findings, const Topic *topic, size_t row, const Ceiling *ceiling,
                          double percent)
{
    const double attained = percent / (ceiling->measured ? 100 : ATTAINABLE_OF_THEORETICAL);
    return findings_add_row(findings, topic, row, findings->times[row] * MAX(1 - attained, 0));
}

static void append_ceiling(Text *text, const Ceiling *ceiling, Unit unit, double percent)
{
    text_printf(text, "%s of the %s %s ceiling of %s", label_real(percent, UNIT_PERCENT).text,
                ceiling->measured ? "measured" : "theoretical", ceiling->name,
                label_real(1e9 * ceiling->rate, unit).text);
}

static void report_memory(Findings *findings, const Topic *topic, size_t row, const Roofline *roofline,
                          double percent)
{
    const Ceiling *ceiling = &roofline->memories[LEVEL_HBM];
    const RooflinePoint *point = &roofline->points[row];
    Finding *finding = add_bound(findings, topic, row, ceiling, percent);
    text_printf(&finding->evidence, "It moves %s, ",
                label_real(1e7 * percent * ceiling->rate, UNIT_BYTE_RATE).text);
    append_ceiling(&finding->evidence, ceiling, UNIT_BYTE_RATE, percent);
    if (point->gflops > 0) {
        text_printf(&finding->evidence, ", with %s FLOP a byte",
                    label_rough(point->intensities[LEVEL_HBM]).text);
    } else {
        finding->topic.view = "metrics";
        finding->metric = formulas[BANDWIDTH];
    }
    text_add_char(&finding->evidence, '.');
}

static void report_compute(Findings *findings, const Topic *topic, size_t row, const Roofline *roofline,
                           double percent)
{
    const RooflinePoint *point = &roofline->points[row];
    const Ceiling *ceiling = &roofline->pipes[point->pipe];
    Text *text = &add_bound(findings, topic, row, ceiling, percent)->evidence;
    text_printf(text, "It does %s, ", label_real(1e9 * point->gflops, UNIT_FLOP_RATE).text);
    append_ceiling(text, ceiling, UNIT_FLOP_RATE, percent);
    text_printf(text, ", with %s FLOP a byte.", label_rough(point->intensities[LEVEL_HBM]).text);
}

static void judge(Findings *findings, const Roofline *roofline, size_t row, double *const *inputs)
{
    const Verdict verdict = roofline_verdict(roofline, &roofline->points[row], LEVEL_HBM);
    if (!verdict.bound) {
        const double percent = inputs[BANDWIDTH][row] / 1e7 / roofline->memories[LEVEL_HBM].rate;
        if (isfinite(percent) && percent >= BOUND_WITHOUT_ARITHMETIC_FROM &&
            !(inputs[VECTOR_USE][row] > percent))
            report_memory(findings, &memory_bound, row, roofline, percent);
        return;
    }
    const bool is_bound = verdict.percent >= BOUND_FROM;
    /* Busy vector units under a low point do work that is not floating-point, of which a roofline knows
     * nothing. */
    if (!is_bound && (inputs[IS_LONG][row] != 1 || inputs[VECTOR_USE][row] >= BOUND_FROM)) return;
    if (verdict.roof == &roofline->memories[LEVEL_HBM])
        report_memory(findings, is_bound ? &memory_bound : &below_roofline, row, roofline, verdict.percent);
    else
        report_compute(findings, is_bound ? &compute_bound : &below_roofline, row, roofline, verdict.percent);
}

bool find_bounds(Findings *findings, Task *task)
{
    Compiled compiled;
    if (!findings_compile(findings, formulas[BANDWIDTH], &compiled)) return true;
    /* It groups the same rows by kernel, so its points are in the listing's order. */
    Result plot = {.engine = findings->result->engine, .query.limit = SIZE_MAX};
    double *inputs[INPUT_COUNT] = {0};
    bool done = roofline_view.rows(&plot, findings->selection, task);
    for (size_t i = 0; done && i < INPUT_COUNT; i++)
        done = (inputs[i] = findings_evaluate(findings, &findings->listing, formulas[i], task)) != NULL;
    for (size_t row = 0; done && row < findings->listing.rows->count; row++)
        judge(findings, plot.roofline, row, inputs);
    for (size_t i = 0; i < INPUT_COUNT; i++) free(inputs[i]);
    sheet_done(&plot.sheet);
    roofline_delete(plot.roofline);
    return done;
}
