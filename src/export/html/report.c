/* Chooses the views of a report from the table of views, and runs each with the options that it takes. */
#include "chapter.h"

typedef struct Planner {
    const Engine *engine;
    Profile *profile;
    Chapter chapter;
    OptionSet obeyed; /* by at least one section */
    Error refusal;    /* the first by a view that was given options */
} Planner;

Report *report_new(void)
{
    return memory_zeroed(1, sizeof(Report));
}

static void chapter_done(Chapter *chapter)
{
    for (size_t i = 0; i < chapter->sections.count; i++) result_release(chapter->sections.items[i].result);
    free(chapter->sections.items);
    free(chapter->omissions.items);
}

void report_delete(Report *report)
{
    if (!report) return;
    for (size_t i = 0; i < report->chapters.count; i++) chapter_done(&report->chapters.items[i]);
    free(report->chapters.items);
    free(report);
}

const View *report_main_view(const Query *query, const Profile *profile)
{
    return query->view ? view_find(query->view) : view_default(profile);
}

/* Those of the query's options that only some views take. */
static OptionSet special_options(const Query *query)
{
    OptionSet options = 0;
    for (QueryOptionId id = 0; id < QUERY_OPTION_COUNT; id++)
        if (query_options[id].scope == SCOPE_SOME_VIEWS && query_value_count(query, id) > 0)
            options |= TAKES(id);
    return options;
}

static OptionSet options_taken(const Planner *planner, const View *view)
{
    const char *per = planner->chapter.query.per;
    if (view->divides_only_runs && !view_divides_runs(view, planner->profile))
        return view->takes & ~TAKES(QUERY_PER);
    const bool judges_by_call = view->gives_verdicts && planner->profile->baseline &&
                                view_accepts(view, &(Query){view->name, .per = per}, &(Error){0});
    return view->takes | (judges_by_call ? TAKES(QUERY_PER) : 0);
}

/* The options that name columns are for the main view alone, since no two views have the same columns. */
static Query query_for(const Planner *planner, const View *view, OptionSet options)
{
    Query query = planner->chapter.query;
    const OptionSet unwanted = special_options(&query) & ~options;
    for (QueryOptionId id = 0; id < QUERY_OPTION_COUNT; id++)
        if (unwanted & TAKES(id)) query_unset(&query, id);
    if (view != report_main_view(&query, planner->profile))
        query.columns = query.column_pattern = query.sort = NULL;
    query.view = view->name;
    query.limit = SIZE_MAX;
    return query;
}

/* The view runs without --limit, so that the page can say how many rows it leaves out. */
static bool add_section(Planner *planner, Query query, Task *task)
{
    const View *view = view_find(query.view);
    const Document *document = export_section_document(&query);
    const OptionSet options = special_options(&query);
    query.limit = SIZE_MAX;
    if (!query.by && view_subject(view, planner->profile) == SUBJECT_DISPATCHES) query.by = view->report.by;
    Result *result =
        view_run(planner->engine, planner->profile, &query, document ? document->shape : SHAPE_ROWS, task);
    if (!result) return false;
    planner->obeyed |= options;
    Chapter *chapter = &planner->chapter;
    ARRAY_PUSH(&chapter->sections, (Section){0});
    Section *place = &chapter->sections.items[chapter->sections.count - 1];
    for (; place > chapter->sections.items && place[-1].result->view->report.place > view->report.place;
         place--)
        place[0] = place[-1];
    *place = (Section){result, document};
    if (view == report_main_view(&chapter->query, planner->profile)) chapter->main = result;
    return true;
}

/* An option may have been meant for another view, as a --metric for each channel is not for the timeline. So
 * a view that refuses its options runs again without them. */
static bool add_view(Planner *planner, const View *view, Task *task)
{
    const Query query = query_for(planner, view, options_taken(planner, view));
    if (!view_accepts(view, &query, &(Error){0}) || add_section(planner, query, task)) return true;
    if (task->error.kind != ERROR_USAGE) return false;
    const Query plain = query_for(planner, view, 0);
    if (special_options(&query) != 0) {
        if (planner->refusal.kind == ERROR_NONE) planner->refusal = task->error;
        if (view_accepts(view, &plain, &(Error){0})) {
            task->error = (Error){0};
            if (add_section(planner, plain, task)) return true;
        }
    }
    if (task->error.kind != ERROR_USAGE || view == view_default(planner->profile)) return false;
    ARRAY_PUSH(&planner->chapter.omissions,
               strings_printf(planner->engine->strings, "%s: %s", view->report.title, task->error.message));
    task->error = (Error){0};
    return true;
}

static bool belongs(const View *view, const Profile *profile)
{
    const ReportEntry *entry = &view->report;
    if (view == view_default(profile)) return true;
    return entry->title && view_fits(view, profile) && (!entry->needs_baseline || profile->baseline) &&
           (!entry->is_wanted || entry->is_wanted(profile)) &&
           (!entry->needs_several || profile->tables[view_subject(view, profile)]->row_count > 1);
}

static bool add_every_view(Planner *planner, Task *task)
{
    for (size_t i = 0; view_at(i); i++)
        if (belongs(view_at(i), planner->profile) && !add_view(planner, view_at(i), task)) return false;
    const char *ignored = query_option_outside(&planner->chapter.query, planner->obeyed);
    if (!ignored) return true;
    if (planner->refusal.kind == ERROR_NONE)
        return error_usage(&task->error, "no view in the report of %s takes --%s", planner->profile->name,
                           ignored);
    task->error = planner->refusal;
    return false;
}

Result *report_add(Report *report, const Engine *engine, Profile *profile, const Query *query, Task *task)
{
    Planner planner = {engine, profile, {*query}};
    if (query->view ? add_section(&planner, *query, task) : add_every_view(&planner, task)) {
        ARRAY_PUSH(&report->chapters, planner.chapter);
        return result_retain(planner.chapter.main);
    }
    chapter_done(&planner.chapter);
    return NULL;
}

void report_list_results(const Report *report, ResultArray *results)
{
    for (size_t i = 0; i < report->chapters.count; i++)
        for (size_t k = 0; k < report->chapters.items[i].sections.count; k++)
            ARRAY_PUSH(results, report->chapters.items[i].sections.items[k].result);
}
