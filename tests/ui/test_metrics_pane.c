/* The metrics and roofline panes, and the page on the profile. */
#include "screen.h"
#include "support/roofline_sample.h"

static Screen *open_sample(void **state, bool with_machine)
{
    Screen *screen = *state;
    roofline_sample_write(screen->fixture);
    if (with_machine) {
        roofline_sample_measure(screen->fixture);
        scratch_write(screen->fixture, "sysinfo.csv",
                      "workload_name,gpu_model,gpu_arch,cu_per_gpu\nw,MI210,gfx90a,104\n");
    }
    screen_open(screen, screen->fixture->folder);
    return screen;
}

static void the_metrics_follow_the_selection(void **state)
{
    Screen *screen = open_sample(state, true);
    press(screen, "6/^l2_hit_rate${Enter}");
    assert_cursor(screen, "l2_hit_rate 40.0 %");
    assert_line(screen, STATUS, "from 0.0 % to 100.0 %");
    press(screen, "v");
    assert_line(screen, TITLE, "stream");
    assert_cursor(screen, "l2_hit_rate 20.0 %");
    press(screen, "l");
    assert_cursor(screen, "l2_hit_rate 90.0 %");
    press(screen, "v");
    assert_line(screen, TITLE, "the first call");
    assert_cursor(screen, "l2_hit_rate 80.0 %");
    press(screen, "v");
    assert_cursor(screen, "l2_hit_rate 40.0 %");
    press(screen, "1g{Enter}G6");
    assert_line(screen, TITLE, "dispatch 2");
    assert_cursor(screen, "l2_hit_rate 30.0 %");
}

static void sections_fold_and_names_filter(void **state)
{
    Screen *screen = open_sample(state, true);
    press(screen, "6");
    assert_line(screen, FIRST_ROW, "▾ Summary");
    assert_cursor(screen, "hbm_bandwidth");
    press(screen, " ");
    assert_cursor(screen, "▸ Summary");
    assert_hides(screen, "hbm_bandwidth");
    press(screen, "j j");
    assert_cursor(screen, "flop_rate 1.81 TFLOP/s");
    press(screen, "/no such{Enter}");
    assert_shows(screen, "No metric has such a name or section.");
}

static void n_steps_through_the_normalisations(void **state)
{
    Screen *screen = open_sample(state, true);
    press(screen, "6/^l2_hits${Enter}");
    assert_cursor(screen, "l2_hits 40 requests per dispatch");
    press(screen, "n");
    assert_cursor(screen, "l2_hits 10 requests per wave");
    press(screen, "n");
    assert_cursor(screen, "needs GRBM_GUI_ACTIVE");
    press(screen, "nn");
    assert_cursor(screen, "l2_hits 40 requests per dispatch");
}

static void i_gives_the_inputs_or_what_is_missing(void **state)
{
    Screen *screen = open_sample(state, true);
    press(screen, "6/^l2_hit_rate${Enter}i");
    assert_shows(screen, "Inputs, over 6 dispatches");
    assert_shows(screen, "240  (sum)");
    assert_shows(screen, "360  (sum)");
    press(screen, "{Esc}/{Ctrl-U}^gpu_ipc${Enter}i");
    assert_shows(screen, "SQ_INSTS / SQ_BUSY_CU_CYCLES");
    assert_shows(screen, "the profile does not have this counter");
}

static void c_makes_a_metric_a_column_of_the_kernel_list(void **state)
{
    Screen *screen = open_sample(state, true);
    press(screen, "6/^gpu_ipc${Enter}c");
    assert_shows(screen, "gpu_ipc needs SQ_INSTS");
    press(screen, "/{Ctrl-U}^l2_hit_rate${Enter}c1");
    assert_line(screen, HEADINGS, "l2_hit_rate");
    assert_line(screen, FIRST_ROW + 1, "90.0 %");
}

static void m_shows_the_memory_chart(void **state)
{
    Screen *screen = open_sample(state, true);
    press(screen, "6vm");
    assert_shows(screen, "Fabric");
    assert_shows(screen, "512 GB/s");
    assert_shows(screen, "128 GB/s");
    assert_shows(screen, "256 GB/s");
    assert_hides(screen, "Summary");
    press(screen, "m");
    assert_shows(screen, "Summary");
}

static void a_machine_can_be_given_in_the_explorer(void **state)
{
    Screen *screen = open_sample(state, false);
    press(screen, "7");
    assert_shows(screen, "a point needs $arch, from a machine description, --machine or --set");
    press(screen, "6/^hbm_bandwidth${Enter}");
    assert_cursor(screen, "needs $arch");
    press(screen, ":machine MI210{Enter}:set hbm_gb_per_s = 320{Enter}");
    assert_cursor(screen, "160 GB/s");
    assert_cursor(screen, "50.0 % of 320 GB/s");
    press(screen, "7");
    assert_shows(screen, "80.0 % of HBM, theoretical");
    press(screen, "I");
    assert_shows(screen, "pmc_perf.csv");
    assert_shows(screen, "104  (compute units; from the known MI210)");
}

static void the_cursor_walks_the_points_and_moves_the_kernel_list(void **state)
{
    Screen *screen = open_sample(state, true);
    press(screen, "7");
    assert_line(screen, TITLE, "HBM · 2 points");
    assert_shows(screen, "memory-bound: 50.0 % of HBM, measured");
    assert_shows(screen, "Not drawn: 1 kernel without floating-point work.");
    press(screen, "m");
    assert_shows(screen, "compute-bound: 12.8 % of vector FP32, measured");
    press(screen, "mml");
    assert_shows(screen, "compute-bound: 50.0 % of matrix FP16, measured");
    press(screen, "1");
    assert_cursor(screen, "gemm");
    press(screen, "7h{Enter}");
    assert_line(screen, TITLE, "Dispatches of stream");
}

static void the_roofline_does_without_braille(void **state)
{
    Screen *screen = *state;
    screen->grid.ascii = true;
    press(open_sample(state, true), "7");
    assert_shows(screen, "//");
    assert_shows(screen, "---");
    assert_hides(screen, "\xE2\xA0");
}

static void check_sizes(Screen *screen)
{
    for (int width = 1; width <= 150; width += width < 16 ? 1 : 11) {
        for (int height = 1; height <= 44; height++) {
            screen_resize(screen, width, height);
            for (int i = 0; i < width * height; i++) {
                const Glyph glyph = screen->grid.glyphs[i];
                if (glyph.ink >= INK_COUNT || glyph.character < ' ') fail_msg("%s", screen_text(screen));
            }
        }
    }
}

static void both_panes_draw_and_take_keys_at_every_size(void **state)
{
    static const char *const scenes[] = {"6",
                                         "6m",
                                         "6G ",
                                         "6vv",
                                         "6/none{Enter}",
                                         "6i",
                                         "/none{Enter}6",
                                         "7",
                                         "7lm",
                                         "7/copy{Enter}",
                                         "7/none{Enter}",
                                         "I"};
    for (size_t i = 0; i < 2 * COUNT_OF(scenes); i++) {
        Screen *screen = open_sample(state, i >= COUNT_OF(scenes));
        press(screen, scenes[i % COUNT_OF(scenes)]);
        check_sizes(screen);
        screen_resize(screen, 1, 1);
        press(screen, "jGhl nmcvi{Esc}{Enter}{Esc}");
    }
}

static void a_statistics_file_has_no_calls_to_open(void **state)
{
    Screen *screen = *state;
    screen_open(screen, scratch_write(screen->fixture, "results.stats.csv",
                                      "Name,Calls,TotalDurationNs,AverageNs,Percentage\nf,3,9,3,100\n"));
    press(screen, "{Enter}");
    assert_shows(screen, "A statistics file has no single calls");
    press(screen, "vi{Esc}I{Esc}2v3v6v7{Enter}1");
    assert_cursor(screen, "f 3 9 ns");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCREEN_TEST(the_metrics_follow_the_selection),
        SCREEN_TEST(sections_fold_and_names_filter),
        SCREEN_TEST(n_steps_through_the_normalisations),
        SCREEN_TEST(i_gives_the_inputs_or_what_is_missing),
        SCREEN_TEST(c_makes_a_metric_a_column_of_the_kernel_list),
        SCREEN_TEST(m_shows_the_memory_chart),
        SCREEN_TEST(a_machine_can_be_given_in_the_explorer),
        SCREEN_TEST(the_cursor_walks_the_points_and_moves_the_kernel_list),
        SCREEN_TEST(the_roofline_does_without_braille),
        SCREEN_TEST(both_panes_draw_and_take_keys_at_every_size),
        SCREEN_TEST(a_statistics_file_has_no_calls_to_open),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
