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

/* What a view may take up as a section of the report. */
typedef struct Placement {
    size_t number; /* unique on the page, for ids */
    size_t rows;
    size_t bytes;
    bool has_limit; /* --limit gave `rows`, so they are written whatever their size */
    bool is_alone;  /* --view asked for it */
} Placement;

/* How a column is written for people. */
typedef struct ColumnFit {
    Magnitudes magnitudes;
    Notation notation;
    size_t width;
    size_t band;     /* of a text table that is too wide: which of its parts has the column */
    bool has_marks;  /* some of its values are in doubt */
    bool is_key;     /* so every band has it */
    bool goes_below; /* it is prose, on lines of its own under its row */
} ColumnFit;

typedef struct Writer {
    Result *result;
    const RowSet *only; /* of the sheet's table; NULL for all */
    const ExportSetup *setup;
    const Output *output;
    const ColumnArray *columns;
    size_t first_position; /* in the sheet, of the part that is being written */
    size_t later_rows;     /* after that part */
    const uint32_t *rows;  /* of the sheet's table, for each row of the blocks at hand */
    Block *const *doubts;  /* by column, for those rows: see doubt_at */
    DoubtTally tallies[MOST_REASONS + 1];
    size_t tally_count;
    Text out;
    size_t rows_written;
    ColumnFit *fits;            /* by column, for a format that measures */
    const Abbreviations *names; /* for such a format, and kernels */
    void *own;                  /* a document's, for its RowWriter */
    const Placement *placement; /* NULL outside the report */
    size_t rows_left_out;       /* by a picture in the report */
} Writer;

typedef void (*RowWriter)(Writer *writer, Block *const *blocks, size_t row);

/* What a format writes for a view in place of a table. */
typedef enum DocumentKind {
    DOCUMENT_NONE,
    DOCUMENT_TEXT,
    DOCUMENT_SVG,
    DOCUMENT_TRACE,
    DOCUMENT_SCRIPT,
    DOCUMENT_HTML, /* a section of the report; without one, the SVG or else a table is */
    DOCUMENT_KINDS
} DocumentKind;

typedef struct Document {
    Shape shape; /* of the result that it is written from */
    bool (*write)(Writer *writer, Task *task);
} Document;

/* How one view is exported, where that is not as a table. Adding one is a file that defines this, and a row
 * in export.c. */
typedef struct ViewExport {
    Document documents[DOCUMENT_KINDS]; /* zeroed for a kind that the view does not have */
    /* Names an option of the query that only a table can obey, or gives NULL. It may be NULL itself. No
     * document obeys --columns or --match-columns. */
    const char *(*table_option)(const Query *query);
} ViewExport;

struct ExportFormat {
    const char *name;
    const char *extension;
    RowWriter measure; /* optional: sees every row before anything is written */
    void (*begin)(Writer *writer);
    RowWriter row;               /* NULL for a format that has only documents */
    void (*end)(Writer *writer); /* optional */
    DocumentKind documents;
    bool has_parts; /* a long table is measured and written part by part */
    bool rounds;    /* its tables are for people */
    bool is_report; /* report.h writes it, and not export_result */
    bool (*table)(
        Writer *writer,
        Task *task); /* optional: after measuring, it writes the rows of a part, and `end` the rest */
};

/* Shows `visit` the writer's columns for each of the chosen rows in order, and passes on what it writes. */
bool writer_visit_rows(Writer *writer, RowWriter visit, Task *task);
bool writer_write_table(Writer *writer, Task *task);
/* Passes what was written on to the output. */
bool writer_flush(Writer *writer, Error *error);

/* How the query's view is written in the report; NULL for a table. */
const Document *export_section_document(const Query *query);

void writer_tally_doubt(Writer *writer, const char *reason, const char *column);
/* "3 figures in NAME are in doubt: REASON". */
void doubt_tally_append(Text *text, const DoubtTally *tally);

extern const ExportFormat text_export;
extern const ExportFormat markdown_export;
extern const ExportFormat csv_export;
extern const ExportFormat tsv_export;
extern const ExportFormat json_export;
extern const ExportFormat html_export;
extern const ExportFormat svg_export;
extern const ExportFormat trace_export;
extern const ExportFormat script_export;

extern const ViewExport kernels_export;
extern const ViewExport compare_export;
extern const ViewExport findings_export;
extern const ViewExport metrics_export;
extern const ViewExport heatmap_export;
extern const ViewExport timeline_export;
extern const ViewExport roofline_export;
extern const ViewExport scatter_export;
extern const ViewExport plot_export;
extern const ViewExport breakdown_export;
extern const ViewExport plan_export;

enum { LONGEST_WRITTEN_NAME = 100 };
