/* Goes through delimited text once and in order, for files whose lines are not all rows of one table.
 * A record is one line. */
#pragma once

#include <countertop/io/csv/csv_layout.h>

typedef struct CsvLine {
    uint64_t number;
    Span text;
    const Span *cells; /* unquoted and trimmed */
    size_t cell_count; /* 0 for a blank line or a rule, and for one whose quotes are wrong */
    bool may_be_cut;   /* the file ends with its last cell, which is shorter than the one above */
} CsvLine;

/* Gives false, with the task's error set, to end the walk. */
typedef bool (*LineVisit)(void *context, Task *task, const CsvLine *line);

bool csv_walk(const Input *input, Dialect dialect, Task *task, LineVisit visit, void *context);
/* The same for the lines that lie within the input's head. */
bool csv_walk_head(const Input *input, Dialect dialect, Task *task, LineVisit visit, void *context);

/* Empty past the last cell. */
static inline Span line_cell(const CsvLine *line, size_t field)
{
    return field < line->cell_count ? line->cells[field] : span_of("");
}

/* How many cells it has, but for empty ones at the end. */
static inline size_t line_filled(const CsvLine *line)
{
    size_t count = line->cell_count;
    while (count > 0 && line->cells[count - 1].length == 0) count--;
    return count;
}

/* The first field that is spelled so, in any case; NO_FIELD if there is none. */
size_t line_find(const CsvLine *line, const char *name);
