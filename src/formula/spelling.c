#include <countertop/formula/spelling.h>

#include "lexer.h"

bool formula_next_name(Span *rest, Span *name)
{
    if (!rest->bytes) return false;
    const Span trimmed = span_trim(*rest);
    const char quote = (char)(span_starts_with(trimmed, "/")   ? '/'
                              : span_starts_with(trimmed, "`") ? '`'
                                                               : 0);
    for (size_t i = 1; quote && i < trimmed.length; i++) {
        const Span after = span_trim(span_between(trimmed.bytes + i + 1, trimmed.bytes + trimmed.length));
        if (trimmed.bytes[i] != quote || (after.length > 0 && after.bytes[0] != ',')) continue;
        *name = (Span){trimmed.bytes, i + 1};
        *rest = after.length > 0 ? span_after(after, 1) : (Span){0};
        return true;
    }
    return span_next_part(rest, ',', name);
}

void formula_split_list(StringPool *strings, const char *list, NameArray *formulas)
{
    int depth = 0;
    char quote = 0;
    for (const char *start = list, *c = list; start; c++) {
        if (quote && *c) {
            if (*c == quote) quote = 0;
        } else if (*c == 0 || (*c == ',' && depth <= 0)) {
            const Span formula = span_trim(span_between(start, c));
            if (formula.length > 0) ARRAY_PUSH(formulas, strings_intern(strings, formula));
            start = *c ? c + 1 : NULL;
        } else {
            if (strchr("'\"`", *c)) quote = *c;
            depth += (strchr("([{", *c) != NULL) - (strchr(")]}", *c) != NULL);
        }
    }
}

bool definition_parse(StringPool *strings, const char *text, Definition *definition, Error *error)
{
    const char *equals = strchr(text, '=');
    const char *name = strings_intern(strings, span_trim(span_between(text, equals ? equals : text)));
    if (!equals || equals[1] == '=' || strpbrk(name, "<>!"))
        return error_at_column(error, 1, "write NAME = FORMULA, to give the column a name");
    if (!is_plain_name(name) || strchr(name, '['))
        return error_at_column(error, 1,
                               "a name has letters, digits and underscores, and starts with no digit");
    *definition = (Definition){name, strings_intern_text(strings, equals + 1 + strspn(equals + 1, " "))};
    return true;
}

void formula_append_name(Text *text, const char *name)
{
    if (is_plain_name(name))
        text_add(text, name);
    else
        text_add_quoted(text, name, '`');
}

void formula_append_value(Text *text, Value value)
{
    if (value.tag == VALUE_TEXT)
        text_add_quoted(text, value.text, '"');
    else
        value_append_exact(text, value);
}
