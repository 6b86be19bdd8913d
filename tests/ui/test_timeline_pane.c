/* Jumping, marking and skipping on the timeline, and what the kernel list says of time. */
#include "screen.h"

/* Busy for 1,000 + 1,500 + 500 + 500 + 1,000 of 10,000 ns, of which 3,000 lie across missing ids. */
static void open_trace(Screen *screen)
{
    screen_open(screen,
                scratch_write(screen->fixture, "trace.csv",
                              "Dispatch_ID,Kernel_Name,GPU_ID,Queue_ID,Start_Timestamp,End_Timestamp\n"
                              "1,solve,0,1,1000,2000\n"
                              "2,gemm,0,1,2500,3500\n"
                              "3,nccl_send,0,2,3000,4000\n"
                              "4,solve,0,2,5500,6000\n"
                              "5,gemm,0,1,6500,7000\n"
                              "9,solve,0,1,10000,11000\n"));
}

static void unrecorded_time_is_hatched_and_left_out_of_the_busy_share(void **state)
{
    Screen *screen = *state;
    open_trace(screen);
    press(screen, "3G");
    assert_line(screen, TITLE, "10.0 µs · 64.3 % busy · ╱ 3.00 µs not recorded");
    assert_shows(screen, "╱╱╱╱╱╱╱╱╱╱╱╱╱╱╱╱╱");
    assert_shows(screen, "unrecorded");
}

static void jumps_cross_lanes_and_the_kernel_list_follows(void **state)
{
    Screen *screen = *state;
    open_trace(screen);
    press(screen, "3>");
    assert_line(screen, STATUS, "dispatch 4");
    press(screen, ">>");
    assert_line(screen, STATUS, "the last call");
    press(screen, "N");
    assert_line(screen, STATUS, "dispatch 5");
    press(screen, "1");
    assert_cursor(screen, "gemm");
    press(screen, "3/gemm|nccl{Enter}gn");
    assert_line(screen, STATUS, "dispatch 3");
}

static void gaps_come_longest_first(void **state)
{
    Screen *screen = *state;
    open_trace(screen);
    press(screen, "3o");
    assert_line(screen, STATUS, "Gap 1 of the 3 longest: gpu0 ran no kernel for 1.50 µs");
    press(screen, "o");
    assert_line(screen, STATUS, "for 500 ns");
}

static void a_marked_range_becomes_every_panes_filter(void **state)
{
    Screen *screen = *state;
    open_trace(screen);
    press(screen, "3nvnn");
    assert_shows(screen, "marked 3.50 µs · 57.1 % busy · 3 calls");
    assert_shows(screen, "40 % gemm");
    assert_shows(screen, "20 % solve");
    press(screen, "{Enter}1");
    assert_line(screen, TITLE, "time >= 1.5us && time < 5us 3 kernels · 2.50 µs");
    const char *marked = screen_line(screen, TITLE);
    open_trace(screen);
    press(screen, "&time >= 1.5us && time < 5us{Enter}");
    assert_string_equal(screen_line(screen, TITLE), marked);
}

static void skipping_leaves_out_the_start_or_first_calls(void **state)
{
    static const char *const cases[][2] = {
        {"3S{Enter}", "3 of 6"}, {"3S2{Enter}", "1 of 6"}, {"3S2us{Enter}", "4 of 6"}};
    Screen *screen = *state;
    screen_resize(screen, 110, 24);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        open_trace(screen);
        press(screen, cases[i][0]);
        assert_line(screen, TITLE, cases[i][1]);
    }
}

static void a_track_gives_its_range_and_the_cursors_value(void **state)
{
    Screen *screen = *state;
    open_trace(screen);
    press(screen, "3Fdispatch * 111{Enter}");
    assert_shows(screen, "██████     999\n");
    assert_shows(screen, "222");
    press(screen, "F{Ctrl-U}{Enter}");
    assert_hides(screen, "999");
}

static void bars_of_one_colour_that_touch_are_parted(void **state)
{
    Screen *screen = *state;
    screen_open(screen, scratch_write(screen->fixture, "touch.csv",
                                      "KernelName,BeginNs,EndNs\nk,1000,2000\nk,2000,3000\nk,3000,4000\n"));
    press(screen, "3");
    assert_shows(screen, "█▊█");
}

static void starts_gain_digits_as_the_view_narrows(void **state)
{
    Screen *screen = *state;
    screen_open(screen, scratch_write(screen->fixture, "long.csv",
                                      "KernelName,BeginNs,EndNs\nk,1000,2000\nk,12345679901,12345680901\n"));
    press(screen, "3G");
    assert_cursor(screen, "12.345679 s");
    press(screen, "f");
    assert_cursor(screen, "12.345678901 s");
}

static void the_kernel_list_splits_time_by_category(void **state)
{
    Screen *screen = *state;
    screen_resize(screen, 110, 24);
    open_trace(screen);
    /* Of 10 µs, kernels compute for 4, only communicate for 0.5, and 3 are not recorded. */
    assert_shows(screen,
                 "■ compute 40.0 %  ■ exposed communication 5.0 %  ■ idle 25.0 %  ■ not recorded 30.0 %");
    assert_shows(screen, "■ solve 50.0 %  ■ GEMM 30.0 %  ■ communication 20.0 %");
    press(screen, "Csolver=solve{Enter}");
    assert_shows(screen, "■ solver 50.0 %");
    press(screen, "/gemm{Enter}");
    assert_shows(screen, "kernels   ■ GEMM 100.0 %\n");
}

static void a_kernels_detail_has_its_launch_shapes(void **state)
{
    Screen *screen = *state;
    screen_open(screen, scratch_write(screen->fixture, "shapes.csv",
                                      "KernelName,grd,wgr,BeginNs,EndNs\n"
                                      "k,4096,64,1000,1900\nk,128,32,2000,2100\nk,4096,64,3000,3700\n"));
    press(screen, "{Enter}");
    assert_shows(screen, "2 launch shapes");
    assert_line(screen, -8, "4,096 64 2 800 ns");
    assert_line(screen, -7, "128 32 1 100 ns");
    assert_line(screen, -5, "duration 100 ns 900 ns");
}

static void a_jobs_lanes_and_its_dispatch_list_follow_each_other(void **state)
{
    Screen *screen = *state;
#define HEADER_ROW "Dispatch_ID,Kernel_Name,GPU_ID,Queue_ID,Start_Timestamp,End_Timestamp\n"
    scratch_write(screen->fixture, "rank0.csv", HEADER_ROW "1,solve,0,1,1000,2000\n2,solve,0,1,4000,5000\n");
    scratch_write(screen->fixture, "rank1.csv",
                  HEADER_ROW "1,solve,0,1,7700000,7701000\n5,solve,0,1,7703000,7708000\n");
    screen_open(screen, screen->fixture->folder);
    press(screen, "1{Enter}G3");
    assert_line(screen, TITLE, "8.00 µs · 62.5 % busy · ╱ up to 2.00 µs not recorded");
    assert_shows(screen, "r0 gpu0 q1");
    assert_line(screen, STATUS, "dispatch 5");
    press(screen, "kg1");
    assert_cursor(screen, "1000 2000");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCREEN_TEST(a_jobs_lanes_and_its_dispatch_list_follow_each_other),
        SCREEN_TEST(unrecorded_time_is_hatched_and_left_out_of_the_busy_share),
        SCREEN_TEST(jumps_cross_lanes_and_the_kernel_list_follows),
        SCREEN_TEST(gaps_come_longest_first),
        SCREEN_TEST(a_marked_range_becomes_every_panes_filter),
        SCREEN_TEST(skipping_leaves_out_the_start_or_first_calls),
        SCREEN_TEST(a_track_gives_its_range_and_the_cursors_value),
        SCREEN_TEST(bars_of_one_colour_that_touch_are_parted),
        SCREEN_TEST(starts_gain_digits_as_the_view_narrows),
        SCREEN_TEST(the_kernel_list_splits_time_by_category),
        SCREEN_TEST(a_kernels_detail_has_its_launch_shapes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
