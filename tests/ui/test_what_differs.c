/* Tables give their room to what differs between their rows. */
#include "screen.h"

static void open_runs(Screen *screen)
{
    screen_open(
        screen,
        scratch_write(screen->fixture, "runs.csv",
                      "run,host,runtime_s,PAPI_TOT_CYC,PAPI_TOT_INS\na,n1,1,100,300\nb,n1,3,300,100\n"));
}

static void runs_have_a_total_and_constants_step_aside(void **state)
{
    Screen *screen = *state;
    open_runs(screen);
    assert_line(screen, FIRST_ROW + 2, "total 1.000 4 400 400");
    assert_line(screen, HEADINGS, "PAPI_TOT_INS host");
    assert_line(screen, STATUS, "in every row: host n1");
    assert_line(screen, FIRST_ROW, "━━━━━━");
}

static void ranks_share_their_time_in_the_total(void **state)
{
    Screen *screen = *state;
    screen_open(screen, scratch_write(screen->fixture, "ranks.csv",
                                      "rank,runtime_s,PAPI_TOT_CYC,warmth\n0,2,100,50.5\n1,3,300,70.5\n"));
    assert_string_equal(screen_line(screen, FIRST_ROW + 2), "total 3 400");
}

static void a_single_run_goes_down_the_page(void **state)
{
    Screen *screen = *state;
    screen_open(screen, STREAM);
    press(screen, "jj");
    assert_cursor(screen, "runtime_s 1,579");
    press(screen, "G");
    assert_hides(screen, "ipc");
}

static void a_scale_holds_while_scrolling(void **state)
{
    Screen *screen = *state;
    Text file = {0};
    text_add(&file, "Kernel_Name,Start_Timestamp,End_Timestamp\n");
    for (long i = 0; i < 1500; i++)
        text_printf(&file, "k,%ld,%ld\n", (i + 1) * 1000000,
                    (i + 1) * 1000000 + (i < 1499 ? 5000 : 90000000));
    screen_open(screen, scratch_write(screen->fixture, "calls.csv", text_string(&file)));
    text_done(&file);
    press(screen, "{Enter}j");
    assert_cursor(screen, "0.001000 s 5.0 µs");
    assert_lacks(screen_line(screen, HEADINGS), "kernel time");
    press(screen, "G");
    assert_cursor(screen, "1.499000 s 90,000.0 µs");
}

static void the_pmu_lists_events_and_names_counters(void **state)
{
    Screen *screen = *state;
    screen_open(screen, GROUPS);
    screen_resize(screen, 120, 40);
    assert_line(screen, FIRST_ROW + 1,
                "PM_1PLUS_PPC_CMPL PM_GCT_EMPTY_CYC PM_GRP_CMPL PM_CYC PM_INST_CMPL PM_RUN_CYC");
    press(screen, "v");
    assert_line(screen, FIRST_ROW + 1, "PM_0INST_FETCH 38 53 pmc4");
    press(screen, "L{Ctrl-U}cpi_breakdown{Enter}");
    assert_string_equal(screen_line(screen, FIRST_ROW), "1 pm_completion PM_GRP_CMPL PM_1PLUS_PPC_CMPL");
    assert_shows(screen, "in every run: PM_RUN_CYC PM_INST_CMPL");
}

static void compare(Screen *screen, const char *before, const char *after)
{
    screen->setup.baseline = scratch_write(screen->fixture, "before.csv", before);
    screen_open(screen, scratch_write(screen->fixture, "after.csv", after));
    if (!strstr(screen_line(screen, TITLE), "Changes")) press(screen, "v");
    assert_line(screen, TITLE, "Changes");
}

static void a_comparison_filters_the_rows_that_it_shows(void **state)
{
    Screen *screen = *state;
    compare(screen, "run,PAPI_TOT_CYC,PAPI_L2_TCM\na,100,5\n", "run,PAPI_TOT_CYC,PAPI_L2_TCM\na,200,7\n");
    press(screen, "/l2_tcm{Enter}");
    assert_cursor(screen, "PAPI_L2_TCM 5");
    assert_hides(screen, "PAPI_TOT_CYC");
    press(screen, "/{Ctrl-U}nothing{Enter}");
    assert_shows(screen, "Nothing matches.");

    compare(screen, "Kernel_Name,Start_Timestamp,End_Timestamp\nold,1,20\nkept,30,40\n",
            "Kernel_Name,Start_Timestamp,End_Timestamp\nkept,30,40\n");
    press(screen, "/old{Enter}");
    assert_line(screen, FIRST_ROW, "gone");
    assert_hides(screen, "Nothing matches.");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCREEN_TEST(runs_have_a_total_and_constants_step_aside),
        SCREEN_TEST(ranks_share_their_time_in_the_total),
        SCREEN_TEST(a_single_run_goes_down_the_page),
        SCREEN_TEST(a_scale_holds_while_scrolling),
        SCREEN_TEST(the_pmu_lists_events_and_names_counters),
        SCREEN_TEST(a_comparison_filters_the_rows_that_it_shows),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
