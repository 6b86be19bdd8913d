#include "views.h"

#include "listing.h"

#include <countertop/base/utf8.h>
#include <countertop/view/balance.h>
#include <countertop/view/heatmap.h>
#include <countertop/view/kernels.h>
#include <countertop/view/metrics.h>
#include <countertop/view/roofline.h>
#include <countertop/view/timeline.h>

/* The options that only some views have a use for. */
typedef enum Option {
    BY = 1,
    METRIC = 2,
    PER = 4,
    MATCH_METRICS = 8,
    PLAN = 16,
    HEAT = 32,
    THRESHOLD = 64
} Option;

/* A profile opens on the first that fits it and takes the query's options. */
static const struct {
    const View *view;
    unsigned takes;
} views[] = {
    {&kernels_view, BY | THRESHOLD},
    {&dispatches_view},
    {&runs_view, BY | PER | THRESHOLD},
    {&channels_view, BY | METRIC | HEAT},
    {&timeline_view, METRIC},
    {&groups_view},
    {&events_view},
    {&presets_view},
    {&plan_view, PLAN},
    {&metrics_view, PER | MATCH_METRICS},
    {&roofline_view, BY},
    {&findings_view},
    {&compare_view, BY | THRESHOLD},
    {&ranks_view, THRESHOLD},
    {&balance_view, THRESHOLD},
    {&correlate_view, METRIC},
    {&notices_view},
};

const View *view_at(size_t index)
{
    return index < COUNT_OF(views) ? views[index].view : NULL;
}

const View *view_find(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(views); i++)
        if (strcmp(views[i].view->name, name) == 0) return views[i].view;
    return NULL;
}

/* One of the query's options that the view has no use for; NULL if it takes them all. */
static const char *unwanted_option(const View *view, const Query *query)
{
    const struct {
        Option option;
        bool given;
        const char *name;
    } options[] = {{BY, query->by, "--by"},
                   {METRIC, query->metric, "--metric"},
                   {PER, query->per, "--per"},
                   {MATCH_METRICS, query->metric_pattern, "--match-metrics"},
                   {PLAN, query->plan, "--plan"},
                   {HEAT, query->scale, "--scale"},
                   {HEAT, query->fold_xcds, "--fold-xcds"},
                   {HEAT, query->across, "--across"},
                   {THRESHOLD, query->threshold > 0, "--threshold"}};
    size_t place = 0;
    while (views[place].view != view) place++;
    for (size_t i = 0; i < COUNT_OF(options); i++)
        if (options[i].given && !(views[place].takes & options[i].option)) return options[i].name;
    return NULL;
}

Subject view_subject(const View *view, const Profile *profile)
{
    for (Subject other = SUBJECT_COUNT; other-- > 0;)
        if ((view->other_subjects & OF(other)) && profile->tables[other] && !profile->tables[view->subject])
            return other;
    return view->subject;
}

bool view_fits(const View *view, const Profile *profile)
{
    if (view->subject == SUBJECT_COUNT) return true;
    const Table *table = profile->tables[view_subject(view, profile)];
    return table && (!view->fits || view->fits(table));
}

const View *view_default(const Profile *profile)
{
    size_t index = 0;
    while (!view_fits(views[index].view, profile)) index++;
    return views[index].view;
}

const View *view_for_query(const Query *query, const Profile *profile)
{
    if (query->view) return view_find(query->view);
    if (profile->baseline && view_fits(&compare_view, profile) && !unwanted_option(&compare_view, query))
        return &compare_view;
    const View *taker = NULL; /* which can then say what it needs */
    for (size_t i = 0; i < COUNT_OF(views); i++) {
        if (unwanted_option(views[i].view, query)) continue;
        if (view_fits(views[i].view, profile) && (!query->metric || !taker)) return views[i].view;
        if (!taker) taker = views[i].view;
    }
    return taker && !query->by ? taker : view_default(profile);
}

bool view_accepts(const View *view, const Query *query, Error *error)
{
    const char *option = unwanted_option(view, query);
    if (option) return error_usage(error, "the %s view does not take %s", view->name, option);
    return view != &plan_view || query->plan ||
           error_usage(error, "the plan view needs --plan, with events, presets or metrics");
}

bool result_is_grouped(const Result *result)
{
    const View *view = view_find(result->query.view);
    return view == &kernels_view || view == &roofline_view || view == &ranks_view ||
           (view == &compare_view && result->subject == SUBJECT_DISPATCHES) ||
           (view == &runs_view && result->query.by);
}

const char *view_needs(const View *view)
{
    return view->needs ? view->needs : subject_words(view->subject)->source;
}

Result *result_retain(Result *result)
{
    references_add(&result->references);
    return result;
}

void result_release(Result *result)
{
    if (!result || !references_drop(&result->references)) return;
    sheet_done(&result->sheet);
    block_release(result->kernels);
    heatmap_delete(result->heatmap);
    timeline_delete(result->timeline);
    metrics_delete(result->metrics);
    balances_delete(result->balances);
    kernel_summary_delete(result->summary);
    roofline_delete(result->roofline);
    profile_release(result->profile);
    free(result);
}

static bool open_selection(Selection *selection, const Engine *engine, Profile *profile, const Query *query,
                           Error *error)
{
    *selection = (Selection){.faulty_option = "--category"};
    Table *table = subject_table(engine, profile, query, &selection->faulty_text, error);
    if (!table) return false;
    const bool done = selection_open(selection, engine, table, &profile->machine, &query->criteria, error);
    table_release(table);
    return done;
}

static void *make_memory(Task *task, const void *context)
{
    (void)task, (void)context;
    return selection_memory_new();
}

static void delete_memory(void *memory)
{
    selection_memory_delete(memory);
}

bool view_select(Selection *selection, const Engine *engine, Profile *profile, const Query *query, Task *task)
{
    if (!open_selection(selection, engine, profile, query, &task->error))
        return selection->faulty_text &&
               error_quote(&task->error, selection->faulty_option, selection->faulty_text);
    const Table *dispatches = profile->tables[SUBJECT_DISPATCHES];
    if (view_find(query->view)->subject == SUBJECT_DISPATCHES && dispatches &&
        dispatches->row_count == selection->table->row_count)
        selection->memory = once_get(&profile->selection, task, make_memory, NULL, delete_memory);
    return selection_run(selection, task);
}

static bool note_kernels(Result *result, Task *task)
{
    const Sheet *sheet = &result->sheet;
    if (sheet->key_count != 1 || strcmp(sheet->table->columns.items[0].name, "kernel") != 0) return true;
    return sheet_read(sheet, task, sheet->table->columns.items, 1, 0, sheet->row_count, &result->kernels);
}

Result *view_run(const Engine *engine, Profile *profile, const Query *query, Shape shape, Task *task)
{
    const View *view = view_find(query->view);
    if (view == &notices_view && !profile_check(profile, task)) return NULL;
    Result *result = memory_zeroed(1, sizeof *result);
    atomic_init(&result->references, 1);
    result->engine = engine;
    result->profile = profile_retain(profile);
    result->query = *query;
    result->subject = view_subject(view, profile);

    Selection selection;
    bool done = view_select(&selection, engine, profile, query, task);
    if (done) {
        result->selected = selection.rows->count;
        result->available = selection.rows->row_count;
        done =
            (shape == SHAPE_PICTURE && view->picture ? view->picture : view->rows)(result, &selection, task);
    }
    selection_done(&selection);
    if (done && (shape == SHAPE_ROWS || note_kernels(result, task))) return result;
    result_release(result);
    return NULL;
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
        if ((own && span_is(name, own)) || name_is_compared(name) ||
            span_is_among(name, "change_percent verdict baseline_ns") ||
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
    bool done = open_selection(&selection, engine, profile, query, error);
    *faulty = selection.faulty_text;
    Compiled compiled;
    const View *view = view_find(query->view);
    if (done && query->metric) {
        *faulty = query->metric;
        done = view == &correlate_view ? correlate_compile_metric(&selection, query, faulty, &compiled, error)
               : view == &timeline_view ? timeline_compile_metric(&selection, query, &compiled, error)
                                        : heatmap_compile_metric(&selection, query, faulty, &compiled, error);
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
    if (open_selection(&selection, engine, profile, query, &ignored))
        selection_list_names(&selection, per_channel, names);
    selection_done(&selection);
}
