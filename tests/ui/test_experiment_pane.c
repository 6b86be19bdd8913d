/* The keys that stack profiles, and open the scaling, the plot, the model and what-if. */
#include "screen.h"

#define RUNS SAMPLE("synthetic-mummi.txt")

static void a_sweep_is_stacked_scaled_and_plotted(void **state)
{
    Screen *screen = *state;
    screen_open(screen, CASE("cpu/sweep"));
    assert_line(screen, STATUS, "These 5 profiles are alike; A stacks them");
    press(screen, "A");
    assert_line(screen, PROMPT, "threads=threads_(\\d+)");
    press(screen, "{Enter}X{Enter}G");
    assert_line(screen, TITLE, "speedup against threads");
    assert_cursor(screen, "9.143 57.1 % 5.0 %");
    assert_shows(screen, "ideal");
    press(screen, "Yruntime_s, threads{Enter}");
    assert_line(screen, TITLE, "runtime_s against threads");
    press(screen, "{Esc}{Esc}A");
    assert_hides(screen, "stacked");
}

static void a_model_takes_a_target_terms_and_a_change(void **state)
{
    Screen *screen = *state;
    screen_open(screen, RUNS);
    press(screen, "Mpower_sys{Enter}");
    assert_line(screen, TITLE, "Model of power_sys");
    assert_shows(screen, "frequency^3");
    press(screen, "Fpapi_fp_ins{Enter}Hfrequency{Enter}");
    assert_hides(screen, "frequency^3");
    assert_shows(screen, "predicts badly");
    assert_shows(screen, "held out by");
    press(screen, "W{Enter}");
    assert_line(screen, TITLE, "What if papi_fp_ins=-10 %");
    assert_cursor(screen, "power_sys");
    press(screen, "Wnope=1{Enter}");
    assert_shows(screen, "there is no column 'nope'");
}

static void a_page_of_one_run_says_what_is_missing(void **state)
{
    Screen *screen = *state;
    screen_open(screen, STREAM);
    press(screen, "M{Enter}");
    assert_shows(screen, "No model of runtime_s: 1 row");
}

static void a_saved_view_keeps_the_pane(void **state)
{
    Screen *screen = *state;
    const char *const cases[][2] = {{"Mpower_cpu{Enter}Hfrequency{Enter}", "Model of power_cpu"},
                                    {"Wpapi_l2_tcm=-20{Enter}", "What if papi_l2_tcm=-20 %"},
                                    {"Xfrequency{Enter}", "speedup against frequency"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        screen_open(screen, RUNS);
        press(screen, cases[i][0]);
        press(screen, ":save-view ./mine.view{Enter}");
        screen_open(screen, RUNS);
        press(screen, ":load-view ./mine.view{Enter}");
        assert_line(screen, TITLE, cases[i][1]);
    }
}

static void the_plot_has_room_above_a_timeline(void **state)
{
    Screen *screen = *state;
    screen_open(screen, MIXBENCH);
    screen_resize(screen, 140, 40);
    press(screen, "Xgrid_size{Enter}");
    assert_shows(screen, "Timeline");
    for (int y = TITLE; y < 20; y++) assert_lacks(screen_line(screen, y), "Timeline");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCREEN_TEST(a_sweep_is_stacked_scaled_and_plotted),
        SCREEN_TEST(a_model_takes_a_target_terms_and_a_change),
        SCREEN_TEST(a_page_of_one_run_says_what_is_missing),
        SCREEN_TEST(a_saved_view_keeps_the_pane),
        SCREEN_TEST(the_plot_has_room_above_a_timeline),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
