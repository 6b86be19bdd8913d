/* The regions of a CPU program, and where its findings lead. */
#include "screen.h"

static void a_region_opens_its_own_runs(void **state)
{
    Screen *screen = *state;
    screen_open(screen, CASE("cpu/nested-regions.json"));
    press(screen, "1");
    assert_shows(screen, "1 Regions");
    assert_cursor(screen, "80.0 %");
    press(screen, "j{Enter}");
    assert_shows(screen, "of solve > sweep");
    assert_shows(screen, "sweep #5");
    assert_hides(screen, "io #2");
}

static void a_finding_opens_the_tree_of_its_own_measurement(void **state)
{
    Screen *screen = *state;
    screen_open(
        screen,
        scratch_write(screen->fixture, "two.csv",
                      "measurement,topdown-retiring,topdown-bad-spec,topdown-fe-bound,topdown-be-bound\n"
                      "1,90,0,0,10\n2,30,0,0,70\n"));
    press(screen, "8{Enter}");
    assert_cursor(screen, "backend_bound_share 70.0 %");
    press(screen, "{Esc}6");
    assert_shows(screen, "40.0 %");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCREEN_TEST(a_region_opens_its_own_runs),
        SCREEN_TEST(a_finding_opens_the_tree_of_its_own_measurement),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
