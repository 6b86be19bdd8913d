/* Writes a view's rows or its picture. Batch mode and the explorer both come here, so they give the same
 * bytes. */
#pragma once

#include <countertop/analysis/roofline/roofline_points.h>
#include <countertop/view/view.h>

#include <signal.h>
#include <stdio.h>

typedef struct ExportFormat ExportFormat;

/* NULL if there is none. */
const ExportFormat *export_format_named(const char *name);
const ExportFormat *export_format_for_path(const char *path);
const ExportFormat *export_format_at(size_t index);
const char *export_format_name(const ExportFormat *format);
const char *export_format_extension(const ExportFormat *format);
/* Whether its tables are for people, with rounded values. */
bool export_format_rounds(const ExportFormat *format);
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
    MemoryLevel level; /* of the roofline */
} ExportSetup;

/* Text is as wide as $COLUMNS says, and in ASCII also where the locale is not UTF-8. */
ExportSetup export_setup(const ExportFormat *format, bool ascii);
/* Whether the query's view is written as a picture, so that no rows can be chosen. */
bool export_is_picture(const ExportSetup *setup, const Query *query);
/* Runs the query for export_result, if the format accepts it. */
Result *export_query(const ExportSetup *setup, const Engine *engine, Profile *profile, const Query *query,
                     Task *task);

/* Where an export goes. A regular file appears whole or not at all; devices and pipes are written in place.
 */
typedef struct Output {
    FILE *stream;
    const char *name;
    Text target;           /* empty when writing in place */
    Text temporary;        /* empty also while the file has no name */
    bool is_shown;         /* on a terminal, or pasted into one, so control characters are replaced */
    sigset_t signals_held; /* by the thread, before it was opened */
} Output;

/* NULL is standard output, where a closed pipe ends the program quietly. Elsewhere that is a failure to
 * write, as a limit on the size of files always is. One thread must open, write and close. */
bool output_open(Output *output, const char *path, Error *error);
/* The same, but it never waits for a pipe to gain a reader, and a write that stalls fails once the task is
 * cancelled. It refuses the program's own terminal. The task must outlive the output. */
bool output_open_for_explorer(Output *output, const char *path, Task *task);
/* Puts the file in its place if `keep` is set and all was written. */
bool output_close(Output *output, bool keep, Error *error);

/* What was named as input, and what has been loaded from it. */
typedef struct OutputSources {
    const char *const *paths;
    size_t path_count;
    const char *events_path; /* may be NULL */
    Profile *const *profiles;
    size_t profile_count;
} OutputSources;

/* Fails if `path` is any of their files, under whatever name. */
bool output_spares(const char *path, const OutputSources *sources, Error *error);

/* `only` chooses rows of the sheet's table, and may be NULL for all. */
bool export_result(Result *result, const RowSet *only, const ExportSetup *setup, const Output *output,
                   Task *task);
