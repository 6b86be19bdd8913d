/* The counters that move with a metric. */
#include "divisor.h"

#include <countertop/model/cache.h>
#include <countertop/query/correlation.h>
#include <countertop/query/held_numbers.h>
#include <countertop/query/numbers.h>
#include <countertop/query/samples.h>
#include <countertop/view/view.h>

#include <math.h>

enum { LEAST_BATCH_BYTES = 16 << 20 };

typedef struct Batch {
    const double *target;
    const double *ranks; /* of the target; NULL if some of it is missing */
    size_t rows;
    HeldNumbers *held;
    Correlation *correlations; /* by held column */
} Batch;

static bool correlate_compile_metric(Selection *selection, const Query *query, const char **metric,
                                     Compiled *compiled, Error *error)
{
    static const ColumnId usual[] = {COLUMN_DURATION, COLUMN_RUNTIME};
    *metric = query->metric;
    for (size_t i = 0; !*metric && i < COUNT_OF(usual); i++)
        if (table_standard(selection->table, usual[i]) && !table_standard(selection->table, usual[i])->absent)
            *metric = standard_name(usual[i]);
    if (!*metric)
        *metric = table_standard(selection->table, COLUMN_RUN) ? "cpu_cycles" : standard_name(usual[0]);
    return compile_formula(selection->compiler, *metric, compiled, error) &&
           ((!compiled->channels && compiled->type == COLUMN_NUMBER) ||
            error_at_column(error, 1, "the metric needs one number for each row"));
}

static bool correlate_column(Task *task, void *context, size_t step, void **product)
{
    (void)task, (void)product;
    const Batch *batch = context;
    Cell *cells = memory_new(batch->rows, sizeof *cells);
    if (batch->ranks && held_numbers_unpack_counts(batch->held, step, &cells->integer)) {
        batch->correlations[step] = correlation_with_counts(batch->ranks, &cells->integer, batch->rows);
    } else {
        held_numbers_unpack(batch->held, step, &cells->real);
        batch->correlations[step] = correlation_of(batch->target, &cells->real, batch->rows);
    }
    free(cells);
    return true;
}

/* As many columns at a time as half of the memory budget holds. The rest is for reading and ranking them. */
static bool correlate_all(const Result *result, const Selection *selection, const ColumnArray *columns,
                          const double *target, Task *task, SmallTable *rows)
{
    const size_t count = selection->rows->count;
    const size_t budget = MAX(cache_budget(result->engine->cache) / 2, LEAST_BATCH_BYTES);
    double *ranks = spread_of(target, count).count == count ? memory_new(count, sizeof *ranks) : NULL;
    if (ranks) ranks_of(target, count, ranks);
    Batch batch = {target, ranks, count, NULL, memory_new(columns->count, sizeof(Correlation))};
    bool done = true;
    for (size_t first = 0, width = 0; done && first < columns->count; first += width) {
        batch.held =
            held_numbers_read(task, columns->items + first, columns->count - first, selection->rows, budget);
        width = batch.held ? held_numbers_count(batch.held) : 0;
        done = batch.held && task_run(task, &(Pipeline){width, &batch, .produce = correlate_column});
        for (size_t i = 0; done && i < width; i++) {
            const Correlation own = batch.correlations[i];
            rows_add(rows, (Value[]){value_text(columns->items[first + i].name), value_real(own.spearman),
                                     value_integer(own.pairs), value_real(fabs(own.spearman))});
        }
        held_numbers_delete(batch.held);
    }
    free(batch.correlations);
    free(ranks);
    return done;
}

static bool is_same(const Column *a, const Column *b)
{
    return a->source == b->source && a->field == b->field;
}

/* The columns to correlate: every number but the metric. --per divides these and not the metric, because a
 * run's time per cycle would say nothing of its speed. */
static bool list_candidates(const Result *result, Selection *selection, const Column *metric,
                            ColumnArray *columns, Error *error)
{
    numbers_list(selection, columns);
    size_t kept = 0;
    for (size_t i = 0; i < columns->count; i++) {
        Column column = columns->items[i];
        if (is_same(&column, metric)) continue;
        if (!divisor_apply_to_column(result, selection, &column, error)) return false;
        if (!is_same(&column, metric)) columns->items[kept++] = column;
    }
    columns->count = kept;
    return true;
}

static bool list_correlations(Result *result, Selection *selection, Task *task)
{
    static const Column heads[] = {
        {"column", .type = COLUMN_TEXT},
        {"spearman",
         .meaning =
             "the correlation of its ranks with the metric's; none for a constant, or under three rows"},
        {"rows", .meaning = "those that have both"},
        {"strength", .hidden = true, .meaning = "the correlation without its sign"}};
    Compiled compiled;
    if (!correlate_compile_metric(selection, &result->query, &result->metric, &compiled, &task->error))
        return error_quote(&task->error, "--metric", result->metric);
    const Column metric = program_column(compiler_program(selection->compiler), compiled.nodes[0]);
    ColumnArray columns = {0};
    SmallTable rows = {selection->strings, heads, COUNT_OF(heads)};
    double *target = list_candidates(result, selection, &metric, &columns, &task->error)
                         ? numbers_read(task, &metric, 1, selection->rows)
                         : NULL;
    const bool done = target && correlate_all(result, selection, &columns, target, task, &rows);
    free(target);
    free(columns.items);
    return list_rows(result, &rows, done, 1, "-strength", task);
}

const View correlate_view = {
    .name = "correlate",
    .subject = SUBJECT_DISPATCHES,
    .fallbacks = SUBJECTS(SUBJECT_RUNS),
    .rows = list_correlations,
    .takes = TAKES(QUERY_METRIC) | TAKES(QUERY_PER),
    .compile_metric = correlate_compile_metric,
    .divides_counts = true,
};
