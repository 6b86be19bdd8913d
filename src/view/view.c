#include <countertop/view/view.h>

#include "divisor.h"

#include <countertop/analysis/compare/baseline.h>
#include <countertop/analysis/compare/verdicts.h>
#include <countertop/base/utf8.h>

#define DECLARE(id, view) extern const View view;
VIEWS(DECLARE)
#define ADDRESS(id, view) [id] = &(view),
static const View *const views[VIEW_COUNT] = {VIEWS(ADDRESS)};

const View *view_at(size_t index)
{
    return index < VIEW_COUNT ? views[index] : NULL;
}

ViewId view_id(const char *name)
{
    ViewId id = 0;
    while (id < VIEW_COUNT && strcmp(views[id]->name, name) != 0) id++;
    return id;
}

const View *view_find(const char *name)
{
    return view_at(view_id(name));
}

/* The name of one of the query's options that the view has no use for; NULL if it takes them all. */
static const char *unwanted_option(const View *view, const Query *query)
{
    const bool by_call = view->gives_verdicts && comparison_method(query).by_call;
    return query_option_outside(query, view->takes | (by_call ? TAKES(QUERY_PER) : 0));
}

Subject view_subject(const View *view, const Profile *profile)
{
    return first_subject(profile, view->subject, view->fallbacks);
}

bool view_fits(const View *view, const Profile *profile)
{
    if (view->subject == SUBJECT_COUNT) return true;
    const Table *table = profile->tables[view_subject(view, profile)];
    return table && (!view->fits || view->fits(table)) &&
           (!view->fits_profile || view->fits_profile(profile));
}

const View *view_default(const Profile *profile)
{
    size_t index = 0;
    while (!view_fits(views[index], profile)) index++;
    return views[index];
}

static bool can_divide(const View *view, const Profile *profile)
{
    return (view->takes & TAKES(QUERY_PER)) && (!view->divides_only_runs || view_divides_runs(view, profile));
}

const View *view_for_kernels(const Query *query)
{
    if (query->view) return view_find(query->view);
    return unwanted_option(views[0], query) || query->per || query->metric ? NULL : views[0];
}

const View *view_for_query(const Query *query, const Profile *profile)
{
    if (query->view) return view_find(query->view);
    for (ViewId id = 0; profile->baseline && !query->metric_pattern && id < VIEW_COUNT; id++)
        if (views[id]->opens_with_baseline && view_fits(views[id], profile) &&
            !unwanted_option(views[id], query))
            return views[id];
    const View *first = NULL; /* that takes the options; if it does not fit, it can say what it needs */
    for (ViewId id = 0; id < VIEW_COUNT; id++) {
        const View *view = views[id];
        if (unwanted_option(view, query) || (query->per && !can_divide(view, profile))) continue;
        if (view_fits(view, profile) && (!query->metric || !first)) return view;
        if (!first) first = view;
    }
    return first && !query->by ? first : view_default(profile);
}

bool view_accepts(const View *view, const Query *query, Error *error)
{
    const char *option = unwanted_option(view, query);
    if (option) return error_usage(error, "the %s view does not take --%s", view->name, option);
    return !view->accepts || view->accepts(query, error);
}

bool view_divides_runs(const View *view, const Profile *profile)
{
    return view->divides_counts && view_subject(view, profile) == SUBJECT_RUNS;
}

const char *view_needs(const View *view)
{
    return view->needs ? view->needs : subject_words(view->subject)->source;
}

static TableGetter *table_getter(const View *view)
{
    return view->table ? view->table : subject_table;
}

static bool note_kernels(Result *result, Task *task)
{
    const Sheet *sheet = &result->sheet;
    if (sheet->key_count != 1 || !column_is(&sheet->table->columns.items[0], COLUMN_KERNEL)) return true;
    return sheet_read(sheet, task, sheet->table->columns.items, 1, 0, sheet->row_count, &result->kernels);
}

Result *view_run(const Engine *engine, Profile *profile, const Query *query, Shape shape, Task *task)
{
    const View *view = view_find(query->view);
    if (view->reads_every_column && !profile_check(profile, task)) return NULL;
    Result *result = memory_zeroed(1, sizeof *result);
    atomic_init(&result->references, 1);
    result->view = view;
    result->engine = engine;
    result->profile = profile_retain(profile);
    result->query = *query;
    result->subject = view->lists_hardware ? view->subject : view_subject(view, profile);
    result->context = (QueryContext){engine, profile, &result->query, result->subject};

    Selection selection;
    bool done = select_rows(&selection, &result->context, table_getter(view), task);
    if (done && shape == SHAPE_PICTURE && view->colours_kernels)
        done = (result->legend = legend_new(&result->context, task)) != NULL;
    if (done) {
        result->selected = selection.rows->count;
        result->available = selection.rows->row_count;
        done =
            (shape == SHAPE_PICTURE && view->picture ? view->picture : view->rows)(result, &selection, task);
    }
    if (done && shape == SHAPE_PICTURE && view->is_surveyed)
        done = (result->surveys = sheet_survey(&result->sheet, NULL, NULL, task)) != NULL;
    if (done && view->divides_counts) done = divisor_count_lacking(result, &selection, task);
    selection_done(&selection);
    if (done && (shape == SHAPE_ROWS || note_kernels(result, task))) return result;
    result_release(result);
    return NULL;
}

static bool view_open_selection(Selection *selection, const Engine *engine, Profile *profile,
                                const Query *query, Error *error)
{
    const View *view = view_find(query->view);
    return open_selection(selection, &(QueryContext){engine, profile, query, view_subject(view, profile)},
                          table_getter(view), error);
}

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

/* Checks a comma-separated list of columns. `own` is a name that the view adds to its table's, and may be
 * NULL. */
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
    if (done && query->metric && view->compile_metric) {
        *faulty = query->metric;
        done = view->compile_metric(&selection, query, faulty, &compiled, error);
    }
    if (done && query->per && view_divides_runs(view, profile)) {
        *faulty = NULL;
        done = divisor_compile(&selection, SUBJECT_RUNS, query->per, &compiled, error);
    }
    if (done && query->by) done = check_names(&selection, *faulty = query->by, view->own_key, error);
    if (done && query->columns && view->shows_table_columns)
        done = check_names(&selection, *faulty = query->columns, query->by ? view->own_group_column : NULL,
                           error);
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
