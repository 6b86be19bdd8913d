/* The panes of operators and steps by their keys, and four questions on real traces at 80x24. */
#include "screen.h"
#include "support/torch_trace.h"

#include <unistd.h>

/* Presses a key that the tabs or the hints offer, with these words. */
static void follow(Screen *screen, const char *offer, const char *key)
{
    if (!strstr(screen_line(screen, TABS), offer)) assert_line(screen, HINTS, offer);
    press(screen, key);
}

static const char *real_trace(Screen *screen, const char *name)
{
    if (COUNTERTOP_WITH_JSON + COUNTERTOP_WITH_ZLIB < 2) skip();
    return shared_data(screen->fixture, name);
}

static void why_berts_gpu_is_idle(void **state)
{
    Screen *screen = *state;
    screen_open(screen, real_trace(screen, "traces/kineto/mi300x-bert.json.gz"));
    assert_shows(screen, "idle 88.8 % (host 85.7 %)");
    follow(screen, "8 Findings", "8");
    assert_cursor(screen, "host-bound");
    assert_shows(screen, "aten::linear");
}

static void long_names_leave_room_for_the_times(void **state)
{
    Screen *screen = *state;
    screen_open(screen, real_trace(screen, "traces/kineto/mi300x-bert.json.gz"));
    press(screen, "9bshapes{Enter}");
    assert_line(screen, HEADINGS, "shapes calls ▼gpu");
    press(screen, "vv");
    assert_line(screen, HEADINGS, "▼gpu total");
    screen_resize(screen, 140, 40);
    assert_shows(screen, "aten::_scaled_dot_product_flash_attention");
}

static void which_operator_differs_most_between_two_gpus(void **state)
{
    Screen *screen = *state;
    static const char *const names[] = {"h100-qwen.json.gz", "mi300x-qwen.json.gz"};
    StringPool *strings = screen->fixture->engine->strings;
    for (size_t i = 0; i < COUNT_OF(names); i++)
        assert_int_equal(symlink(real_trace(screen, strings_printf(strings, "traces/kineto/%s", names[i])),
                                 scratch_path(screen->fixture, names[i])),
                         0);
    screen_open(screen, screen->fixture->folder);
    follow(screen, "9 Operators", "9");
    follow(screen, "B baseline", "B");
    follow(screen, "9 Operators", "9");
    follow(screen, "D changes", "D");
    assert_cursor(screen, "aten::mul 4,541.3 µs 6,752.9 µs +48.7 %"); /* as in TraceLens's two summaries */
}

static void which_step_is_slowest_and_why(void **state)
{
    Screen *screen = *state;
    screen_open(screen, real_trace(screen, "rocprofv3/json/908_results.json.gz"));
    follow(screen, "5 Steps", "5");
    assert_line(screen, TITLE, "median 39.4 ms · 4 slow");
    follow(screen, "[ ] sort", "]");
    assert_cursor(screen, "35 169.3 ms");
    follow(screen, "Enter what differs", "{Enter}");
    assert_cursor(screen, "(no work on the GPU) 97,2");
    assert_line(screen, FIRST_ROW + 1, "ncclDevKernel_Generic_1 32,9");
}

static void which_rank_holds_up_the_job(void **state)
{
    Screen *screen = *state;
    screen_open(screen, real_trace(screen, "traces/kineto/dlrm-8-ranks"));
    follow(screen, "5 Ranks", "5");
    follow(screen, "v steps", "v");
    follow(screen, "v collectives", "v");
    assert_shows(screen, "Rank 7 is last in 5 of 8 collectives");
    follow(screen, "Enter on the timeline", "{Enter}");
    assert_cursor(screen, "ncclKernel_SendRecv");
}

/* Five steps of 100 µs, in each of which `linear` holds `addmm`, and the fourth also sorts. */
static void open_steps(Screen *screen)
{
    TorchTrace trace = {0};
    torch_kernel(&trace, "early", NOT_LAUNCHED, 1000, 2000);
    for (int64_t step = 0, at = 100000; step < 5; at += step++ == 3 ? 200000 : 100000) {
        torch_range(&trace, "iteration", at, at + (step == 3 ? 200000 : 100000));
        torch_operator(&trace, "linear", at + 1000, at + 9000);
        torch_operator(&trace, "addmm", at + 2000, at + 8000);
        torch_call(&trace, "cudaLaunchKernel", at + 3000, at + 7000);
        torch_work(&trace, "kernel", "gemm", at + 10000, at + 90000, "");
        if (step == 3) torch_kernel(&trace, "sort", at + 20000, at + 90000, at + 160000);
    }
    screen_open(screen, torch_write(&trace, screen->fixture));
}

static void an_operator_opens_its_kernels(void **state)
{
    Screen *screen = *state;
    open_steps(screen);
    press(screen, "9");
    assert_cursor(screen, "addmm 5 400");
    press(screen, "{Enter}");
    assert_cursor(screen, "gemm 5");
    press(screen, "{Esc}G{Enter}");
    assert_line(screen, TITLE, "without a launch");
    assert_cursor(screen, "early 1");
    press(screen, "{Esc}D");
    assert_line(screen, STATUS, "With a baseline");
}

static void the_tree_folds(void **state)
{
    Screen *screen = *state;
    open_steps(screen);
    press(screen, "9vv");
    assert_cursor(screen, "▾ iteration 470");
    press(screen, "j{Enter}");
    assert_cursor(screen, "▸ linear 400");
    assert_hides(screen, "addmm");
    press(screen, "{Enter}jj{Enter}");
    assert_cursor(screen, "▸ addmm");
    press(screen, "v");
    assert_line(screen, TITLE, "Operators");
}

static void one_key_goes_to_the_launch_and_back(void **state)
{
    Screen *screen = *state;
    open_steps(screen);
    press(screen, "1{Enter}J");
    assert_line(screen, STATUS, "addmm › cudaLaunchKernel");
    press(screen, "J");
    assert_line(screen, STATUS, "addmm › gemm");
}

static void a_step_opens_how_it_differs(void **state)
{
    Screen *screen = *state;
    open_steps(screen);
    press(screen, "5");
    assert_line(screen, TITLE, "5 steps · median 100 µs · 1 slow");
    assert_shows(screen, "from annotations");
    press(screen, "jjj{Enter}");
    assert_cursor(screen, "sort 70");
    assert_line(screen, FIRST_ROW + 1, "30.0 µs 50.0 µs 20.0 µs"); /* without work on the GPU */
    press(screen, "{Esc}Tsort{Enter}");
    assert_line(screen, TITLE, "1 step");
    press(screen, "T{Ctrl-U}absent{Enter}");
    assert_shows(screen, "no range, operator or kernel matches absent");
}

static void every_list_survives_an_empty_selection(void **state)
{
    Screen *screen = *state;
    open_steps(screen);
    press(screen, "&duration_ns < 0{Enter}");
    for (int turn = 0; turn < 7; turn++) {
        press(screen, turn < 4 ? "5" : "9");
        press(screen, "j{Enter}J]");
        assert_hides(screen, "gemm");
        press(screen, "v");
    }
    assert_line(screen, TITLE, "Operators");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCREEN_TEST(why_berts_gpu_is_idle),
        SCREEN_TEST(long_names_leave_room_for_the_times),
        SCREEN_TEST(which_operator_differs_most_between_two_gpus),
        SCREEN_TEST(which_step_is_slowest_and_why),
        SCREEN_TEST(which_rank_holds_up_the_job),
        SCREEN_TEST(an_operator_opens_its_kernels),
        SCREEN_TEST(the_tree_folds),
        SCREEN_TEST(one_key_goes_to_the_launch_and_back),
        SCREEN_TEST(a_step_opens_how_it_differs),
        SCREEN_TEST(every_list_survives_an_empty_selection),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
