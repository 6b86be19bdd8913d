/* Follows likwid's stacked tables through the lines of one process. Each table has a column per hardware
 * thread. The first table of a group starts a row for each thread, and those after it add to these rows. */
#pragma once

#include "likwid_rows.h"

#include <countertop/io/delimited.h>

/* What a title says. The names are interned, and NULL where it has none. */
typedef struct LikwidSubject {
    const char *region;
    const char *group;
    Value group_number;
} LikwidSubject;

typedef enum LikwidSyntax {
    SYNTAX_NONE,    /* between tables */
    SYNTAX_BOXED,   /* it ends at the rule under its lines */
    SYNTAX_CSV,     /* its title says how many lines it has */
    SYNTAX_SKIPPED, /* the CSV of statistics */
} LikwidSyntax;

/* Set the first four fields, and zero the others. */
typedef struct LikwidTables {
    Value rank; /* that labels these lines */
    LikwidRows *rows;
    Error *error;
    DecimalMark csv_mark;
    bool has_failed;
    bool has_loose_titles; /* its CSV has no lines that begin with TABLE */
    bool is_titled;        /* so the next table starts a block */
    uint64_t line;

    LikwidSubject title;        /* of the next block */
    uint64_t region_line;       /* where the title's region stood alone; otherwise 0 */
    const char *measured_group; /* likwid 3 names it once, ahead of the program's output */
    LikwidBlock block;
    LikwidSubject subject;         /* of that block */
    ARRAY(LikwidSubject) subjects; /* of the measurement's blocks */
    HashIndex
        subject_index; /* by group number and region; the first of each number also without its region */

    LikwidSyntax syntax;
    LikwidTable table; /* the latest with a header */
    char delimiter;
    bool has_header;
    size_t name_cells;
    uint64_t start_line;
    size_t promised; /* lines under the header of CSV; 0 if the title does not say */
    size_t lines_read;
    size_t rules_read; /* under the header */
    LikwidLines lines;
    Fields cells;
} LikwidTables;

/* False if the line is no part of a table. A fault sets the error and `has_failed`. */
bool likwid_tables_take(LikwidTables *tables, Span line, uint64_t number);
/* Ends the table that is being read. */
void likwid_tables_end(LikwidTables *tables);
void likwid_tables_done(LikwidTables *tables);
