/* A panel's choices, and the jobs that bring its result and page into line with them. */
#include "panel.h"

/* Runs a query and reads its first page, so that the two appear together. */
typedef struct QueryJob {
    Job base;
    const Engine *engine;
    const PanelClass *class;
    Profile *profile;
    Query query;
    Query choices;
    Viewport viewport;
    bool from_top; /* its rows are not those on show, so the cursor's place means nothing in them */
    Result *result;
    Page *page;
} QueryJob;

static bool run_query(Job *base, Task *task)
{
    QueryJob *job = (QueryJob *)base;
    job->result = view_run(job->engine, job->profile, &job->query, SHAPE_PICTURE, task);
    if (!job->result || !job->class->request) return job->result != NULL;
    const PageRequest request = job->class->request(job->class, job->result, &job->viewport);
    job->page = page_read(job->result, &request, task);
    free(request.columns.items);
    return job->page != NULL;
}

static void query_job_done(Job *base)
{
    QueryJob *job = (QueryJob *)base;
    page_delete(job->page);
    result_release(job->result);
    profile_release(job->profile);
}

static const JobClass query_job_class = {run_query, query_job_done};

typedef struct PageJob {
    Job base;
    Result *result;
    PageRequest request;
    Page *page;
} PageJob;

static bool run_page(Job *base, Task *task)
{
    PageJob *job = (PageJob *)base;
    job->page = page_read(job->result, &job->request, task);
    return job->page != NULL;
}

static void page_job_done(Job *base)
{
    PageJob *job = (PageJob *)base;
    page_delete(job->page);
    free(job->request.columns.items);
    result_release(job->result);
}

static const JobClass page_job_class = {run_page, page_job_done};

bool shares_criteria(const char *view)
{
    const Subject subject = view_find(view)->subject;
    return subject == SUBJECT_DISPATCHES || subject == SUBJECT_RUNS;
}

Panel *panel_new(const PanelClass *class, Criteria *shared)
{
    Panel *panel = memory_zeroed(1, sizeof *panel);
    panel->class = class;
    panel->own = (Query){.view = class->view, .columns = class->columns, .limit = SIZE_MAX};
    panel->criteria = shared ? shared : &panel->own.criteria;
    panel->settled = panel->own;
    return panel;
}

void panel_rest(Panel *panel)
{
    job_drop(panel->query_job);
    job_drop(panel->page_job);
    panel->query_job = panel->page_job = NULL;
}

static void forget_result(Panel *panel)
{
    page_delete(panel->page);
    result_release(panel->result);
    panel->page = NULL;
    panel->result = NULL;
}

void panel_delete(Panel *panel)
{
    if (!panel) return;
    panel_rest(panel);
    forget_result(panel);
    table_layout_done(&panel->layout);
    free(panel->marks.items);
    free(panel->outline.items);
    free(panel->toggled_sections.items);
    free(panel);
}

Query panel_choices(const Panel *panel)
{
    Query choices = panel->own;
    choices.criteria = *panel->criteria;
    return choices;
}

void panel_choose(Panel *panel, const Query *choices)
{
    panel->own = *choices;
    *panel->criteria = choices->criteria;
}

Query panel_query(const Panel *panel)
{
    Query query = panel_choices(panel);
    Error full; /* actions leave room for the scope */
    if (panel->scope) text_list_add(&query.criteria.conditions, panel->scope, &full);
    return query;
}

bool panel_is_outdated(const Panel *panel)
{
    const Query query = panel_query(panel);
    return panel->failure.kind == ERROR_NONE &&
           (!panel->result || !query_equals(&panel->result->query, &query));
}

bool panel_is_waiting(const Panel *panel)
{
    return panel_is_outdated(panel) || (panel->page_job && !panel->page_suffices);
}

void panel_cancel(Panel *panel)
{
    panel_rest(panel);
    if (panel->result)
        panel_choose(panel, &panel->settled);
    else
        error_cancelled(&panel->failure);
}

static bool same_rows(const Query *a, const Query *b)
{
    return a->sort == b->sort && a->by == b->by &&
           memcmp(&a->criteria.patterns, &b->criteria.patterns, sizeof(TextList)) == 0 &&
           memcmp(&a->criteria.conditions, &b->criteria.conditions, sizeof(TextList)) == 0;
}

static void start_query(Panel *panel, Jobs *jobs, const Engine *engine, Profile *profile, const Query *query)
{
    QueryJob *job = job_new(jobs, sizeof *job, &query_job_class);
    job->engine = engine;
    job->class = panel->class;
    job->profile = profile_retain(profile);
    job->query = panel->requested = *query;
    job->choices = panel_choices(panel);
    job->viewport = panel->viewport;
    job->from_top = panel->result && panel->result->sheet.table && !same_rows(query, &panel->result->query);
    if (job->from_top) job->viewport.cursor = job->viewport.top = 0;
    job_start(panel->query_job = &job->base);
}

static void take_page(Panel *panel, Page **page)
{
    page_delete(panel->page);
    panel->page = *page;
    *page = NULL;
    if (panel->page && panel->class->surface == ON_TABLE) table_layout_fit(&panel->layout, panel->page);
}

static void take_result(Panel *panel, QueryJob *job)
{
    job_drop(panel->page_job);
    panel->page_job = NULL;
    Result *previous = panel->result;
    panel->result = result_retain(job->result);
    panel->settled = job->choices;
    if (job->from_top) panel->viewport.cursor = panel->viewport.top = 0;
    panel->most_rows = MAX(panel->most_rows, job->result->sheet.row_count);
    if (panel->class->adopt) panel->class->adopt(panel, previous);
    take_page(panel, &job->page);
    result_release(previous);
}

/* A change that the user made is taken back. Any other failure leaves nothing that could pass for current. */
static bool take_failure(Panel *panel, const Error *cause, bool of_change, Error *error)
{
    const Query choices = panel_choices(panel);
    if (of_change && cause->kind == ERROR_USAGE && !query_equals(&choices, &panel->settled)) {
        *error = *cause;
        panel_choose(panel, &panel->settled);
        return false;
    }
    panel->failure = *cause;
    panel_rest(panel);
    forget_result(panel);
    return true;
}

static bool finish_jobs(Panel *panel, Error *error)
{
    bool done = true;
    Job *job = panel->page_job;
    if (job && job->finished) {
        panel->page_job = NULL;
        if (job->succeeded)
            take_page(panel, &((PageJob *)job)->page);
        else
            take_failure(panel, &job->error, false, error);
        job_drop(job);
    }
    job = panel->query_job;
    if (job && job->finished) {
        panel->query_job = NULL;
        if (job->succeeded)
            take_result(panel, (QueryJob *)job);
        else
            done = take_failure(panel, &job->error, true, error);
        job_drop(job);
    }
    return done;
}

static void request_page(Panel *panel, Jobs *jobs)
{
    const PageRequest request = panel->class->request(panel->class, panel->result, &panel->viewport);
    const bool in_hand = page_requests_equal(&panel->page->request, &request);
    panel->page_suffices = page_suffices(panel->page, &request);
    if (panel->page_job &&
        (in_hand || !page_requests_equal(&((PageJob *)panel->page_job)->request, &request))) {
        job_drop(panel->page_job);
        panel->page_job = NULL;
    }
    if (in_hand || panel->page_job) {
        free(request.columns.items);
        return;
    }
    PageJob *job = job_new(jobs, sizeof *job, &page_job_class);
    job->result = result_retain(panel->result);
    job->request = request;
    job_start(panel->page_job = &job->base);
}

static void drop_stale_query(Panel *panel)
{
    const Query query = panel_query(panel);
    if (query_equals(&query, &panel->requested)) return;
    job_drop(panel->query_job);
    panel->query_job = NULL;
    panel->failure.kind = ERROR_NONE;
}

bool panel_update(Panel *panel, Jobs *jobs, const Engine *engine, Profile *profile, bool may_start,
                  Error *error)
{
    drop_stale_query(panel);
    const bool done = finish_jobs(panel, error);
    if (panel->area.width != panel->viewport.area.width) panel->viewport.left = 0;
    panel->viewport.area = panel->area;
    rect_take_top(&panel->viewport.area, 1);
    if (panel->area.height > 2 * panel->class->detail_rows + 2 && !panel->is_companion)
        rect_take_bottom(&panel->viewport.area, panel->class->detail_rows);

    /* A query on an older snapshot is left to finish, or none would while a file loads. */
    const bool behind = panel_is_outdated(panel) || (panel->result && panel->result->profile != profile);
    if (behind && may_start && !panel->query_job) {
        const Query query = panel_query(panel);
        start_query(panel, jobs, engine, profile, &query);
    }
    if (panel->result && panel->class->scroll) panel->class->scroll(panel);
    if (panel->result && panel->class->request) request_page(panel, jobs);
    return done;
}
