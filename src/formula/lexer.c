#include "lexer.h"

#include <countertop/base/memory.h>
#include <countertop/base/number.h>
#include <countertop/base/utf8.h>

size_t formula_column(const char *formula, const char *position)
{
    return utf8_width(span_between(formula, position)) + 1;
}

static bool continues_name(char c)
{
    return is_word(c) || c == '.' || c == '@';
}

bool is_plain_name(const char *name)
{
    if (!is_word(*name) || is_digit(*name)) return false;
    while (continues_name(*name)) name++;
    if (*name == '[' && is_digit(name[1])) return strcmp(name + 1 + strspn(name + 1, "0123456789"), "]") == 0;
    return *name == '\0';
}

/* Scales by a unit suffix. Powers of ten go into the exponent, so that 1.1ms is exactly 1100000. */
static bool apply_suffix(Span digits, Span suffix, Value *value)
{
    static const struct {
        const char *name;
        int tens;
        int twos;
    } units[] = {{"", 0, 0},   {"ns", 0, 0}, {"us", 3, 0},   {"µs", 3, 0},   {"ms", 6, 0},  {"s", 9, 0},
                 {"k", 3, 0},  {"K", 3, 0},  {"M", 6, 0},    {"G", 9, 0},    {"T", 12, 0},  {"KB", 3, 0},
                 {"MB", 6, 0}, {"GB", 9, 0}, {"KiB", 0, 10}, {"MiB", 0, 20}, {"GiB", 0, 30}};
    for (size_t i = 0; i < COUNT_OF(units); i++) {
        if (!span_equals(suffix, span_of(units[i].name))) continue;
        const size_t mantissa = MIN(strcspn(digits.bytes, "eE"), digits.length);
        const long exponent = mantissa < digits.length ? strtol(digits.bytes + mantissa + 1, NULL, 10) : 0;
        Text scaled = {0};
        text_printf(&scaled, "%.*se%ld", (int)mantissa, digits.bytes,
                    MIN(exponent, INT32_MAX) + units[i].tens);
        const bool done = number_parse(text_span(&scaled), DECIMAL_POINT, value);
        text_done(&scaled);
        *value = value_multiply(*value, value_integer(INT64_C(1) << units[i].twos));
        return done;
    }
    return false;
}

static bool read_number(Lexer *lexer, const char *start, Error *error)
{
    const char *end = start + strspn(start, "0123456789.");
    if (*end == 'e' || *end == 'E') {
        const char *exponent = end + 1 + (end[1] == '+' || end[1] == '-');
        if (is_digit(*exponent)) end = exponent + strspn(exponent, "0123456789");
    }
    const char *suffix = end;
    while (is_word(*end) || (unsigned char)*end >= 0x80) end++;
    lexer->token = (Token){TOKEN_VALUE, span_between(start, end)};
    return apply_suffix(span_between(start, suffix), span_between(suffix, end), &lexer->token.value) ||
           error_at_column(error, formula_column(lexer->formula, start),
                           "'%.*s' is not a number; units are ns, us, ms, s, k, M, G, KiB, MiB and GiB",
                           (int)(end - start), start);
}

/* A doubled quote stands for one, so that a regex keeps its backslashes. */
static bool read_quoted(Lexer *lexer, const char *start, Error *error)
{
    Text content = {0};
    const char *end = start + 1;
    for (; *end && (*end != *start || end[1] == *start); end += 1 + (*end == *start))
        text_add_char(&content, *end);
    lexer->token =
        (Token){*start == '`' ? TOKEN_NAME : TOKEN_VALUE, span_between(start, end + (*end != '\0')),
                value_text(strings_intern_repaired(lexer->strings, text_span(&content)))};
    text_done(&content);
    return *end ||
           error_at_column(error, formula_column(lexer->formula, start), "this %c is never closed", *start);
}

static bool read_symbol(Lexer *lexer, const char *start, Error *error)
{
    static const char *const pairs[] = {"&&", "||", "==", "!=", "<=", ">=", "!~"};
    lexer->token = (Token){TOKEN_SYMBOL, {start, 2}};
    for (size_t i = 0; i < COUNT_OF(pairs); i++)
        if (strncmp(start, pairs[i], 2) == 0) return true;
    lexer->token.text.length = 1;
    if (strchr("+-*/()[],?:<>=!~", *start)) return true;
    const size_t column = formula_column(lexer->formula, start);
    if (*start == '&' || *start == '|')
        return error_at_column(error, column, "write %c%c for that", *start, *start);
    if (*start == '^' || *start == '%')
        return error_at_column(error, column, "there is no operator %c", *start);
    Span rest = span_of(start);
    utf8_next(&rest);
    return error_at_column(error, column, "'%.*s' has no meaning here; backticks quote odd names",
                           (int)(rest.bytes - start), start);
}

/* A column's name may have a hyphen. rocprof has queue-index beside queue and Index, so reading it as a
 * subtraction would give a wrong number. */
static const char *end_of_hyphenated(const Lexer *lexer, const char *start, const char *end)
{
    enum { MOST_HYPHENS = 8 };
    const char *longest = end;
    for (size_t i = 0; i < MOST_HYPHENS && *end == '-' && is_word(end[1]); i++) {
        for (end++; continues_name(*end);) end++;
        if (table_find(lexer->table, strings_intern(lexer->strings, span_between(start, end)))) longest = end;
    }
    return longest;
}

bool lexer_advance(Lexer *lexer, Error *error)
{
    const char *start = lexer->token.text.bytes + lexer->token.text.length;
    start += strspn(start, " \t\r\n");
    if (*start == '\0') {
        lexer->token = (Token){TOKEN_END, {start, 0}};
        return true;
    }
    if (is_digit(*start) || (*start == '.' && is_digit(start[1]))) return read_number(lexer, start, error);
    if (*start == '"' || *start == '\'' || *start == '`') return read_quoted(lexer, start, error);
    if (!is_word(*start) && *start != '$') return read_symbol(lexer, start, error);
    const char *end = start + 1;
    while (continues_name(*end)) end++;
    end = end_of_hyphenated(lexer, start, end);
    const Span name = span_between(start, end);
    lexer->token = (Token){TOKEN_NAME, name, value_text(strings_intern(lexer->strings, name))};
    return true;
}
