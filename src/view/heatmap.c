#include <countertop/view/heatmap.h>

#include <countertop/analysis/names/abbreviations.h>
#include <countertop/base/utf8.h>
#include <countertop/model/reading.h>
#include <countertop/model/sources.h>

#include <math.h>
#include <stdio.h>

enum { MOST_BINS = 512 };

static bool has_channels(const Table *table)
{
    return table->channel_sets.count > 0;
}

bool table_is_of_runs(const Table *table)
{
    return table_standard(table, COLUMN_RUN) && !table_standard(table, COLUMN_DURATION);
}

/* What stands in for the table's channels when the query names nothing; NULL if nothing can. */
static const char *across_default(const Table *table)
{
    const Column *rank = table_standard(table, COLUMN_RANK);
    if (rank && rank->type == COLUMN_NUMBER) return standard_name(COLUMN_RANK);
    return table_is_of_runs(table) && table->row_count > 1 ? standard_name(COLUMN_RUN) : NULL;
}

bool heatmap_fits(const Table *table)
{
    return has_channels(table) || across_default(table);
}

const char *heatmap_axis(const Query *query, const Table *table)
{
    return query->across || has_channels(table) ? query->across : across_default(table);
}

/* Frees the bins' scores and the totals. */
static void heatmap_forget_survey(Heatmap *heatmap)
{
    for (size_t i = 0; i < heatmap->bins.count; i++) free(heatmap->bins.items[i].scores);
    heatmap->bins.count = 0;
    block_release(heatmap->totals);
    heatmap->totals = NULL;
    free(heatmap->loads.rows);
    heatmap->loads = (LoadSurvey){.least = INFINITY};
}

static void heatmap_delete(void *picture)
{
    Heatmap *heatmap = picture;
    heatmap_forget_survey(heatmap);
    free(heatmap->bins.items);
    free(heatmap->margins);
    free(heatmap->hot_values);
    table_release(heatmap->weights);
    block_release(heatmap->run_names);
    free(heatmap->channels.items);
    free(heatmap);
}

const PictureType heatmap_type = {heatmap_delete};

bool heatmap_is_by(const Query *query, const char *name)
{
    return query->by && span_is(span_trim(span_of(query->by)), name);
}

/* The query's metric, or the time: it must be one number. For runs there may be none, and then every counter
 * has a row. */
static bool across_compile_metric(Selection *selection, const Query *query, const char **metric,
                                  Compiled *compiled, Error *error)
{
    *compiled = (Compiled){0};
    *metric =
        query->metric || table_is_of_runs(selection->table) ? query->metric : standard_name(COLUMN_DURATION);
    if (!*metric) return true;
    if (!compile_formula(selection->compiler, *metric, compiled, error)) return false;
    return (!compiled->channels && compiled->type == COLUMN_NUMBER) ||
           error_at_column(error, 1, "the metric needs to be one number");
}

bool heatmap_compile_metric(Selection *selection, const Query *query, const char **metric, Compiled *compiled,
                            Error *error)
{
    if (heatmap_axis(query, selection->table))
        return across_compile_metric(selection, query, metric, compiled, error);
    *metric = query->metric;
    *compiled = (Compiled){0};
    if (!has_channels(selection->table)) {
        error_at_column(error, 1, "there are no per-channel counters here");
        return false;
    }
    const ChannelSet *usual = table_find_channels(selection->table, "TCC_REQ");
    Text formula = {0};
    formula_append_name(&formula, (usual ? usual : selection->table->channel_sets.items)->name);
    if (!*metric) *metric = strings_printf(selection->strings, "%s[*]", text_string(&formula));
    text_done(&formula);
    if (!compile_formula(selection->compiler, *metric, compiled, error)) return false;
    if (!compiled->channels || compiled->type != COLUMN_NUMBER)
        return error_at_column(error, 1, "the metric needs a number per channel, as %s[*] has",
                               selection->table->channel_sets.items->name);
    if (query->fold_xcds) compiled_group_channels(selection->compiler, compiled, CHANNELS_PER_XCD);
    return true;
}

void heatmap_take_metric(Heatmap *heatmap, const Selection *selection, const Compiled *compiled)
{
    heatmap->unit = compiled->unit;
    heatmap->is_count =
        compiled->count > 0 &&
        program_column(compiler_program(selection->compiler), compiled->nodes[0]).kind == KIND_COUNT;
}

bool heatmap_compile_alike(const Heatmap *heatmap, Selection *selection, const char *formula,
                           Compiled *compiled)
{
    const Query query = {.metric = formula, .fold_xcds = heatmap->folded};
    Error unsuited;
    return heatmap_compile_metric(selection, &query, &formula, compiled, &unsuited) && compiled->channels &&
           compiled->count == heatmap->channels.count &&
           memcmp(compiled->channels, heatmap->channels.items, compiled->count * sizeof(uint32_t)) == 0;
}

void heatmap_row_values(const Heatmap *heatmap, Block *const *channels, size_t row, double *values)
{
    for (size_t i = 0; i < heatmap->channels.count; i++)
        values[i] = value_or_nan(block_get(channels[i], row));
}

Spread heatmap_margin(const Heatmap *heatmap, size_t row, const double *values)
{
    if (heatmap->margins) return heatmap->margins[row];
    Spread spread = spread_of(values, heatmap->channels.count);
    if (spread.count > 0) spread.hottest = heatmap->channels.items[spread.hottest];
    return spread;
}

bool heatmap_mutes(const Heatmap *heatmap, size_t row)
{
    return heatmap->mutes_light_rows && heatmap->loads.rows[row].is_light;
}

void heat_append_label(const Heatmap *heatmap, const Page *page, size_t position, Text *label)
{
    if (heatmap->label_count == 0) text_add(label, "selection");
    for (size_t i = 0; i < heatmap->label_count; i++) {
        Value value;
        if (!page_value(page, position, i, &value)) break;
        if (i > 0) text_add_char(label, ' ');
        if (value.tag == VALUE_TEXT && page->names) value.text = abbreviation_of(page->names, value.text);
        value_append_exact(label, value);
    }
}

const char *channel_word(const Heatmap *heatmap)
{
    if (heatmap->axis) return heatmap->axis;
    return !heatmap->folded ? "channel" : heatmap->has_xcds ? "XCD" : "group";
}

Label imbalance_label(double imbalance)
{
    Label label = {"–"};
    if (!isnan(imbalance))
        snprintf(label.text, sizeof label.text, imbalance < 9.995 ? "%.2f×" : "%.1f×", imbalance);
    return label;
}

typedef struct Margin {
    Heatmap shape; /* its channels and margins alone */
    size_t which;
} Margin;

static bool compute_margin(Task *task, void *context, size_t first_row, Block *const *inputs, Block *output)
{
    (void)task;
    const Margin *margin = context;
    const IndexArray *channels = &margin->shape.channels;
    double *values = memory_new(channels->count, sizeof *values);
    for (size_t row = 0; row < output->rows; row++) {
        heatmap_row_values(&margin->shape, inputs, row, values);
        const Spread spread = heatmap_margin(&margin->shape, first_row + row, values);
        if (margin->which != MARGIN_HOTTEST)
            block_set(output, row,
                      value_real(margin->which == MARGIN_IMBALANCE ? spread.imbalance : spread.variation));
        else if (spread.most > spread.least)
            block_set_integer(output, row, (int64_t)spread.hottest);
    }
    free(values);
    return true;
}

static void margin_delete(void *margin)
{
    free(((Margin *)margin)->shape.channels.items);
    free(((Margin *)margin)->shape.margins);
    free(margin);
}

void heatmap_add_margins(const Heatmap *heatmap, Table *table)
{
    static const Column columns[MARGIN_COUNT] = {
        {"imbalance", .meaning = "the row's greatest value over its mean"},
        {"variation", .unit = UNIT_PERCENT,
         .meaning = "the deviation across the row, in percent of its mean"},
        {"hottest", .unit = UNIT_LABEL,
         .meaning = "the first channel with the greatest value, unless all are equal"}};
    const size_t count = heatmap->channels.count;
    const size_t first = table->columns.count - count;
    for (size_t i = 0; i < MARGIN_COUNT; i++) {
        Margin margin = {{.channels = {memory_copy(heatmap->channels.items, count, sizeof(uint32_t)), count}},
                         i};
        if (heatmap->margins)
            margin.shape.margins = memory_copy(heatmap->margins, table->row_count, sizeof(Spread));
        table_add_computed(table, columns[i],
                           &(Computation){table->columns.items + first, count, compute_margin,
                                          memory_copy(&margin, 1, sizeof margin), margin_delete});
    }
}

static void raise_bin(HeatBin *bin, const double *scores, size_t count, size_t position)
{
    for (size_t i = 0; i < count; i++) {
        if (isnan(bin->scores[i]) || scores[i] > bin->scores[i]) bin->scores[i] = scores[i];
        if (scores[i] > bin->top || (scores[i] == bin->top && position < bin->hottest))
            *bin = (HeatBin){bin->first, position, scores[i], bin->scores};
    }
}

static HeatBin empty_bin(size_t first, double *scores, size_t count)
{
    for (size_t i = 0; i < count; i++) scores[i] = NAN;
    return (HeatBin){first, first, -INFINITY, scores};
}

HeatBin heatmap_merge_bins(const Heatmap *heatmap, size_t first, size_t end, double *scores)
{
    HeatBin merged = empty_bin(heatmap->bins.items[first].first, scores, heatmap->channels.count);
    for (size_t i = first; i < end; i++)
        raise_bin(&merged, heatmap->bins.items[i].scores, heatmap->channels.count,
                  heatmap->bins.items[i].hottest);
    return merged;
}

typedef struct Survey {
    Heatmap *heatmap;
    size_t row_count;
    uint32_t *positions; /* of each row of the table; NO_ROW for one that is not in the sheet */
    double *values;
    IndexArray doubted; /* the channels whose reasons are read, after all the values */
    size_t doubt_count;
    const char *reason; /* of the first cell in doubt, which is in this channel */
    uint32_t channel;
} Survey;

static void count_doubts(Survey *survey, Block *const *blocks, size_t row, size_t position)
{
    Heatmap *heatmap = survey->heatmap;
    for (size_t i = 0; i < survey->doubted.count; i++) {
        const char *reason = doubt_at(blocks[heatmap->channels.count + i], row);
        if (!reason || isnan(survey->values[survey->doubted.items[i]])) continue;
        if (survey->doubt_count++ > 0 && position >= heatmap->first_doubted) continue;
        survey->reason = reason;
        survey->channel = heatmap->channels.items[survey->doubted.items[i]];
        heatmap->first_doubted = position;
    }
}

static const char *describe_doubts(const Survey *survey, StringPool *strings)
{
    if (survey->doubt_count == 0) return NULL;
    const Heatmap *heatmap = survey->heatmap;
    return strings_printf(strings, "%s in doubt, %s %s %u: %s",
                          label_plural(survey->doubt_count, "cell is", "cells are").text,
                          survey->doubt_count == 1 ? "in" : "as in",
                          heatmap->axis     ? heatmap->axis
                          : heatmap->folded ? "XCD"
                                            : "channel",
                          survey->channel, survey->reason);
}

/* Widens the heatmap's range by the ranks that the picture leaves out. */
static void include_margin(Heatmap *heatmap, const Spread *margin)
{
    if (margin->count == 0 || heatmap->least.tag == VALUE_MISSING) return;
    if (margin->least < value_to_real(heatmap->least)) heatmap->least = value_real(margin->least);
    if (margin->most > value_to_real(heatmap->most)) heatmap->most = value_real(margin->most);
}

static void widen_range(Heatmap *heatmap, Block *const *blocks, size_t row, const double *values)
{
    const bool first = heatmap->least.tag == VALUE_MISSING;
    double least = first ? INFINITY : value_to_real(heatmap->least);
    double most = first ? -INFINITY : value_to_real(heatmap->most);
    for (size_t i = 0; i < heatmap->channels.count; i++) {
        if (values[i] < least) least = value_to_real(heatmap->least = block_get(blocks[i], row));
        if (values[i] > most) most = value_to_real(heatmap->most = block_get(blocks[i], row));
        heatmap->has_missing |= isnan(values[i]) != 0;
        if (!heatmap->totals || isnan(values[i])) continue;
        const Value total = block_get(heatmap->totals, i);
        block_set(heatmap->totals, i,
                  total.tag == VALUE_MISSING ? block_get(blocks[i], row)
                                             : value_add(total, block_get(blocks[i], row)));
    }
}

static RowLoad row_load(const Heatmap *heatmap, Block *const *weights, size_t row)
{
    double own[WEIGHT_COUNT] = {[WEIGHT_CALLS] = 1, [WEIGHT_BASELINE_PEAK] = NAN};
    for (size_t i = 0; i < heatmap->weights->columns.count; i++)
        own[i] = value_or_nan(block_get(weights[i], row));
    const double peak =
        fmax(own[WEIGHT_PEAK] / own[WEIGHT_CALLS], own[WEIGHT_BASELINE_PEAK] / own[WEIGHT_BASELINE_CALLS]);
    return (RowLoad){(float)own[WEIGHT_SUM], peak < LEAST_CHANNEL_LOAD};
}

static void weigh_row(Heatmap *heatmap, RowLoad load, size_t row, size_t position, const double *values)
{
    LoadSurvey *loads = &heatmap->loads;
    loads->rows[row] = load;
    if (isnan(load.sum)) return;
    loads->total += load.sum;
    if (load.sum > loads->most || (load.sum == loads->most && position < loads->heaviest_position)) {
        loads->most = load.sum;
        loads->heaviest_position = position;
    }
    loads->light_rows += load.is_light;
    if (load.is_light) return;
    loads->heavy_rows++;
    loads->least = MIN(loads->least, load.sum);
    const Spread spread = heatmap_margin(heatmap, row, values);
    loads->hot_rows += spread.imbalance >= NOTABLE_IMBALANCE;
    if (spread.imbalance > loads->worst.imbalance) {
        loads->worst = spread;
        loads->worst_position = position;
    }
}

static bool survey_block(Task *task, void *context, size_t first_row, Block *const *blocks)
{
    (void)task;
    Survey *survey = context;
    Heatmap *heatmap = survey->heatmap;
    const size_t count = heatmap->channels.count;
    for (size_t row = 0; row < blocks[0]->rows; row++) {
        const size_t position = survey->positions[first_row + row];
        if (position == NO_ROW) continue;
        heatmap_row_values(heatmap, blocks, row, survey->values);
        widen_range(heatmap, blocks, row, survey->values);
        if (heatmap->margins) include_margin(heatmap, &heatmap->margins[first_row + row]);
        count_doubts(survey, blocks, row, position);
        if (heatmap->weights)
            weigh_row(heatmap, row_load(heatmap, blocks + count + survey->doubted.count, row),
                      first_row + row, position, survey->values);
        scale_score(heatmap->scale.kind, survey->values, count);
        const bool muted = heatmap_mutes(heatmap, first_row + row);
        for (size_t i = 0; i < count; i++) {
            if (!muted)
                scale_widen(&heatmap->scale, survey->values[i]);
            else if (!isnan(survey->values[i]))
                survey->values[i] = scale_diverges(heatmap->scale.kind) ? 0 : -INFINITY;
        }
        raise_bin(&heatmap->bins.items[position * heatmap->bins.count / survey->row_count], survey->values,
                  count, position);
    }
    return true;
}

static bool scan_cells(Survey *survey, const Column *cells, const RowSet *rows, Task *task)
{
    const size_t count = survey->heatmap->channels.count;
    ColumnArray columns = {0};
    for (size_t i = 0; i < count; i++) ARRAY_PUSH(&columns, cells[i]);
    for (uint32_t i = 0; i < count; i++) {
        if (!cells[i].doubt.source) continue;
        ARRAY_PUSH(&columns, column_doubts(&cells[i]));
        ARRAY_PUSH(&survey->doubted, i);
    }
    const Table *weights = survey->heatmap->weights;
    for (size_t i = 0; weights && i < weights->columns.count; i++)
        ARRAY_PUSH(&columns, weights->columns.items[i]);
    const bool done =
        columns_scan(task, &(Scan){columns.items, columns.count, rows, true, survey, survey_block});
    free(survey->doubted.items);
    free(columns.items);
    return done;
}

bool heatmap_survey(Result *result, ScaleKind kind, bool sums, Task *task)
{
    Heatmap *heatmap = result_heatmap(result);
    const Sheet *sheet = &result->sheet;
    const size_t count = heatmap->channels.count;
    Survey survey = {heatmap, sheet->row_count, memory_new(sheet->table->row_count, sizeof(uint32_t)),
                     memory_new(count, sizeof(double))};
    memset(survey.positions, 0xFF, sheet->table->row_count * sizeof *survey.positions);
    RowSet *rows = row_set_none(sheet->table->row_count);
    for (uint32_t position = 0; position < sheet->row_count; position++) {
        survey.positions[sheet_row(sheet, position)] = position;
        row_set_add(rows, sheet_row(sheet, position));
    }
    size_t bins = sheet->row_count;
    if (bins > MOST_BINS) bins = MOST_BINS;
    heatmap_forget_survey(heatmap);
    for (size_t i = 0; i < bins; i++)
        ARRAY_PUSH(&heatmap->bins, empty_bin((i * sheet->row_count + bins - 1) / bins,
                                             memory_new(count, sizeof(double)), count));
    heatmap->scale = scale_empty(kind);
    if (heatmap->weights) heatmap->loads.rows = memory_zeroed(sheet->table->row_count, sizeof(RowLoad));
    if (sums) heatmap->totals = block_new(count);
    const bool done = scan_cells(&survey, sheet->table->columns.items + heatmap->first_column, rows, task);
    heatmap->doubt = describe_doubts(&survey, result->engine->strings);
    scale_settle(&heatmap->scale, count);
    row_set_release(rows);
    free(survey.positions);
    free(survey.values);
    return done;
}

static bool widen_label(Task *task, void *context, size_t first_row, Block *const *blocks)
{
    (void)task, (void)first_row;
    int *widest = context;
    Text text = {0};
    for (size_t row = 0; row < blocks[0]->rows; row++) {
        text_clear(&text);
        value_append_exact(&text, block_get(blocks[0], row));
        const int width = (int)MIN(utf8_width(text_span(&text)), INT16_MAX);
        *widest = MAX(*widest, width);
    }
    text_done(&text);
    return true;
}

bool heatmap_measure_labels(Result *result, Task *task)
{
    enum { LONGEST_NAME = 40 };
    Heatmap *heatmap = result_heatmap(result);
    if (result->subject == SUBJECT_DISPATCHES) {
        const Abbreviations *names = profile_abbreviations(result->profile, task, LONGEST_NAME);
        if (!names) return false;
        heatmap->name_width = abbreviations_widest(names);
    }
    for (size_t i = 0; i < heatmap->label_count; i++) {
        const Column *column = &result->sheet.table->columns.items[i];
        int widest = 0;
        if (column_is(column, COLUMN_DISPATCH))
            widest =
                (int)strlen(label_number(value_integer(result->available), UNIT_LABEL, EVERY_DIGIT).text);
        else if (!column_is(column, COLUMN_KERNEL) &&
                 !columns_scan(task, &(Scan){column, 1, NULL, true, &widest, widen_label}))
            return false;
        heatmap->label_width += widest + (i > 0);
    }
    return true;
}
