/* Checks a query against a profile without running it. */
#include "divisor.h"
#include "listing.h"
#include "views.h"

#include <countertop/base/utf8.h>
#include <countertop/view/heatmap.h>
#include <countertop/view/timeline.h>

bool column_needs_baseline(Span name)
{
    return name_is_compared(name) || span_is_among(name, "change_percent verdict baseline_ns");
}

static bool check_column_pattern(const char *pattern, Error *error)
{
    bool inverted = false;
    Regex *regex = regex_new_filter(pattern, &inverted, error);
    regex_delete(regex);
    return regex != NULL;
}

/* `own` is a name that the view adds to those of its table. */
static bool check_names(Selection *selection, const char *names, const char *own, Error *error)
{
    Span rest = span_of(names);
    for (Span part; formula_next_name(&rest, &part);) {
        const Span name = span_trim(part);
        Compiled compiled;
        if ((own && span_is(name, own)) || column_needs_baseline(name) ||
            compile_name(selection->compiler, strings_intern(selection->strings, name), &compiled, error))
            continue;
        error->column = utf8_width(span_between(names, name.bytes)) + 1;
        return false;
    }
    return true;
}

bool view_check(const Engine *engine, Profile *profile, const Query *query, const char **faulty, Error *error)
{
    Selection selection;
    bool done = view_open_selection(&selection, engine, profile, query, error);
    *faulty = selection.faulty_text;
    Compiled compiled;
    const View *view = view_find(query->view);
    if (done && query->metric) {
        *faulty = query->metric;
        done = view == &correlate_view ? correlate_compile_metric(&selection, query, faulty, &compiled, error)
               : view == &timeline_view ? timeline_compile_metric(&selection, query, &compiled, error)
                                        : heatmap_compile_metric(&selection, query, faulty, &compiled, error);
    }
    if (done && query->per && view_divides_runs(view, profile)) {
        *faulty = NULL;
        done = divisor_compile(&selection, SUBJECT_RUNS, query->per, &compiled, error);
    }
    if (done && query->by)
        done = check_names(&selection, *faulty = query->by, view == &channels_view ? "counter" : NULL, error);
    if (done && query->columns &&
        (view->rows == list_selected_rows || view == &timeline_view || view == &kernels_view ||
         view == &runs_view))
        done = check_names(&selection, *faulty = query->columns,
                           view == &runs_view && query->by ? "runs" : NULL, error);
    if (done && query->metric_pattern) done = check_column_pattern(*faulty = query->metric_pattern, error);
    if (done && query->column_pattern) done = check_column_pattern(*faulty = query->column_pattern, error);
    selection_done(&selection);
    return done;
}

void view_list_names(const Engine *engine, Profile *profile, const Query *query, bool per_channel,
                     NameArray *names)
{
    Selection selection;
    Error ignored;
    if (view_open_selection(&selection, engine, profile, query, &ignored))
        selection_list_names(&selection, per_channel, names);
    selection_done(&selection);
}
