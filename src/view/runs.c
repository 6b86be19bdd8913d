#include "divisor.h"

#include <countertop/model/sources.h>
#include <countertop/query/listing.h>
#include <countertop/view/balance.h>
#include <countertop/view/view.h>

#define GROUP_SIZE "runs"

/* A larger list shows its first rows at once, rather than its total. */
enum { MOST_SURVEYED_CELLS = 20000000 };

static bool begin(Listing *listing, Selection *selection, const char *by, Task *task)
{
    if (!by) {
        listing_init(listing, selection);
        listing->key_count = 1;
        return true;
    }
    if (!listing_init_grouped(listing, selection, by, task)) return false;
    table_add_block(
        listing->own,
        (Column){GROUP_SIZE,
                 .meaning = "the number of runs, less those that lie inside another of the group"},
        grouping_sizes(listing->grouping));
    return true;
}

static bool add_divided(Listing *listing, const Column *count, const char *per, Error *error)
{
    Compiler *compiler = listing->selection->compiler;
    Compiled divisor;
    if (!divisor_compile(listing->selection, SUBJECT_RUNS, per, &divisor, error)) return false;
    Program *program = compiler_program(compiler);
    const Column column =
        listing_column(listing, program_divide(program, program_input(program, *count), divisor.nodes[0]));
    table_add(listing->own,
              (Column){count->name, column.source, column.field, .kind = KIND_LEVEL,
                       .meaning = strings_printf(listing->strings, "%s / %s", count->name, divisor.meaning)});
    return true;
}

static bool add_columns(Listing *listing, const char *per, bool supplements, Error *error)
{
    const Table *table = listing->selection->table;
    bool done = true;
    for (size_t i = 0; done && i < table->columns.count; i++) {
        const Column *column = &table->columns.items[i];
        if (column->hidden || column->is_supplement != supplements ||
            (listing->grouping && column->kind == KIND_ATTRIBUTE))
            continue;
        done = per && column->kind == KIND_COUNT ? add_divided(listing, column, per, error)
                                                 : listing_add(listing, column->name, error);
    }
    return done;
}

static bool list_runs(Result *result, Selection *selection, Task *task)
{
    const char *per = result->query.per;
    result->is_grouped = result->query.by != NULL;
    Listing listing;
    bool done =
        begin(&listing, selection, result->query.by, task) && add_columns(&listing, per, false, &task->error);
    Error lacks_counters;
    for (size_t i = 0; done && runs_metric_at(i); i++)
        listing_add(&listing, runs_metric_at(i), &lacks_counters);
    done = done && add_columns(&listing, per, true, &task->error);
    done = done && listing_shape(&listing, &result->query, task, &result->sheet);
    listing_done(&listing);
    return done;
}

/* A group gives a level its mean, which under the word "total" would be a wrong number. */
static bool has_total(const Column *column)
{
    return column->kind == KIND_COUNT || column->scope == SCOPE_ADDITIVE || column->group_formula;
}

/* Adds the sheet's counts and ratios to a listing of one group. `places` gets the sheet's column for each. */
static bool add_totals(Listing *listing, const Result *result, IndexArray *places, Error *error)
{
    const Sheet *sheet = &result->sheet;
    const Table *runs = listing->selection->table;
    for (uint32_t i = (uint32_t)MAX(sheet->key_count, 1); i < sheet->table->columns.count; i++) {
        const Column *column = &sheet->table->columns.items[i];
        const Column *own = table_find(runs, column->name);
        const bool is_count_of_runs = result_is_grouped(result) && strcmp(column->name, GROUP_SIZE) == 0;
        if (column->type == COLUMN_TEXT || column->is_annotation || (own && !has_total(own)) ||
            is_count_of_runs)
            continue;
        const bool is_divided = result->query.per && own && own->kind == KIND_COUNT && !own->hidden;
        if (!(is_divided ? add_divided(listing, own, result->query.per, error)
                         : listing_add(listing, column->name, error)))
            return false;
        ARRAY_PUSH(places, i);
    }
    return true;
}

/* The total is the group of all the selected runs, so it folds each column by its kind and scope: threads
 * share their elapsed time, and a region inside another is not counted twice. */
static bool total_runs(Result *result, Selection *selection, Task *task)
{
    const size_t width = result->sheet.table->columns.count;
    Listing listing;
    IndexArray places = {0};
    Sheet sheet = {0};
    bool done = listing_init_grouped(&listing, selection, NULL, task) &&
                add_totals(&listing, result, &places, &task->error) &&
                listing_shape(&listing, &(Query){.limit = SIZE_MAX}, task, &sheet);
    Block **blocks = memory_zeroed(2 * places.count, sizeof *blocks);
    done =
        done && sheet_read_with_doubts(&sheet, task, sheet.table->columns.items, places.count, 0, 1, blocks);
    if (done && places.count > 0) result->totals = memory_zeroed(2 * width, sizeof *result->totals);
    for (size_t i = 0; done && i < places.count; i++) {
        result->totals[places.items[i]] = blocks[i];
        result->totals[width + places.items[i]] = blocks[places.count + i];
    }
    free(blocks);
    free(places.items);
    sheet_done(&sheet);
    listing_done(&listing);
    return done;
}

static bool picture_runs(Result *result, Selection *selection, Task *task)
{
    if (!list_runs(result, selection, task) || (!result->query.by && !balance_sheet(result, selection, task)))
        return false;
    const Sheet *sheet = &result->sheet;
    if (sheet->row_count * sheet->table->columns.count > MOST_SURVEYED_CELLS) return true;
    RowSet *rows = result->query.by ? row_set_all(sheet->table->row_count) : row_set_retain(selection->rows);
    result->surveys = sheet_survey(sheet, rows, NULL, task);
    row_set_release(rows);
    return result->surveys && (sheet->row_count < 2 || total_runs(result, selection, task));
}

const View runs_view = {
    .name = "runs",
    .report = {"Runs", 32, NULL, -1},
    .subject = SUBJECT_RUNS,
    .rows = list_runs,
    .picture = picture_runs,
    .takes = TAKES(QUERY_BY) | TAKES(QUERY_PER) | TAKES(QUERY_THRESHOLD),
    .own_group_column = GROUP_SIZE,
    .shows_table_columns = true,
    .divides_counts = true,
    .marks_outliers_in_picture = true,
};
