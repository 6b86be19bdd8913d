#include "ending.h"

#include <countertop/base/array.h>
#include <countertop/base/number.h>

enum {
    TAIL_BYTES = 256 * 1024,
    COMPARED_LINES = 200,
    BUFFER_BYTES = 4096, /* a program that is killed has written a multiple of this */
    MANY_LINES = 8,
    TELLING_LENGTH = 4,
};

typedef ARRAY(Span) Cells;

static Span last_cell(Span line, char delimiter)
{
    const char *before = memrchr(line.bytes, delimiter, line.length);
    return span_trim(before ? span_between(before + 1, line.bytes + line.length) : line);
}

static bool is_numeric(Span cell)
{
    Value value;
    return number_parse(cell, DECIMAL_EITHER, &value) ||
           (is_digit(cell.bytes[0]) && !memchr(cell.bytes, ' ', cell.length));
}

/* From the decimal mark on; 0 without one. */
static size_t fraction_length(Span cell)
{
    size_t length = cell.length;
    while (length > 0 && cell.bytes[length - 1] != '.' && cell.bytes[length - 1] != ',') length--;
    return length > 0 ? cell.length - length + 1 : 0;
}

static Ending judge_text(Span last, const Cells *earlier)
{
    bool starts_one = false;
    for (size_t i = 0; i < earlier->count; i++) {
        const Span cell = earlier->items[i];
        if (span_equals(cell, last)) return ENDING_WHOLE;
        starts_one |= span_equals((Span){cell.bytes, MIN(cell.length, last.length)}, last);
    }
    return starts_one ? ENDING_CUT : ENDING_WHOLE;
}

static size_t full_length(Span cell)
{
    return cell.length;
}

typedef struct Lengths {
    size_t least;
    size_t most;
    bool has_own;     /* one is as long as the last cell */
    bool are_telling; /* so a shorter one is no chance */
} Lengths;

static Lengths measure(size_t (*length_of)(Span), Span last, const Cells *earlier)
{
    Lengths lengths = {SIZE_MAX};
    for (size_t i = 0; i < earlier->count; i++) {
        const size_t length = length_of(earlier->items[i]);
        lengths.least = MIN(lengths.least, length);
        lengths.most = MAX(lengths.most, length);
        lengths.has_own |= length == length_of(last);
    }
    lengths.are_telling =
        earlier->count >= MANY_LINES || (lengths.least == lengths.most && lengths.least >= TELLING_LENGTH);
    return lengths;
}

/* Where every number has decimals, those are compared, since a writer keeps to a few counts of them. */
static Ending judge_number(Span last, const Cells *earlier)
{
    const Lengths fractions = measure(fraction_length, last, earlier);
    if (fractions.least > 0 && (fractions.has_own || fraction_length(last) > fractions.most))
        return ENDING_WHOLE;
    if (fractions.least > 0 && fractions.are_telling)
        return fraction_length(last) < fractions.least ? ENDING_CUT : ENDING_DOUBTFUL;
    const Lengths lengths = measure(full_length, last, earlier);
    if (last.length >= lengths.most) return ENDING_WHOLE;
    return last.length < lengths.least && lengths.are_telling ? ENDING_CUT : ENDING_DOUBTFUL;
}

static Ending judge(Span tail, char delimiter)
{
    Cells cells = {0};
    for (Span line; span_next_line(&tail, &line);)
        if (memchr(line.bytes, delimiter, line.length) || tail.length == 0)
            ARRAY_PUSH(&cells, last_cell(line, delimiter));
    if (cells.count == 0) return ENDING_WHOLE;
    const Span last = cells.items[--cells.count];
    const bool is_number = is_numeric(last);
    Cells earlier = {0};
    for (size_t i = cells.count - MIN(cells.count, COMPARED_LINES); i < cells.count; i++)
        if (is_numeric(cells.items[i]) == is_number) ARRAY_PUSH(&earlier, cells.items[i]);
    /* A writer that quotes every field would have quoted an empty one. */
    const bool lacks_quotes = last.length == 0 && cells.count > 1 && earlier.count == 0 &&
                              span_ends_with(cells.items[cells.count - 1], "\"");
    const Ending ending = span_ends_with(last, "\"") ? ENDING_WHOLE
                          : lacks_quotes             ? ENDING_CUT
                          : is_number                ? judge_number(last, &earlier)
                                                     : judge_text(last, &earlier);
    free(cells.items);
    free(earlier.items);
    return ending;
}

bool ending_judge(ByteSource *bytes, Task *task, uint64_t size, char delimiter, Ending *ending)
{
    char last = '\n';
    size_t got = 0;
    *ending = ENDING_WHOLE;
    if (size > 0 && !bytes_read(bytes, task, size - 1, &last, 1, &got)) return false;
    if (last == '\n' || last == '\r') return true;
    *ending = ENDING_CUT;
    if (bytes_are_cut_short(bytes) || (bytes_are_plain(bytes) && size % BUFFER_BYTES == 0)) return true;
    const size_t length = (size_t)MIN(size, TAIL_BYTES);
    char *tail = memory_new(length, 1);
    const bool done = bytes_read(bytes, task, size - length, tail, length, &got);
    if (done) *ending = judge((Span){tail, got}, delimiter);
    free(tail);
    return done;
}

void ending_note_doubt(Notices *notices, const char *file, uint64_t line)
{
    notices_add(notices, file, line,
                "the file ends without a line end; if it was cut off, this line's last value is wrong");
}
