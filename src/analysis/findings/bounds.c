/* What bounds each kernel, by the roofline. */
#include "finder.h"

#include <countertop/analysis/roofline/roofline_points.h>

#include <math.h>

/* In percent of a roof, or of the time. */
#define ATTAINABLE_OF_THEORETICAL 80.0
#define BOUND_FROM 50.0
#define NEAR_FROM ((double)NEAR_ROOF_PERCENT)

/* Of the highest clock. */
#define SLOWED_BELOW 0.85

#define MEMORY_BOUND "memory-bound"
#define COMPUTE_BOUND "compute-bound"
#define BELOW_ROOFLINE "below-roofline"
#define FLOP_RULES COMPUTE_BOUND " " BELOW_ROOFLINE
#define ALL_RULES MEMORY_BOUND " " FLOP_RULES

/* What is worked out for each kernel. */
enum { BANDWIDTH, IS_LONG, IS_COPY, VECTOR_USE, MATRIX_USE, WAITING, CLOCK_SHARE, INPUT_COUNT };

static const char *const formulas[INPUT_COUNT] = {
    [BANDWIDTH] = "hbm_bandwidth",
    [IS_LONG] =
        "!(" IS_COMMUNICATION ") && mean_ns >= 20us", /* a shorter one is mostly ramping up and down */
    [IS_COPY] = "category == '" CATEGORY_COPY "'",
    [VECTOR_USE] = "valu_utilization",
    [MATRIX_USE] = "mfma_utilization",
    [WAITING] = "wave_dependency_share",
    [CLOCK_SHARE] = "active_cycles / seconds / clock_hz"};

/* One kernel, under its roof. */
typedef struct Kernel {
    size_t row;
    const Roofline *roofline;
    const RooflinePoint *point;
    const Ceiling *roof;
    double percent;
    double inputs[INPUT_COUNT]; /* NaN where not known */
} Kernel;

static bool is_under_memory(const Kernel *kernel)
{
    return kernel->roof == &kernel->roofline->memories[LEVEL_HBM];
}

/* Starts the evidence with where the kernel stands. */
static Finding *add_bound(Findings *findings, const char *rule, const Kernel *kernel)
{
    const Ceiling *roof = kernel->roof;
    const double attained = kernel->percent / (roof->measured ? 100 : ATTAINABLE_OF_THEORETICAL);
    Finding *finding = findings_add_row(findings, &(Topic){rule, "kernels", .view = "roofline"}, kernel->row,
                                        findings->times[kernel->row] * MAX(1 - attained, 0));
    const Unit unit = is_under_memory(kernel) ? UNIT_BYTE_RATE : UNIT_FLOP_RATE;
    finding->near_roof = kernel->percent >= NEAR_FROM;
    text_printf(&finding->headline, "%s, at %s of the %s roof",
                finding->near_roof             ? "near its limit"
                : kernel->percent < BOUND_FROM ? "far from its limit"
                : is_under_memory(kernel)      ? "bound by memory"
                                               : "bound by arithmetic",
                label_real(kernel->percent, UNIT_PERCENT).text, roof->name);
    Text *text = &finding->evidence;
    text_printf(text, "It %s %s, %s of the %s %s ceiling of %s", is_under_memory(kernel) ? "moves" : "does",
                label_real(1e7 * kernel->percent * roof->rate, unit).text,
                label_real(kernel->percent, UNIT_PERCENT).text, roof->measured ? "measured" : "theoretical",
                roof->name, label_real(1e9 * roof->rate, unit).text);
    if (kernel->point->gflops > 0) {
        text_printf(text, ", with %s FLOP a byte", label_rough(kernel->point->intensities[LEVEL_HBM]).text);
    } else {
        finding->topic.view = "metrics";
        finding->metric = formulas[BANDWIDTH];
    }
    text_add_char(text, '.');
    if (!is_under_memory(kernel) && point_may_be_packed(kernel->point))
        text_printf(text, " Packed arithmetic is counted once, so it may do up to %s.",
                    label_real(1e9 * kernel->point->gflops * kernel->point->packing, UNIT_FLOP_RATE).text);
    return finding;
}

static void report_memory_bound(Findings *findings, const Kernel *kernel)
{
    const char **advice = &add_bound(findings, MEMORY_BOUND, kernel)->topic.advice;
    if (kernel->percent < NEAR_FROM)
        *advice =
            "The roof leaves room: keep more loads in flight, and make them wide and contiguous. Moving "
            "fewer bytes helps too.";
    else if (kernel->inputs[IS_COPY] == 1)
        *advice =
            "It copies or fills about as fast as the memory allows, so only doing that less often helps.";
    else
        *advice =
            "Near the roof only moving fewer bytes helps: fuse kernels, reuse data through the LDS, or use "
            "narrower types.";
}

static void report_compute_bound(Findings *findings, const Kernel *kernel)
{
    Finding *finding = add_bound(findings, COMPUTE_BOUND, kernel);
    const char **advice = &finding->topic.advice;
    const double clock = kernel->inputs[CLOCK_SHARE];
    if (kernel->percent >= NEAR_FROM) {
        *advice =
            kernel->roof->is_matrix ? "Near the roof only fewer operations or a lower precision help."
            : point_may_be_packed(kernel->point)
                ? "Near the roof only cheaper arithmetic helps: fewer operations, packed instructions if it "
                  "has none yet, or for a matrix product the matrix units."
                : "Near the roof only cheaper arithmetic helps: fewer operations, a lower precision, or for "
                  "a matrix product the matrix units.";
    } else if (!kernel->roof->measured && clock > 0 && clock < SLOWED_BELOW &&
               kernel->percent / clock <= 100) {
        text_printf(&finding->evidence, " Its cycles imply %s of the highest clock, at which that is %s.",
                    label_real(100 * clock, UNIT_PERCENT).text,
                    label_real(kernel->percent / clock, UNIT_PERCENT).text);
        *advice = "The ceiling assumes the highest clock, which a limit on power or heat often denies dense "
                  "arithmetic. Watch the clock and the power with amd-smi before tuning the code.";
    } else if (kernel->roof->measured && point_may_be_packed(kernel->point)) {
        *advice =
            "If it is packed, and the ceiling was measured so, it is at its roof already. Look for v_pk_ "
            "instructions in its assembly, and at its instruction mix.";
    } else if (kernel->roof->is_matrix) {
        *advice = "The roof leaves room. Try other tile sizes, or the library's tuner, and see whether loads "
                  "or the LDS keep the arithmetic waiting.";
    } else if (kernel->inputs[VECTOR_USE] >= NEAR_FROM) {
        text_printf(&finding->evidence, " The vector units are busy for %s of its time.",
                    label_real(kernel->inputs[VECTOR_USE], UNIT_PERCENT).text);
        *advice =
            "The roof assumes nothing but fused multiply-adds. Cut the other vector instructions, such as "
            "integer work and conversions, and let adds and multiplies fuse.";
    } else {
        *advice =
            "The roof leaves room. It assumes nothing but fused multiply-adds, so look at the instruction "
            "mix, and at how long the wavefronts wait.";
    }
}

/* The cache whose bandwidth the kernel uses most of; NULL unless that could bound it. */
static const Ceiling *busy_cache(const Kernel *kernel, double *percent)
{
    const Ceiling *busiest = NULL;
    *percent = BOUND_FROM;
    for (MemoryLevel level = LEVEL_L2; level < LEVEL_COUNT; level++) {
        const Ceiling *cache = &kernel->roofline->memories[level];
        const double roof = cache->rate * kernel->point->intensities[level];
        if (roof <= 0 || 100 * kernel->point->gflops / roof < *percent) continue;
        *percent = 100 * kernel->point->gflops / roof;
        busiest = cache;
    }
    return busiest;
}

static void report_below(Findings *findings, const Kernel *kernel)
{
    Finding *finding = add_bound(findings, BELOW_ROOFLINE, kernel);
    double percent = 0;
    const Ceiling *cache = busy_cache(kernel, &percent);
    if (cache) {
        text_printf(&finding->evidence, " It uses %s of the %s's bandwidth.",
                    label_real(percent, UNIT_PERCENT).text, cache->name);
        finding->topic.advice =
            "That cache may be its limit. Keep reused values in registers or the LDS, and let "
            "neighbouring lanes read neighbouring addresses.";
    } else if (kernel->inputs[WAITING] >= BOUND_FROM) {
        text_printf(&finding->evidence, " Its wavefronts wait for %s of their lives.",
                    label_real(MIN(kernel->inputs[WAITING], 100), UNIT_PERCENT).text);
        finding->topic.advice =
            "Latency holds it up. Give each compute unit more wavefronts, issue loads earlier, "
            "or use fewer barriers.";
    } else if (!isnan(kernel->inputs[WAITING])) {
        text_printf(&finding->evidence, " Its wavefronts wait for only %s of their lives.",
                    label_real(kernel->inputs[WAITING], UNIT_PERCENT).text);
        finding->topic.advice =
            "Neither bandwidth nor latency holds it up. See whether its grid fills the GPU, and "
            "how much of its work is integer, scalar or transcendental.";
    } else {
        finding->topic.advice =
            "Something else holds it up: look at occupancy, the wavefronts' waiting, cache "
            "traffic and integer work.";
    }
}

/* The shares of the time that could not be judged, for each reason. */
typedef struct Unjudged {
    double without_bytes;
    double without_flops;
    double without_ceiling;
    double maybe_packed;
} Unjudged;

static void judge(Findings *findings, Kernel *kernel, Unjudged *unjudged)
{
    const double *inputs = kernel->inputs;
    const double subject_share = findings_time_share(findings, kernel->row);
    const RooflineVerdict verdict = roofline_verdict(kernel->roofline, kernel->point, LEVEL_HBM);
    if (!verdict.bound) {
        kernel->roof = &kernel->roofline->memories[LEVEL_HBM];
        kernel->percent = inputs[BANDWIDTH] / 1e7 / kernel->roof->rate;
        if (kernel->percent >= NEAR_FROM && !(inputs[VECTOR_USE] > kernel->percent))
            report_memory_bound(findings, kernel);
        else if (isnan(kernel->percent))
            unjudged->without_bytes += subject_share;
        else if (kernel->point->gflops < 0)
            unjudged->without_flops += subject_share;
        else if (kernel->point->pipe < PIPE_COUNT && kernel->roofline->pipes[kernel->point->pipe].rate <= 0)
            unjudged->without_ceiling += subject_share;
        return;
    }
    kernel->roof = verdict.roof;
    kernel->percent = verdict.percent;
    if (verdict.percent >= BOUND_FROM) {
        (is_under_memory(kernel) ? report_memory_bound : report_compute_bound)(findings, kernel);
        return;
    }
    /* A kernel far below its roof whose units are busy does work that is not floating-point, which a roofline
     * cannot judge. */
    if (inputs[IS_LONG] != 1 || inputs[VECTOR_USE] >= BOUND_FROM || inputs[MATRIX_USE] >= BOUND_FROM) return;
    if (verdict.packed_percent >= BOUND_FROM ||
        (!is_under_memory(kernel) && point_may_be_packed(kernel->point)))
        unjudged->maybe_packed += subject_share;
    else
        report_below(findings, kernel);
}

static bool require_flops(Findings *findings)
{
    if (findings_attempt(findings, "1", "gfx906 gfx908").availability != METRIC_READY)
        return findings_require(findings, FLOP_RULES, "flop_rate",
                                "On an AMD MI200 or later, rocprof-compute profile collects these counters.");
    findings_skip(findings, FLOP_RULES, "This GPU has no counters for floating-point operations.",
                  "Go by valu_utilization, or profile on an MI200 or later.");
    return false;
}

static void skip_unjudged(Findings *findings, const Unjudged *unjudged, bool counts_flops)
{
    findings_skip_unknown(findings, counts_flops ? ALL_RULES : MEMORY_BOUND, unjudged->without_bytes);
    if (counts_flops) findings_skip_unknown(findings, FLOP_RULES, unjudged->without_flops);
    if (unjudged->without_ceiling >= LEAST_TIME_SHARE &&
        findings_require(findings, FLOP_RULES, "peak_valu_f32", NULL))
        findings_skip(findings, FLOP_RULES, "The ceiling of some kernels' arithmetic is not known.",
                      "Measure it with rocprof-compute, which writes roofline.csv.");
    if (unjudged->maybe_packed >= LEAST_TIME_SHARE)
        findings_skip(findings, BELOW_ROOFLINE,
                      "Packed arithmetic is counted once, so some kernels may be twice as near their roof as "
                      "they seem.",
                      "The roofline marks them. Go by valu_utilization, or look for v_pk_ instructions in "
                      "their assembly.");
}

static bool judge_kernels(Findings *findings, const Roofline *roofline, bool counts_flops, Task *task)
{
    double *inputs[INPUT_COUNT] = {0};
    bool done = true;
    for (size_t i = 0; done && i < INPUT_COUNT; i++)
        done = (inputs[i] = findings_evaluate(findings, &findings->listing, formulas[i], task)) != NULL;
    Unjudged unjudged = {0};
    for (size_t row = 0; done && row < findings->listing.rows->count; row++) {
        Kernel kernel = {row, roofline, &roofline->points[row]};
        for (size_t i = 0; i < INPUT_COUNT; i++) kernel.inputs[i] = inputs[i][row];
        judge(findings, &kernel, &unjudged);
    }
    skip_unjudged(findings, &unjudged, counts_flops);
    for (size_t i = 0; i < INPUT_COUNT; i++) free(inputs[i]);
    return done;
}

bool find_bounds(Findings *findings, Task *task)
{
    const Metric *bandwidth = catalog_find(findings->selection->catalog, formulas[BANDWIDTH]);
    if (context_excludes(findings->context, bandwidth->hardware)) return true;
    const bool counts_flops = require_flops(findings);
    const char *rules = counts_flops ? ALL_RULES : MEMORY_BOUND;
    if (!findings_require(
            findings, rules, formulas[BANDWIDTH],
            "On an AMD GPU, collect them with rocprofv3 --pmc, or profile with rocprof-compute."))
        return true;
    Roofline *roofline = roofline_measure(&findings->listing, task);
    bool done = roofline != NULL;
    if (done && roofline->memories[LEVEL_HBM].rate > 0)
        done = judge_kernels(findings, roofline, counts_flops, task);
    else if (done)
        findings_require(findings, rules, "peak_hbm_bandwidth", NULL);
    roofline_delete(roofline);
    return done;
}
