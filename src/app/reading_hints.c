#include "reading_hints.h"

#include <countertop/export/report.h>
#include <countertop/query/options.h>

/* The values of the options that name columns; NULL if there are none. */
static const char *named_columns(const Query *query, StringPool *strings)
{
    Text text = {0};
    for (QueryOptionId id = 0; id < QUERY_OPTION_COUNT; id++)
        for (size_t i = 0; syntax_names_columns(query_options[id].syntax) && i < query_value_count(query, id);
             i++)
            text_printf(&text, "%s\n", query_text(query, id, i));
    const char *named = text.length > 0 ? strings_intern(strings, text_span(&text)) : NULL;
    text_done(&text);
    return named;
}

/* Whether just one file is opened, for a table that none of its activities can change. */
static bool asks_only_of_kernels(const Options *options)
{
    const Query *query = &options->query;
    const View *view = view_for_kernels(query);
    return view && view->ignores_activities && options->paths.count == 1 && !options->baseline &&
           !options->strict && !options->reading.stacks && !options->reading.ranks_pattern &&
           !query->criteria.steps && !query->column_pattern;
}

ReadOptions reading_with_hints(const Options *options)
{
    const Query *query = &options->query;
    const View *view = query->view ? view_find(query->view) : NULL;
    const bool is_report = options->format && export_format_is_report(options->format);
    ReadOptions reading = options->reading;
    reading.named_columns = named_columns(query, options->engine->strings);
    reading.wants_lanes = options->baseline || query->by || (view ? view->uses_lanes : is_report);
    reading.wants_all_numbers =
        options->baseline || query->by || (view ? view->wants_all_numbers : is_report);
    reading.wants_only_kernels = !is_report && !reading.named_columns && asks_only_of_kernels(options);
    reading.counts_activities = options->format == export_format_named("markdown");
    return reading;
}
