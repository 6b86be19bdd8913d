#include <countertop/formula/limit.h>

#include "syntax.h"

/* Reads "NAME..." or "NAME... beside NAME...", and adds a copy of `test` for each name or pair. */
static bool read_tests(HardwareLimit *limit, LimitTest test, const CatalogEntry *entry, Error *error)
{
    if (!test.condition) return error_usage(error, "'doubt' must follow a 'when'");
    NameArray names = {0};
    NameArray others = {0};
    bool is_beside = false;
    Span rest = entry->text;
    for (Span word; span_next_word(&rest, &word);) {
        NameArray *side = is_beside ? &others : &names;
        if (span_is(word, "beside"))
            is_beside = true;
        else
            ARRAY_PUSH(side, strings_intern_repaired(entry->strings, word));
    }
    if (!is_beside) ARRAY_PUSH(&others, NULL);
    for (size_t k = 0; k < others.count; k++) {
        for (size_t i = 0; i < names.count; i++) {
            test.name = names.items[i];
            test.other = others.items[k];
            ARRAY_PUSH(&limit->tests, test);
        }
    }
    free(names.items);
    free(others.items);
    if (!test.name) return error_usage(error, "'beside' needs a name on each side");
    return is_beside || !strstr(test.condition, "$other") ||
           error_usage(error, "the condition has $other, so 'doubt' needs 'beside NAME'");
}

/* `next` collects what holds for the `doubt` lines that follow. */
static bool read_line(HardwareLimit *limit, LimitTest *next, const CatalogEntry *entry, Error *error)
{
    const struct {
        const char *keyword;
        const char **text;
        bool is_formula;
    } lines[] = {{"when", &next->condition, true},
                 {"everywhere", &next->everywhere, true},
                 {"says", &next->says},
                 {"advice", &limit->advice},
                 {"for", &limit->architectures}};
    if (entry_has(entry, "doubt")) return read_tests(limit, *next, entry, error);
    for (size_t i = 0; i < COUNT_OF(lines); i++) {
        if (!entry_has(entry, lines[i].keyword)) continue;
        const char *text = entry_text(entry);
        *lines[i].text = text;
        return !lines[i].is_formula || syntax_check(entry->strings, text, error) ||
               error_quote(error, "formula", text);
    }
    return error_usage(error,
                       "in a limit, expected 'when', 'everywhere', 'doubt', 'says', 'advice' or 'for'");
}

bool limit_read(HardwareLimit *limit, CatalogEntry *entry, Error *error)
{
    *limit = (HardwareLimit){entry_text(entry)};
    LimitTest next = {0};
    while (entry_next_line(entry))
        if (!read_line(limit, &next, entry, error)) return false;
    /* An entry may also put its `says` after the tests. */
    for (size_t i = 0; i < limit->tests.count; i++)
        if (!limit->tests.items[i].says) limit->tests.items[i].says = next.says;
    return next.says || limit->tests.count == 0 || error_usage(error, "%s has no 'says'", limit->name);
}

void limit_done(HardwareLimit *limit)
{
    free(limit->tests.items);
}
