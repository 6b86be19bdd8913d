/* What an output format implements. Adding one is a file with an `ExportFormat`, and a row in export.c. */
#pragma once

#include <countertop/analysis/names/abbreviations.h>
#include <countertop/export/export.h>

/* The values that were written and are in doubt for one reason. */
typedef struct DoubtTally {
    const char *reason; /* NULL stands for all the reasons past the first few */
    const char *column; /* of the first */
    bool has_other_columns;
    size_t count;
} DoubtTally;

enum { MOST_REASONS = 10 };

typedef struct Writer {
    Result *result;
    const RowSet *only; /* of the sheet's table; NULL for all */
    const ExportSetup *setup;
    const Output *output;
    const ColumnArray *columns;
    const uint32_t *rows; /* of the sheet's table, for each row of the blocks at hand */
    Block *const *doubts; /* by column, for those rows: see doubt_at */
    DoubtTally tallies[MOST_REASONS + 1];
    size_t tally_count;
    Text out;
    size_t rows_written;
    size_t *widths;             /* of each column, for a format that measures */
    bool *has_marks;            /* likewise: whether any of its values is in doubt */
    const Abbreviations *names; /* for such a format, and kernels */
    void *own;                  /* a document's, for its RowWriter */
} Writer;

typedef void (*RowWriter)(Writer *writer, Block *const *blocks, size_t row);

/* How a format writes one view, where that is not a table. A list of them ends with an empty one. */
typedef struct Document {
    const char *view;
    Shape shape;
    bool (*write)(Writer *writer, Task *task);
} Document;

struct ExportFormat {
    const char *name;
    const char *extension;
    RowWriter measure; /* optional: sees every row before anything is written */
    void (*begin)(Writer *writer);
    RowWriter row;               /* NULL for a format that has only documents */
    void (*end)(Writer *writer); /* optional */
    const Document *documents;   /* optional */
};

/* NULL where the query is written as a table. */
const Document *export_document(const ExportSetup *setup, const Query *query);
/* Shows `visit` the writer's columns for each of the chosen rows in order, and passes on what it writes. */
bool writer_visit_rows(Writer *writer, RowWriter visit, Task *task);
bool writer_write_table(Writer *writer, Task *task);

/* "3 figures in NAME are in doubt: REASON". */
void doubt_tally_append(Text *text, const DoubtTally *tally);

void json_append_string(Text *out, const char *text);

extern const ExportFormat text_export;
extern const ExportFormat markdown_export;
extern const ExportFormat csv_export;
extern const ExportFormat tsv_export;
extern const ExportFormat json_export;
extern const ExportFormat svg_export;
extern const ExportFormat trace_export;

extern const Document text_pictures[];

enum { LONGEST_WRITTEN_NAME = 100 };
