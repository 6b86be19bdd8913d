#include "support/support.h"

#include <errno.h>

static void an_input_error_leads_with_its_place(void **state)
{
    Error error;
    assert_false(error_input(&error, "a.csv", 12, "%d fields", 3));
    assert_int_equal(error.kind, ERROR_INPUT);
    assert_string_equal(error.message, "a.csv:12: 3 fields");
    error_input(&error, "a.csv", 0, "empty");
    assert_string_equal(error.message, "a.csv: empty");
    error_input(&error, NULL, 0, "no input");
    assert_string_equal(error.message, "no input");
    errno = ENOENT;
    assert_false(error_system(&error, "a.csv", "open"));
    assert_string_equal(error.message, "a.csv: cannot open: No such file or directory");
}

static void a_message_is_one_line(void **state)
{
    Error error;
    error_input(&error, "a\nb", 1, "'%s'", "\x1B[2J\x7F");
    assert_string_equal(error.message, "a b:1: ' [2J '");
}

static void a_long_path_leaves_room_for_the_cause(void **state)
{
    char path[3000] = "";
    memset(path, 'x', sizeof path - 1);
    Error error;
    error_input(&error, path, 7, "the cause");
    assert_contains(error.message, ":7: the cause");
}

static void only_usage_errors_are_quoted(void **state)
{
    Error error;
    assert_false(error_at_column(&error, 3, "expected a value"));
    assert_int_equal(error.column, 3);
    assert_false(error_quote(&error, "formula", "a+"));
    assert_string_equal(error.message, "formula 'a+', column 3: expected a value");
    error_usage(&error, "too slow");
    error_quote(&error, "regex", "x");
    assert_string_equal(error.message, "regex 'x': too slow");
    error_cancelled(&error);
    error_quote(&error, "regex", "x");
    assert_int_equal(error.kind, ERROR_CANCELLED);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_input_error_leads_with_its_place),
        cmocka_unit_test(a_message_is_one_line),
        cmocka_unit_test(a_long_path_leaves_room_for_the_cause),
        cmocka_unit_test(only_usage_errors_are_quoted),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
