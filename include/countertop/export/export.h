/* Writes a view's rows or its picture. Batch mode and the explorer both come here, so they give the same
 * bytes. */
#pragma once

#include <countertop/analysis/roofline/roofline_points.h>
#include <countertop/export/output.h>
#include <countertop/view/view.h>

typedef struct ExportFormat ExportFormat;

/* NULL if there is none. */
const ExportFormat *export_format_named(const char *name);
const ExportFormat *export_format_for_path(const char *path);
const ExportFormat *export_format_at(size_t index);
const char *export_format_name(const ExportFormat *format);
const char *export_format_extension(const ExportFormat *format);
/* Whether its tables are for people, with rounded values. */
bool export_format_rounds(const ExportFormat *format);
/* Whether report.h writes it, in place of export_query and export_result. */
bool export_format_is_report(const ExportFormat *format);
/* The path without the extension that implies its format. */
Span export_path_stem(const char *path);
/* The one view that the format is for; NULL if it takes several. */
const char *export_format_view(const ExportFormat *format);
/* A usage error if the format cannot show the query's view, or obey one of its options. */
bool export_accepts(const ExportFormat *format, const Query *query, Error *error);

/* What to write, and how a picture is seen. */
typedef struct ExportSetup {
    const ExportFormat *format;
    int columns; /* of a picture in text, like the next */
    bool ascii;
    bool wants_rows; /* a table, even where the format could draw the view */
    int64_t from;    /* the timeline's window; with no span, the whole run */
    int64_t span;
    MemoryLevel level;   /* of the roofline */
    const char *command; /* that writes the same, for a heading; NULL if none does */
} ExportSetup;

/* Text is as wide as $COLUMNS says, and in ASCII also where the locale is not UTF-8. */
ExportSetup export_setup(const ExportFormat *format, bool ascii);
/* Whether the query's view is written as a picture, so that no rows can be chosen. */
bool export_is_picture(const ExportSetup *setup, const Query *query);
/* Runs the query for export_result, if the format accepts it. */
Result *export_query(const ExportSetup *setup, const Engine *engine, Profile *profile, const Query *query,
                     Task *task);

/* `only` chooses rows of the sheet's table, and may be NULL for all. */
bool export_result(Result *result, const RowSet *only, const ExportSetup *setup, const Output *output,
                   Task *task);
