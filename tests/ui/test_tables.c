/* The panes that are tables: kernels, dispatches, groups, events and runs. */
#include "screen.h"

enum { MIXBENCH_KERNELS = 167 };

static void the_kernel_list_has_every_figure(void **state)
{
    Screen *screen = *state;
    screen_resize(screen, 110, 24);
    screen_open(screen, VCOPY); /* its calls last 24,160, 18,720 and 18,880 ns */
    assert_string_equal(screen_line(screen, HEADINGS),
                        "kernel calls ▼total percent mean median min max stddev");
    assert_string_equal(cursor_line(screen),
                        "vecCopy 3 61.8 µs 100.0 % ██████ 20.6 µs 18.9 µs 18.7 µs 24.2 µs 3.10 µs");
}

static void any_column_sorts_both_ways(void **state)
{
    /* Each kernel wins some columns:    calls  total  mean  median  min  max  deviation */
    static const char calls[] =
        "KernelName,BeginNs,EndNs\n"
        "a,1000,1010\na,2000,2011\na,3000,3012\na,4000,4013\n" /* 4 46 11.5 11.5 10 13 1.3 */
        "b,5000,5001\nb,6000,6002\nb,7000,7090\n"              /* 3 93 31 2 1 90 51 */
        "c,8000,8040\nc,9000,9044\n";                          /* 2 84 42 42 40 44 2.8 */
    static const char *const rising[] = {"abc", "cba", "acb", "acb", "abc", "bac", "bac", "acb", "acb"};
    Screen *screen = *state;
    screen_open(screen, scratch_write(screen->fixture, "calls.csv", calls));
    press(screen, "^");
    for (size_t column = 0; column < COUNT_OF(rising); column++, press(screen, "l")) {
        press(screen, "[");
        assert_ink(screen, HEADINGS, "▲", INK_ACCENT);
        for (int i = 0; i < 3; i++)
            assert_int_equal(screen_line(screen, FIRST_ROW + i)[0], rising[column][i]);
        press(screen, "]");
        assert_ink(screen, HEADINGS, "▼", INK_ACCENT);
        for (int i = 0; i < 3; i++)
            assert_int_equal(screen_line(screen, FIRST_ROW + i)[0], rising[column][2 - i]);
    }
}

static void names_stay_while_the_rest_scrolls_sideways(void **state)
{
    Screen *screen = *state;
    screen_open(screen, MIXBENCH);
    press(screen, "$");
    assert_string_equal(screen_line(screen, HEADINGS), "kernel ‹ min max stddev");
    assert_string_equal(cursor_line(screen), "benchmark_func<int, 256, 8u, 512u> 3,358.8 µs 3,358.8 µs –");
    press(screen, "^l");
    assert_string_equal(screen_line(screen, HEADINGS), "kernel calls ▼total percent ›");
    assert_string_equal(cursor_cell(screen), "1");
}

static void the_cursor_moves_by_rows_and_pages(void **state)
{
    static const char *const steps[][2] = {{"k", " 1/"},         {"j{Down}", " 3/"},   {"{PgDn}", " 17/"},
                                           {"{Ctrl-D}", " 24/"}, {"{Ctrl-U}", " 17/"}, {"{PgUp}{Up}", " 2/"},
                                           {"Gj", " 167/167"},   {"g", " 1/"},         {"{End}", " 167/167"}};
    Screen *screen = *state;
    screen_open(screen, MIXBENCH);
    for (size_t i = 0; i < COUNT_OF(steps); i++) {
        press(screen, steps[i][0]);
        assert_line(screen, STATUS, steps[i][1]);
    }
    assert_cursor(screen, "benchmark_func<short, 256, 8u, 0u> 1 13.8 µs");
}

static void all_mixbench_names_differ_at_80_columns(void **state)
{
    Screen *screen = *state;
    const char *names[MIXBENCH_KERNELS];
    screen_open(screen, MIXBENCH);
    press(screen, "^");
    for (size_t i = 0; i < MIXBENCH_KERNELS; i++, press(screen, "j")) {
        names[i] = cursor_cell(screen);
        for (size_t earlier = 0; earlier < i; earlier++) assert_string_not_equal(names[earlier], names[i]);
    }
}

static void the_full_name_and_exact_value_are_one_key_away(void **state)
{
    Screen *screen = *state;
    screen_resize(screen, 160, 24);
    screen_open(screen, MIXBENCH);
    press(screen, "ji");
    assert_shows(screen, "void benchmark_func<HIP_vector_type<float, 2u>, 256, 8u, 512u>"
                         "(HIP_vector_type<float, 2u>, HIP_vector_type<float, 2u>*)\n");
    assert_shows(screen, "1,726,544");
}

static void enter_leads_to_the_calls_and_their_fields_and_escape_back(void **state)
{
    Screen *screen = *state;
    screen_open(screen, MIXBENCH);
    press(screen, "jj");
    const char *kernels = screen_text(screen);
    press(screen, "{Enter}");
    const char *calls = screen_text(screen);
    assert_line(screen, TITLE, "Dispatches of benchmark_func<double, 256, 8u, 512u> 1 of 167");
    assert_cursor(screen, "164 46.338 ms 1.72 ms 4,194,304 256");
    press(screen, "{Enter}");
    assert_line(screen, TITLE, "Every field");
    assert_shows(screen, "1,716,784");
    press(screen, "G");
    assert_shows(screen, "CompleteNs");
    press(screen, "{Esc}");
    assert_string_equal(screen_text(screen), calls);
    press(screen, "{Esc}");
    assert_string_equal(screen_text(screen), kernels);
    press(screen, "{Esc}{Esc}");
    assert_false(explorer_has_ended(screen->explorer, &(Error){0}));
}

static void columns_are_hidden_chosen_and_matched(void **state)
{
    Screen *screen = *state;
    screen_open(screen, VCOPY);
    press(screen, "h-");
    assert_lacks(screen_line(screen, HEADINGS), "calls");
    press(screen, "^-");
    assert_line(screen, STATUS, "so it stays");
    press(screen, "c{Ctrl-U}kernel,TCC_HIT[0]{Enter}");
    assert_string_equal(cursor_line(screen), "vecCopy 141");
    press(screen, "uu*HIT.11{Enter}");
    assert_string_equal(screen_line(screen, HEADINGS), "kernel TCC_HIT[11]");
    assert_string_equal(cursor_line(screen), "vecCopy 141");
}

static void kernels_group_by_another_column(void **state)
{
    Screen *screen = *state;
    screen_open(screen, MIXBENCH);
    press(screen, "bgrid{Enter}");
    assert_line(screen, TITLE, "3 groups");
    assert_cursor(screen, "4,194,304 165 42,571.6 µs");
    press(screen, "{Enter}");
    assert_line(screen, TITLE, "165 of 167 dispatches");
}

static void groups_lead_to_events_and_events_to_groups(void **state)
{
    Screen *screen = *state;
    screen_open(screen, GROUPS);
    const char *groups = screen_text(screen);
    press(screen, "{Enter}");
    assert_line(screen, TITLE, "Events of group 0 4 of");
    static const char *const events[] = {"PM_CYC ", "PM_INST_CMPL ", "PM_INST_DISP ", "PM_RUN_CYC "};
    for (int i = 0; i < 4; i++) assert_line(screen, FIRST_ROW + i, events[i]);
    press(screen, "G{Enter}");
    assert_line(screen, TITLE, "Groups that count PM_RUN_CYC 145 groups");
    press(screen, "{Esc}{Esc}");
    assert_string_equal(screen_text(screen), groups);
    press(screen, "v");
    assert_line(screen, TITLE, "─ Events");
    press(screen, "v");
    assert_line(screen, TITLE, "Presets and metrics");
    press(screen, "v");
    assert_string_equal(screen_text(screen), groups);
}

static void a_run_shows_its_ipc_power_and_energy(void **state)
{
    Screen *screen = *state;
    screen_open(screen, STREAM);
    assert_line(screen, FIRST_ROW, "ipc 0.2600");
    assert_line(screen, FIRST_ROW + 1, "runtime_s 1,579");
    assert_line(screen, FIRST_ROW + 2, "power_sys 54.93");
    assert_line(screen, FIRST_ROW + 3, "energy_j 86,733");
    press(screen, "{Enter}/unplaced{Enter}");
    assert_shows(screen, "unplaced_17 ");
    assert_hides(screen, "unplaced_18");
}

static void runs_sort_and_group(void **state)
{
    Screen *screen = *state;
    screen_open(screen, SPMZ);
    press(screen, "l]");
    assert_cursor(screen, "sp-mz #48 1.308");
    press(screen, "bfrequency{Enter}");
    assert_line(screen, FIRST_ROW, "2.400 60 ");
    assert_line(screen, FIRST_ROW + 1, "2.800 4 ");
    press(screen, "j{Enter}");
    assert_line(screen, TITLE, "4 of 64 runs");
    assert_cursor(screen, "sp-mz #3 1.302");
}

static void wide_and_control_characters_in_names_keep_the_columns_straight(void **state)
{
    Screen *screen = *state;
    screen_open(screen, scratch_write(screen->fixture, "names.csv",
                                      "KernelName,BeginNs,EndNs\n計算,100,900\nbell\a\033[2J,1000,1700\n"));
    assert_cursor(screen, "計算 1 800 ns");
    assert_hides(screen, "\033");
    for (int x = 0; x < screen->grid.width; x++)
        if (grid_at(&screen->grid, x, screen_y(screen, FIRST_ROW)).character == '%')
            assert_int_equal(grid_at(&screen->grid, x, screen_y(screen, FIRST_ROW + 1)).character, '%');
}

/* Presses the key that the hint bar shows just before the label. */
static void follow_hint(Screen *screen, const char *label)
{
    const char *bar = screen_line(screen, HINTS);
    assert_contains(bar, label);
    const char *end = strstr(bar, label) - 1;
    const char *start = end;
    while (start > bar && start[-1] != ' ') start--;
    press(screen, strings_printf(screen->fixture->engine->strings, "{%.*s}", (int)(end - start), start));
}

static void a_newcomer_finds_three_answers_by_the_keys_on_screen(void **state)
{
    Screen *screen = *state;
    screen_open(screen, ALL_SAMPLES);
    assert_line(screen, TABS, "1 Kernels 2 L2 3 Time 4 PMU 5 Steps 6 Metrics 7 Roof 8 Findings 9 Ops");
    assert_line(screen, HEADER, "p 6/8");
    press(screen, "pppp");
    assert_line(screen, HEADER, "mixbench");
    follow_hint(screen, "filter");
    press(screen, "double{Enter}");
    assert_cursor(screen, "benchmark_func<double, 256, 8u, 512u> 1 1.717 ms");

    press(screen, "P2");
    assert_shows(screen, "highest: channel 1 with 8,430");

    for (int i = 0; i < 8 && !strstr(screen_line(screen, HEADER), "power5"); i++) press(screen, "p");
    follow_hint(screen, "all events");
    follow_hint(screen, "find");
    press(screen, "miss_l1{Enter}");
    assert_cursor(screen, "PM_LD_MISS_L1 43 131 142");
    follow_hint(screen, "its groups");
    assert_line(screen, FIRST_ROW, "43 pm_L1_tlbmiss");
    assert_line(screen, FIRST_ROW + 1, "131 pm_Dmiss");
    assert_line(screen, FIRST_ROW + 2, "142 pm_hpmcount3");
    assert_line(screen, STATUS, "1/3");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCREEN_TEST(the_kernel_list_has_every_figure),
        SCREEN_TEST(any_column_sorts_both_ways),
        SCREEN_TEST(names_stay_while_the_rest_scrolls_sideways),
        SCREEN_TEST(the_cursor_moves_by_rows_and_pages),
        SCREEN_TEST(all_mixbench_names_differ_at_80_columns),
        SCREEN_TEST(the_full_name_and_exact_value_are_one_key_away),
        SCREEN_TEST(enter_leads_to_the_calls_and_their_fields_and_escape_back),
        SCREEN_TEST(columns_are_hidden_chosen_and_matched),
        SCREEN_TEST(kernels_group_by_another_column),
        SCREEN_TEST(groups_lead_to_events_and_events_to_groups),
        SCREEN_TEST(a_run_shows_its_ipc_power_and_energy),
        SCREEN_TEST(runs_sort_and_group),
        SCREEN_TEST(wide_and_control_characters_in_names_keep_the_columns_straight),
        SCREEN_TEST(a_newcomer_finds_three_answers_by_the_keys_on_screen),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
