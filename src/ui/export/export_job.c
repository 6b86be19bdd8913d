#include "export_job.h"

#include "command_line.h"
#include "explorer_state.h"
#include "panes/table_panel.h"

#include <countertop/export/report.h>
#include <countertop/term/clipboard.h>

typedef struct ExportJob {
    Job base;
    const Engine *engine;
    Profile *profile;
    Query query;
    Notices *notices; /* those of the page, which are written in place of the profile's; may be NULL */
    Notices *others;  /* that a report lists beside the profile's; may be NULL */
    Result *shown;    /* the result on screen, if it is written in place of running the query */
    Report *report;   /* NULL for the other formats */
    ExportSetup setup;
    const char *path; /* NULL for the clipboard */
    Extent extent;
    uint64_t *marks; /* sorted */
    size_t mark_count;
    uint32_t row; /* for EXTENT_ROW, unless the key has a column */
    RowKey key;
    bool is_picture;
    size_t written;
    Text copied; /* if the text does not fit the clipboard, this holds a byte too many */
} ExportJob;

static int compare_marks(const void *a, const void *b)
{
    const uint64_t left = *(const uint64_t *)a;
    const uint64_t right = *(const uint64_t *)b;
    return (left > right) - (left < right);
}

static bool find_marked(const ExportJob *job, const Result *result, Task *task, RowSet *rows)
{
    const Sheet *sheet = &result->sheet;
    const size_t key_count = result_is_grouped(result) ? sheet->key_count : 0;
    Block **keys = memory_new(key_count, sizeof *keys);
    bool done = key_count == 0 ||
                sheet_read(sheet, task, sheet->table->columns.items, key_count, 0, sheet->row_count, keys);
    for (size_t position = 0; done && position < sheet->row_count; position++) {
        const uint64_t identity = row_identity(result, keys, position, position);
        if (bsearch(&identity, job->marks, job->mark_count, sizeof identity, compare_marks))
            row_set_add(rows, sheet_row(sheet, position));
    }
    blocks_release(keys, key_count);
    free(keys);
    row_set_recount(rows);
    return done && (rows->count > 0 || error_usage(&task->error, "the filter hides every marked row"));
}

static bool find_row(const ExportJob *job, const Sheet *sheet, Task *task, RowSet *rows)
{
    const Column *keys = job->key.column ? table_find(sheet->table, job->key.column) : NULL;
    Block *names = NULL;
    if (keys && !sheet_read(sheet, task, keys, 1, 0, sheet->row_count, &names)) return false;
    for (size_t position = 0; position < sheet->row_count; position++)
        if (names ? strcmp(names->cells[position].text, job->key.text) == 0
                  : sheet_row(sheet, position) == job->row)
            row_set_add(rows, sheet_row(sheet, position));
    block_release(names);
    row_set_recount(rows);
    return rows->count > 0 || error_usage(&task->error, "that row is not among those of the view");
}

static bool write_file(const ExportJob *job, Result *result, const RowSet *only, Task *task)
{
    Output output;
    if (!output_open_for_explorer(&output, job->path, task)) return false;
    const bool written = job->report ? report_write(job->report, &job->setup, job->others, &output, task)
                                     : export_result(result, only, &job->setup, &output, task);
    if (output_close(&output, written, &task->error)) return true;
    task_continues(task); /* if it was cancelled, that is why the write failed */
    return false;
}

/* The stream fails once it is full, so that a huge view is not written just to be refused. */
static bool write_copy(ExportJob *job, Result *result, const RowSet *only, Task *task)
{
    Text *copied = &job->copied;
    text_repeat(copied, ' ', CLIPBOARD_MOST_BYTES + 2);
    const Output output = {fmemopen(copied->bytes, copied->length, "w"), "the clipboard", .is_shown = true};
    if (!output.stream) return error_system(&task->error, output.name, "write");
    setvbuf(output.stream, NULL, _IONBF, 0);
    const bool done = export_result(result, only, &job->setup, &output, task);
    const size_t length = (size_t)ftell(output.stream);
    fclose(output.stream);
    text_splice(copied, length, copied->length - length, span_of(""));
    return done || length > CLIPBOARD_MOST_BYTES;
}

static Result *run_query(const ExportJob *job, Profile *profile, Task *task)
{
    return job->report ? report_add(job->report, job->engine, profile, &job->query, task)
                       : export_query(&job->setup, job->engine, profile, &job->query, task);
}

static Result *find_result(const ExportJob *job, Task *task)
{
    if (job->shown) return result_retain(job->shown);
    if (!job->notices) return run_query(job, job->profile, task);
    if (!profile_check(job->profile, task)) return NULL;
    Profile *owner = profile_against(job->profile, job->profile->baseline, job->profile->baseline_kernel);
    notices_release(owner->notices);
    owner->notices = notices_retain(job->notices);
    Result *result = run_query(job, owner, task);
    profile_release(owner);
    return result;
}

static bool run_export(Job *base, Task *task)
{
    ExportJob *job = (ExportJob *)base;
    Result *result = find_result(job, task);
    if (!result) return false;
    RowSet *only =
        job->extent == EXTENT_VIEW || job->report ? NULL : row_set_none(result->sheet.table->row_count);
    const bool found = !only || (job->extent == EXTENT_ROW ? find_row(job, &result->sheet, task, only)
                                                           : find_marked(job, result, task, only));
    const bool done =
        found && (job->path ? write_file(job, result, only, task) : write_copy(job, result, only, task));
    job->written = only ? only->count : result->sheet.row_count;
    row_set_release(only);
    result_release(result);
    return done;
}

static void export_job_done(Job *base)
{
    ExportJob *job = (ExportJob *)base;
    result_release(job->shown);
    report_delete(job->report);
    notices_release(job->notices);
    notices_release(job->others);
    profile_release(job->profile);
    free(job->marks);
    text_done(&job->copied);
}

static const JobClass export_class = {run_export, export_job_done};

bool shows_view(const Explorer *explorer)
{
    const Pager *pager = &explorer->pager;
    return pager->shows_notices || (explorer_panel(explorer) && (!pager->title || pager->shows_record));
}

Query exported_query(const Explorer *explorer)
{
    if (explorer->pager.shows_notices) {
        Query notices = {"notices", .limit = SIZE_MAX};
        if (!filter_is_blank(explorer->pager.filter))
            notices.criteria.patterns = (TextList){1, {explorer->pager.filter}};
        return notices;
    }
    const Panel *panel = explorer_panel(explorer);
    const Query query = panel_query(panel);
    if (!explorer->pager.shows_dispatch) return query;
    return (Query){"dispatches", query.criteria, .limit = SIZE_MAX};
}

static void add_zoom(const Explorer *explorer, Query *query)
{
    const Panel *panel = explorer_panel(explorer);
    if (explorer->pager.title || !panel->class->zoom) return;
    Text in_view = {0};
    Error full; /* cannot happen: there is room for a scope, and a panel that zooms has none */
    if (panel->class->zoom(panel, &in_view))
        text_list_add(&query->criteria.conditions, explorer_intern(explorer, text_span(&in_view)), &full);
    text_done(&in_view);
}

Query exported_rows_query(const Explorer *explorer)
{
    Query query = exported_query(explorer);
    add_zoom(explorer, &query);
    return query;
}

/* The filters and the zoom, without the panel's scope, grouping or order. A zoom on perf's intervals is left
 * out too, since the rows of the other views have no start and end. */
static Query selection_query(const Explorer *explorer)
{
    const Workspace *workspace = explorer_workspace(explorer);
    const Panel *panel = explorer_panel(explorer);
    Query query = {.criteria = panel ? panel_choices(panel).criteria : workspace->criteria,
                   .limit = SIZE_MAX};
    if (panel &&
        subject_has_times(view_subject(report_main_view(&query, workspace->profile), workspace->profile)))
        add_zoom(explorer, &query);
    return query;
}

static void choose_row(const Explorer *explorer, ExportJob *job)
{
    const Panel *panel = explorer_panel(explorer);
    if (explorer->pager.shows_record) {
        job->row = explorer->pager.record;
    } else if (panel->class->row_key) {
        job->key = panel->class->row_key(panel);
    } else {
        if (!panel_has_flag(panel, PANEL_PARTIAL_SHEET)) job->shown = result_retain(panel->result);
        job->row = sheet_row(&panel->result->sheet, panel->viewport.cursor);
    }
}

static void choose_notices(const Explorer *explorer, ExportJob *job)
{
    job->profile = profile_retain(explorer_workspace(explorer)->profile);
    job->notices = explorer_gather_notices(explorer);
}

static void choose_from_panel(const Explorer *explorer, ExportJob *job, Extent extent)
{
    const Panel *panel = explorer_panel(explorer);
    /* A newer snapshot may number its rows otherwise. */
    const bool of_shown_row = extent == EXTENT_ROW && panel->result;
    job->profile =
        profile_retain(of_shown_row ? panel->result->profile : explorer_workspace(explorer)->profile);
    job->setup.wants_rows = extent != EXTENT_VIEW;
    if (panel->class->prepare_export) panel->class->prepare_export(panel, &job->setup);
    job->is_picture = export_is_picture(&job->setup, &job->query);
    job->extent = job->is_picture ? EXTENT_VIEW : extent;
    if (!job->is_picture) job->query = exported_rows_query(explorer);
    if (job->extent == EXTENT_ROW) choose_row(explorer, job);
    job->mark_count = panel->marks.count;
    job->marks = memory_copy(panel->marks.items, job->mark_count, sizeof *job->marks);
    qsort(job->marks, job->mark_count, sizeof *job->marks, compare_marks);
}

/* The report takes nothing from the panel that its command could not say. */
static void choose_report(const Explorer *explorer, ExportJob *job, Extent extent)
{
    job->profile = profile_retain(explorer_workspace(explorer)->profile);
    job->query = extent == EXTENT_REPORT ? selection_query(explorer) : exported_rows_query(explorer);
    job->others = notices_retain(explorer->skipped);
}

static const char *reproducing_command(const Explorer *explorer, const ExportJob *job)
{
    Text text = {0};
    Error none; /* the heading then has no command */
    const char *command =
        command_line_append(explorer, &job->query, export_format_name(job->setup.format), &text, &none)
            ? explorer_intern(explorer, text_span(&text))
            : NULL;
    text_done(&text);
    return command;
}

void export_start(Explorer *explorer, const char *path, const ExportFormat *format, Extent extent)
{
    ExportJob *job = job_new(explorer->jobs, sizeof *job, &export_class);
    job->engine = explorer->setup.engine;
    job->query = exported_query(explorer);
    job->path = path;
    job->setup = export_setup(format, explorer->ascii);
    if (export_format_is_report(format)) job->report = report_new();
    if (explorer->pager.shows_notices && extent != EXTENT_REPORT)
        choose_notices(explorer, job);
    else if (job->report)
        choose_report(explorer, job, extent);
    else
        choose_from_panel(explorer, job, extent);
    job->setup.command = reproducing_command(explorer, job);
    job_start(explorer->exporter = &job->base);
}

static void report(Explorer *explorer, const ExportJob *job)
{
    Text what = {0};
    text_printf(&what, "%s%s",
                job->report       ? "the report"
                : job->is_picture ? "the picture"
                                  : label_plural(job->written, "row", "rows").text,
                job->profile->partial ? " of a partly loaded profile" : "");
    if (job->path)
        explorer_say(explorer, INK_SUCCESS, "Wrote %s to %s", text_string(&what), job->path);
    else
        explorer_copy(explorer, text_span(&job->copied), text_string(&what));
    if (job->profile->partial) explorer->message_ink = INK_WARNING;
    text_done(&what);
}

void export_update(Explorer *explorer)
{
    const ExportJob *job = (const ExportJob *)explorer->exporter;
    if (!job || !job->base.finished) return;
    if (job->base.succeeded)
        report(explorer, job);
    else
        explorer_say(explorer, INK_ERROR, "Not %s: %s", job->path ? "exported" : "copied",
                     job->base.error.message);
    job_drop(explorer->exporter);
    explorer->exporter = NULL;
}
