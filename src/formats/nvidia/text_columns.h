/* The cells of the aligned tables that ncu and nsys print, in which a rule of dashes marks the columns. */
#pragma once

#include <countertop/base/array.h>
#include <countertop/base/text.h>

/* In characters from the start of the line. */
typedef struct Extent {
    size_t start;
    size_t end;
} Extent;

typedef ARRAY(Extent) TextColumns;
typedef ARRAY(Span) Cells;

/* The blanks before the line's first other character. */
size_t line_indent(Span line);
/* Whether the line is a rule such as "---- ------ ---". If it is not, the columns stay as they were. */
bool text_columns_read(TextColumns *columns, Span line);
/* Sets a cell for each column, the last with the rest of the line. False if text lies between two columns. */
bool text_columns_cut(const TextColumns *columns, Span line, Cells *cells);
/* For a line that is not aligned: splits it at tabs and at `least_gap` spaces, into at most `most` cells. */
void cells_split(Cells *cells, Span line, size_t least_gap, size_t most);
