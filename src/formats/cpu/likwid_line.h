/* One line of likwid's tables, as text in a box or as CSV. */
#pragma once

#include "likwid_rows.h"

#include <countertop/io/delimited.h>

/* What stands above a table. Its spans lie in the line, and are empty for what the line lacks. */
typedef struct LikwidTitle {
    Span region;
    Span group;
    Value group_number;
} LikwidTitle;

/* "Region NAME, Group 1: GROUP" and "Group 1: GROUP". likwid-mpirun and old versions write the parts on lines
 * of their own: "Region: NAME", "Group: 1", "Measuring group GROUP". */
bool likwid_parse_text_title(Span line, LikwidTitle *title);

typedef enum LikwidCsvTitle { CSV_NO_TITLE, CSV_EVENTS, CSV_METRICS, CSV_STATISTICS } LikwidCsvTitle;

/* TABLE,[Region NAME,]Group 1 Raw,GROUP,LINES. Leaves the line's cells in `cells`. */
LikwidCsvTitle likwid_split_csv_title(Fields *cells, Span line, char *delimiter);
/* Without the empty cells that pad the line. False if there are no others. */
bool likwid_split_csv(Fields *cells, Span line, char delimiter);
/* False unless the line starts with a bar and ends with another. */
bool likwid_split_boxed(Fields *cells, Span line);
/* A line such as +-----+---+. */
bool likwid_is_rule(Span line);

/* Whether the cells begin as a table's header does. `first` is set to the first cell after the names. */
bool likwid_parse_header(const Fields *cells, LikwidTable *table, size_t *first);
/* "HWThread 3", "Core 3", "GPU 0", or likwid-mpirun's "host:rank:cpu". The host is left to the caller. */
bool likwid_parse_heading(Span heading, LikwidPlace *place, Span *host);

/* Takes off the rank with which srun --label, or mpirun's like options, begin each line. Missing if there is
 * none. */
Value likwid_take_label(Span *line);
