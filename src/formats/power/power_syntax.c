#include "power_syntax.h"

#include <countertop/base/number.h>

bool power_next_line(PowerLines *lines)
{
    for (Span line; span_next_line(&lines->rest, &line);) {
        lines->number++;
        lines->line = span_trim(line);
        if (lines->line.length > 0) return true;
    }
    lines->line = span_of("");
    return false;
}

bool power_next_content(PowerLines *lines)
{
    while (power_next_line(lines))
        if (!span_starts_with(lines->line, "{")) return true;
    return false;
}

bool power_take_mark(Span *span, const char *mark)
{
    if (!span_starts_with(*span, mark)) return false;
    *span = span_between(span->bytes + strlen(mark), span->bytes + span->length);
    return true;
}

bool power_take_field(Span *rest, Span *field)
{
    if (!span_next_part(rest, ',', field)) return false;
    *field = span_trim(*field);
    return true;
}

bool power_parse_number(Span digits, unsigned base, uint32_t *number)
{
    uint64_t wide = 0;
    if (!number_parse_in_base(digits, base, &wide) || wide > UINT32_MAX) return false;
    *number = (uint32_t)wide;
    return true;
}

const char *power_keep_text(StringPool *strings, Span text)
{
    return strings_intern_present(strings, span_trim(text));
}

/* After its number a group has an event index, and an event has a flag. */
static PowerFile entry_kind(Span line)
{
    Span field;
    uint32_t number = 0;
    if (!power_take_mark(&line, "#") || !power_take_field(&line, &field) ||
        !power_parse_number(field, 10, &number) || !power_take_field(&line, &field))
        return POWER_NEITHER;
    return field.length == 1 && !is_digit(field.bytes[0]) ? POWER_EVENTS : POWER_GROUPS;
}

static PowerFile comment_kind(Span comment)
{
    if (span_contains(comment, "number of groups")) return POWER_GROUPS;
    return span_contains(comment, "counter 1 }") ? POWER_EVENTS : POWER_NEITHER;
}

PowerFile power_file_kind(Span head)
{
    PowerFile by_comments = POWER_NEITHER;
    PowerFile by_entry = POWER_NEITHER;
    for (PowerLines lines = {head}; power_next_line(&lines);) {
        if (by_entry != POWER_NEITHER && span_starts_with(lines.line, "##")) return by_entry;
        if (!span_starts_with(lines.line, "{"))
            by_entry = entry_kind(lines.line);
        else if (by_comments == POWER_NEITHER)
            by_comments = comment_kind(lines.line);
    }
    return by_comments;
}
