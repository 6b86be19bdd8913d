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
    bool from_top; /* the query selects or orders other rows, so the cursor goes back to the top */
    Result *result;
    Page *page;
} QueryJob;

static bool run_query(Job *base, Task *task)
{
    QueryJob *job = (QueryJob *)base;
    if (!job->result) job->result = view_run(job->engine, job->profile, &job->query, SHAPE_PICTURE, task);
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
    panel->sought_row = NO_ROW;
    panel->own = (Query){.view = class->view, .columns = class->columns, .limit = SIZE_MAX};
    panel->criteria = shared ? shared : &panel->own.criteria;
    if (class->state_size > 0) panel->state = memory_zeroed(1, class->state_size);
    panel->settled = panel->own;
    if (class->init) class->init(panel);
    return panel;
}

bool panel_has_flag(const Panel *panel, PanelFlag flag)
{
    return (panel->class->flags & flag) != 0;
}

bool panel_is_table(const Panel *panel)
{
    return (panel->class->surface & ON_TABLE) != 0;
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
    if (panel->class->done) panel->class->done(panel);
    free(panel->state);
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
    if (panel->hardware && !query.criteria.machine && query.criteria.constants.count == 0) {
        query.criteria.machine = panel->hardware->machine;
        query.criteria.constants = panel->hardware->constants;
    }
    Error full; /* cannot happen: try_choices leaves room for one more condition */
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

bool panel_is_completing(const Panel *panel)
{
    return panel->result && panel->result->profile->partial && panel->query_job &&
           !((const QueryJob *)panel->query_job)->profile->partial;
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
    Result *known = panel->twin && *panel->twin ? (*panel->twin)->result : NULL;
    if (known && known->profile == profile && query_equals(&known->query, query))
        job->result = result_retain(known);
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
    if (panel->page && panel_is_table(panel)) table_layout_fit(&panel->layout, panel->page);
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

/* A change that the user made is taken back. After any other failure the old result is dropped, since it
 * could be mistaken for the answer. */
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

    /* A query on an older snapshot is left to finish. Otherwise no query would finish while a file loads. */
    const bool behind = panel_is_outdated(panel) || (panel->result && panel->result->profile != profile);
    if (behind && may_start && !panel->query_job) {
        const Query query = panel_query(panel);
        start_query(panel, jobs, engine, profile, &query);
    }
    if (panel->result && panel->class->scroll) panel->class->scroll(panel);
    if (panel->result && panel->class->request) request_page(panel, jobs);
    return done;
}

Value panel_value(const Panel *panel, const char *name)
{
    const Table *table = panel->result ? panel->result->sheet.table : NULL;
    const Column *column = table ? table_find(table, name) : NULL;
    Value value = value_missing();
    if (column)
        page_value(panel->page, panel->viewport.cursor, (size_t)(column - table->columns.items), &value);
    return value;
}

const char *panel_text(const Panel *panel, const char *name)
{
    const Value value = panel_value(panel, name);
    return value.tag == VALUE_TEXT ? value.text : NULL;
}

const char *panel_kernel(const Panel *panel)
{
    return panel_text(panel, standard_name(COLUMN_KERNEL));
}

DispatchKey panel_dispatch(const Panel *panel)
{
    return (DispatchKey){panel_kernel(panel), sheet_row(&panel->result->sheet, panel->viewport.cursor),
                         panel_value(panel, standard_name(COLUMN_DISPATCH)),
                         panel_value(panel, standard_name(COLUMN_START))};
}

void panel_follow_kernel(Panel *panel, const DispatchKey *key)
{
    const Block *kernels = panel->result->kernels;
    for (size_t position = 0; kernels && position < kernels->rows; position++)
        if (kernels->cells[position].text == key->kernel) panel->viewport.cursor = position;
}

void panel_follow_dispatch(Panel *panel, const DispatchKey *key)
{
    panel_follow_kernel(panel, key);
    if (key->row == NO_ROW) return;
    const Sheet *sheet = &panel->result->sheet;
    size_t position = sheet->order ? 0 : key->row;
    while (position < sheet->row_count && sheet_row(sheet, position) != key->row) position++;
    if (position < sheet->row_count) panel->viewport.cursor = position;
}

size_t panel_column(const Panel *panel)
{
    return panel->class->column ? panel->class->column(panel) : 0;
}

bool panel_cell(const Panel *panel, Value *value)
{
    *value = value_missing();
    if (panel->class->cell) return panel->class->cell(panel, value);
    if (panel->viewport.cursor >= panel->result->sheet.row_count) return false;
    page_value(panel->page, panel->viewport.cursor, panel_column(panel), value);
    return true;
}

void panel_describe_divisor(const Panel *panel, Text *title)
{
    const Result *result = panel->result;
    if (!result->query.per) return;
    text_printf(title, "%scounts per %s", title->length > 0 ? " · " : "", result->query.per);
    if (result->undivided == 0) return;
    const SubjectWords *words = subject_words(result->subject);
    text_printf(title, ", no %ss in %s", result->query.per,
                label_plural(result->undivided, words->one, words->many).text);
}

void move_vertically(size_t *cursor, size_t count, size_t page, Motion motion)
{
    const size_t last = MAX(count, 1) - 1;
    const size_t step = motion == MOVE_PAGE_UP || motion == MOVE_PAGE_DOWN   ? MAX(page, 1)
                        : motion == MOVE_HALF_UP || motion == MOVE_HALF_DOWN ? MAX(page / 2, 1)
                                                                             : 1;
    if (motion == MOVE_FIRST || motion == MOVE_LAST) *cursor = motion == MOVE_FIRST ? 0 : last;
    if (motion == MOVE_UP || motion == MOVE_PAGE_UP || motion == MOVE_HALF_UP) *cursor -= MIN(step, *cursor);
    if (motion == MOVE_DOWN || motion == MOVE_PAGE_DOWN || motion == MOVE_HALF_DOWN)
        *cursor = MIN(*cursor + step, last);
}

void move_in_viewport(Viewport *viewport, size_t rows, size_t columns, Motion motion)
{
    move_vertically(&viewport->cursor, rows, (size_t)MAX(viewport->area.height - 1, 1), motion);
    if (motion == MOVE_LEFT && viewport->column > 0) viewport->column--;
    if (motion == MOVE_RIGHT && viewport->column + 1 < columns) viewport->column++;
    if (motion == MOVE_LEFTMOST || motion == MOVE_RIGHTMOST)
        viewport->column = motion == MOVE_LEFTMOST ? 0 : columns - 1;
}

bool pointer_is_in(Pointer pointer, Rect rect)
{
    return pointer.x >= rect.x && pointer.x < rect.x + rect.width && pointer.y >= rect.y &&
           pointer.y < rect.y + rect.height;
}
