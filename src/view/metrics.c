#include <countertop/view/metrics.h>

#include <countertop/analysis/compare/baseline.h>
#include <countertop/base/regex.h>
#include <countertop/formula/bounds.h>
#include <countertop/model/reading.h>
#include <countertop/model/sources.h>
#include <countertop/query/aggregate.h>
#include <countertop/query/doubts.h>
#include <countertop/query/listing.h>
#include <countertop/query/numbers.h>
#include <countertop/view/view.h>

#include <math.h>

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
    program_list_inputs(program, node, &inputs);
    for (size_t i = 0; i < inputs.count; i++)
        if (inputs.items[i].type == COLUMN_NUMBER) ARRAY_PUSH(places, place_of(survey, &inputs.items[i]));
    free(inputs.items);
    return column.kind == KIND_COUNT && column.is_counter ? place_of(survey, &column) : NO_INDEX;
}

/* From 0 to 1: whether the metric's inputs count enough events for a change to matter. Counts of time only
 * count for a metric with a natural scale, which is a share of that time. */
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

/* Sets the `weight` of each row that has a node, and the note of one that no row has all the inputs for.
 * `nodes` has NO_INDEX for the others. The listing is one group of all the selected rows. */
static bool metric_inputs_survey(const Listing *listing, Subject subject, const NodeId *nodes,
                                 Metrics *metrics, Task *task)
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

static const struct {
    const char *name;
    const char *divisor; /* a part of the catalog, for dispatches and then for runs */
    const char *divisor_of_runs;
} normalisations[] = {{"wave", "waves", "waves"},
                      {"cycle", "active_cycles", "cpu_cycles"},
                      {"second", "seconds", "cpu_seconds"}};

static void metrics_delete(void *picture)
{
    Metrics *metrics = picture;
    free(metrics->rows.items);
    free(metrics->divisors.items);
    free(metrics);
}

const PictureType metrics_type = {metrics_delete};

const MetricRow *metrics_find(const Metrics *metrics, const char *name)
{
    for (size_t i = 0; i < metrics->rows.count; i++)
        if (strcmp(metrics->rows.items[i].metric->name, name) == 0) return &metrics->rows.items[i];
    return NULL;
}

double metric_movement(const MetricRow *row)
{
    const Value *figures = row->figures;
    if (!value_is_number(figures[FIGURE_VALUE]) || !value_is_number(figures[FIGURE_BASELINE])) return 0;
    const double now = value_to_real(figures[FIGURE_VALUE]);
    const double before = value_to_real(figures[FIGURE_BASELINE]);
    const double whole = row->metric->unit == UNIT_PERCENT ? 100 : value_or_nan(figures[FIGURE_PEAK]);
    const double scale = metric_has_scale(row) ? whole / 2 : MAX(fabs(now), fabs(before));
    return scale > 0 ? row->weight * MIN(fabs(now - before) / scale, 1) : 0;
}

/* A figure that is still to be read. */
typedef struct Wanted {
    size_t row;
    Figure figure;   /* FIGURE_COUNT for the number of rows that have every input */
    bool of_doubted; /* the same figure over only the rows that are in doubt, to see if it is one of theirs */
} Wanted;

typedef struct Builder {
    Selection *selection;
    Listing listing; /* one group of all the selected rows */
    DoubtBuilder doubt_builder;
    Metrics *metrics;
    const char *per;
    const char *row_name;
    bool of_runs;
    const QueryContext *context;
    const Attempt *divisor; /* NULL for the dispatch */
    ColumnArray columns;
    ARRAY(Wanted) wanted; /* by column */
    IndexArray nodes;     /* by row; NO_INDEX for a metric that is not ready */
} Builder;

static void want(Builder *builder, Figure figure, Column column)
{
    ARRAY_PUSH(&builder->columns, column);
    ARRAY_PUSH(&builder->wanted, (Wanted){builder->metrics->rows.count - 1, figure});
}

/* A metric's minimum and maximum are in doubt if the rows that have those values are. */
static void want_doubted_extremes(Builder *builder, Column each, NodeId node)
{
    each.doubt = doubt_of_rows(&builder->doubt_builder, node);
    if (!each.doubt.source) return;
    const Column reasons = column_doubts(&each);
    each.doubt = (Doubt){0};
    Column folded[3];
    aggregate_source_fold(builder->listing.aggregates,
                          (Part[]){{each, FOLD_LEAST}, {each, FOLD_MOST}, {reasons, FOLD_MOST}},
                          COUNT_OF(folded), folded);
    for (size_t i = 0; i < 2; i++) {
        folded[i].doubt = (Doubt){folded[2].source, folded[2].field};
        want(builder, (Figure)(FIGURE_MIN + i), folded[i]);
        builder->wanted.items[builder->wanted.count - 1].of_doubted = true;
    }
}

static void want_rows_used(Builder *builder, const Column *value)
{
    ColumnArray inputs = {0};
    if (value->source->class->list_inputs)
        value->source->class->list_inputs(value->source, &value->field, 1, &inputs);
    Folding folding;
    if (aggregate_describe(inputs.count > 0 ? &inputs.items[0] : value, &folding))
        want(builder, FIGURE_COUNT, folding.rows_used);
    free(inputs.items);
}

static void want_figures(Builder *builder, MetricRow *row, NodeId node)
{
    Program *program = compiler_program(builder->selection->compiler);
    const bool is_count = program_column(program, node).kind == KIND_COUNT;
    row->normalised = is_count && builder->divisor && !row->metric->per_dispatch;
    if (is_count)
        row->unit = strings_printf(builder->selection->strings, "%s per %s", row->unit,
                                   row->normalised ? builder->per : builder->row_name);
    if (row->normalised && builder->divisor->availability != METRIC_READY && !row->note) {
        row->availability = METRIC_WITHHELD;
        row->note = builder->divisor->reason;
    }
    if (row->availability != METRIC_READY) return;
    builder->nodes.items[builder->nodes.count - 1] = node;
    if (row->normalised) node = program_divide(program, node, builder->divisor->compiled.nodes[0]);
    const Column each = program_column(program, node);
    row->is_of_rows = each.scope == SCOPE_ROW;
    Column folded[3];
    aggregate_source_fold(builder->listing.aggregates,
                          (Part[]){{each, FOLD_MEAN}, {each, FOLD_LEAST}, {each, FOLD_MOST}},
                          COUNT_OF(folded), folded);
    /* An attribute's common value would be missing as soon as two dispatches differ. */
    const bool by_mean = (is_count && !row->normalised) || each.kind == KIND_ATTRIBUTE;
    Column value = by_mean ? folded[0] : listing_column(&builder->listing, node);
    /* The sockets, threads and intervals of one run add up to it. */
    if (is_count && !row->normalised && builder->of_runs)
        aggregate_source_fold(builder->listing.aggregates, &(Part){each, FOLD_PER_RUN}, 1, &value);
    want_rows_used(builder, &value);
    value.doubt = folded[0].doubt = doubt_of_column(&builder->doubt_builder, &value, node);
    want(builder, FIGURE_VALUE, value);
    for (size_t i = 0; i < COUNT_OF(folded); i++) want(builder, (Figure)(FIGURE_MEAN + i), folded[i]);
    want_doubted_extremes(builder, each, node);
}

static const char general[] = "General";

static void add_metric(Builder *builder, const Metric *metric)
{
    Compiler *compiler = builder->selection->compiler;
    const Attempt *attempt = compile_metric(compiler, metric);
    const bool compiled = attempt->availability == METRIC_READY || attempt->availability == METRIC_WITHHELD;
    const bool is_borrowed = context_excludes(builder->context, metric->hardware);
    if (is_borrowed && attempt->availability != METRIC_READY) return;
    /* Those with a value per channel belong to the heatmap. */
    if (attempt->availability == METRIC_FOREIGN ||
        (compiled ? attempt->compiled.channels || attempt->compiled.type == COLUMN_TEXT
                  : metric->per_channel))
        return;
    Metrics *metrics = builder->metrics;
    ARRAY_PUSH(&metrics->rows, (MetricRow){.metric = metric,
                                           .section = is_borrowed ? general : metric->section,
                                           .availability = attempt->availability,
                                           .unit = metric->unit_name ? metric->unit_name : "",
                                           .note = attempt->reason});
    ARRAY_PUSH(&builder->nodes, NO_INDEX);
    MetricRow *row = &metrics->rows.items[metrics->rows.count - 1];
    for (const Metric *above = metric; above && above->parent;
         above = catalog_find(builder->selection->catalog, above->parent))
        row->depth++;
    if (!compiled) return;
    want_figures(builder, row, attempt->compiled.nodes[0]);
    const Attempt peak = compile_peak(compiler, metric);
    if (row->normalised) return;
    if (peak.availability == METRIC_READY)
        want(builder, FIGURE_PEAK, listing_column(&builder->listing, peak.compiled.nodes[0]));
    else if (peak.availability != METRIC_FOREIGN && !row->note)
        row->note = strings_printf(builder->selection->strings, "its peak %s", peak.reason);
}

static bool add_matching(Builder *builder, const char *pattern, Error *error)
{
    bool inverted = false;
    Regex *regex = filter_is_blank(pattern) ? NULL : regex_new_filter(pattern, &inverted, error);
    bool done = regex || filter_is_blank(pattern);
    const Catalog *catalog = builder->selection->catalog;
    for (size_t i = 0; done && i < catalog->metrics.count; i++) {
        const Metric *metric = &catalog->metrics.items[i];
        bool matches[2] = {!regex, false};
        if (regex)
            done =
                regex_match_names(regex, (const char *[]){metric->name, metric->section}, 2, matches, error);
        if (done && !metric->is_part && (matches[0] || matches[1]) != inverted) add_metric(builder, metric);
    }
    regex_delete(regex);
    return done || error_quote(error, "--match-metrics", pattern);
}

/* Adds the share of the peak, and the note. */
static void finish_row(MetricRow *row, size_t selected)
{
    Value *figures = row->figures;
    figures[FIGURE_PERCENT] =
        value_divide(value_multiply(value_integer(100), figures[FIGURE_VALUE]), figures[FIGURE_PEAK]);
    if (value_is_number(figures[FIGURE_PERCENT])) row->doubts[FIGURE_PERCENT] = row->doubts[FIGURE_VALUE];
    for (size_t k = FIGURE_COUNT; k-- > 0;)
        if (row->doubts[k]) row->note = row->doubts[k];
    if (!row->note && metric_overshoots(row, FIGURE_MAX))
        row->note = "it passes 100 %, so it is not an exact share";
    if (row->availability == METRIC_READY && figures[FIGURE_VALUE].tag == VALUE_MISSING)
        row->note = selected == 0 ? "nothing is selected"
                    : row->is_of_rows && value_is_number(figures[FIGURE_MEAN])
                        ? "the runs differ, and there are no cycles to weigh them by"
                        : "zero divisor or missing input";
}

static bool read_figures(const Builder *builder, Task *task)
{
    const size_t count = builder->columns.count;
    Block **blocks = memory_new(2 * count, sizeof *blocks);
    Block **doubts = blocks + count;
    const bool done =
        sheet_gather_with_doubts(task, builder->columns.items, count, (uint32_t[]){0}, 1, blocks);
    MetricRow *rows = builder->metrics->rows.items;
    for (size_t i = 0; done && i < count; i++) {
        const Wanted *wanted = &builder->wanted.items[i];
        MetricRow *row = &rows[wanted->row];
        if (wanted->figure == FIGURE_COUNT) {
            row->lacks_rows = blocks[i]->cells[0].integer == 0 && builder->selection->rows->count > 0;
            continue;
        }
        if (!wanted->of_doubted) row->figures[wanted->figure] = block_get(blocks[i], 0);
        if (doubt_at(doubts[i], 0) &&
            value_compare(row->figures[wanted->figure], block_get(blocks[i], 0)) == 0)
            row->doubts[wanted->figure] = doubt_at(doubts[i], 0);
    }
    blocks_release(blocks, 2 * count);
    free(blocks);
    for (size_t i = 0; done && i < builder->metrics->rows.count; i++)
        finish_row(&rows[i], builder->selection->rows->count);
    return done;
}

static bool measure(const Result *result, Selection *selection, Task *task, Metrics *metrics)
{
    Builder builder = {selection,
                       .metrics = metrics,
                       .per = result->query.per,
                       .row_name = subject_words(result->subject)->one,
                       .of_runs = result->subject == SUBJECT_RUNS,
                       .context = &result->context};
    builder.doubt_builder.listing = &builder.listing;
    for (size_t i = 0; i < COUNT_OF(normalisations); i++) {
        const Metric *part = catalog_find(selection->catalog, result->subject == SUBJECT_RUNS
                                                                  ? normalisations[i].divisor_of_runs
                                                                  : normalisations[i].divisor);
        const Attempt *divisor = compile_metric(selection->compiler, part);
        if (divisor->availability == METRIC_READY || !context_excludes(&result->context, part->hardware))
            ARRAY_PUSH(&metrics->divisors, strings_intern_text(selection->strings, normalisations[i].name));
        if (builder.per && strcmp(builder.per, normalisations[i].name) == 0) builder.divisor = divisor;
    }
    bool done = listing_init_grouped(&builder.listing, selection, NULL, task) &&
                add_matching(&builder, result->query.metric_pattern, &task->error) &&
                read_figures(&builder, task);
    /* Surveying the inputs takes another pass, so without a baseline it is done only for metrics that lack a
     * value. */
    for (size_t i = 0; done && !has_baseline(&result->context) && i < builder.nodes.count; i++)
        if (!metrics->rows.items[i].lacks_rows) builder.nodes.items[i] = NO_INDEX;
    done =
        done && metric_inputs_survey(&builder.listing, result->subject, builder.nodes.items, metrics, task);
    free(builder.nodes.items);
    doubt_builder_done(&builder.doubt_builder);
    listing_done(&builder.listing);
    free(builder.columns.items);
    free(builder.wanted.items);
    return done;
}

static void doubt_comparison(MetricRow *row, const MetricRow *their, StringPool *strings)
{
    const char **doubts = row->doubts;
    doubts[FIGURE_BASELINE] = baseline_reason(strings, their->doubts[FIGURE_VALUE]);
    if (value_is_number(row->figures[FIGURE_CHANGE]))
        doubts[FIGURE_CHANGE] = doubts[FIGURE_VALUE] ? doubts[FIGURE_VALUE] : doubts[FIGURE_BASELINE];
    if (doubts[FIGURE_BASELINE] && !doubts[FIGURE_VALUE] && value_is_number(row->figures[FIGURE_VALUE]))
        row->note = doubts[FIGURE_BASELINE];
}

static bool build_metrics(Result *result, Selection *selection, Task *task)
{
    result_set_picture(result, &metrics_type, memory_zeroed(1, sizeof(Metrics)));
    if (!measure(result, selection, task, result_metrics(result))) return false;
    if (!has_baseline(&result->context)) return true;
    Selection base;
    Metrics theirs = {0};
    const bool done = baseline_select(&base, &result->context, task) && measure(result, &base, task, &theirs);
    for (size_t i = 0; done && i < result_metrics(result)->rows.count; i++) {
        MetricRow *row = &result_metrics(result)->rows.items[i];
        const MetricRow *their = metrics_find(&theirs, row->metric->name);
        if (!their) continue;
        row->weight = MAX(row->weight, their->weight);
        row->figures[FIGURE_BASELINE] = their->figures[FIGURE_VALUE];
        row->figures[FIGURE_CHANGE] =
            change_between(row->figures[FIGURE_VALUE], row->figures[FIGURE_BASELINE], row->metric->unit);
        doubt_comparison(row, their, selection->strings);
    }
    result_metrics(result)->compared = true;
    free(theirs.rows.items);
    free(theirs.divisors.items);
    selection_done(&base);
    return done;
}

/* A metric that lacks a counter is left out, unless it was asked for. */
static bool is_listed(const Result *result, const MetricRow *row)
{
    return row->availability != METRIC_LACKS_COUNTER || result->query.metric_pattern;
}

static void add_doubts(const Result *result, Table *table, size_t first_figure)
{
    for (Figure figure = 0; figure < FIGURE_COUNT; figure++) {
        Block *reasons = block_new(table->row_count);
        for (size_t i = 0, place = 0; i < result_metrics(result)->rows.count; i++)
            if (is_listed(result, &result_metrics(result)->rows.items[i]))
                block_set(reasons, place++, value_text(result_metrics(result)->rows.items[i].doubts[figure]));
        table_set_doubts(table, first_figure + figure, reasons);
    }
}

static bool list_metrics(Result *result, Selection *selection, Task *task)
{
    const bool alone = !has_baseline(&result->context);
    const Column heads[] = {
        {"section", .type = COLUMN_TEXT},
        {"metric", .type = COLUMN_TEXT},
        {"unit", .type = COLUMN_TEXT},
        {"value", .is_mixed = true},
        {"mean", .is_mixed = true},
        {"min", .is_mixed = true},
        {"max", .is_mixed = true},
        {"peak", .is_mixed = true},
        {"percent_of_peak", .unit = UNIT_PERCENT},
        {"baseline", .hidden = alone, .is_mixed = true},
        {"change_percent", .hidden = alone, .meaning = "in percent; of a percentage, in points"},
        {"note", .type = COLUMN_TEXT},
        {"moved", .hidden = true, .meaning = "how far it moved from the baseline, from 0 to 1"},
        {"change_unit", .type = COLUMN_TEXT, .hidden = alone}};
    enum { FIRST_FIGURE = 3 };
    if (!build_metrics(result, selection, task)) return false;
    SmallTable rows = {selection->strings, heads, COUNT_OF(heads)};
    for (size_t i = 0; i < result_metrics(result)->rows.count; i++) {
        const MetricRow *row = &result_metrics(result)->rows.items[i];
        Value cells[COUNT_OF(heads)] = {value_text(row->metric->section), value_text(row->metric->name),
                                        value_text(row->unit)};
        memcpy(cells + FIRST_FIGURE, row->figures, sizeof row->figures);
        cells[FIRST_FIGURE + FIGURE_COUNT] = value_text(row->note);
        cells[FIRST_FIGURE + FIGURE_COUNT + 1] = alone ? value_missing() : value_real(metric_movement(row));
        if (value_is_number(row->figures[FIGURE_CHANGE]))
            cells[FIRST_FIGURE + FIGURE_COUNT + 2] =
                value_text(row->metric->unit == UNIT_PERCENT ? "points" : "percent");
        if (is_listed(result, row)) rows_add(&rows, cells);
    }
    Table *table = rows_finish(&rows);
    add_doubts(result, table, FIRST_FIGURE);
    return list_table(result, table, 2, NULL, task);
}

static bool picture_metrics(Result *result, Selection *selection, Task *task)
{
    enum { NAME_WIDTH = 36 };
    return build_metrics(result, selection, task) &&
           (result_metrics(result)->names = profile_abbreviations(result->profile, task, NAME_WIDTH)) != NULL;
}

/* Runs also have metrics of their energy, which needs no counter. */
static bool has_counters(const Table *table)
{
    const bool are_runs = table_standard(table, COLUMN_RUN) != NULL;
    for (size_t i = 0; i < table->columns.count; i++)
        if (table->columns.items[i].is_counter || (are_runs && table->columns.items[i].kind == KIND_COUNT))
            return true;
    return false;
}

const View metrics_view = {
    .name = "metrics",
    .report = {"Key metrics", 48, NULL, 1},
    .subject = SUBJECT_DISPATCHES,
    .fallbacks = SUBJECTS(SUBJECT_RUNS),
    .fits = has_counters,
    .needs = "a profile with counters, such as a rocprof-compute workload",
    .rows = list_metrics,
    .picture = picture_metrics,
    .takes = TAKES(QUERY_PER) | TAKES(QUERY_MATCH_METRICS),
    .shows_changes = true,
};
