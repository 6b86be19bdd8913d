#include "command.h"

#include <countertop/app/options.h>

/* `line` has spaces between its words. */
static Options parse(Fixture *fixture, const char *line)
{
    NameArray words = {0};
    ARRAY_PUSH(&words, "countertop");
    Span rest = span_of(line);
    for (Span word; span_next_word(&rest, &word);)
        ARRAY_PUSH(&words, strings_intern(fixture->engine->strings, word));
    Options options;
    Error error = {0};
    if (!options_parse(&options, (int)words.count, (char *const *)words.items, &error))
        fail_msg("%s", error.message);
    free(words.items);
    return options;
}

static void options_build_the_query(void **state)
{
    Options options =
        parse(*state, "one --view=timeline --filter a --filter !b --where c --derive d=1 - --sort -e "
                      "--limit 7 --by f --threads 5 --memory 3M --strict -- --two");
    const Query *query = &options.query;
    assert_int_equal(options.paths.count, 3);
    assert_string_equal(options.paths.items[1], "-");
    assert_string_equal(options.paths.items[2], "--two");
    assert_string_equal(query->view, "timeline");
    assert_int_equal(query->criteria.patterns.count, 2);
    assert_ptr_equal(query->criteria.patterns.items[1], strings_intern_text(options.engine->strings, "!b"));
    assert_string_equal(query->criteria.conditions.items[0], "c");
    assert_string_equal(query->criteria.derived.items[0], "d=1");
    assert_string_equal(query->sort, "-e");
    assert_string_equal(query->by, "f");
    assert_true(query->limit == 7 && options.strict && !options.format);
    assert_int_equal(options.engine->workers->threads, 5);
    assert_int_equal(cache_budget(options.engine->cache), 3 << 20);
    options_done(&options);
}

static void the_outputs_extension_implies_its_format(void **state)
{
    static const char *const cases[][2] = {{"in --output a.CSV", "csv"},
                                           {"in --output a.tsv", "tsv"},
                                           {"in --output a.json", "json"},
                                           {"in --output a.md", "markdown"},
                                           {"in --output a.html", "html"},
                                           {"in --output a.txt", "text"},
                                           {"in --output ./a.d/plain", "text"},
                                           {"in --output a.csv --format json", "json"},
                                           {"in --output -", "text"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Options options = parse(*state, cases[i][0]);
        assert_string_equal(export_format_name(options.format), cases[i][1]);
        assert_int_equal(options.output == NULL, span_ends_with(span_of(cases[i][0]), " -"));
        options_done(&options);
    }
}

static void bad_options_are_usage_errors(void **state)
{
    static const char *const cases[][2] = {
        {"--fliter=x", "there is no option --fliter; did you mean --filter?"},
        {"--xylophone", "there is no option --xylophone; --help lists them"},
        {"-z", "there is no option -z"},
        {"--sort", "--sort needs a value"},
        {"--strict=yes", "--strict takes no value"},
        {"--help=me", "--help takes no value other than"},
        {"--limit=-1", "--limit needs a whole number, not '-1'"},
        {"--limit=", "--limit needs a whole number"},
        {"--limit=99999999999999999999", "--limit needs a whole number"},
        {"--threads=0", "--threads needs a number from 1 to 256, not '0'"},
        {"--memory=lots", "--memory needs a size"},
        {"--view=pie", "there is no view 'pie'; choose from kernels, dispatches"},
        {"--format=xls", "there is no format 'xls'; choose from text, csv"},
        {"--output=a.xls", "'.xls' does not say which format"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_contains(COMMAND_ERROR(*state, ERROR_USAGE, "in", cases[i][0]), cases[i][1]);
    assert_contains(COMMAND_ERROR(*state, ERROR_USAGE, "--strict"), "name a file or folder");
    const char *many[TEXT_LIST_LIMIT + 2] = {NULL};
    for (size_t i = 0; i <= TEXT_LIST_LIMIT; i++) many[i] = "--where=1";
    assert_contains(command_error(*state, ERROR_USAGE, many), "at most 64");
}

static void help_needs_no_path_and_lists_everything(void **state)
{
    Fixture *fixture = *state;
    Options options = parse(fixture, "-h --version");
    assert_true(options.help && options.version);
    options_done(&options);
    const char *help = command_help(fixture, HELP_FOR_PEOPLE);
    for (QueryOptionId id = 0; id < QUERY_OPTION_COUNT; id++)
        assert_contains(help,
                        strings_printf(fixture->engine->strings, "\n  --%s ", query_options[id].help.name));
    for (size_t i = 0; view_at(i); i++) assert_contains(strstr(help, "Views:"), view_at(i)->name);
}

static void completion_is_told_what_each_option_takes(void **state)
{
    Options options = parse(*state, "--help=completion");
    const char *lines = command_help(*state, options.help);
    options_done(&options);
    assert_contains(lines, "\nascii\tswitch\tdraw with ASCII only\t\t\n");
    assert_contains(lines, "\nbaseline\tpath\tcompare with this profile\tPATH\t\n");
    assert_contains(lines, "\nlimit\ttext\tat most N rows\tN\t\n");
    assert_contains(lines, "\tWHAT\tdispatch wave cycle second\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(options_build_the_query),
        FIXTURE_TEST(the_outputs_extension_implies_its_format),
        FIXTURE_TEST(bad_options_are_usage_errors),
        FIXTURE_TEST(help_needs_no_path_and_lists_everything),
        FIXTURE_TEST(completion_is_told_what_each_option_takes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
