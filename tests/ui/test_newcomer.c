/* Five questions on real profiles, at 80x24, by the keys that the screen offers. The figures are Python's,
 * from the files and from rocprof-compute's roofline. */
#include "screen.h"

static void why_llama_decode_is_slow(void **state)
{
    Screen *screen = *state;
    screen_open(screen, shared_data(screen->fixture, "rocprofv3/llamacpp"));
    assert_line(screen, STATUS, "4 separate profiles; Ctrl-P lists them");
    press(screen, "8");
    assert_shows(screen, "each is judged apart. p shows the next.");
    press(screen, "P");
    assert_cursor(screen, "streams-from-memory mul_mat_vec_q");
    assert_shows(screen, "busy for 82.7 % of its time, and only 9.2 %");
}

static void how_much_communication_is_exposed(void **state)
{
    Screen *screen = *state;
    if (!COUNTERTOP_WITH_JSON) skip();
    if (!COUNTERTOP_WITH_ZLIB) skip();
    screen_open(screen, shared_data(screen->fixture, "rocprofv3/json"));
    assert_shows(screen, "exposed communication 26.1 %");
}

static void where_mixbench_turns_compute_bound(void **state)
{
    Screen *screen = *state;
    screen_open(screen, shared_data(screen->fixture, "workloads/mixbench-mi200"));
    press(screen, "7/double{Enter}");
    assert_shows(screen, "Ridge at 14.53 FLOP/B; first past it: benchmark_func<double, 256, 8u, 64u>");
    press(screen, "/c<float{Enter}");
    assert_shows(screen, "Ridge at 14.97 FLOP/B; first past it: benchmark_func<float, 256, 8u, 40u>");
    press(screen, "/<int{Enter}");
    assert_shows(screen, "For integer work, see the columns hbm_bandwidth");
}

static void whether_a_process_of_sp_mz_is_odd(void **state)
{
    Screen *screen = *state;
    screen_open(screen, SPMZ);
    assert_line(screen, TITLE, "64 runs · outliers in frequency ─");
    press(screen, "ll");
    assert_shows(screen, "4 outliers");
    press(screen, "8");
    assert_lacks(screen_line(screen, HINTS), "kernels");
}

static void which_groups_give_the_cpi_breakdown(void **state)
{
    Screen *screen = *state;
    screen_open(screen, GROUPS);
    press(screen, "/cpi{Enter}");
    assert_line(screen, STATUS, "cpi, cpi_breakdown");
    press(screen, "/breakdown{Enter}");
    assert_line(screen, STATUS, "groups: cpi_breakdown");
    press(screen, "{Esc}Lcpi_b{Tab}{Enter}");
    assert_line(screen, TITLE, "Plan 6 runs");
    assert_shows(screen, "pm_fpu_stall");
}

static void counters_can_be_found_without_their_names(void **state)
{
    Screen *screen = *state;
    screen_open(screen, VCOPY);
    press(screen, "1");
    assert_line(screen, HINTS, "* counters");
    press(screen, "*TCC_H{Tab}{Enter}");
    assert_line(screen, HEADINGS, "TCC_HIT[0]");
    press(screen, "*l2_hit_rate{Enter}");
    assert_line(screen, HEADINGS, "no column of the file matches");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCREEN_TEST(why_llama_decode_is_slow),
        SCREEN_TEST(how_much_communication_is_exposed),
        SCREEN_TEST(where_mixbench_turns_compute_bound),
        SCREEN_TEST(whether_a_process_of_sp_mz_is_odd),
        SCREEN_TEST(which_groups_give_the_cpi_breakdown),
        SCREEN_TEST(counters_can_be_found_without_their_names),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
