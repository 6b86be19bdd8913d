/* The views model and what-if, and the least squares behind them. */
#include "command.h"
#include "figures.h"

#include <countertop/analysis/model/least_squares.h>

#include <math.h>

enum { COEFFICIENT, SHARE, ERROR, HELD_OUT_ERROR };
enum { PREDICTED, CHANGED, CHANGE_PERCENT };

static const char *write_text(Fixture *fixture, Text *text)
{
    const char *path = scratch_write(fixture, "runs.csv", text_string(text));
    text_done(text);
    return path;
}

static void least_squares_find_known_solutions(void **state)
{
    const uint32_t rows[] = {0, 1, 2, 3};
    const double x[] = {1, 2, 3, 4};
    const double twice[] = {2, 4, 6, 8};
    const double none[] = {0, 0, 0, 0};
    double found[3];
    least_squares_non_negative((const double *[]){NULL, x}, 2, (double[]){6, 5, 7, 10}, rows, 4, found);
    assert_near(found[0], 3.5, 1e-12);
    assert_near(found[1], 1.4, 1e-12);
    /* A falling line is best met by its mean, and one that would start below zero by Σxy / Σx². */
    least_squares_non_negative((const double *[]){NULL, x}, 2, (double[]){8, 6, 4, 2}, rows, 4, found);
    assert_near(found[0], 5, 1e-12);
    assert_true(found[1] == 0);
    least_squares_non_negative((const double *[]){NULL, x}, 2, (double[]){1, 3, 5, 7}, rows, 4, found);
    assert_true(found[0] == 0);
    assert_near(found[1], 50.0 / 30, 1e-12);
    least_squares_non_negative((const double *[]){x, twice, none}, 3, twice, rows, 4, found);
    assert_near(found[0] + 2 * found[1], 2, 1e-12);
    assert_true(found[0] >= 0 && found[1] >= 0 && found[2] == 0);
}

static double between(uint64_t *seed, double least, double most)
{
    return least + (most - least) * (double)random_below(seed, 1000000) / 1e6;
}

/* The accesses repeat the misses, and the TLB's misses have no effect. */
static const char *write_planted(Fixture *fixture)
{
    Text text = {0};
    text_add(&text,
             "frequency,papi_tot_cyc,papi_l2_tca,papi_l2_tcm,papi_br_ins,papi_tlb_dm,runtime_s,power_sys,"
             "power_cpu,energy_j\n");
    uint64_t seed = 7;
    for (int row = 0; row < 80; row++) {
        const double frequency = 1.2 + 0.4 * (row % 4);
        const double cycles = between(&seed, 1e9, 2e9);
        const double misses = between(&seed, 0.01, 0.05);
        const double accesses = 3 * misses * between(&seed, 0.85, 1.15);
        const double branches = between(&seed, 0.01, 0.05);
        const double idle = between(&seed, 0.01, 0.05);
        const double time = (2 + 30 / frequency + 400 * misses) * between(&seed, 0.998, 1.002);
        const double power = (50 + 3 * pow(frequency, 3) + 900 * branches) * between(&seed, 0.998, 1.002);
        text_printf(&text, "%.1f,%.0f,%.0f,%.0f,%.0f,%.0f,%f,%f,%f,%f\n", frequency, cycles,
                    accesses * cycles, misses * cycles, branches * cycles, idle * cycles, time, power,
                    0.6 * power, time * power);
    }
    return write_text(fixture, &text);
}

static void planted_coefficients_are_recovered(void **state)
{
    const char *path = write_planted(*state);
    const char *time = COMMAND_CSV(*state, path, "--view=model");
    assert_contains(time, "term,coefficient,share,error_percent,held_out_error_percent");
    assert_near(figure_after(time, "1/frequency", COEFFICIENT), 30, 0.2);
    assert_near(figure_after(time, "papi_l2_tcm", COEFFICIENT), 400, 3);
    assert_near(figure_after(time, "1", COEFFICIENT), 2, 0.2);
    assert_lacks(time, "papi_l2_tca");
    assert_lacks(time, "papi_tlb_dm");
    assert_lacks(time, "papi_br_ins");
    const CommandOutcome power = COMMAND(*state, path, "--view=model", "--metric=power_sys", "--format=csv");
    assert_near(figure_after(power.output, "frequency^3", COEFFICIENT), 3, 0.03);
    assert_near(figure_after(power.output, "papi_br_ins", COEFFICIENT), 900, 9);
    assert_near(figure_after(power.output, "1", COEFFICIENT), 50, 0.5);
    assert_lacks(power.output, "papi_tlb_dm");
    assert_string_equal(power.messages, "");
}

static void outcomes_are_no_candidates(void **state)
{
    const char *path = write_planted(*state);
    const char *csv = COMMAND_CSV(*state, path, "--view=model", "--metric=power_sys", "--terms=/./");
    assert_contains(csv, "\npapi_br_ins,");
    assert_lacks(csv, "power_cpu");
    assert_lacks(csv, "energy_j");
    assert_lacks(csv, "runtime_s");
    assert_contains(COMMAND_ERROR(*state, ERROR_USAGE, path, "--view=model", "--terms=/power/"),
                    "another outcome");
}

static const double line_x[] = {1, 2, 3, 4, 5, 6, 7, 8};
static const double line_y[] = {12, 15, 15, 19, 21, 21, 25, 26};

/* The mean error in percent of ordinary least squares, when each stretch of `size` rows is left out. */
static double error_without_stretches(size_t size)
{
    double error = 0;
    for (size_t row = 0; row < COUNT_OF(line_x); row++) {
        double sums[4] = {0};
        const double count = 8 - (double)size;
        for (size_t i = 0; i < COUNT_OF(line_x); i++) {
            if (i / size == row / size) continue;
            sums[0] += line_x[i];
            sums[1] += line_y[i];
            sums[2] += line_x[i] * line_x[i];
            sums[3] += line_x[i] * line_y[i];
        }
        const double slope = (count * sums[3] - sums[0] * sums[1]) / (count * sums[2] - sums[0] * sums[0]);
        error += fabs(((sums[1] - slope * sums[0]) / count + slope * line_x[row]) / line_y[row] - 1);
    }
    return 100 * error / 8;
}

static void the_held_out_error_is_that_of_fits_without_the_row(void **state)
{
    Text text = {0};
    text_add(&text, "input,misses,runtime_s\n");
    for (size_t i = 0; i < COUNT_OF(line_x); i++)
        text_printf(&text, "in%zu,%g,%g\n", i / 2, line_x[i], line_y[i]);
    const char *path = write_text(*state, &text);
    assert_near(
        figure_after(COMMAND_CSV(*state, path, "--view=model", "--terms=misses"), "misses", HELD_OUT_ERROR),
        error_without_stretches(1), 1e-9);
    assert_near(figure_after(COMMAND_CSV(*state, path, "--view=model", "--terms=misses", "--hold-out=input"),
                             "misses", HELD_OUT_ERROR),
                error_without_stretches(2), 1e-9);
}

static void assert_no_model(CommandOutcome outcome, const char *reason)
{
    assert_contains(outcome.messages, reason);
    assert_string_equal(strchr(outcome.output, '\n'), "\n");
}

static void what_is_missing_is_said_and_nothing_is_fitted(void **state)
{
    const char *stream = SAMPLE("mummi-stream-mira.txt");
    const char *spmz = SAMPLE("mummi-spmz-systemg.txt");
    assert_no_model(COMMAND(*state, stream, "--view=model", "--format=csv"),
                    "1 row has a positive runtime_s");
    assert_no_model(COMMAND(*state, stream, "--view=model", "--metric=power_mem", "--format=csv"),
                    "needs at least 6");
    assert_no_model(COMMAND(*state, stream, "--view=what-if", "--change=papi_tot_ins=-10", "--format=csv"),
                    "No model of power_sys");
    assert_no_model(COMMAND(*state, spmz, "--view=model", "--format=csv"), "no runtime");
    assert_no_model(COMMAND(*state, spmz, "--view=model", "--metric=papi_tot_cyc", "--format=csv"),
                    "leaves nothing to explain");
    assert_no_model(
        COMMAND(*state, (SAMPLE("mi200-mixbench-timestamps.txt")), "--view=model", "--format=csv"),
        "There are no counters");
}

static void a_bad_model_says_so(void **state)
{
    const char *path =
        scratch_write(*state, "runs.csv", "misses,runtime_s\n1,9\n2,1\n3,8\n4,2\n5,9\n6,1\n7,8\n8,3\n");
    assert_contains(COMMAND(*state, path, "--view=model", "--terms=misses").messages, "predicts badly");
}

/* With r misses in a cycle, the time is 2 + 4/f + 100r and the power 10 + 2f³ + 500r. Their means are 7.5 and
 * 31.5, and their covariance is -7 from f and 6.25 from r. */
static const char *write_exact(Fixture *fixture)
{
    Text text = {0};
    text_add(&text, "input,frequency,papi_tot_cyc,papi_l2_tcm,papi_l2_tca,papi_fp_ins,runtime_s,power_sys\n");
    for (int row = 0; row < 16; row++) {
        const int f = 1 + row % 2;
        const int step = 1 + row / 4;
        text_printf(&text, "%s,%d,1000,%d,%d,5,%d,%d\n", row % 4 < 2 ? "<b>&" : "plain", f, 10 * step,
                    10 * step * step, 2 + 4 / f + step, 10 + 2 * f * f * f + 5 * step);
    }
    return write_text(fixture, &text);
}

#define TERMS "--terms=papi_l2_tcm,1/frequency,frequency^3"

static void a_change_gives_time_power_and_energy(void **state)
{
    const char *path = write_exact(*state);
    /* The accesses are no term, but their ranks are those of the misses, which so fall as far. */
    const char *const changes[] = {"--change=papi_l2_tcm=-20", "--change=papi_l2_tca=-20%"};
    for (size_t i = 0; i < COUNT_OF(changes); i++) {
        const CommandOutcome outcome =
            COMMAND(*state, path, "--view=what-if", TERMS, changes[i], "--format=csv");
        assert_contains(outcome.output, "target,predicted,changed,change_percent");
        assert_near(figure_after(outcome.output, "runtime_s", PREDICTED), 7.5, 1e-6);
        assert_near(figure_after(outcome.output, "runtime_s", CHANGED), 7, 1e-6);
        assert_near(figure_after(outcome.output, "runtime_s", CHANGE_PERCENT), -100 * 0.5 / 7.5, 1e-6);
        assert_near(figure_after(outcome.output, "power_sys", CHANGED), 29, 1e-6);
        assert_near(figure_after(outcome.output, "energy_j", PREDICTED), 7.5 * 31.5 - 7 + 6.25, 1e-6);
        assert_near(figure_after(outcome.output, "energy_j", CHANGED), 7 * 29 - 7 + 0.64 * 6.25, 1e-6);
        assert_string_equal(outcome.messages, "");
    }
    assert_contains(COMMAND_OUTPUT(*state, path, "--view=what-if", changes[0], "--format=text"),
                    "a correlation, not a cause");
}

static void the_frequency_changes_by_its_powers(void **state)
{
    const CommandOutcome outcome = COMMAND(*state, write_exact(*state), "--view=what-if", TERMS,
                                           "--change=frequency=+100", "--format=csv");
    assert_near(figure_after(outcome.output, "runtime_s", CHANGED), 2 + 1.5 + 2.5, 1e-6);
    assert_near(figure_after(outcome.output, "power_sys", CHANGED), 10 + 8 * 9 + 12.5, 1e-6);
    assert_contains(outcome.messages, "outside what was measured");
}

static void a_change_that_the_model_cannot_see_has_no_figure(void **state)
{
    const char *path = write_exact(*state);
    const char *const cases[][3] = {{"--change=papi_fp_ins=-10", TERMS, "runtime_s"},
                                    {"--change=frequency=-10", "--terms=papi_l2_tcm", "runtime_s"},
                                    {"--change=frequency=-10", "--by=frequency", "2,energy_j"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const CommandOutcome outcome =
            COMMAND(*state, path, "--view=what-if", cases[i][0], cases[i][1], "--format=csv");
        assert_true(figure_after(outcome.output, cases[i][2], PREDICTED) > 0);
        assert_true(isnan(figure_after(outcome.output, cases[i][2], CHANGED)));
        assert_contains(outcome.messages, "cannot tell what");
    }
}

static void bad_changes_are_refused(void **state)
{
    const char *path = write_exact(*state);
    const char *const cases[][2] = {{"--change=nope=-10", "there is no column 'nope'"},
                                    {"--change=papi_l2_tcm", "write NAME=PERCENT"},
                                    {"--change=papi_l2_tcm=-101", "write NAME=PERCENT"},
                                    {"--change=runtime_s=-10", "what the model explains"},
                                    {"--change=1/frequency=-10", "name frequency itself"},
                                    {"--change=papi_l2_tcm=-10", "is computed from it"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_contains(COMMAND_ERROR(*state, ERROR_USAGE, path, "--view=what-if",
                                      "--terms=papi_l2_tcm/papi_tot_cyc", cases[i][0]),
                        cases[i][1]);
}

static void names_stay_text_in_pictures(void **state)
{
    const char *path = write_exact(*state);
    const char *const formats[] = {"--format=svg", "--format=html"};
    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        const char *output = COMMAND_OUTPUT(*state, path, "--view=model", "--by=input", formats[i]);
        assert_contains(output, "<circle");
        assert_contains(output, "&lt;b&gt;&amp;");
        assert_lacks(output, "<b>&");
    }
}

/* The figures are those of SciPy's nnls. */
static void real_power_is_fitted_as_scipy_fits_it(void **state)
{
    const char *path = shared_data(*state, "models/powmon-a15.tsv");
#define POWMON \
    path, "--view=model", "--metric=Power A15", "--terms=/^Average A15/", "--hold-out=Workload Name"
    const char *csv = COMMAND_CSV(*state, POWMON, "--by=Frequency A15");
    assert_near(figure_after(csv, "1000,1", COEFFICIENT), 0.231467, 1e-6);
    assert_near(figure_after(csv, "1000,Average A15 CycleCount", COEFFICIENT), 5.58972e-10, 1e-15);
    assert_true(figure_after(csv, "1000,Average A15 Event 0x73", COEFFICIENT) == 0);
    assert_near(figure_after(csv, "1000,1", ERROR), 4.1425, 1e-4);
    assert_near(figure_after(csv, "1000,1", HELD_OUT_ERROR), 4.6152, 1e-4);
    assert_contains(COMMAND_OUTPUT(*state, POWMON, "--by=Frequency A15", "--format=text"),
                    "is 4.06 %, and 4.50 %");
    const CommandOutcome pooled = COMMAND(*state, POWMON, "--format=csv");
    assert_near(figure_after(pooled.output, "1", HELD_OUT_ERROR), 28, 0.5);
    assert_contains(pooled.messages, "predicts badly");
    const char *chosen = COMMAND_CSV(*state, path, "--view=model", "--metric=Power A15",
                                     "--terms=/Power|Volt|Temp|A15 Cycle/");
    assert_contains(chosen, "CycleCount");
    assert_lacks(chosen, "Power");
    assert_lacks(chosen, "Volt");
    assert_lacks(chosen, "Temp");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(least_squares_find_known_solutions),
        FIXTURE_TEST(planted_coefficients_are_recovered),
        FIXTURE_TEST(outcomes_are_no_candidates),
        FIXTURE_TEST(the_held_out_error_is_that_of_fits_without_the_row),
        FIXTURE_TEST(what_is_missing_is_said_and_nothing_is_fitted),
        FIXTURE_TEST(a_bad_model_says_so),
        FIXTURE_TEST(a_change_gives_time_power_and_energy),
        FIXTURE_TEST(the_frequency_changes_by_its_powers),
        FIXTURE_TEST(a_change_that_the_model_cannot_see_has_no_figure),
        FIXTURE_TEST(bad_changes_are_refused),
        FIXTURE_TEST(names_stay_text_in_pictures),
        FIXTURE_TEST(real_power_is_fitted_as_scipy_fits_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
