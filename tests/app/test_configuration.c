/* What batch mode takes from the user's files, and that the program itself finds them. */
#include "command.h"
#include "pseudo_terminal.h"

#define CONFIG ".config/countertop/"

static const char *counters(Fixture *fixture)
{
    return scratch_write(
        fixture, "counters.csv",
        "Index,KernelName,gpu-id,BeginNs,EndNs,SQ_WAVES\n0,gemm,0,100,200,7\n1,gemm,1,300,400,7\n"
        "2,gemm,1,500,600,7\n3,half_copy,0,700,1700,2\n");
}

static void write_file(Fixture *fixture, const char *name, const char *content)
{
    assert_int_equal(system(strings_printf(fixture->engine->strings, "mkdir -p %s",
                                           scratch_path(fixture, CONFIG "metrics"))),
                     0);
    scratch_write(fixture, name, content);
}

static void a_derived_column_shows_only_when_it_is_named(void **state)
{
    Fixture *fixture = *state;
    const char *path = counters(fixture);
    const char *plain = COMMAND_CSV(fixture, path);
    write_file(fixture, CONFIG "config",
               "derive tens = 10 * SQ_WAVES\nderive more = 2 * tens\nderive calls = 0\nnonsense\n");
    const CommandOutcome outcome = COMMAND(fixture, path, "--format=csv", "--strict");
    assert_string_equal(outcome.output, plain);
    assert_contains(outcome.messages, CONFIG "config:4: a line starts with");
    assert_string_equal(COMMAND_CSV(fixture, path, "--columns=kernel,calls,more"),
                        "kernel,calls,more\nhalf_copy,1,40\ngemm,3,420\n");
    assert_string_equal(COMMAND_CSV(fixture, path, "--derive=tens=SQ_WAVES", "--columns=more"),
                        "more\n4\n42\n");
    assert_contains(COMMAND_ERROR(fixture, ERROR_USAGE, path, "--no-config", "--columns=more"), "more");
    assert_contains(COMMAND_CSV(fixture, path, "--baseline", path, "--fail-over=5", "--where=tens > 50"),
                    "gemm");
}

static void a_faulty_metric_is_left_out_and_the_others_count(void **state)
{
    Fixture *fixture = *state;
    write_file(fixture, CONFIG "metrics/a.txt",
               "version 1\nsection Mine\nmetric first\n formula 2 * \\\n SQ_WAVES\n"
               "metric typo\n formula SQ_WAVES\n fro gfx90a\n"
               "metric broken\n formula (1 +\n"
               "metric l2_hit_rate\n formula 1\n"
               "metric last\n formula 3 * first\n");
    write_file(fixture, CONFIG "metrics/b.txt", "# later\nversion 2\nmetric future\n formula 1\n");
    const char *path = counters(fixture);
    const CommandOutcome outcome = COMMAND(fixture, path, "--format=csv", "--columns=first,last");
    assert_string_equal(outcome.output, "first,last\n4,12\n42,126\n");
    assert_contains(outcome.messages, "a.txt:8: expected");
    assert_contains(outcome.messages, "a.txt:9: in '(1 +'");
    assert_contains(outcome.messages, "a.txt:11: there is a metric l2_hit_rate already");
    assert_contains(outcome.messages, "b.txt:2: this program reads metrics of version 1");
    assert_contains(COMMAND_CSV(fixture, path, "--view=metrics"), "\nMine,last,");
    assert_contains(COMMAND_ERROR(fixture, ERROR_USAGE, path, "--columns=typo"), "typo");
    assert_contains(COMMAND_ERROR(fixture, ERROR_USAGE, path, "--columns=future"), "future");
}

static void a_view_of_version_1_opens(void **state)
{
    Fixture *fixture = *state;
    const char *view = "--load-view=" PROJECT_FOLDER "/tests/app/views/version-1.view";
    const char *path = counters(fixture);
    assert_string_equal(COMMAND_CSV(fixture, path, view), "gpu,calls,launched\n1,2,14\n0,1,7\n");
    assert_string_equal(COMMAND_CSV(fixture, path, "--sort=calls", view, "--limit=1"),
                        "gpu,calls,launched\n0,1,7\n");
    assert_string_equal(COMMAND_CSV(fixture, path, view, "--view=dispatches", "--columns=kernel"),
                        "kernel\ngemm\ngemm\ngemm\n");
}

static void a_view_of_version_2_opens_at_any_of_its_panes(void **state)
{
    Fixture *fixture = *state;
    const char *view = "--load-view=" PROJECT_FOLDER "/tests/app/views/version-2.view";
    const char *path = counters(fixture);
    assert_string_equal(COMMAND_CSV(fixture, path, view), "kernel,launched\ngemm,7\ngemm,7\ngemm,7\n");
    assert_string_equal(COMMAND_CSV(fixture, path, view, "--view=kernels"),
                        "gpu,calls,launched\n0,1,7\n1,2,14\n");
}

/* The released program saved these two files, as versions 1 and 2. */
static void views_that_a_release_saved_open_whole_and_are_saved_as_the_current_version(void **state)
{
    Fixture *fixture = *state;
    StringPool *strings = fixture->engine->strings;
    const Query kernels = {strings_intern_text(strings, "kernels"),
                           {.patterns = {1, {strings_intern_text(strings, "Cijk")}},
                            .derived = {1, {strings_intern_text(strings, "step = total_ns / 1000")}}},
                           .limit = SIZE_MAX};
    const Query channels = {strings_intern_text(strings, "channels"), kernels.criteria,
                            .by = strings_intern_text(strings, "kernel"), .scale = scale_name(SCALE_LINEAR),
                            .limit = SIZE_MAX};
    static const char *const paths[] = {PROJECT_FOLDER "/tests/app/views/one-pane.view",
                                        PROJECT_FOLDER "/tests/app/views/two-panes.view"};
    for (size_t other_panes = 0; other_panes < COUNT_OF(paths); other_panes++) {
        SavedView view;
        assert_true(saved_view_read(strings, paths[other_panes], &view, &(Error){0}));
        assert_true(query_equals(&view.query, &kernels));
        assert_int_equal(view.other_count, other_panes);
        assert_true(other_panes == 0 || query_equals(&view.others[0], &channels));
        const char *copy = scratch_path(fixture, "copy.view");
        assert_true(saved_view_write(strings, copy, &view, &(Error){0}));
        assert_string_equal(file_content(fixture, copy),
                            strings_printf(strings, "countertop-view 2%s",
                                           strchr(file_content(fixture, paths[other_panes]), '\n')));
    }
}

static void every_option_comes_back_from_a_saved_view_unless_it_is_unsaved(void **state)
{
    Fixture *fixture = *state;
    StringPool *strings = fixture->engine->strings;
    SavedView view = {{strings_intern_text(strings, "kernels"), .limit = SIZE_MAX}};
    Query expected = view.query;
    for (QueryOptionId id = 0; id < QUERY_OPTION_COUNT; id++) {
        const QueryOption *option = &query_options[id];
        if (id == QUERY_VIEW) continue;
        const char *value = option->choices ? option->choices(1) : strings_printf(strings, "%d", id + 1);
        assert_true(query_set(&view.query, id, value, &(Error){0}));
        assert_int_equal(query_value_count(&view.query, id), 1);
        assert_true(option->is_unsaved || query_set(&expected, id, value, &(Error){0}));
    }
    const char *path = scratch_path(fixture, "all.view");
    assert_true(saved_view_write(strings, path, &view, &(Error){0}));
    assert_true(saved_view_read(strings, path, &view, &(Error){0}));
    assert_true(query_equals(&view.query, &expected));
    assert_true(!view.query.criteria.machine && view.query.criteria.constants.count == 0);
}

static void a_view_that_cannot_be_used_says_why(void **state)
{
    static const char *const cases[][2] = {
        {"countertop-view 3\nview kernels\n", "a.view:1: a later countertop saved this view, as version 3"},
        {"countertop-view 2\npane kernels\n", "a.view:2: a line such as 'view kernels' must come before"},
        {"countertop-view 2\nview kernels\npane glass\n", "a.view:3: there is no view 'glass'"},
        {"countertop-view 2\nview kernels\npane kernels\n",
         "a.view:3: an earlier line names the kernels view"},
        {"countertop-view 2\nview kernels\npane timeline\nfilter a\n", "a.view:4: filter must come before"},
        {"countertop-view 2\nview kernels\npane timeline\nview runs\n", "a.view:4: view must come before"},
        {"", "a.view:1: this is not a saved view"},
        {"countertop-view 1\nview colonels\n", "a.view:2: there is no view 'colonels'"},
        {"countertop-view 1\nview channels\nscale huge\n", "a.view:3: there is no scale"},
        {"countertop-view 1\n\nsrot calls\n", "a.view:3: a saved view has no 'srot'"},
        {"countertop-view 2\nview kernels\nmachine MI100\n", "a.view:3: a saved view has no 'machine'"},
        {"countertop-view 2\nview channels\nfold-xcds no\n", "a.view:3: fold-xcds takes no value"},
        {"countertop-view 2\nview kernels\nthreshold x\n", "a.view:3: --threshold needs a percentage"},
        {"countertop-view 1\nsort calls\n", "is missing"}};
    Fixture *fixture = *state;
    const char *path = counters(fixture);
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_contains(COMMAND_ERROR(fixture, ERROR_INPUT, path, "--load-view",
                                      scratch_write(fixture, "a.view", cases[i][0])),
                        cases[i][1]);
    const char *view =
        scratch_write(fixture, "a.view", "countertop-view 1\nview kernels\ncolumns kernel,TCC_MISS_sum\n");
    const char *message = COMMAND_ERROR(fixture, ERROR_USAGE, path, "--load-view", view);
    assert_contains(message, "with the saved view");
    assert_contains(message, "TCC_MISS_sum");
}

static void the_explorer_starts_with_the_users_files(void **state)
{
    Link *link = *state;
    counters(link->fixture);
    write_file(link->fixture, CONFIG "config", "derive tens = 10 * SQ_WAVES\nbind x quit\n");
    scratch_write(link->fixture, "a.view", "countertop-view 1\nview kernels\ncolumns kernel,tens\n");
    link_start(link, "", "counters.csv --mouse --load-view a.view");
    link_await(link, "210");
    link_type(link, "/gemm\rx");
    assert_int_equal(link_await_status(link), 0);
    assert_contains(text_string(&link->output), "1006h"); /* which asks for reports of the mouse */
    assert_contains(file_content(link->fixture, scratch_path(link->fixture, ".state/countertop/history")),
                    "filter\tgemm\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(a_derived_column_shows_only_when_it_is_named),
        FIXTURE_TEST(a_faulty_metric_is_left_out_and_the_others_count),
        FIXTURE_TEST(a_view_of_version_1_opens),
        FIXTURE_TEST(a_view_of_version_2_opens_at_any_of_its_panes),
        FIXTURE_TEST(views_that_a_release_saved_open_whole_and_are_saved_as_the_current_version),
        FIXTURE_TEST(every_option_comes_back_from_a_saved_view_unless_it_is_unsaved),
        FIXTURE_TEST(a_view_that_cannot_be_used_says_why),
        LINK_TEST(the_explorer_starts_with_the_users_files),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
