#include "limit_entries.h"

#include "syntax.h"

/* Reads "NAME..." or "NAME... beside NAME...", as a test for each pair. */
static bool read_tests(HardwareLimit *limit, StringPool *strings, Span text, Error *error)
{
    if (!limit->next.condition) return error_usage(error, "'doubt' must follow a 'when'");
    NameArray names = {0};
    bool is_beside = false;
    const size_t before = limit->tests.count;
    for (Span word; span_next_word(&text, &word);) {
        const char *name = strings_intern_repaired(strings, word);
        if (span_is(word, "beside"))
            is_beside = true;
        else if (!is_beside)
            ARRAY_PUSH(&names, name);
        else
            for (size_t i = 0; i < names.count; i++)
                ARRAY_PUSH(&limit->tests,
                           (LimitTest){names.items[i], name, limit->next.condition, limit->next.everywhere});
    }
    for (size_t i = 0; !is_beside && i < names.count; i++)
        ARRAY_PUSH(&limit->tests,
                   (LimitTest){names.items[i], NULL, limit->next.condition, limit->next.everywhere});
    free(names.items);
    if (limit->tests.count == before) return error_usage(error, "'beside' needs a name on each side");
    return is_beside || !strstr(limit->next.condition, "$other") ||
           error_usage(error, "the condition has $other, so 'doubt' needs 'beside NAME'");
}

bool limit_read_line(HardwareLimit *limit, StringPool *strings, Span keyword, Span rest, Error *error)
{
    const char *text = strings_intern_repaired(strings, rest);
    const struct {
        const char *keyword;
        const char **text;
        bool is_formula;
    } lines[] = {{"when", &limit->next.condition, true},
                 {"everywhere", &limit->next.everywhere, true},
                 {"says", &limit->says},
                 {"advice", &limit->advice},
                 {"for", &limit->architectures}};
    if (rest.length > 0 && span_is(keyword, "doubt")) return read_tests(limit, strings, rest, error);
    for (size_t i = 0; rest.length > 0 && i < COUNT_OF(lines); i++) {
        if (!span_is(keyword, lines[i].keyword)) continue;
        *lines[i].text = text;
        return !lines[i].is_formula || syntax_check(strings, text, error) ||
               error_quote(error, "formula", text);
    }
    return error_usage(error,
                       "in a limit, expected 'when', 'everywhere', 'doubt', 'says', 'advice' or 'for'");
}

bool limit_finish(const HardwareLimit *limit, Error *error)
{
    return limit->says || limit->tests.count == 0 || error_usage(error, "%s has no 'says'", limit->name);
}
