/* Dispatches on which the passes of a workload did different work, so that their counters do not belong
 * together. */
#include "finder.h"

#include <countertop/model/reading.h>
#include <countertop/model/schema.h>

#include <math.h>

static const Topic passes_disagree = {
    "passes-disagree", "kernels",
    "Metrics that mix passes are doubtful for these calls. Make the program repeat itself exactly (seeds, "
    "autotuning), and give it the GPU alone.",
    "dispatches", true};

/* A counter in one pass, and in the first that has it. */
typedef struct Pair {
    const Tolerance *tolerance;
    const char *names[2];
} Pair;

/* The calls of one kernel on which a pair disagrees. */
typedef struct Disagreement {
    size_t count;
    double time;
    double ratio; /* this and the rest are of the worst */
    const Pair *pair;
    double values[2];
    Value dispatch;
    size_t row;
} Disagreement;

enum { DISPATCH, DURATION, FIRST_PAIR };

typedef struct Comparing {
    const Grouping *kernels;
    ARRAY(Pair) pairs;
    ColumnArray columns;
    Disagreement *disagreements; /* by kernel */
} Comparing;

static void find_pairs(Comparing *comparing, const Table *table, const Engine *engine)
{
    for (size_t k = 0; k < table->columns.count; k++) {
        const Column *column = &table->columns.items[k];
        const char *counter = strings_intern(engine->strings, plain_event(span_of(column->name)));
        const SchemaEntry *entry = schema_find(engine->schema, VOCABULARY_PASSES, counter);
        const Column *first = entry ? table_find(table, counter) : NULL;
        if (!first || (first->source == column->source && first->field == column->field)) continue;
        if (!strchr(column->name, '@')) continue; /* a channel, and not NAME@PASS */
        ARRAY_PUSH(&comparing->pairs, (Pair){&entry->tolerance, {first->name, column->name}});
        ARRAY_PUSH(&comparing->columns, *first);
        ARRAY_PUSH(&comparing->columns, *column);
    }
}

static void compare_row(const Comparing *comparing, Block *const *blocks, size_t first_row, size_t row,
                        Disagreement *disagreement)
{
    bool differs = false;
    for (size_t i = 0; i < comparing->pairs.count; i++) {
        const Pair *pair = &comparing->pairs.items[i];
        const Value cells[] = {block_get(blocks[FIRST_PAIR + 2 * i], row),
                               block_get(blocks[FIRST_PAIR + 2 * i + 1], row)};
        if (!value_is_number(cells[0]) || !value_is_number(cells[1])) continue;
        const double a = value_to_real(cells[0]);
        const double b = value_to_real(cells[1]);
        const double ratio = MAX(a, b) / MAX(MIN(a, b), 1);
        if (ratio <= pair->tolerance->ratio || fabs(a - b) <= pair->tolerance->difference) continue;
        differs = true;
        if (ratio > disagreement->ratio)
            *disagreement = (Disagreement){disagreement->count,
                                           disagreement->time,
                                           ratio,
                                           pair,
                                           {a, b},
                                           block_get(blocks[DISPATCH], row),
                                           first_row + row};
    }
    const Value duration = block_get(blocks[DURATION], row);
    disagreement->count += differs;
    disagreement->time += differs && value_is_number(duration) ? value_to_real(duration) : 0;
}

static bool compare_block(Task *task, void *context, size_t first_row, Block *const *blocks)
{
    (void)task;
    const Comparing *comparing = context;
    for (size_t row = 0; row < blocks[0]->rows; row++)
        if (row_set_has(comparing->kernels->rows, first_row + row))
            compare_row(comparing, blocks, first_row, row,
                        &comparing->disagreements[grouping_id(comparing->kernels, first_row + row)]);
    return true;
}

static void report(Findings *findings, size_t kernel, const Disagreement *disagreement)
{
    Finding *finding = findings_add_row(findings, &passes_disagree, kernel, disagreement->time);
    finding->subject_share = finding->share;
    finding_narrow(finding, standard_name(COLUMN_DISPATCH), disagreement->dispatch);
    finding->place.row = value_integer(disagreement->row);
    finding_point_at(finding, disagreement->pair->names[0], findings->strings);
    text_printf(&finding->headline, "the passes did different work in %s of %s",
                label_count(disagreement->count).text,
                label_plural(findings->listing.grouping->sizes.items[kernel], "call", "calls").text);
    text_printf(&finding->evidence, "The passes disagree on %s of its %s; at worst %s is %s, but %s is %s.",
                label_count(disagreement->count).text,
                label_plural(findings->listing.grouping->sizes.items[kernel], "call", "calls").text,
                disagreement->pair->names[0], label_real(disagreement->values[0], UNIT_NONE).text,
                disagreement->pair->names[1], label_real(disagreement->values[1], UNIT_NONE).text);
}

bool find_disagreements(Findings *findings, Task *task)
{
    const Table *table = findings->selection->table;
    const Grouping *kernels = findings->listing.grouping;
    Comparing comparing = {kernels, .disagreements = memory_zeroed(kernels->count, sizeof(Disagreement))};
    ARRAY_PUSH(&comparing.columns, *table_standard(table, COLUMN_DISPATCH));
    ARRAY_PUSH(&comparing.columns, *table_standard(table, COLUMN_DURATION));
    find_pairs(&comparing, table, findings->context->engine);
    const bool done = comparing.pairs.count == 0 ||
                      columns_scan(task, &(Scan){comparing.columns.items, comparing.columns.count,
                                                 kernels->rows, true, &comparing, compare_block});
    for (size_t i = 0; done && i < kernels->count; i++)
        if (comparing.disagreements[i].count > 0) report(findings, i, &comparing.disagreements[i]);
    free(comparing.pairs.items);
    free(comparing.columns.items);
    free(comparing.disagreements);
    return done;
}
