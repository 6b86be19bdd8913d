/* The formats, and what each makes of a query. */
#include "writer.h"

#include <countertop/base/number.h>

#include <langinfo.h>

enum { USUAL_COLUMNS = 120, FEWEST_COLUMNS = 40, MOST_COLUMNS = 1000 };

static const ExportFormat *const formats[] = {&text_export, &csv_export,      &tsv_export,
                                              &json_export, &markdown_export, &html_export,
                                              &svg_export,  &trace_export,    &script_export};

static const ViewExport *const view_exports[VIEW_COUNT] = {
    [VIEW_SCALING] = &scatter_export,     [VIEW_MODEL] = &scatter_export,
    [VIEW_PLOT] = &plot_export,           [VIEW_KERNELS] = &kernels_export,
    [VIEW_COMPARE] = &compare_export,     [VIEW_FINDINGS] = &findings_export,
    [VIEW_METRICS] = &metrics_export,     [VIEW_CHANNELS] = &heatmap_export,
    [VIEW_TIMELINE] = &timeline_export,   [VIEW_ROOFLINE] = &roofline_export,
    [VIEW_BREAKDOWN] = &breakdown_export, [VIEW_PLAN] = &plan_export,
};

const ExportFormat *export_format_at(size_t index)
{
    return index < COUNT_OF(formats) ? formats[index] : NULL;
}

const ExportFormat *export_format_named(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(formats); i++)
        if (strcmp(formats[i]->name, name) == 0) return formats[i];
    return NULL;
}

/* The longest ending counts, so that .trace.json is not taken for .json. */
static const ExportFormat *split_path(const char *path, Span *stem)
{
    *stem = span_of(path);
    for (const char *dot = strchr(path, '.'); dot; dot = strchr(dot + 1, '.')) {
        for (size_t i = 0; i < COUNT_OF(formats); i++) {
            if (!span_is(span_of(dot + 1), formats[i]->extension) &&
                !span_is(span_of(dot + 1), formats[i]->name))
                continue;
            *stem = span_between(path, dot);
            return formats[i];
        }
    }
    return NULL;
}

const ExportFormat *export_format_for_path(const char *path)
{
    Span stem;
    return split_path(path, &stem);
}

Span export_path_stem(const char *path)
{
    Span stem;
    split_path(path, &stem);
    return stem;
}

const char *export_format_name(const ExportFormat *format)
{
    return format->name;
}

const char *export_format_extension(const ExportFormat *format)
{
    return format->extension;
}

bool export_format_rounds(const ExportFormat *format)
{
    return format->rounds;
}

bool export_format_is_report(const ExportFormat *format)
{
    return format->is_report;
}

static const Document *find_document(const ExportFormat *format, ViewId view)
{
    const Document *document = view_exports[view] ? &view_exports[view]->documents[format->documents] : NULL;
    return document && document->write ? document : NULL;
}

/* Sets the names of the views that the format has a document for, and gives their number. */
static size_t list_views(const ExportFormat *format, const char *names[VIEW_COUNT])
{
    size_t count = 0;
    for (ViewId view = 0; view < VIEW_COUNT; view++)
        if (find_document(format, view)) names[count++] = view_at(view)->name;
    return count;
}

const char *export_format_view(const ExportFormat *format)
{
    const char *names[VIEW_COUNT];
    return !format->row && list_views(format, names) == 1 ? names[0] : NULL;
}

/* An option of the query that only a table can obey; NULL if it has none. Its view must have a document. */
static const char *table_option(const Query *query)
{
    if (query->columns) return "--columns";
    if (query->column_pattern) return "--match-columns";
    const ViewExport *own = view_exports[view_id(query->view)];
    return own->table_option ? own->table_option(query) : NULL;
}

/* NULL where the query is written as a table. */
static const Document *export_document(const ExportSetup *setup, const Query *query)
{
    const Document *document = find_document(setup->format, view_id(query->view));
    return document && setup->format->row && (setup->wants_rows || table_option(query)) ? NULL : document;
}

const Document *export_section_document(const Query *query)
{
    const Document *document = find_document(&html_export, view_id(query->view));
    if (!document) document = find_document(&svg_export, view_id(query->view));
    return document && !table_option(query) ? document : NULL;
}

bool export_accepts(const ExportFormat *format, const Query *query, Error *error)
{
    if (format->row || format->is_report) return true;
    const Document *document = find_document(format, view_id(query->view));
    if (document)
        return document->shape == SHAPE_ROWS || !table_option(query) ||
               error_usage(error, "%s is a picture, and %s is for tables", format->name, table_option(query));
    const char *names[VIEW_COUNT];
    const size_t count = list_views(format, names);
    Text views = {0};
    for (size_t i = 0; i < count; i++)
        text_printf(&views, "%s%s", i == 0 ? "" : i + 1 < count ? ", " : " or ", names[i]);
    error_usage(error, "%s is not for %s, but for the %s view", format->name, query->view,
                text_string(&views));
    text_done(&views);
    return false;
}

ExportSetup export_setup(const ExportFormat *format, bool ascii)
{
    ExportSetup setup = {format, USUAL_COLUMNS, ascii || strcmp(nl_langinfo(CODESET), "UTF-8") != 0};
    const char *columns = getenv("COLUMNS");
    uint64_t number = 0;
    if (columns && number_parse_in_base(span_of(columns), 10, &number) && number > 0)
        setup.columns = (int)MAX(MIN(number, MOST_COLUMNS), FEWEST_COLUMNS);
    return setup;
}

bool export_is_picture(const ExportSetup *setup, const Query *query)
{
    const Document *document = export_document(setup, query);
    return document && document->shape == SHAPE_PICTURE;
}

Result *export_query(const ExportSetup *setup, const Engine *engine, Profile *profile, const Query *query,
                     Task *task)
{
    if (!export_accepts(setup->format, query, &task->error)) return NULL;
    return view_run(engine, profile, query, export_is_picture(setup, query) ? SHAPE_PICTURE : SHAPE_ROWS,
                    task);
}

bool export_result(Result *result, const RowSet *only, const ExportSetup *setup, const Output *output,
                   Task *task)
{
    const Document *document = export_document(setup, &result->query);
    Writer writer = {result, only, setup, output, result->sheet.table ? &result->sheet.table->columns : NULL};
    const Task before = *task;
    task->streaming = true;
    task->nested = true; /* progress is that of all the rows, not of each window */
    const bool done = (document ? document->write : writer_write_table)(&writer, task) &&
                      writer_flush(&writer, &task->error);
    task->streaming = before.streaming;
    task->nested = before.nested;
    text_done(&writer.out);
    return done;
}
