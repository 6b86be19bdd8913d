/* A value that is in doubt has a mark on screen, and its reason is at hand. */
#include "screen.h"

#define REASON "TCC_HIT_sum is more than TCC_REQ_sum"

static Screen *open_hits(void **state)
{
    Screen *screen = *state;
    screen_open(screen, scratch_write(
                            screen->fixture, "hits.csv",
                            "Kernel_Name,Start_Timestamp,End_Timestamp,TCC_HIT_sum,TCC_REQ_sum,TCC_MISS_sum\n"
                            "odd,1000,4000,2000,1000,500\nsound,5000,7000,900,1000,100\n"));
    return screen;
}

static void a_table_marks_the_cell_and_explains_it(void **state)
{
    Screen *screen = open_hits(state);
    press(screen, ":columns kernel,total_ns,l2_hit_rate{Enter}");
    assert_shows(screen, "80.0 %?");
    assert_hides(screen, "90.0 %?");
    press(screen, "ll");
    assert_line(screen, STATUS, REASON);
    press(screen, "i");
    assert_shows(screen, "? in doubt");
    assert_shows(screen, REASON);
    press(screen, "{Esc}ji");
    assert_hides(screen, "in doubt");
}

static void the_metrics_pane_marks_the_value_and_explains_it(void **state)
{
    Screen *screen = open_hits(state);
    press(screen, "6/^l2_hit_rate${Enter}");
    assert_cursor(screen, "%?");
    assert_line(screen, STATUS, REASON);
    press(screen, "i");
    assert_shows(screen, "? in doubt");
    press(screen, "{Esc}vl");
    assert_cursor(screen, "90.0 %");
    assert_hides(screen, "%?");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCREEN_TEST(a_table_marks_the_cell_and_explains_it),
        SCREEN_TEST(the_metrics_pane_marks_the_value_and_explains_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
