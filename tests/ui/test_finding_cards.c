/* Findings read as cards, and each leads to its evidence. */
#include "screen.h"

#define SYNTHETIC SAMPLE("synthetic-mi300x")

static void open_text(Screen *screen, const char *name, Text *text)
{
    screen_open(screen, scratch_write(screen->fixture, name, text_string(text)));
    text_done(text);
}

static const char *copied(Screen *screen, const char *keys)
{
    press(screen, keys);
    Text text = explorer_take_copied(screen->explorer);
    const char *kept = strings_intern(screen->fixture->engine->strings, text_span(&text));
    text_done(&text);
    return kept;
}

/* In 1 ms each, three kernels move 1,500,000 KiB, which is 94 % of the MI210's 1,638 GB/s. A fourth spills.
 */
static void open_streams(Screen *screen)
{
    screen_open(screen, scratch_write(
                            screen->fixture, "streams.csv",
                            "Dispatch_ID,Kernel_Name,Start_Timestamp,End_Timestamp,Grid_Size,Workgroup_Size,"
                            "Scratch_Per_Workitem,FETCH_SIZE,WRITE_SIZE\n"
                            "1,copy,1000000,2000000,1048576,256,0,750000,750000\n"
                            "2,scale,3000000,4000000,1048576,256,0,750000,750000\n"
                            "3,triad,5000000,6000000,1048576,256,0,750000,750000\n"
                            "4,solve,7000000,8000000,1048576,256,512,10,10\n"));
    press(screen, "8:machine MI210{Enter}");
}

static void a_card_has_its_whole_evidence_and_advice(void **state)
{
    Screen *screen = *state;
    screen_open(screen, SYNTHETIC);
    press(screen, "8");
    assert_cursor(screen, "medium channel-imbalance transpose_naive<float>");
    assert_shows(screen, "that is channel 37.");
    assert_shows(screen, "have the same effect.");
    press(screen, "G");
    assert_cursor(screen, "not judged lds-bank-conflicts");
    assert_shows(screen, "with rocprofv3 --pmc.");
    screen_resize(screen, 140, 40);
    press(screen, "g");
    assert_line(screen, HEADINGS + 1, "The busiest L2 channel");
    assert_line(screen, HEADINGS + 1, "Try: Pad the arrays");
}

static void kernels_near_their_roof_share_a_card(void **state)
{
    Screen *screen = *state;
    open_streams(screen);
    assert_cursor(screen, "scratch-spill solve");
    press(screen, "j");
    assert_cursor(screen, "▸ 3 kernels are near their roof");
    assert_hides(screen, "triad");
    press(screen, "{Enter}jjj");
    assert_cursor(screen, "memory-bound triad");
    press(screen, "h");
    assert_cursor(screen, "▸ 3 kernels");
    press(screen, "v");
    assert_cursor(screen, "memory-bound copy");
    assert_shows(screen, "triad");
    press(screen, "v/copy|solve{Enter}j");
    assert_cursor(screen, "memory-bound copy");
}

static void a_shared_card_is_marked_and_copied_whole(void **state)
{
    Screen *screen = *state;
    open_streams(screen);
    assert_contains(copied(screen, "y{Enter}"), "scratch-spill, solve: Each work-item holds 512 B");
    press(screen, "j ");
    assert_line(screen, TITLE, "3 marked");
    const char *rows = copied(screen, "ym");
    assert_contains(rows, "\tcopy\t");
    assert_contains(rows, "\ttriad\t");
    assert_lacks(rows, "solve");
    press(screen, "k ");
    assert_hides(screen, "marked");
}

static void a_click_anywhere_on_a_card_chooses_it(void **state)
{
    Screen *screen = *state;
    open_streams(screen);
    int y = TITLE;
    while (y < screen->grid.height && !strstr(screen_line(screen, y), "Each reaches 75 %")) y++;
    explorer_point(screen->explorer, (Pointer){GESTURE_PRESS, 20, y});
    screen_refresh(screen);
    assert_cursor(screen, "near their roof");
}

static void enter_goes_to_the_worst_call(void **state)
{
    Screen *screen = *state;
    Text text = {0};
    text_add(&text, "Dispatch_ID,Kernel_Name,Grid_Size,Start_Timestamp,End_Timestamp\n");
    for (int i = 1, now = 1000; i <= 40; i++) {
        const int duration = i == 1    ? 2000000
                             : i == 9  ? 900000
                             : i == 20 ? 1500000
                             : i == 31 ? 700000
                                       : 100000;
        text_printf(&text, "%d,solve,65536,%d,%d\n", i, now, now + duration);
        now += duration;
    }
    open_text(screen, "calls.csv", &text);
    press(screen, "8");
    assert_cursor(screen, "outlying-dispatches");
    press(screen, "{Enter}");
    assert_line(screen, TITLE, "for outlying-dispatches");
    assert_string_equal(cursor_cell(screen), "1.500 ms");
    press(screen, "8j");
    assert_cursor(screen, "slow-first-dispatch");
    press(screen, "{Enter}");
    assert_string_equal(cursor_cell(screen), "2.000 ms");
}

static void enter_goes_to_the_cell_in_doubt(void **state)
{
    Screen *screen = *state;
    screen_open(screen, scratch_write(screen->fixture, "runs.csv",
                                      "cycles,instructions\n1000,5\n1000,-3\n1000,-70\n1000,-4\n"));
    press(screen, "8{Enter}");
    assert_contains(cursor_cell(screen), "-70");
}

static void enter_goes_to_a_standard_column_under_the_files_name(void **state)
{
    Screen *screen = *state;
    open_streams(screen);
    press(screen, "{Enter}");
    assert_string_equal(cursor_cell(screen), "512");
}

static void enter_goes_to_the_metric_of_the_kernel(void **state)
{
    Screen *screen = *state;
    open_streams(screen);
    press(screen, "6/l2{Enter}8jljj{Enter}");
    assert_line(screen, TITLE, "Metrics of scale");
    assert_cursor(screen, "hbm_bandwidth 1.54 TB/s");
}

static void enter_goes_to_the_point_whatever_the_roofline_showed(void **state)
{
    Screen *screen = *state;
    screen_open(screen, SYNTHETIC);
    press(screen, "7m:by category{Enter}8jjj");
    assert_cursor(screen, "below-roofline Cijk");
    press(screen, "{Enter}");
    assert_shows(screen, "Roofline HBM");
    assert_line(screen, STATUS, "Cijk");
}

static void enter_goes_to_the_slow_rank_of_a_cpu_job(void **state)
{
    Screen *screen = *state;
    screen_open(screen,
                scratch_write(screen->fixture, "ranks.csv",
                              "rank,runtime_s,cycles\n0,1,1000\n1,1,1000\n2,3,3000\n3,1,1000\n4,1,1000\n"));
    press(screen, "8");
    assert_cursor(screen, "straggler rank 2");
    press(screen, "{Enter}");
    assert_contains(copied(screen, "yr"), "\n2\t");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCREEN_TEST(a_card_has_its_whole_evidence_and_advice),
        SCREEN_TEST(kernels_near_their_roof_share_a_card),
        SCREEN_TEST(a_shared_card_is_marked_and_copied_whole),
        SCREEN_TEST(a_click_anywhere_on_a_card_chooses_it),
        SCREEN_TEST(enter_goes_to_the_worst_call),
        SCREEN_TEST(enter_goes_to_the_cell_in_doubt),
        SCREEN_TEST(enter_goes_to_a_standard_column_under_the_files_name),
        SCREEN_TEST(enter_goes_to_the_metric_of_the_kernel),
        SCREEN_TEST(enter_goes_to_the_point_whatever_the_roofline_showed),
        SCREEN_TEST(enter_goes_to_the_slow_rank_of_a_cpu_job),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
