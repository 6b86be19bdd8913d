#include "likwid_line.h"

#include "scanning.h"

#include <countertop/io/log_lines.h>

static Value take_whole(Span *rest)
{
    Span digits;
    return take_digits(rest, &digits) ? number_parse_whole(digits, DECIMAL_POINT) : value_missing();
}

static bool parse_group(Span rest, LikwidTitle *title)
{
    if (!take_text(&rest, span_of("Group "))) return false;
    title->group_number = take_whole(&rest);
    if (!value_is_number(title->group_number) || !take_text(&rest, span_of(":"))) return false;
    title->group = span_trim(rest);
    return true;
}

/* The CSV of likwid-mpirun 4 has a comma for the colon, and pads the line with more. */
static bool take_named_part(Span line, const char *name, Span *part)
{
    if (!take_text(&line, span_of(name))) return false;
    if (take_text(&line, span_of(",")))
        while (span_ends_with(line, ",")) line.length--;
    else if (!take_text(&line, span_of(":")))
        return false;
    *part = span_trim(line);
    return part->length > 0;
}

bool likwid_parse_text_title(Span line, LikwidTitle *title)
{
    *title = (LikwidTitle){0};
    line = span_trim(line);
    Span number;
    if (take_named_part(line, "Group", &number)) {
        title->group_number = take_whole(&number);
        return value_is_number(title->group_number) && number.length == 0;
    }
    if (parse_group(line, title) || take_named_part(line, "Region", &title->region)) return true;
    if (take_text(&line, span_of("Measuring group "))) {
        title->group = line;
        return true;
    }
    if (!take_text(&line, span_of("Region "))) return false;
    for (size_t end = line.length; end-- > 0;) {
        if (line.bytes[end] != ',' || !parse_group(span_trim(span_after(line, end + 1)), title)) continue;
        title->region = (Span){line.bytes, end};
        return true;
    }
    return false;
}

bool likwid_split_csv(Fields *cells, Span line, char delimiter)
{
    if (!fields_split_line(cells, line, delimiter)) return false;
    cells->spans.count = fields_filled(cells);
    return cells->spans.count > 0;
}

LikwidCsvTitle likwid_split_csv_title(Fields *cells, Span line, char *delimiter)
{
    line = span_trim(line);
    if (!span_starts_with(span_trim(span_after(line, span_starts_with(line, "\""))), "TABLE"))
        return CSV_NO_TITLE;
    size_t word = 0;
    while (word < line.length && !strchr(",;\t|", line.bytes[word])) word++;
    if (word == line.length) return CSV_NO_TITLE;
    *delimiter = line.bytes[word];
    if (!*delimiter || !likwid_split_csv(cells, line, *delimiter) || cells->spans.count < 4 ||
        !span_is(cells->spans.items[0], "TABLE"))
        return CSV_NO_TITLE;
    const Span what = cells->spans.items[cells->spans.count - 3];
    if (!span_starts_with(what, "Group ")) return CSV_NO_TITLE;
    if (span_ends_with(what, " Raw")) return CSV_EVENTS;
    if (span_ends_with(what, " Metric")) return CSV_METRICS;
    return span_ends_with(what, " STAT") ? CSV_STATISTICS : CSV_NO_TITLE;
}

bool likwid_split_boxed(Fields *cells, Span line)
{
    line = span_trim(line);
    if (!take_text(&line, span_of("|")) || !span_ends_with(line, "|")) return false;
    line.length--;
    cells->spans.count = 0;
    for (Span cell; span_next_part(&line, '|', &cell);) ARRAY_PUSH(&cells->spans, span_trim(cell));
    return cells->spans.count > 0;
}

bool likwid_is_rule(Span line)
{
    line = span_trim(line);
    for (size_t i = 0; i < line.length; i++)
        if (line.bytes[i] != '+' && line.bytes[i] != '-') return false;
    return span_starts_with(line, "+-");
}

bool likwid_parse_header(const Fields *cells, LikwidTable *table, size_t *first)
{
    static const char *const names[] = {
        [LIKWID_REGION_INFO] = "Region Info", [LIKWID_EVENTS] = "Event", [LIKWID_METRICS] = "Metric"};
    for (LikwidTable each = LIKWID_REGION_INFO; each <= LIKWID_METRICS; each++) {
        if (!span_is(cells->spans.items[0], names[each])) continue;
        *table = each;
        *first = each == LIKWID_EVENTS && cells->spans.count > 1 && span_is(cells->spans.items[1], "Counter")
                     ? 2
                     : 1;
        return true;
    }
    return false;
}

/* Takes ":12" off the end. */
static Value take_last_number(Span *rest)
{
    const char *colon = memrchr(rest->bytes, ':', rest->length);
    if (!colon) return value_missing();
    Span digits = span_between(colon + 1, rest->bytes + rest->length);
    const Value number = take_whole(&digits);
    *rest = span_between(rest->bytes, colon);
    return digits.length == 0 ? number : value_missing();
}

bool likwid_parse_heading(Span heading, LikwidPlace *place, Span *host)
{
    *place = (LikwidPlace){0};
    *host = (Span){heading.bytes, 0};
    Span word;
    if (!span_next_word(&heading, &word)) return false;
    heading = span_trim(heading);
    if (heading.length > 0) {
        const Value number = take_whole(&heading);
        if (!value_is_number(number) || heading.length > 0 || !span_is_among(word, "HWThread Core GPU"))
            return false;
        *(span_is(word, "GPU") ? &place->gpu : &place->thread) = number;
        return true;
    }
    const Value thread = take_last_number(&word);
    const Value rank = take_last_number(&word);
    if (!value_is_number(thread) || !value_is_number(rank) || word.length == 0) return false;
    *place = (LikwidPlace){.rank = rank, .thread = thread};
    *host = word;
    return true;
}

/* MPICH's label, "[2] ", is not among the shared ones, because ncu writes a process's id in the same way. */
Value likwid_take_label(Span *line)
{
    uint64_t shared = 0;
    if (log_line_take_rank(line, &shared)) return value_integer(shared);
    Span rest = *line;
    const Value rank = take_text(&rest, span_of("[")) ? take_whole(&rest) : value_missing();
    if (!value_is_number(rank) || !take_text(&rest, span_of("] "))) return value_missing();
    *line = rest;
    return rank;
}
