/* The counters that move with a metric. */
#include "divisor.h"

#include <countertop/model/cache.h>
#include <countertop/query/numbers.h>
#include <countertop/view/view.h>

#include <math.h>

enum { LEAST_BATCH_BYTES = 16 << 20 };

typedef struct Batch {
    const double *target;
    double *values; /* of its columns, one after another */
    size_t rows;
    double *correlations;
    size_t *pairs;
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
    (void)product;
    const Batch *batch = context;
    return spearman(task, batch->target, batch->values + step * batch->rows, batch->rows,
                    &batch->correlations[step], &batch->pairs[step]);
}

/* As many columns at a time as the memory budget holds. */
static bool correlate_all(const Result *result, const Selection *selection, const ColumnArray *columns,
                          const double *target, Task *task, SmallTable *rows)
{
    const size_t count = selection->rows->count;
    const size_t most = MAX(
        MAX(cache_budget(result->engine->cache), LEAST_BATCH_BYTES) / (MAX(count, 1) * sizeof(double)), 1);
    Batch batch = {target, NULL, count, memory_new(columns->count, sizeof(double)),
                   memory_new(columns->count, sizeof(size_t))};
    bool done = true;
    for (size_t first = 0; done && first < columns->count; first += most) {
        const size_t width = MIN(most, columns->count - first);
        batch.values = numbers_read(task, columns->items + first, width, selection->rows);
        done = batch.values && task_run(task, &(Pipeline){width, &batch, .produce = correlate_column});
        for (size_t i = 0; done && i < width; i++)
            rows_add(rows,
                     (Value[]){value_text(columns->items[first + i].name), value_real(batch.correlations[i]),
                               value_integer(batch.pairs[i]), value_real(fabs(batch.correlations[i]))});
        free(batch.values);
    }
    free(batch.correlations);
    free(batch.pairs);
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
