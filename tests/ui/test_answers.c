/* Planning, the balance of runs, baselines and findings, by their keys. */
#include "screen.h"

/* Eight ranks of twelve calls each, and rank 5 takes half as long again. */
static void open_job(Screen *screen)
{
    for (int rank = 0; rank < 8; rank++) {
        Text text = {0};
        text_add(&text, "KernelName,BeginNs,EndNs\n");
        for (int call = 1; call <= 12; call++)
            text_printf(&text, "solve,%d,%d\n", call * 2000000,
                        call * 2000000 + (rank == 5 ? 1500000 : 1000000));
        scratch_write(screen->fixture, strings_printf(screen->fixture->engine->strings, "rank%d.csv", rank),
                      text_string(&text));
        text_done(&text);
    }
    screen_open(screen, screen->fixture->folder);
}

static void marked_events_become_a_plan(void **state)
{
    Screen *screen = *state;
    screen_open(screen, GROUPS);
    assert_line(screen, TITLE, "Groups 145 groups");
    press(screen, "v/^PM_(LD|ST)_MISS_L1${Enter}  L");
    assert_line(screen, PROMPT, "PM_LD_MISS_L1,PM_ST_MISS_L1");
    press(screen, "{Enter}");
    assert_line(screen, TITLE, "Plan 1 run");
    assert_true(strstr(cursor_line(screen), "131 ") || strstr(cursor_line(screen), "142 "));
    press(screen, "i");
    assert_shows(screen, "MMCR1");
}

static void runs_show_their_balance_and_their_rates(void **state)
{
    Screen *screen = *state;
    screen_open(screen, SPMZ);
    assert_shows(screen, "2.800!");
    press(screen, "lll");
    assert_shows(screen, "papi_tot_cyc across 64 runs");
    assert_shows(screen, "balanced: all within 5 % of the median");
    press(screen, "n");
    assert_cursor(screen, "2.400 1.297");
    assert_lacks(screen_line(screen, HEADINGS), "papi_tot_cyc"); /* it is 1 in every row now */
    press(screen, "n%{Ctrl-U}ipc{Enter}");
    assert_cursor(screen, "papi_tot_ins 0.9686 64");
    press(screen, "2");
    assert_shows(screen, "highest: run 3 with 2.800");
    press(screen, "ll{Enter}");
    assert_cursor(screen, "sp-mz #3");
}

static void values_are_named_one_after_another_and_marked(void **state)
{
    Screen *screen = *state;
    screen_resize(screen, 160, 24);
    screen_open(screen, SPMZ);
    press(screen, "Npapi_tot_cyc{Enter}");
    assert_shows(screen, "does not allow that for value 1");
    press(screen, "{Ctrl-U}papi_l1_tcm{Enter}Npapi_l2_tcm{Enter}");
    assert_line(screen, HEADINGS, "papi_l2_tcm?");
    assert_line(screen, HEADINGS, "l2_mpki");
    assert_cursor(screen, "1.649"); /* 685,130,416 misses in 415,529,467,880 instructions */
}

static void a_marked_kernel_becomes_the_baseline(void **state)
{
    Screen *screen = *state;
    screen_open(screen, scratch_write(screen->fixture, "two.csv",
                                      "KernelName,BeginNs,EndNs\nold,100,500\nnew,600,900\n"));
    press(screen, " B");
    assert_line(screen, HEADER, "vs one kernel");
    assert_line(screen, FIRST_ROW + 1, "-25.0 % too few");
    press(screen, "v");
    assert_line(screen, TITLE, "Changes");
    assert_shows(screen, "too few");
    press(screen, "B");
    assert_line(screen, TITLE, "Kernels");
    assert_hides(screen, "too few");
}

static void only_what_needs_the_baseline_goes_with_it(void **state)
{
    Screen *screen = *state;
    screen_open(screen, scratch_write(screen->fixture, "two.csv",
                                      "KernelName,BeginNs,EndNs,X@pass\nold,100,500,1\nnew,600,900,2\n"));
    press(screen, "c{Ctrl-U}kernel,X@pass{Enter} BB");
    assert_line(screen, HEADINGS, "X@pass");
    press(screen, "g Bc{Ctrl-U}kernel,verdict{Enter}B");
    assert_line(screen, HEADINGS, "calls");
}

static void a_finding_leads_to_the_straggler(void **state)
{
    Screen *screen = *state;
    open_job(screen);
    press(screen, "5");
    assert_line(screen, FIRST_ROW + 5, "5 12 18.0 ms ━━━━━━ 50.0 % high");
    press(screen, "8");
    assert_cursor(screen, "straggler rank 5");
    press(screen, "{Enter}");
    assert_line(screen, TITLE, "across ranks");
    assert_shows(screen, "rank 5: 18.0 ms");
    press(screen, "h");
    assert_shows(screen, "rank 4: 12.0 ms");
    press(screen, "{Enter}");
    assert_line(screen, TITLE, "Kernels of rank 4");
}

static void a_finding_leads_to_the_hot_channel(void **state)
{
    Screen *screen = *state;
    screen_open(screen, SAMPLE("synthetic-mi300x"));
    press(screen, "8");
    assert_cursor(screen, "channel-imbalance");
    press(screen, "{Enter}");
    assert_shows(screen, "channel 37 (XCD 2): ");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCREEN_TEST(marked_events_become_a_plan),
        SCREEN_TEST(runs_show_their_balance_and_their_rates),
        SCREEN_TEST(values_are_named_one_after_another_and_marked),
        SCREEN_TEST(a_marked_kernel_becomes_the_baseline),
        SCREEN_TEST(only_what_needs_the_baseline_goes_with_it),
        SCREEN_TEST(a_finding_leads_to_the_straggler),
        SCREEN_TEST(a_finding_leads_to_the_hot_channel),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
