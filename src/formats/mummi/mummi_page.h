/* A MuMMI page: titles, PAPI tables with a row per process, and E-AMOM tables of runtime and power.
 * Copying a page drops its empty cells, so most rows are shorter than their header. */
#pragma once

#include <countertop/base/number.h>
#include <countertop/io/delimited.h>
#include <countertop/io/format.h>

/* "sp-mz; SystemG; 64 processors". A zeroed one is no title. */
typedef struct MummiTitle {
    const char *application;
    const char *system;
    uint64_t processors;
} MummiTitle;

typedef struct MummiLayout {
    char delimiter;       /* a space stands for any run of blanks */
    size_t index_columns; /* a spreadsheet's, before the first name */
    bool closed;          /* Markdown whose lines end in a bar */
} MummiLayout;

typedef struct MummiRow {
    uint64_t line;
    Span text;
    MummiLayout layout;
    size_t first_value; /* in the table's values */
    size_t value_count; /* below the number of names if cells were dropped */
} MummiRow;

/* The rows under one title and one header. */
typedef struct MummiTable {
    MummiTitle title;
    uint64_t line;
    NameArray names; /* interned, in lower case */
    size_t leading;  /* how many names every row starts with; 0 if that is not known */
    size_t closing;  /* ... and ends with */
    bool is_eamom;
    ARRAY(MummiRow) rows;
    ARRAY(Value) values;
    IndexArray user_names; /* for each unplaced value, the name that the user gave it, or NO_INDEX */
} MummiTable;

typedef struct MummiPage {
    Text text;
    ARRAY(MummiTable) tables; /* one without rows is a header alone */
    MarkEvidence marks;
    uint64_t last_line; /* that is not blank */
    size_t rows_left_out;
    bool shares_nodes; /* it says that a node has several processes */
} MummiPage;

/* The steps of reading a page, in their order. */

bool mummi_has_header(Span text);
/* Finds the titles, the headers and the lines that are rows. Pair it with mummi_page_done. */
bool mummi_find_tables(const Input *input, Task *task, MummiPage *page);
/* Gives the rows their values and drops, with a notice, those that cannot be trusted. Fails if no PAPI row is
 * left. */
bool mummi_parse_rows(const Input *input, Task *task, MummiPage *page);
/* Applies the user's names for unplaced values, and leaves a notice about the others. */
bool mummi_name_values(const Input *input, Error *error, MummiPage *page);
/* As Profile has them: what the header's order allows, given the other names. NULL if every value is placed.
 */
const char *mummi_value_choices(const Input *input, const MummiPage *page);
void mummi_page_done(MummiPage *page);

/* A row's cells, without those of the index columns. False if its quotes are wrong. */
bool mummi_split(Fields *cells, Span line, MummiLayout layout);
/* NO_INDEX if the header lacks it. */
uint32_t mummi_find_name(const MummiTable *table, Span name);
bool mummi_same_title(MummiTitle a, MummiTitle b);

static inline bool mummi_is_short(const MummiTable *table, const MummiRow *row)
{
    return row->value_count < table->names.count;
}

size_t mummi_unplaced_count(const MummiTable *table, const MummiRow *row);
/* Both give missing where the row has no such value. `name` may be NO_INDEX. */
Value mummi_placed(const MummiTable *table, const MummiRow *row, size_t name);
Value mummi_unplaced(const MummiTable *table, const MummiRow *row, size_t position);
