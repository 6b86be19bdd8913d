/* What an output format implements. Adding one is a file with an `ExportFormat`, and a row in export.c. */
#pragma once

#include <countertop/export/export.h>
#include <countertop/view/abbreviations.h>

typedef struct Writer {
    const ColumnArray *columns;
    Text out;
    size_t rows_written;
    size_t *widths;             /* of each column, for a format that measures */
    const Abbreviations *names; /* for such a format, and kernels */
} Writer;

typedef void (*RowWriter)(Writer *writer, Block *const *blocks, size_t row);

struct ExportFormat {
    const char *name;
    const char *extension;
    RowWriter measure; /* optional: sees every row before anything is written */
    void (*begin)(Writer *writer);
    RowWriter row;
    void (*end)(Writer *writer); /* optional */
};

extern const ExportFormat text_export;
extern const ExportFormat markdown_export;
extern const ExportFormat csv_export;
extern const ExportFormat tsv_export;
extern const ExportFormat json_export;

enum { LONGEST_WRITTEN_NAME = 100 };
