/* The heatmap, the timeline, and the screen that they share with the kernel list. */
#include "screen.h"

#include <countertop/analysis/names/legend.h>

enum { LEGEND = 9, READOUT = 10 }; /* under the three rows of the vcopy sample, and their totals */

static void the_heatmap_gives_the_value_under_its_cursor(void **state)
{
    Screen *screen = *state;
    screen_open(screen, VCOPY);
    press(screen, "2");
    assert_line(screen, READOUT, "channel 0: 8,240");
    press(screen, "lj");
    assert_line(screen, READOUT, "channel 1: 8,432");
    assert_ink(screen, FIRST_ROW + 1, "◆", INK_CURSOR_CELL);
    press(screen, "$h");
    assert_line(screen, READOUT, "channel 30: 8,240");
    press(screen, "{Enter}");
    assert_shows(screen, "18,720");
}

static void the_legend_has_the_real_range_of_each_metric(void **state)
{
    Screen *screen = *state;
    screen_open(screen, VCOPY);
    press(screen, "2");
    assert_line(screen, LEGEND, "-9 % ███████████ +10 % against the row's median values: 8,192 to 8,432");
    assert_ink(screen, LEGEND, "█", INK_DIVERGING);
    assert_ink(screen, LEGEND, "█ +10", INK_DIVERGING + DIVERGING_STEPS - 1);
    press(screen, "x");
    assert_line(screen, LEGEND, "0 ████████████ 8,432 linear");
    assert_ink(screen, LEGEND, "█", INK_HEAT);
    assert_ink(screen, LEGEND, "█ 8,432", INK_HEAT + HEAT_STEPS - 1);
    press(screen, "M");
    assert_line(screen, TITLE, "TCC_READ[*]");
    assert_line(screen, LEGEND, "0 ████████████ 4,336 linear values: 4,096 to 4,336");
    press(screen, "mm");
    assert_line(screen, TITLE, "l2_channel_hit_rate");
    assert_shows(screen, "channel 0: 0.6 %"); /* 47 of 8,240 */
    press(screen, "m");
    assert_line(screen, LEGEND, "0 ████████████ 141");
}

static void a_formula_can_be_the_metric(void **state)
{
    Screen *screen = *state;
    screen_open(screen, VCOPY);
    press(screen, "2F{Ctrl-U}duration_ns{Enter}");
    assert_line(screen, STATUS, "needs a number per channel");
    assert_line(screen, READOUT, "channel 0: 8,240");
    press(screen, "{Ctrl-U}TCC_REQ[*] - TCC_READ[*]{Enter}");
    assert_line(screen, LEGEND, "every value is 4,096");
    press(screen, "F{Ctrl-U}TCC_MISS[*] / TCC_HIT[*]{Enter}l");
    assert_shows(screen, "channel 1: missing");
    assert_ink(screen, FIRST_ROW, "×", INK_RULE);
}

static void heatmap_rows_are_dispatches_kernels_or_the_selection(void **state)
{
    Screen *screen = *state;
    screen_open(screen, VCOPY);
    press(screen, "2lv");
    assert_cursor(screen, "selection");
    assert_shows(screen, "channel 1: 25,294"); /* 8,430 and twice 8,432 */
    press(screen, "v");
    assert_line(screen, TITLE, "by kernel");
    assert_shows(screen, "channel 1: 25,294");
    press(screen, "{Enter}");
    assert_line(screen, TITLE, "of vecCopy TCC_REQ[*] by dispatch");
    assert_shows(screen, "channel 1: 8,430");
}

static void without_colours_heat_shows_by_glyph(void **state)
{
    Screen *screen = *state;
    screen->grid.few_colours = true;
    screen_open(screen, VCOPY);
    press(screen, "2");
    assert_line(screen, LEGEND, "▁▁▂▃▃▄▅▅▆██");
    assert_line(screen, FIRST_ROW + 1, "vecCopy ▄▅▄▄"); /* channel 1 is 3 % over the median */
}

static void the_timeline_steps_from_one_dispatch_to_the_next(void **state)
{
    Screen *screen = *state;
    screen_open(screen, MIXBENCH);
    press(screen, "3g,");
    assert_cursor(screen, "0 240 µs – █ __amd_rocclr_fillBufferAligned");
    press(screen, ".");
    assert_cursor(screen, "5.027 ms 13.8 µs 4.79 ms █ benchmark_func<short");
    press(screen, "G.,{Enter}");
    assert_shows(screen, "1,674,545");
    press(screen, "{Esc}/<double{Enter}g.");
    assert_cursor(screen, "6.235 ms 180 µs");
}

static void the_timeline_zooms_and_pans_within_the_run(void **state)
{
    Screen *screen = *state;
    screen_open(screen, MIXBENCH);
    press(screen, "3g");
    const char *whole = screen_text(screen);
    assert_line(screen, TITLE, "Timeline 53.3 ms");
    press(screen, "w");
    const char *first_half = screen_text(screen);
    assert_line(screen, TITLE, "26.6 ms of 53.3 ms");
    assert_hides(screen, " 30 ms");
    press(screen, "a");
    assert_string_equal(screen_text(screen), first_half);
    press(screen, "d");
    assert_shows(screen, " 30 ms");
    press(screen, "dddddddd");
    assert_shows(screen, " 50 ms");
    assert_hides(screen, " 55 ms");
    press(screen, "ssg");
    assert_string_equal(screen_text(screen), whole);
    press(screen, "f");
    assert_line(screen, TITLE, "361 µs of 53.3 ms"); /* 240,478 ns and a quarter of it on each side */
    assert_true(glyph_of(screen, FIRST_ROW + 2, "__amd").inverse);
    press(screen, "wwwwwwwwwwwwwwwwwwww");
    assert_line(screen, TITLE, " ns of 53.3 ms");
    press(screen, "0");
    assert_string_equal(screen_text(screen), whole);
}

static void up_and_down_change_lanes(void **state)
{
    Screen *screen = *state;
    screen_open(screen, scratch_write(screen->fixture, "lanes.csv",
                                      "KernelName,gpu-id,queue-id,BeginNs,EndNs\n"
                                      "upper,0,0,1000,1900\nlower,1,0,1500,1800\n"));
    press(screen, "3j");
    assert_cursor(screen, "500 ns 300 ns – █ lower");
    press(screen, "k");
    assert_cursor(screen, "0 900 ns – █ upper");
}

static void cursors_and_filters_follow_across_panes(void **state)
{
    Screen *screen = *state;
    screen_open(screen, MIXBENCH);
    press(screen, "jj3");
    assert_cursor(screen, "46.338 ms 1.72 ms 88.2 µs █ benchmark_func<double, 256, 8u, 512u>");
    press(screen, ".1");
    assert_cursor(screen, "benchmark_func<__half2, 256, 8u, 512u> 1 1,674.5 µs");
    press(screen, "/<double{Enter}3");
    assert_line(screen, TITLE, "33 of 167 dispatches");
}

static void a_large_screen_is_shared_until_maximised(void **state)
{
    Screen *screen = *state;
    screen_open(screen, VCOPY);
    press(screen, "z");
    assert_line(screen, STATUS, "at least 120×35");
    screen_resize(screen, 120, 35);
    assert_shows(screen, "─ Channels");
    assert_shows(screen, "─ Timeline");
    press(screen, "{Tab}");
    assert_ink(screen, TABS, "Channels", INK_TAB);
    assert_ink(screen, FIRST_ROW, "vecCopy", INK_CURSOR_IDLE);
    press(screen, "z");
    assert_line(screen, TITLE, "─ Channels");
    assert_hides(screen, "─ Timeline");
}

static void a_pane_without_data_says_what_would_fill_it(void **state)
{
    Screen *screen = *state;
    screen_resize(screen, 110, 24);
    screen_open(screen, MIXBENCH);
    assert_ink(screen, TABS, "Channels", INK_RULE);
    press(screen, "{Tab}");
    assert_ink(screen, TABS, "Timeline", INK_TAB);
    press(screen, "2");
    assert_shows(screen, "per-channel counters");
    press(screen, "m");
    assert_line(screen, STATUS, "has no use here");
}

static void crowded_cells_keep_their_colour_and_hidden_lanes_are_counted(void **state)
{
    enum { LANES = 30, CALLS = 1000 };
    Screen *screen = *state;
    Text csv = {0};
    text_add(&csv, "Kernel_Name,GPU_ID,Queue_ID,Start_Timestamp,End_Timestamp\n");
    for (int i = 0; i < LANES * CALLS; i++)
        text_printf(&csv, "k,0,%d,%d,%d\n", i % LANES, 1000 + i / LANES * 10, 1010 + i / LANES * 10);
    screen_open(screen, scratch_write(screen->fixture, "crowd.csv", text_string(&csv)));
    text_done(&csv);
    press(screen, "3");
    assert_ink(screen, FIRST_ROW + 1, "█", INK_KERNEL + LEGEND_FIRST_FREE);
    assert_shows(screen, "gpu0 q13");
    assert_hides(screen, "gpu0 q14");
    assert_shows(screen, "16 more");
    press(screen, "ww");
    assert_ink(screen, FIRST_ROW + 1, "█", INK_KERNEL + LEGEND_FIRST_FREE);
}

/* The second call is in the last lane, and so is the last call. */
static void open_many_lanes(Screen *screen, int lanes)
{
    Text csv = {0};
    text_add(&csv, "Kernel_Name,GPU_ID,Queue_ID,Start_Timestamp,End_Timestamp\nfirst,0,0,1000,1005\n");
    text_printf(&csv, "far,0,%d,1010,1015\nnear,0,1,1020,1025\nlatest,0,%d,9000,9005\n", lanes - 1,
                lanes - 1);
    for (int i = 2; i < lanes - 1; i++) text_printf(&csv, "k,0,%d,1000,1001\n", i);
    screen_open(screen, scratch_write(screen->fixture, "many.csv", text_string(&csv)));
    text_done(&csv);
}

static void the_next_call_is_sought_in_all_of_1024_lanes(void **state)
{
    open_many_lanes(*state, 1024);
    press(*state, "3/first|far|near|latest{Enter}gn");
    assert_cursor(*state, "far");
}

static void among_more_lanes_the_search_leaves_its_stretch_last(void **state)
{
    open_many_lanes(*state, 1025);
    press(*state, "3/first|far|near|latest{Enter}gn");
    assert_cursor(*state, "near");
    press(*state, "n");
    assert_cursor(*state, "latest");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCREEN_TEST(crowded_cells_keep_their_colour_and_hidden_lanes_are_counted),
        SCREEN_TEST(the_heatmap_gives_the_value_under_its_cursor),
        SCREEN_TEST(the_legend_has_the_real_range_of_each_metric),
        SCREEN_TEST(a_formula_can_be_the_metric),
        SCREEN_TEST(heatmap_rows_are_dispatches_kernels_or_the_selection),
        SCREEN_TEST(without_colours_heat_shows_by_glyph),
        SCREEN_TEST(the_timeline_steps_from_one_dispatch_to_the_next),
        SCREEN_TEST(the_next_call_is_sought_in_all_of_1024_lanes),
        SCREEN_TEST(among_more_lanes_the_search_leaves_its_stretch_last),
        SCREEN_TEST(the_timeline_zooms_and_pans_within_the_run),
        SCREEN_TEST(up_and_down_change_lanes),
        SCREEN_TEST(cursors_and_filters_follow_across_panes),
        SCREEN_TEST(a_large_screen_is_shared_until_maximised),
        SCREEN_TEST(a_pane_without_data_says_what_would_fill_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
