/* Runs a query's view. */
#include "divisor.h"
#include "views.h"

#include <countertop/view/balance.h>
#include <countertop/view/heatmap.h>
#include <countertop/view/kernels.h>
#include <countertop/view/metrics.h>
#include <countertop/view/roofline.h>
#include <countertop/view/timeline.h>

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

bool view_open_selection(Selection *selection, const Engine *engine, Profile *profile, const Query *query,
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
    if (!view_open_selection(selection, engine, profile, query, &task->error))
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
    if (sheet->key_count != 1 || !column_is(&sheet->table->columns.items[0], COLUMN_KERNEL)) return true;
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
    if (done && (view == &correlate_view || view_divides_runs(view, profile)))
        done = divisor_count_lacking(result, &selection, task);
    selection_done(&selection);
    if (done && (shape == SHAPE_ROWS || note_kernels(result, task))) return result;
    result_release(result);
    return NULL;
}
