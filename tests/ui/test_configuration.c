/* The configuration file, saved views and history, as the explorer takes them. */
#include "screen.h"

#include <unistd.h>

/* The fixture's XDG_CONFIG_HOME and XDG_STATE_HOME, from its scratch folder. */
#define CONFIG ".config/countertop/"
#define HISTORY ".state/countertop/history"

/* Three calls of gemm and one of copy. */
#define HEADING "Index,KernelName,BeginNs,EndNs,"
#define WITH_WAVES \
    HEADING "SQ_WAVES\n0,gemm,100,200,7\n1,gemm,300,400,7\n2,gemm,500,600,7\n3,copy,700,1700,2\n"
#define WITHOUT_WAVES HEADING "TCC_HIT_sum\n0,gemm,100,200,1\n1,gemm,300,400,1\n2,copy,700,1700,1\n"

static Configuration configuration;

static void write_file(const Screen *screen, const char *name, const char *content)
{
    assert_int_equal(system("mkdir -p " CONFIG "views " CONFIG "metrics .state/countertop"), 0);
    scratch_write(screen->fixture, name, content);
}

static void prepare(Screen *screen, const char *content)
{
    screen_close(screen);
    configuration_done(&configuration);
    configuration_read(&configuration, screen->fixture->engine);
    screen->path = scratch_write(screen->fixture, "counters.csv", content);
    screen->explorer = explorer_new(&screen->setup);
    explorer_configure(screen->explorer, &configuration);
}

static void start(Screen *screen, const char *content)
{
    prepare(screen, content);
    screen_refresh(screen);
}

static int teardown(void **state)
{
    screen_close(*state);
    configuration_done(&configuration);
    return screen_teardown(state);
}

#define TEST(test) cmocka_unit_test_setup_teardown(test, screen_setup, teardown)

static void every_command_applies(void **state)
{
    Screen *screen = *state;
    write_file(screen, CONFIG "config",
               "# mine\r\n\r\ncolor cursor 16 on 220\r\ntheme light\nset mouse on\nbind Ctrl-R filter\n"
               "derive tens = 10 * SQ_WAVES\n");
    start(screen, WITH_WAVES);
    assert_true(explorer_wants_mouse(screen->explorer));
    assert_int_equal(explorer_theme(screen->explorer)->looks[INK_CURSOR].background, 220);
    assert_lacks(screen_line(screen, STATUS), "config");
    press(screen, ":columns kernel,tens{Enter}{Ctrl-R}gemm{Enter}");
    assert_cursor(screen, "gemm 210");
    press(screen, "?/whose name matches a regex;{Enter}");
    assert_line(screen, HEADINGS, "/ Ctrl-R keep rows");
    press(screen, "q:set mouse off{Enter}");
    assert_false(explorer_wants_mouse(screen->explorer));
    press(screen, "t");
    assert_line(screen, STATUS, "monochrome"); /* which follows light */
}

static void every_bad_line_is_listed_and_the_rest_applies(void **state)
{
    Screen *screen = *state;
    write_file(
        screen, CONFIG "config",
        "color bar teal\nquit\nset mouse maybe\nset cu_count = 4\nbind x dwon\ntheme drak\nderive 1 + 1\n"
        "derive lost = NO_SUCH\nset mouse on\n");
    screen_resize(screen, 160, 40);
    start(screen, WITH_WAVES);
    assert_false(explorer_has_ended(screen->explorer, &(Error){0}));
    assert_true(explorer_wants_mouse(screen->explorer));
    assert_line(screen, STATUS, "1 of 7, see ! · config:1: 'teal' is not a colour");
    press(screen, "r!");
    assert_shows(screen, CONFIG "config");
    static const char *const wanted[] = {"line 1  'teal'",
                                         "line 2  a line starts with",
                                         "line 3  mouse is on or off",
                                         "line 4  set takes mouse or history",
                                         "line 5  there is no command 'dwon'",
                                         "line 6  there is no theme",
                                         "line 7  write NAME = FORMULA",
                                         "line 8  left out lost"};
    for (size_t i = 0; i < COUNT_OF(wanted); i++) assert_shows(screen, wanted[i]);
}

static void a_folder_in_place_of_the_file_is_reported(void **state)
{
    Screen *screen = *state;
    assert_int_equal(system("mkdir -p " CONFIG "config"), 0);
    start(screen, WITH_WAVES);
    assert_line(screen, STATUS, "config: this is not a regular file");
    assert_shows(screen, "gemm");
}

static void a_saved_view_comes_back(void **state)
{
    Screen *screen = *state;
    start(screen, WITH_WAVES);
    press(screen,
          "=tens = 10 * SQ_WAVES{Enter}:columns kernel,calls,tens{Enter}$]/m|y{Enter}:save-view mine{Enter}");
    assert_string_equal(file_content(screen->fixture, CONFIG "views/mine.view"),
                        "countertop-view 2\nview kernels\nderive tens = 10 * SQ_WAVES\nfilter m|y\n"
                        "columns kernel,calls,tens\nsort -tens\n");
    start(screen, WITH_WAVES);
    press(screen, "3:load-view m{Tab}{Enter}");
    assert_line(screen, STATUS, "Loaded the view mine");
    press(screen, "g");
    assert_cursor(screen, "gemm 3 210");
    press(screen, "j");
    assert_cursor(screen, "copy 1 20");
    press(screen, "u");
    assert_hides(screen, "tens");
}

static void a_view_keeps_only_the_configured_columns_that_it_names(void **state)
{
    Screen *screen = *state;
    write_file(screen, CONFIG "config", "derive tens = 10 * SQ_WAVES\nderive other = 3 * SQ_WAVES\n");
    start(screen, WITH_WAVES);
    press(screen, "&tens > 50{Enter}:save-view mine{Enter}:load-view mine{Enter}");
    assert_string_equal(file_content(screen->fixture, CONFIG "views/mine.view"),
                        "countertop-view 2\nview kernels\nderive tens = 10 * SQ_WAVES\nwhere tens > 50\n");
    press(screen, ":columns kernel,other{Enter}");
    assert_cursor(screen, "gemm 63");
}

static void the_pane_and_its_size_are_saved(void **state)
{
    Screen *screen = *state;
    screen_resize(screen, 130, 40);
    start(screen, WITH_WAVES);
    press(screen, "3z:save-view big{Enter}");
    start(screen, WITH_WAVES);
    assert_shows(screen, "─ Kernels");
    press(screen, ":load-view big{Enter}");
    assert_line(screen, TITLE, "Timeline");
    assert_hides(screen, "─ Kernels");
    press(screen, "1=two = 2 * calls{Enter}:columns kernel,two{Enter}]:load-view big{Enter}1");
    assert_line(screen, TITLE, "Kernels");
    assert_hides(screen, "two");
}

static void every_changed_pane_is_saved(void **state)
{
    Screen *screen = *state;
    write_file(screen, CONFIG "config", "derive tens = 10 * SQ_WAVES\nderive other = 3 * SQ_WAVES\n");
    start(screen, WITH_WAVES);
    press(screen, ":columns kernel,tens{Enter}$[3:track SQ_WAVES{Enter}8:save-view mine{Enter}");
    const char *saved = file_content(screen->fixture, CONFIG "views/mine.view");
    assert_contains(saved, "countertop-view 2\nview findings\nderive tens = 10 * SQ_WAVES\ncolumns ");
    assert_string_equal(
        strstr(saved, "\n\n"),
        "\n\npane kernels\ncolumns kernel,tens\nsort tens\n\npane timeline\nmetric SQ_WAVES\n");
    write_file(screen, CONFIG "config", "");
    start(screen, WITH_WAVES);
    press(screen, ":load-view mine{Enter}");
    assert_line(screen, TITLE, "Findings");
    press(screen, "3");
    assert_shows(screen, "SQ_WAVES");
    press(screen, "1g");
    assert_string_equal(cursor_line(screen), "copy 20");
    press(screen, "u"); /* takes back all of it */
    assert_hides(screen, "tens");
    press(screen, "3");
    assert_hides(screen, "SQ_WAVES");

    SavedView view;
    assert_true(saved_view_read(screen->fixture->engine->strings, "mine", &view, &(Error){0}));
    prepare(screen, WITHOUT_WAVES);
    explorer_start_with(screen->explorer, &view, "view mine");
    screen_refresh(screen);
    press(screen, "!");
    assert_shows(screen, "left out metric SQ_WAVES");
    press(screen, "q1g");
    assert_string_equal(cursor_line(screen), "copy");
}

static void the_lists_of_groups_and_events_keep_their_own_filters(void **state)
{
    Screen *screen = *state;
    screen_open(screen, GROUPS);
    press(screen, "&group == 43{Enter}v:save-view mine{Enter}");
    assert_string_equal(file_content(screen->fixture, CONFIG "views/mine.view"),
                        "countertop-view 2\nview events\n\npane groups\nwhere group == 43\n");
    screen_open(screen, GROUPS);
    press(screen, ":load-view mine{Enter}");
    assert_line(screen, TITLE, "Events");
    press(screen, "vv");
    assert_cursor(screen, "43 pm_");
    assert_line(screen, STATUS, "1/1");
}

static void a_heatmap_of_one_row_comes_back_as_one(void **state)
{
    Screen *screen = *state;
    screen_open(screen, VCOPY);
    press(screen, "2v:save-view mine{Enter}");
    const char *title = screen_line(screen, TITLE);
    assert_lacks(title, "by dispatch");
    screen_open(screen, VCOPY);
    press(screen, ":load-view mine{Enter}");
    assert_string_equal(screen_line(screen, TITLE), title);
}

static void a_space_that_ends_a_filter_is_kept(void **state)
{
    Screen *screen = *state;
    const char *content = HEADING "SQ_WAVES\n0,gemm fast,100,200,7\n1,gemmini,300,900,7\n";
    start(screen, content);
    press(screen, "/gemm{Space}{Enter}:save-view mine{Enter}");
    start(screen, content);
    press(screen, ":load-view mine{Enter}");
    assert_cursor(screen, "gemm fast");
    assert_hides(screen, "gemmini");
}

static void what_a_profile_lacks_is_left_out_and_named(void **state)
{
    Screen *screen = *state;
    write_file(screen, CONFIG "views/mine.view",
               "countertop-view 1\nview kernels\nderive tens = 10 * SQ_WAVES\nderive four = 2 * two\n"
               "derive two = 2 * calls\nfilter gemm\ncolumns kernel,tens,four\nsort -tens\n");
    SavedView view;
    assert_true(saved_view_read(screen->fixture->engine->strings, "mine", &view, &(Error){0}));
    prepare(screen, WITHOUT_WAVES);
    explorer_start_with(screen->explorer, &view, "view mine");
    screen_refresh(screen);
    assert_line(screen, STATUS, "1 of 3, see ! · view mine: left out");
    assert_cursor(screen, "gemm 8");
    assert_hides(screen, "copy");
    press(screen, "!");
    assert_shows(screen, "left out column tens");
    assert_shows(screen, "left out derive tens = 10 * SQ_WAVES");
    assert_shows(screen, "left out the sort by tens");
    write_file(screen, "heat.view", "countertop-view 1\nview channels\nfilter copy\nscale log\n");
    press(screen, "q:load-view heat.view{Enter}");
    assert_line(screen, STATUS, "has nothing for the channels view");
    assert_cursor(screen, "copy");
}

static void saving_spares_other_files_and_later_views(void **state)
{
    Screen *screen = *state;
    write_file(screen, CONFIG "views/new.view", "countertop-view 3\n");
    start(screen, WITH_WAVES);
    press(screen, ":save-view ./counters.csv{Enter}");
    assert_line(screen, STATUS, "that file is not overwritten");
    assert_string_equal(file_content(screen->fixture, "counters.csv"), WITH_WAVES);
    press(screen, "{Ctrl-U}save-view new{Enter}");
    assert_line(screen, STATUS, "a later countertop saved this view");
    press(screen, "{Ctrl-U}load-view old{Enter}");
    assert_line(screen, STATUS, "there is no saved view 'old'; choose from new");
}

static void history_outlives_the_explorer_and_merges_with_another(void **state)
{
    Screen *screen = *state;
    start(screen, WITH_WAVES);
    Screen other = *screen;
    other.grid = (Grid){0};
    grid_reset(&other.grid, 80, 24);
    other.explorer = explorer_new(&other.setup);
    explorer_configure(other.explorer, &configuration);
    screen_refresh(&other);
    press(screen, "/gemm{Enter}");
    press(&other, "/copy{Enter}");
    press(screen, "&calls > 1{Enter}/gemm{Enter}");
    screen_close(&other);
    grid_done(&other.grid);
    assert_string_equal(file_content(screen->fixture, HISTORY),
                        "countertop-history 1\nfilter\tcopy\nwhere\tcalls > 1\nfilter\tgemm\n");
    start(screen, WITH_WAVES);
    press(screen, "/{Up}{Up}");
    assert_string_equal(screen_line(screen, PROMPT), "filter / copy");
}

static void history_is_bounded(void **state)
{
    Screen *screen = *state;
    Text text = {0};
    text_add(&text, "countertop-history 1\n");
    for (int i = 1; i <= 600; i++) text_printf(&text, "filter\t%d\n", i);
    write_file(screen, HISTORY, text_string(&text));
    text_done(&text);
    start(screen, WITH_WAVES);
    press(screen, "/gemm{Enter}");
    assert_contains(file_content(screen->fixture, HISTORY), "countertop-history 1\nfilter\t102\n");
    assert_contains(file_content(screen->fixture, HISTORY), "filter\t600\nfilter\tgemm\n");
}

static void history_that_cannot_or_may_not_be_written_does_no_harm(void **state)
{
    Screen *screen = *state;
    scratch_write(screen->fixture, ".state", "a file, so nothing can be made under it");
    start(screen, WITH_WAVES);
    press(screen, "/gemm{Enter}/copy{Enter}/{Up}{Up}");
    assert_string_equal(screen_line(screen, PROMPT), "filter / gemm");
    assert_int_equal(unlink(".state"), 0);
    write_file(screen, HISTORY, "countertop-history 2\n");
    press(screen, "{Enter}");
    assert_string_equal(file_content(screen->fixture, HISTORY), "countertop-history 2\n");
    assert_int_equal(unlink(HISTORY), 0);
    write_file(screen, CONFIG "config", "set history off\n");
    start(screen, WITH_WAVES);
    press(screen, "/gemm{Enter}");
    assert_int_equal(access(HISTORY, F_OK), -1);
}

static void commands_complete_their_arguments(void **state)
{
    static const char *const cases[][2] = {
        {"save-{Tab}", "save-view"},         {"theme high-c{Tab}", "theme high-contrast"},
        {"set mo{Tab}", "set mouse"},        {"bind x zoom-o{Tab}", "bind x zoom-out"},
        {"color curs{Tab}", "color cursor"}, {"where 1-SQ_WA{Tab}", "where 1-SQ_WAVES"}};
    Screen *screen = *state;
    start(screen, WITH_WAVES);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        press(screen, ":");
        press(screen, cases[i][0]);
        assert_string_equal(screen_line(screen, PROMPT) + strlen(": "), cases[i][1]);
        press(screen, "{Esc}");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(every_command_applies),
        TEST(every_bad_line_is_listed_and_the_rest_applies),
        TEST(a_folder_in_place_of_the_file_is_reported),
        TEST(a_saved_view_comes_back),
        TEST(every_changed_pane_is_saved),
        TEST(the_lists_of_groups_and_events_keep_their_own_filters),
        TEST(a_heatmap_of_one_row_comes_back_as_one),
        TEST(a_space_that_ends_a_filter_is_kept),
        TEST(a_view_keeps_only_the_configured_columns_that_it_names),
        TEST(the_pane_and_its_size_are_saved),
        TEST(what_a_profile_lacks_is_left_out_and_named),
        TEST(saving_spares_other_files_and_later_views),
        TEST(history_outlives_the_explorer_and_merges_with_another),
        TEST(history_is_bounded),
        TEST(history_that_cannot_or_may_not_be_written_does_no_harm),
        TEST(commands_complete_their_arguments),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
