/* Counts per cycle stay so in every view of the runs. */
#include "screen.h"

/* The misses rise with the time, but per cycle they fall: 0.4, 0.3, 0.25 and 0.2. */
static Screen *open_runs(Screen *screen)
{
    screen_open(screen, scratch_write(screen->fixture, "runs.csv",
                                      "run,runtime_s,PAPI_TOT_CYC,PAPI_L2_TCM\n"
                                      "a,1,100,40\nb,2,200,60\nc,4,400,100\nd,8,800,160\n"));
    return screen;
}

static void the_correlation_follows(void **state)
{
    Screen *screen = open_runs(*state);
    press(screen, "n%{Enter}");
    assert_line(screen, TITLE, "with runtime_s · counts per cycle");
    assert_cursor(screen, "PAPI_L2_TCM -1");
    press(screen, "n");
    assert_hides(screen, "counts per cycle");
    assert_hides(screen, "-1");
}

static void the_balance_and_the_heatmap_follow(void **state)
{
    Screen *screen = open_runs(*state);
    press(screen, "nv");
    assert_shows(screen, "Balance");
    assert_line(screen, TITLE, "counts per cycle");
    press(screen, "v2");
    assert_shows(screen, "across runs · counts per cycle");
    press(screen, "5u2");
    assert_hides(screen, "counts per cycle");
}

static void runs_without_cycles_say_so(void **state)
{
    Screen *screen = *state;
    screen_open(screen, scratch_write(screen->fixture, "runs.csv", "run,PAPI_L2_TCM\na,40\nb,60\n"));
    press(screen, "n");
    assert_shows(screen, "cpu_cycles needs");
    press(screen, "2");
    assert_shows(screen, "across runs");
    assert_hides(screen, "counts per cycle");
}

static void an_unused_option_is_named_at_the_start(void **state)
{
    Screen *screen = *state;
    screen->setup.query.criteria.machine = "mi300x";
    assert_shows(open_runs(screen), "--machine is not used");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCREEN_TEST(the_correlation_follows),
        SCREEN_TEST(the_balance_and_the_heatmap_follow),
        SCREEN_TEST(runs_without_cycles_say_so),
        SCREEN_TEST(an_unused_option_is_named_at_the_start),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
