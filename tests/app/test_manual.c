/* The manual page lists exactly the program's options, views and actions. */
#include "command.h"

#include <countertop/ui/actions.h>

/* The page without the escapes that spell a hyphen and a caret. */
static const char *manual(Fixture *fixture)
{
    Text plain = {0};
    for (const char *at = file_content(fixture, PROJECT_FOLDER "/man/countertop.1"); *at; at++) {
        if (strncmp(at, "\\(ha", 4) == 0) {
            text_add_char(&plain, '^');
            at += 3;
        } else if (strncmp(at, "\\-", 2) != 0) {
            text_add_char(&plain, *at);
        }
    }
    const char *page = strings_intern(fixture->engine->strings, text_span(&plain));
    text_done(&plain);
    return page;
}

static size_t entries_in(const char *page, const char *heading)
{
    const char *start = strstr(page, heading);
    assert_non_null(start);
    const char *end = strstr(start + 1, "\n.SH ");
    size_t count = 0;
    for (const char *at = strstr(start, "\n.TP\n"); at && at < end; at = strstr(at + 1, "\n.TP\n")) count++;
    return count;
}

static void it_lists_every_option(void **state)
{
    Fixture *fixture = *state;
    const char *page = manual(fixture);
    size_t count = 0;
    Span lines = span_of(command_help(fixture, HELP_FOR_COMPLETION));
    for (Span line; span_next_line(&lines, &line); count++)
        assert_contains(page, strings_printf(fixture->engine->strings, ".TP\n\\fB--%.*s\\fR",
                                             (int)strcspn(line.bytes, "\t"), line.bytes));
    assert_int_equal(entries_in(page, "\n.SH OPTIONS"), count);
}

static void it_lists_every_view(void **state)
{
    Fixture *fixture = *state;
    const char *page = manual(fixture);
    size_t count = 0;
    for (; view_at(count); count++)
        assert_contains(page, strings_printf(fixture->engine->strings, ".TP\n.B %s\n", view_at(count)->name));
    assert_int_equal(entries_in(page, "\n.SH VIEWS"), count);
}

static void it_lists_every_action_with_its_keys_and_help(void **state)
{
    Fixture *fixture = *state;
    StringPool *strings = fixture->engine->strings;
    const char *page = manual(fixture);
    size_t count = 0;
    for (; action_at(count); count++) {
        const Action *action = action_at(count);
        const char *keys = action->keys[0] ? strings_printf(strings, "\\fB%s\\fR  ", action->keys) : "";
        const char *entry = strings_printf(strings, ".TP\n%s(:%s)\n%s.\n", keys, action->name, action->help);
        if (!span_contains(span_of(page), entry)) fail_msg("the manual lacks:\n%s", entry);
    }
    assert_int_equal(entries_in(page, "\n.SH KEYS"), count);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(it_lists_every_option),
        FIXTURE_TEST(it_lists_every_view),
        FIXTURE_TEST(it_lists_every_action_with_its_keys_and_help),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
