/* What a profile shows before any key: the band, the colours, the tabs, and where the timeline opens. */
#include "screen.h"

#include <countertop/analysis/names/legend.h>

#define TRACE_HEADER "Kernel_Name,GPU_ID,Queue_ID,Start_Timestamp,End_Timestamp\n"

static void open_text(Screen *screen, Text *csv)
{
    screen_open(screen, scratch_write(screen->fixture, "trace.csv", text_string(csv)));
    text_done(csv);
}

/* Three calls of `setup`, 1 s apart and each `setup_ns` long, and from 8 s on 100 of `step` in 1 s. */
static void open_with_warm_up(Screen *screen, long setup_ns)
{
    Text csv = {0};
    text_add(&csv, TRACE_HEADER);
    for (long i = 0; i < 3; i++)
        text_printf(&csv, "setup,0,1,%ld,%ld\n", 1000 + i * 1000000000, 1000 + i * 1000000000 + setup_ns);
    for (long i = 0; i < 100; i++)
        text_printf(&csv, "step,0,1,%ld,%ld\n", 8000001000 + i * 10000000, 8010001000 + i * 10000000);
    open_text(screen, &csv);
}

static void the_timeline_opens_after_a_sparse_warm_up(void **state)
{
    Screen *screen = *state;
    open_with_warm_up(screen, 1000);
    press(screen, "3");
    assert_line(screen, TITLE, "1.02 s of 9.00 s"); /* with a margin of 2 % before it */
    assert_cursor(screen, "8.000000 s");
    press(screen, "0");
    assert_line(screen, TITLE, "Timeline 9.00 s");
}

static void a_warm_up_with_most_of_the_computing_stays_in_view(void **state)
{
    Screen *screen = *state;
    open_with_warm_up(screen, 400000000);
    press(screen, "3");
    assert_line(screen, TITLE, "Timeline 9.00 s");
}

static void a_condition_zooms_the_timeline_and_undo_takes_it_back(void **state)
{
    Screen *screen = *state;
    open_with_warm_up(screen, 500000000);
    press(screen, "3&time < 1.9s{Enter}");
    assert_line(screen, TITLE, "1.50 s of 9.00 s · 66.7 % busy");
    press(screen, "u");
    assert_line(screen, TITLE, "Timeline 9.00 s · 27.8 % busy");
}

static void a_handover_makes_no_tier_and_steps_skip_no_call(void **state)
{
    Screen *screen = *state;
    screen_open(screen, scratch_write(screen->fixture, "handover.csv",
                                      TRACE_HEADER "a,0,1,1000,6000\nb,0,1,5900,9000\nc,0,1,9000,12000\n"));
    press(screen, "3");
    assert_hides(screen, "↳");
    screen_open(screen, scratch_write(screen->fixture, "nested.csv",
                                      TRACE_HEADER "a,0,1,1000,6000\nb,0,1,2000,3000\nc,0,1,9000,12000\n"));
    press(screen, "3");
    assert_shows(screen, "↳");
    assert_shows(screen, "█ b\n");
    press(screen, ".");
    assert_cursor(screen, "█ b");
    press(screen, ".");
    assert_cursor(screen, "█ c");
}

static void tracks_stack(void **state)
{
    Screen *screen = *state;
    open_with_warm_up(screen, 1000);
    press(screen, "3Fmax(duration_ns, 1){Enter}Fgap_ns{Enter}");
    assert_shows(screen, "\n max(duration_ns, 1) ");
    assert_shows(screen, "\n gap_ns ");
    press(screen, "F{Ctrl-U}{Enter}");
    assert_hides(screen, "gap_ns");
}

static void the_counters_of_intervals_are_the_picture(void **state)
{
    Screen *screen = *state;
    screen_open(
        screen,
        scratch_write(
            screen->fixture, "perf.csv",
            "1.000000000,7,,page-faults,1000,100.00,,\n1.000000000,0,,cpu-migrations,1000,100.00,,\n"
            "2.000000000,9,,page-faults,1000,100.00,,\n2.000000000,0,,cpu-migrations,1000,100.00,,\n"));
    press(screen, "3");
    assert_shows(screen, "\n page-faults ");
    assert_hides(screen, "cpu-migrations");
    assert_hides(screen, "interval");
    assert_cursor(screen, "0 1.00 s 7");
    assert_hides(screen, "gaps");
}

static void a_kernel_has_one_colour_in_the_legend_its_bar_and_the_timeline(void **state)
{
    Screen *screen = *state;
    screen_resize(screen, 140, 40);
    screen_open(screen,
                scratch_write(screen->fixture, "two.csv",
                              TRACE_HEADER
                              "ncclKernel,0,1,1000,9000\nsolve<1>,0,2,1000,2000\nsolve<2>,0,2,3000,3500\n"));
    int cells[INK_COUNT] = {0};
    for (int y = 0; y < screen->grid.height; y++)
        for (int x = 0; x < screen->grid.width; x++) cells[grid_at(&screen->grid, x, y).ink]++;
    for (LegendEntry entry = 0; entry < LEGEND_OTHER; entry++)
        assert_int_equal(cells[INK_KERNEL + (int)entry] > 0,
                         entry == LEGEND_COMMUNICATION || entry == LEGEND_FIRST_FREE);
    assert_ink(screen, FIRST_ROW, "█", INK_KERNEL + LEGEND_COMMUNICATION);
    assert_shows(screen, "■ communication 84.2 %  ■ solve 15.8 %"); /* 8,000 and 1,500 of 9,500 ns */
    press(screen, "/solve{Enter}");
    assert_ink(screen, FIRST_ROW, "█", INK_KERNEL + LEGEND_FIRST_FREE);
}

static void the_band_has_the_top_finding_and_the_tabs_stay_put(void **state)
{
    Screen *screen = *state;
    screen_open(screen, SAMPLE("synthetic-mi300x"));
    assert_shows(screen, "finding   transpose_naive<float>: one L2 channel gets");
    const char *tabs = screen_line(screen, TABS);
    for (char key[] = "2"; key[0] <= '8'; key[0]++) {
        press(screen, key);
        assert_string_equal(screen_line(screen, TABS), tabs);
    }
}

static void open_channels(Screen *screen, const int (*rows)[4], size_t count)
{
    Text csv = {0};
    text_add(&csv, "Index,KernelName,BeginNs,EndNs,TCC_REQ[0],TCC_REQ[1],TCC_REQ[2],TCC_REQ[3]\n");
    for (size_t i = 0; i < count; i++)
        text_printf(&csv, "%zu,k%zu,%zu,%zu,%d,%d,%d,%d\n", i, i, 100 * i + 1, 100 * i + 50, rows[i][0],
                    rows[i][1], rows[i][2], rows[i][3]);
    open_text(screen, &csv);
    press(screen, "2");
}

static void a_light_row_neither_sets_the_scale_nor_is_hot(void **state)
{
    Screen *screen = *state;
    open_channels(screen, (const int[][4]){{5000, 5000, 5000, 6000}, {4, 4, 4, 400}}, 2);
    assert_shows(screen, "No channel is hot (at most 1.14× the mean). Most load: 98.1 % in 0 k0");
    assert_shows(screen, "+20 % against the row's median   ··· too light");
    open_channels(screen, (const int[][4]){{5000, 5000, 5000, 6000}, {40, 40, 40, 4000}}, 2);
    assert_shows(screen, "Hot: channel 3 has 3.88× the mean in 1 k1.");
    assert_hides(screen, "too light");
}

static void even_rows_are_coloured_by_their_load(void **state)
{
    Screen *screen = *state;
    open_channels(screen, (const int[][4]){{5000, 5001, 5000, 5000}, {20000, 20000, 20010, 20000}}, 2);
    assert_shows(screen, "20,010 linear");
    open_channels(screen, (const int[][4]){{5000, 5001, 5000, 5000}, {5100, 5100, 5110, 5100}}, 2);
    assert_shows(screen, "against the row's median");
}

static void a_heatmap_without_the_focus_shows_the_hot_row(void **state)
{
    Screen *screen = *state;
    screen_resize(screen, 120, 35);
    screen_open(screen, SAMPLE("synthetic-mi300x"));
    assert_shows(screen, "12.7×  104 %  37");
}

static void a_filter_sets_the_other_kernels_apart_from_what_it_dims(void **state)
{
    Screen *screen = *state;
    screen_open(screen, SAMPLE("synthetic-mi300x"));
    press(screen, "/unpack_halo{Enter}3");
    int y = FIRST_ROW;
    while (y < screen->grid.height - 1 && strcmp(screen_line(screen, y), "■ other") != 0) y++;
    assert_ink(screen, y, "■ other", INK_BAR);
}

static void hints_offer_only_what_the_data_allows(void **state)
{
    Screen *screen = *state;
    screen_open(screen, SPMZ);
    assert_line(screen, HINTS, "b group");
    screen_open(screen, STREAM);
    assert_lacks(screen_line(screen, HINTS), "b group");
    screen_open(screen, VCOPY);
    press(screen, "1");
    assert_line(screen, HINTS, "* counters");
    screen_open(screen, MIXBENCH);
    assert_lacks(screen_line(screen, HINTS), "* counters");
}

static void the_band_waits_until_a_filter_is_typed(void **state)
{
    Screen *screen = *state;
    screen_open(screen, SAMPLE("synthetic-mi300x"));
    press(screen, "/transpose");
    assert_shows(screen, "finding   …");
    press(screen, "{Enter}");
    assert_shows(screen, "finding   transpose_naive<float>");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCREEN_TEST(the_timeline_opens_after_a_sparse_warm_up),
        SCREEN_TEST(a_warm_up_with_most_of_the_computing_stays_in_view),
        SCREEN_TEST(a_condition_zooms_the_timeline_and_undo_takes_it_back),
        SCREEN_TEST(a_handover_makes_no_tier_and_steps_skip_no_call),
        SCREEN_TEST(tracks_stack),
        SCREEN_TEST(the_counters_of_intervals_are_the_picture),
        SCREEN_TEST(a_kernel_has_one_colour_in_the_legend_its_bar_and_the_timeline),
        SCREEN_TEST(the_band_has_the_top_finding_and_the_tabs_stay_put),
        SCREEN_TEST(a_heatmap_without_the_focus_shows_the_hot_row),
        SCREEN_TEST(a_filter_sets_the_other_kernels_apart_from_what_it_dims),
        SCREEN_TEST(hints_offer_only_what_the_data_allows),
        SCREEN_TEST(the_band_waits_until_a_filter_is_typed),
        SCREEN_TEST(a_light_row_neither_sets_the_scale_nor_is_hot),
        SCREEN_TEST(even_rows_are_coloured_by_their_load),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
