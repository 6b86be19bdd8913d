/* The formats, and what each makes of a query. */
#include "writer.h"

#include <countertop/base/number.h>

#include <langinfo.h>

enum { USUAL_COLUMNS = 120, FEWEST_COLUMNS = 40, MOST_COLUMNS = 1000 };

static const ExportFormat *const formats[] = {&text_export,     &csv_export, &tsv_export,  &json_export,
                                              &markdown_export, &svg_export, &trace_export};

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
    return format == &text_export || format == &markdown_export;
}

const char *export_format_view(const ExportFormat *format)
{
    return !format->row && !format->documents[1].view ? format->documents[0].view : NULL;
}

static const Document *find_document(const ExportFormat *format, const char *view)
{
    for (const Document *document = format->documents; document && document->view; document++)
        if (strcmp(document->view, view) == 0) return document;
    return NULL;
}

/* An option of the query that only a table can obey; NULL if it has none. */
static const char *table_option(const Query *query)
{
    if (query->columns) return "--columns";
    if (query->column_pattern) return "--match-columns";
    if (strcmp(query->view, "roofline") == 0) return NULL;
    if (query->limit != SIZE_MAX) return "--limit";
    if (!query->sort) return NULL;
    if (strcmp(query->view, "timeline") == 0) return "--sort";
    const Span name = span_of(query->sort + strspn(query->sort, "+-"));
    return span_is(name, "value") || span_is(name, "channel") || span_is(name, "xcd") ? "--sort by cells"
                                                                                      : NULL;
}

const Document *export_document(const ExportSetup *setup, const Query *query)
{
    const bool is_table = setup->format->row && (setup->wants_rows || table_option(query));
    return is_table ? NULL : find_document(setup->format, query->view);
}

bool export_accepts(const ExportFormat *format, const Query *query, Error *error)
{
    if (format->row) return true;
    const Document *document = find_document(format, query->view);
    if (document)
        return document->shape == SHAPE_ROWS || !table_option(query) ||
               error_usage(error, "%s is a picture, and %s is for tables", format->name, table_option(query));
    Text views = {0};
    for (document = format->documents; document->view; document++)
        text_printf(&views, "%s%s",
                    views.length == 0  ? ""
                    : document[1].view ? ", "
                                       : " or ",
                    document->view);
    error_usage(error, "%s is for the %s view, not for %s", format->name, text_string(&views), query->view);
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
