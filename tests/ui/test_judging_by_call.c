/* With a baseline, n judges kernels by the time of one call, not by their total. */
#include "screen.h"

#define BY_THE_CALL "by the call"

/* Writes a profile in which one kernel has that many calls. They take 98 to 102 microseconds in turn. */
static void write_calls(Screen *screen, const char *name, int calls)
{
    Text text = {0};
    text_add(&text, "KernelName,BeginNs,EndNs\n");
    for (int i = 0; i < calls; i++) {
        const int start = 1000 + i * 200000;
        text_printf(&text, "gemm,%d,%d\n", start, start + 98000 + i % 5 * 1000);
    }
    scratch_write(screen->fixture, name, text_string(&text));
    text_done(&text);
}

/* The total is three times the baseline's, but a call takes just as long. */
static void open_longer_run(Screen *screen)
{
    write_calls(screen, "short.csv", 20);
    write_calls(screen, "long.csv", 60);
    screen->setup.baseline = "short.csv";
    screen_open(screen, "long.csv");
}

static void check_judged_by_total(const Screen *screen, const char *title)
{
    assert_line(screen, TITLE, title);
    assert_lacks(screen_line(screen, TITLE), BY_THE_CALL);
    assert_cursor(screen, "slower");
}

static void check_judged_by_call(const Screen *screen, const char *title)
{
    assert_line(screen, TITLE, title);
    assert_line(screen, TITLE, BY_THE_CALL);
    assert_cursor(screen, "same");
}

static void n_toggles_it_in_both_lists_and_v_keeps_it(void **state)
{
    Screen *screen = *state;
    open_longer_run(screen);
    check_judged_by_total(screen, "Changes");
    assert_line(screen, HINTS, "n " BY_THE_CALL);
    press(screen, "n");
    check_judged_by_call(screen, "Changes");
    press(screen, "v");
    check_judged_by_call(screen, "Kernels");
    assert_line(screen, HINTS, "n " BY_THE_CALL);
    press(screen, "v");
    check_judged_by_call(screen, "Changes");
    press(screen, "vn");
    check_judged_by_total(screen, "Kernels");
    press(screen, "v");
    check_judged_by_total(screen, "Changes");
    press(screen, "vu");
    check_judged_by_call(screen, "Kernels");
}

static void the_option_opens_the_explorer_so(void **state)
{
    Screen *screen = *state;
    screen->setup.query.per = "dispatch";
    open_longer_run(screen);
    check_judged_by_call(screen, "Changes");
    press(screen, "v");
    check_judged_by_call(screen, "Kernels");
}

static void it_is_dropped_with_the_baseline(void **state)
{
    Screen *screen = *state;
    open_longer_run(screen);
    press(screen, "vnnnvB");
    assert_line(screen, STATUS, "There is no baseline now");
    assert_line(screen, TITLE, "Kernels");
    assert_hides(screen, BY_THE_CALL);
    assert_cursor(screen, "gemm 60 6.00 ms");
    press(screen, "u");
    assert_line(screen, STATUS, "needs a baseline");
    assert_cursor(screen, "gemm 60 6.00 ms");
}

static void without_a_baseline_n_says_what_it_needs(void **state)
{
    Screen *screen = *state;
    screen_open(screen, MIXBENCH);
    press(screen, "n");
    assert_line(screen, STATUS, "With a baseline");
    assert_hides(screen, BY_THE_CALL);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCREEN_TEST(n_toggles_it_in_both_lists_and_v_keeps_it),
        SCREEN_TEST(the_option_opens_the_explorer_so),
        SCREEN_TEST(it_is_dropped_with_the_baseline),
        SCREEN_TEST(without_a_baseline_n_says_what_it_needs),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
