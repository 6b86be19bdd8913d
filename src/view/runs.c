#include "divisor.h"

#include <countertop/model/sources.h>
#include <countertop/query/listing.h>
#include <countertop/view/balance.h>
#include <countertop/view/view.h>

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
        (Column){"runs", .meaning = "the number of runs, less those that lie inside another of the group"},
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

static bool picture_runs(Result *result, Selection *selection, Task *task)
{
    return list_runs(result, selection, task) && (result->query.by || balance_sheet(result, selection, task));
}

const View runs_view = {
    .name = "runs",
    .report = {"Runs", 32, NULL, -1},
    .subject = SUBJECT_RUNS,
    .rows = list_runs,
    .picture = picture_runs,
    .takes = TAKES(QUERY_BY) | TAKES(QUERY_PER) | TAKES(QUERY_THRESHOLD),
    .own_group_column = "runs",
    .shows_table_columns = true,
    .divides_counts = true,
    .marks_outliers_in_picture = true,
};
