#include <countertop/io/log_lines.h>

#include <countertop/io/csv/csv_walk.h>

typedef struct HeldLine {
    uint64_t rank;
    uint64_t number;
    size_t start; /* in `held_text` */
    size_t length;
} HeldLine;

typedef struct Walk {
    LogVisit *visit;
    void *context;
    Text plain;
    Text held_text;
    ARRAY(HeldLine) held;
} Walk;

/* The length of a terminal's control sequence at the start of the text, or 0. */
static size_t escape_length(Span text)
{
    if (text.bytes[0] != '\033' || text.length < 2 || text.bytes[1] != '[') return 0;
    size_t length = 2;
    while (length < text.length && text.bytes[length] >= ' ' && text.bytes[length] < '@') length++;
    return length < text.length && is_letter(text.bytes[length]) ? length + 1 : 0;
}

Span log_line_make_plain(Text *plain, Span line, bool keeps_no_break_spaces)
{
    static const char no_break_space[] = "\u00A0";
    if (!memchr(line.bytes, '\033', line.length) && !memchr(line.bytes, no_break_space[0], line.length))
        return line;
    text_clear(plain);
    while (line.length > 0) {
        const size_t escape = escape_length(line);
        const bool is_space = !keeps_no_break_spaces && span_starts_with(line, no_break_space);
        if (escape == 0) text_add_char(plain, (char)(is_space ? ' ' : line.bytes[0]));
        line = span_after(line, is_space ? strlen(no_break_space) : MAX(escape, 1));
    }
    return text_span(plain);
}

static bool take_number(Span *text, uint64_t *number)
{
    size_t length = 0;
    while (length < text->length && is_digit(text->bytes[length])) length++;
    const Span digits = {text->bytes, length};
    *text = span_after(*text, length);
    return number_parse_in_base(digits, 10, number);
}

static bool take_text(Span *text, const char *start)
{
    if (!span_starts_with(*text, start)) return false;
    *text = span_after(*text, strlen(start));
    return true;
}

bool log_line_take_rank(Span *line, uint64_t *rank)
{
    Span rest = *line;
    while (take_text(&rest, " ")) continue;
    const bool has_rank = take_text(&rest, "[")
                              ? take_number(&rest, rank) && take_text(&rest, ",") &&
                                    take_number(&rest, rank) &&
                                    (take_text(&rest, "]<stdout>:") || take_text(&rest, "]<stderr>:"))
                              : take_number(&rest, rank) && take_text(&rest, ":") &&
                                    (take_text(&rest, " ") || span_trim(rest).length == 0);
    if (has_rank) *line = rest;
    return has_rank;
}

static bool take_line(Walk *walk, Span line, uint64_t number)
{
    line = log_line_make_plain(&walk->plain, line, false);
    uint64_t rank = 0;
    if (!log_line_take_rank(&line, &rank)) return walk->visit(walk->context, line, number);
    ARRAY_PUSH(&walk->held, (HeldLine){rank, number, walk->held_text.length, line.length});
    text_append(&walk->held_text, line);
    return true;
}

static int compare_held(const void *a, const void *b)
{
    const HeldLine *left = a;
    const HeldLine *right = b;
    if (left->rank != right->rank) return left->rank < right->rank ? -1 : 1;
    return (left->number > right->number) - (left->number < right->number);
}

/* Visits the ranks' lines if the walk `goes_on`, and disposes of it. */
static bool finish(Walk *walk, bool goes_on)
{
    if (walk->held.count > 0) qsort(walk->held.items, walk->held.count, sizeof(HeldLine), compare_held);
    for (size_t i = 0; goes_on && i < walk->held.count; i++) {
        const HeldLine *held = &walk->held.items[i];
        goes_on = walk->visit(
            walk->context, (Span){text_string(&walk->held_text) + held->start, held->length}, held->number);
    }
    text_done(&walk->plain);
    text_done(&walk->held_text);
    free(walk->held.items);
    return goes_on;
}

static bool take_record(void *context, Task *task, const CsvLine *line)
{
    (void)task;
    return take_line(context, line->text, line->number);
}

bool log_walk(const Input *input, Task *task, LogVisit *visit, void *context)
{
    Walk walk = {visit, context};
    return finish(&walk, csv_walk(input, (Dialect){'\t', scan_path_best()}, task, take_record, &walk));
}

void log_walk_text(Span text, LogVisit *visit, void *context)
{
    Walk walk = {visit, context};
    const char *end = text.bytes + text.length;
    bool goes_on = true;
    uint64_t number = 1;
    for (Span line; goes_on && span_next_line(&text, &line); number++)
        goes_on = take_line(&walk, span_between(line.bytes, end - text.length), number);
    finish(&walk, goes_on);
}
