#include "ncu_metrics.h"

struct NcuColumn {
    NcuMetric metric;
    size_t index; /* in the rows */
};

void ncu_metrics_done(NcuMetrics *metrics)
{
    free(metrics->columns.items);
    hash_index_done(&metrics->by_name);
}

static StringPool *strings_of(const NcuMetrics *metrics)
{
    return metrics->rows->input->engine->strings;
}

/* A name such as dram__bytes.sum means one thing in every section, which a label such as Duration need not.
 */
static bool is_label(const char *name)
{
    return !strstr(name, "__");
}

static void classify(const Schema *schema, const NcuMetric *metric, Column *column)
{
    const Span unit = span_of(metric->scaling.base);
    const bool by_label = is_label(metric->name);
    if (!metric->section || (by_label && span_starts_with(span_of(metric->section), "Launch"))) return;
    if (!schema_describe(schema, by_label ? VOCABULARY_NCU_LABELS : VOCABULARY_NCU_METRICS, column)) {
        column->kind = by_label && span_is_among(unit, "inst cycle sector") ? KIND_COUNT : KIND_LEVEL;
        column->is_counter = true;
    }
    if (column->kind == KIND_COUNT && strpbrk(metric->scaling.base, "/%")) column->kind = KIND_LEVEL;
}

static Column describe(const NcuMetrics *metrics, const NcuMetric *metric, bool is_number)
{
    const Scaling *scaling = &metric->scaling;
    Column column = {metric->name, .hidden = span_starts_with(span_of(metric->name), "device__attribute")};
    if (!is_number && !scaling->base[0]) {
        column.type = COLUMN_TEXT;
        return column;
    }
    classify(metrics->rows->input->engine->schema, metric, &column);
    column.unit = metric->section ? scaling->unit : UNIT_LABEL;
    if (scaling->base[0]) column.meaning = strings_printf(strings_of(metrics), "In %s.", scaling->base);
    return column;
}

static bool is_same(const NcuMetric *a, const NcuMetric *b)
{
    return a->name == b->name && a->scaling.base == b->scaling.base &&
           (a->section == b->section || !is_label(a->name));
}

static HashProbe probe_for(const NcuMetrics *metrics, const char *name)
{
    return hash_probe(&metrics->by_name, hash_span_ignoring_case(span_of(name)));
}

static const NcuColumn *find_column(const NcuMetrics *metrics, const NcuMetric *metric)
{
    HashProbe probe = probe_for(metrics, metric->name);
    for (uint32_t i = 0; hash_probe_next(&probe, &i);)
        if (is_same(&metrics->columns.items[i].metric, metric)) return &metrics->columns.items[i];
    return NULL;
}

bool ncu_metrics_have(const NcuMetrics *metrics, const NcuMetric *metric, size_t row)
{
    const NcuColumn *column = find_column(metrics, metric);
    return column && builder_get(&metrics->rows->cells, column->index, row).tag != VALUE_MISSING;
}

/* NO_INDEX past the limit. */
static size_t column_for(NcuMetrics *metrics, const NcuMetric *metric, bool is_number)
{
    const NcuColumn *known = find_column(metrics, metric);
    if (known) return known->index;
    if (!input_allows_column(metrics->rows->input, metrics->rows->cells.columns.count, "metrics"))
        return NO_INDEX;
    const size_t index = nvidia_rows_add_column(metrics->rows, describe(metrics, metric, is_number));
    hash_index_add(&metrics->by_name, probe_for(metrics, metric->name).hash,
                   (uint32_t)metrics->columns.count);
    ARRAY_PUSH(&metrics->columns, (NcuColumn){*metric, index});
    return index;
}

/* A value may be followed by those of its instances, as in "12 (5; 7)", or by their number, as in "12 {2}".
 */
static bool read_number(Span cell, DecimalMark mark, Value *value)
{
    /* ncu marks a value that it could not measure, or that is out of its range. */
    if (span_starts_with(cell, "(!)")) cell = span_trim(span_after(cell, strlen("(!)")));
    if (number_parse(cell, mark, value)) return true;
    Span first;
    const bool has_instances = span_ends_with(cell, ")") || span_ends_with(cell, "}");
    return span_is(cell, "no data") ||
           (has_instances && span_next_word(&cell, &first) && number_parse(first, mark, value));
}

void ncu_metrics_set(NcuMetrics *metrics, const NcuMetric *metric, size_t row, Span cell, const CsvLine *line)
{
    NvidiaRows *rows = metrics->rows;
    Value value;
    /* ncu gives the compute capability a point in every locale, but a spreadsheet does not. */
    const bool is_capability = !metric->section && span_is(span_of(metric->name), "CC");
    const bool is_number = read_number(cell, is_capability ? DECIMAL_EITHER : metrics->mark, &value);
    if (is_number && value.tag == VALUE_MISSING) return;
    const size_t index = column_for(metrics, metric, is_number);
    if (index == NO_INDEX) return;
    if (rows->columns.items[index].type == COLUMN_TEXT)
        value = value_text(strings_intern_repaired(strings_of(metrics), cell));
    else if (!is_number)
        nvidia_rows_misfit(rows, line, metric->name, cell, "a number");
    value = scaling_apply(&metric->scaling, value);
    const Value earlier = builder_get(&rows->cells, index, row);
    if (earlier.tag == VALUE_MISSING)
        builder_set(&rows->cells, index, row, value);
    else if (value.tag != VALUE_MISSING && value_compare(earlier, value) != 0)
        notices_tally(rows->input->notices,
                      (Tally){rows->input->path, "second value", line->number, 1, line->number},
                      "%s has a second value for this launch; the first is used", metric->name);
}

/* The row's value of the first of these metrics that has one, in this unit if `base` is not NULL. */
static Value first_value(const NcuMetrics *metrics, size_t row, const char *const *names, const char *base)
{
    for (; *names; names++) {
        HashProbe probe = probe_for(metrics, *names);
        for (uint32_t i = 0; hash_probe_next(&probe, &i);) {
            const NcuColumn *column = &metrics->columns.items[i];
            const Value value = builder_get(&metrics->rows->cells, column->index, row);
            if (value.tag != VALUE_MISSING && column->metric.section &&
                span_is(span_of(column->metric.name), *names) &&
                (!base || strcmp(column->metric.scaling.base, base) == 0))
                return value;
        }
    }
    return value_missing();
}

static const char *const durations[] = {"gpu__time_duration.sum", "Duration", "gpu__time_duration.avg",
                                        "gpu__time_duration", NULL};

bool ncu_metric_is_duration(const NcuMetric *metric)
{
    const char *const *name = durations;
    while (*name && !span_is(span_of(metric->name), *name)) name++;
    return *name && metric->scaling.unit == UNIT_NANOSECONDS;
}

static void complete_row(const NcuMetrics *metrics, size_t row)
{
    static const char *const block_sizes[] = {"launch__block_size", "Block Size", NULL};
    static const char *const grid_sizes[] = {"launch__grid_size", "Grid Size", NULL};
    static const char *const devices[] = {"launch__device_id", "device__attribute_device_index", NULL};
    TableBuilder *cells = &metrics->rows->cells;
    builder_set(cells, COLUMN_DURATION, row,
                scaling_to_nanoseconds(&(Scaling){"ns", 1, UNIT_NANOSECONDS},
                                       first_value(metrics, row, durations, "ns")));
    const Value block_size = first_value(metrics, row, block_sizes, NULL);
    if (builder_get(cells, COLUMN_GRID, row).tag == VALUE_MISSING && block_size.tag == VALUE_INTEGER)
        nvidia_rows_set_launch(metrics->rows, row, block_size, first_value(metrics, row, grid_sizes, NULL));
    const Value device = first_value(metrics, row, devices, NULL);
    if (builder_get(cells, COLUMN_GPU, row).tag == VALUE_MISSING && device.tag == VALUE_INTEGER)
        builder_set(cells, COLUMN_GPU, row, device);
}

static const char *distinct_name(const NcuMetrics *metrics, const NcuMetric *metric)
{
    bool shares_name = false;
    bool shares_section = false;
    HashProbe probe = probe_for(metrics, metric->name);
    for (uint32_t i = 0; metric->section && hash_probe_next(&probe, &i);) {
        const NcuMetric *other = &metrics->columns.items[i].metric;
        if (other == metric || !span_is(span_of(other->name), metric->name)) continue;
        shares_name = true;
        shares_section |= other->section == metric->section;
    }
    if (!shares_name) return metric->name;
    if (!shares_section) return strings_printf(strings_of(metrics), "%s (%s)", metric->name, metric->section);
    return strings_printf(strings_of(metrics), "%s (%s%s%s)", metric->name, metric->section,
                          metric->section[0] ? " in " : "",
                          metric->scaling.base[0] ? metric->scaling.base : "no unit");
}

const char *ncu_metrics_finish(NcuMetrics *metrics)
{
    static const char *const models[] = {"device__attribute_display_name", NULL};
    Value model = first_value(metrics, 0, models, NULL);
    for (size_t row = 0; row < metrics->rows->cells.row_count; row++) {
        complete_row(metrics, row);
        if (value_compare(model, first_value(metrics, row, models, NULL)) != 0) model = value_missing();
    }
    for (size_t i = 0; i < metrics->columns.count; i++) {
        const NcuColumn *column = &metrics->columns.items[i];
        metrics->rows->columns.items[column->index].name = distinct_name(metrics, &column->metric);
    }
    return model.tag == VALUE_TEXT ? model.text : NULL;
}

void ncu_metrics_add_aliases(const NcuMetrics *metrics, Table *table)
{
    for (size_t i = 0; i < metrics->columns.count; i++) {
        const NcuMetric *metric = &metrics->columns.items[i].metric;
        const bool kept_name =
            metrics->rows->columns.items[metrics->columns.items[i].index].name == metric->name;
        if (kept_name && metric->section && metric->section[0] && is_label(metric->name) &&
            table_find(table, metric->name))
            table_add_alias(table,
                            strings_printf(strings_of(metrics), "%s (%s)", metric->name, metric->section),
                            metric->name);
    }
}
