#include "metric_inputs.h"

#include <countertop/query/aggregate.h>
#include <countertop/query/numbers.h>

/* Events that occur less often than this, for each nanosecond, are too few to cost much of the time. */
#define MANY_ON_A_GPU 1.0
#define MANY_ON_A_CPU 0.001
/* The same for each row, where the time is not known. */
#define MANY_IN_A_ROW 10000.0

typedef struct Survey {
    const Listing *listing;
    ColumnArray inputs;
    ColumnArray means; /* one for each of those */
    HashIndex index;
} Survey;

static uint32_t place_of(Survey *survey, const Column *input)
{
    HashProbe probe = hash_probe(&survey->index, hash_mix((uintptr_t)input->source, input->field));
    for (uint32_t i = 0; hash_probe_next(&probe, &i);)
        if (survey->inputs.items[i].source == input->source && survey->inputs.items[i].field == input->field)
            return i;
    Column mean;
    aggregate_source_fold(survey->listing->aggregates, &(Part){*input, FOLD_MEAN}, 1, &mean);
    hash_index_add(&survey->index, probe.hash, (uint32_t)survey->inputs.count);
    ARRAY_PUSH(&survey->inputs, *input);
    ARRAY_PUSH(&survey->means, mean);
    return (uint32_t)survey->inputs.count - 1;
}

/* Gives the place of the metric itself if it is a count, and else NO_INDEX. */
static uint32_t list_places(Survey *survey, NodeId node, IndexArray *places)
{
    Program *program = compiler_program(survey->listing->selection->compiler);
    const Column column = program_column(program, node);
    ColumnArray inputs = {0};
    if (program_of(&column) == program)
        column.source->class->list_inputs(column.source, &column.field, 1, &inputs);
    else
        ARRAY_PUSH(&inputs, column);
    for (size_t i = 0; i < inputs.count; i++)
        if (inputs.items[i].type == COLUMN_NUMBER) ARRAY_PUSH(places, place_of(survey, &inputs.items[i]));
    free(inputs.items);
    return column.kind == KIND_COUNT && column.is_counter ? place_of(survey, &column) : NO_INDEX;
}

/* A share is as sound as its whole. Any other figure is as large as its events, whatever time they took. */
static double weigh_events(const Survey *survey, const double *means, const IndexArray *places,
                           const MetricRow *row, double many)
{
    double most = NAN;
    for (size_t i = 0; i < places->count; i++) {
        const Column *input = &survey->inputs.items[places->items[i]];
        if (input->is_counter && input->kind == KIND_COUNT && (!input->is_time || metric_has_scale(row)))
            most = fmax(most, means[places->items[i]]);
    }
    return isnan(most) ? 1 : MIN(MAX(most, 0) / many, 1);
}

static const char *why_no_row(const Survey *survey, const double *means, const IndexArray *places,
                              Subject subject)
{
    StringPool *strings = survey->listing->strings;
    for (size_t i = 0; i < places->count; i++)
        if (isnan(means[places->items[i]]))
            return strings_printf(strings, "%s has no value in the selected %s",
                                  survey->inputs.items[places->items[i]].name, subject_words(subject)->many);
    return strings_printf(strings, "its counters were never counted in the same %s; collect them together",
                          subject_words(subject)->one);
}

bool metric_inputs_survey(const Listing *listing, Subject subject, const NodeId *nodes, Metrics *metrics,
                          Task *task)
{
    Survey survey = {listing};
    IndexArray *places = memory_zeroed(metrics->rows.count, sizeof *places);
    uint32_t *own_places = memory_zeroed(metrics->rows.count, sizeof *own_places);
    for (size_t i = 0; i < metrics->rows.count; i++)
        if (nodes[i] != NO_INDEX) own_places[i] = list_places(&survey, nodes[i], &places[i]);
    const bool of_runs = subject == SUBJECT_RUNS;
    const Column *time =
        table_standard(listing->selection->table, of_runs ? COLUMN_RUNTIME : COLUMN_DURATION);
    const uint32_t time_place = time && survey.inputs.count > 0 ? place_of(&survey, time) : NO_INDEX;
    double *means = numbers_read(task, survey.means.items, survey.means.count, listing->rows);
    const double nanoseconds =
        means && time_place != NO_INDEX ? means[time_place] * (of_runs ? 1e9 : 1) : NAN;
    const double many =
        nanoseconds > 0 ? nanoseconds * (of_runs ? MANY_ON_A_CPU : MANY_ON_A_GPU) : MANY_IN_A_ROW;
    for (size_t i = 0; i < metrics->rows.count; i++) {
        MetricRow *row = &metrics->rows.items[i];
        if (means && nodes[i] != NO_INDEX) {
            row->weight = weigh_events(&survey, means, &places[i], row, many);
            /* The difference of two large counts may be small. */
            if (own_places[i] != NO_INDEX) row->weight = fmin(row->weight, fabs(means[own_places[i]]) / many);
            if (row->lacks_rows) row->note = why_no_row(&survey, means, &places[i], subject);
        }
        free(places[i].items);
    }
    const bool done = means != NULL;
    free(means);
    free(places);
    free(own_places);
    free(survey.inputs.items);
    free(survey.means.items);
    hash_index_done(&survey.index);
    return done;
}
