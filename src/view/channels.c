/* The heatmap's view: a metric by channel as a picture, or a row for each cell as a table. */
#include "across.h"
#include "heat_load.h"
#include "unpivot.h"

#include <countertop/analysis/compare/baseline.h>
#include <countertop/model/reading.h>
#include <countertop/model/sources.h>
#include <countertop/query/doubts.h>
#include <countertop/view/heatmap.h>
#include <countertop/view/view.h>

/* The ranks that fit on two lines of 80 columns. */
enum { MOST_PICTURED_RANKS = 128 };

static Column channel_column(const Heatmap *heatmap, StringPool *strings, size_t place, Column column)
{
    column.name =
        strings_printf(strings, "%s %u", heatmap->folded ? "xcd" : "channel", heatmap->channels.items[place]);
    column.unit = heatmap->unit;
    column.hidden = false;
    return column;
}

/* A formula over all the selected rows, by channel. `reasons` may be NULL, or has room for each one's
 * doubt. */
static Block *read_overall(const Listing *all, const Compiled *compiled, Block *reasons, Task *task)
{
    Column *columns = memory_new(compiled->count, sizeof *columns);
    Block **blocks = memory_new(2 * compiled->count, sizeof *blocks);
    DoubtBuilder doubt_builder = {all, compiled};
    for (size_t i = 0; i < compiled->count; i++) {
        columns[i] = listing_column(all, compiled->nodes[i]);
        columns[i].doubt =
            reasons ? doubt_of_column(&doubt_builder, &columns[i], compiled->nodes[i]) : (Doubt){0};
    }
    Block *values = sheet_gather_with_doubts(task, columns, compiled->count, (uint32_t[]){0}, 1, blocks)
                        ? block_new(compiled->count)
                        : NULL;
    for (size_t i = 0; values && i < compiled->count; i++) block_copy_cell(values, i, blocks[i], 0);
    for (size_t i = 0; values && reasons && i < compiled->count; i++)
        block_set(reasons, i, value_text(doubt_at(blocks[compiled->count + i], 0)));
    doubt_builder_done(&doubt_builder);
    blocks_release(blocks, 2 * compiled->count);
    free(blocks);
    free(columns);
    return values;
}

/* Lists every counter and metric that has the heatmap's channels, and appends each one's nodes, channel by
 * channel. */
static void list_counters(const Result *result, Selection *selection, NameArray *names, IndexArray *nodes)
{
    selection_list_names(selection, true, names);
    size_t kept = 0;
    for (size_t i = 0; i < names->count; i++) {
        Compiled compiled;
        if (!heatmap_compile_alike(result_heatmap(result), selection, names->items[i], &compiled)) continue;
        names->items[kept++] = strings_intern_text(selection->strings, compiled.name);
        for (size_t k = 0; k < compiled.count; k++) ARRAY_PUSH(nodes, compiled.nodes[k]);
    }
    names->count = kept;
}

static bool begin_by_counter(Listing *listing, Result *result, Selection *selection, Task *task)
{
    Heatmap *heatmap = result_heatmap(result);
    const size_t width = heatmap->channels.count;
    NameArray names = {0};
    IndexArray nodes = {0};
    list_counters(result, selection, &names, &nodes);
    Block *reasons = block_new(nodes.count);
    Block *values = listing_init_grouped(listing, selection, NULL, task) &&
                            listing_add_statistics(listing, task, &result->total_ns)
                        ? read_overall(listing, &(Compiled){nodes.items, nodes.count}, reasons, task)
                        : NULL;
    listing_done(listing);
    listing_init_table(listing, selection->strings, table_new(names.count));
    listing->key_count = heatmap->label_count = 1;
    heatmap->unit = UNIT_NONE;
    heatmap->rows_differ = true;
    for (size_t column = 0; values && column <= width; column++) {
        Block *block = block_new(names.count);
        for (size_t i = 0; i < names.count; i++)
            block_set(block, i,
                      column == 0 ? value_text(names.items[i]) : block_get(values, i * width + column - 1));
        table_add_block(listing->own,
                        column == 0 ? (Column){"counter", .type = COLUMN_TEXT}
                                    : channel_column(heatmap, selection->strings, column - 1, (Column){0}),
                        block);
        if (column == 0) continue;
        block = block_new(names.count);
        for (size_t i = 0; i < names.count; i++) block_copy_cell(block, i, reasons, i * width + column - 1);
        table_set_doubts(listing->own, column, block);
    }
    block_release(reasons);
    block_release(values);
    free(nodes.items);
    free(names.items);
    return values != NULL;
}

/* Rows by dispatch need no grouping, and rows by kernel come in the kernel list's order. */
static bool begin_by_rows(Listing *listing, Result *result, Selection *selection, const Compiled *compiled,
                          Task *task)
{
    Heatmap *heatmap = result_heatmap(result);
    bool done = true;
    if (heatmap_is_by(&result->query, standard_name(COLUMN_DISPATCH))) {
        listing_init(listing, selection);
        listing->key_count = 1;
        heatmap->label_count = 2;
        done = listing_add(listing, standard_name(COLUMN_DISPATCH), &task->error) &&
               listing_add(listing, standard_name(COLUMN_KERNEL), &task->error) &&
               listing_add(listing, standard_name(COLUMN_START), &task->error);
    } else {
        done = listing_init_grouped(listing, selection, result->query.by, task) &&
               listing_add_hidden_statistics(listing, task, &result->total_ns);
        heatmap->label_count = listing->key_count;
    }
    DoubtBuilder doubt_builder = {listing, compiled};
    for (size_t i = 0; done && i < compiled->count; i++) {
        Column column =
            channel_column(heatmap, selection->strings, i, listing_column(listing, compiled->nodes[i]));
        column.meaning = compiled->meaning ? compiled->meaning : heatmap->metric;
        column.doubt = doubt_of_column(&doubt_builder, &column, compiled->nodes[i]);
        table_add(listing->own, column);
    }
    doubt_builder_done(&doubt_builder);
    return done;
}

static bool numbers_by_xcd(const Machine *machine)
{
    const char *architecture = machine_architecture(machine);
    return architecture && architectures_include("gfx94x gfx95x", architecture);
}

static Column cell_to_compare(DoubtBuilder *doubt_builder, NodeId node)
{
    Column cell = listing_column(doubt_builder->listing, node);
    forget_partial_sum(&cell);
    cell.doubt = doubt_of_column(doubt_builder, &cell, node);
    return cell;
}

/* Sets each cell against the same channel of the same group in the baseline. The listing is of groups and
 * ends in their cells. If the baseline has the same cells and changes are `wanted`, the changes take their
 * place. */
static bool compare_cells(Listing *listing, const Result *result, const Compiled *own, bool wanted,
                          Task *task)
{
    Heatmap *heatmap = result_heatmap(result);
    if (!listing_add_baseline(listing, &result->context, result->query.by, task)) return false;
    Baseline *baseline = listing->baseline;
    Compiled compiled;
    heatmap->can_change = heatmap_compile_alike(heatmap, &baseline->selection, heatmap->metric, &compiled);
    if (!heatmap->can_change || !wanted) return true;
    heatmap->is_change = true;
    const Unit unit = heatmap->unit;
    const size_t first = listing->own->columns.count - compiled.count;
    DoubtBuilder now = {listing};
    DoubtBuilder before = {&baseline->listing, &compiled};
    for (size_t i = 0; i < compiled.count; i++) {
        Column *cell = &listing->own->columns.items[first + i];
        Column current = cell_to_compare(&now, own->nodes[i]);
        current.unit = unit;
        Column change = baseline_column(listing, current, cell_to_compare(&before, compiled.nodes[i]), true);
        change.name = strings_printf(listing->strings, "%s@change", cell->name);
        cell->hidden = true;
        heatmap->unit = change.unit;
        table_add(listing->own, change);
    }
    doubt_builder_done(&before);
    doubt_builder_done(&now);
    return true;
}

static bool begin_channels(Listing *listing, Result *result, Selection *selection, Shape shape, Task *task)
{
    Heatmap *heatmap = result_heatmap(result);
    const Query *query = &result->query;
    Compiled compiled;
    if (!heatmap_compile_metric(selection, query, &heatmap->metric, &compiled, &task->error))
        return error_quote(&task->error, "--metric", heatmap->metric);
    heatmap_take_metric(heatmap, selection, &compiled);
    heatmap->folded = query->fold_xcds;
    heatmap->has_xcds = numbers_by_xcd(&selection->machine);
    for (size_t i = 0; i < compiled.count; i++) ARRAY_PUSH(&heatmap->channels, compiled.channels[i]);
    if (heatmap_is_by(query, "counter")) return begin_by_counter(listing, result, selection, task);
    const bool wants_change =
        query->scale ? scale_named(query->scale) == SCALE_CHANGE : shape == SHAPE_PICTURE;
    const bool done = begin_by_rows(listing, result, selection, &compiled, task) &&
                      (!listing->grouping || !has_baseline(&result->context) ||
                       compare_cells(listing, result, &compiled, wants_change, task));
    if (done && shape == SHAPE_PICTURE) heatmap_add_weights(heatmap, listing);
    return done;
}

static const char *why_no_change(const Result *result)
{
    if (result_heatmap(result)->can_change) return "these are not changes: --scale change gives those";
    if (result_heatmap(result)->axis)
        return "these are not changes: only channels are set against a baseline";
    return heatmap_is_by(&result->query, standard_name(COLUMN_DISPATCH)) ||
                   result_heatmap(result)->rows_differ
               ? "these are not changes: those need rows of kernels"
               : "these are not changes: the baseline has other channels or counters";
}

/* Builds the heatmap and a sheet with a column for each channel. What only a picture needs is left to
 * build_heatmap. */
static bool build_wide(Result *result, Selection *selection, Shape shape, const char *sort, Task *task,
                       Sheet *sheet)
{
    Heatmap *heatmap = result_set_picture(result, &heatmap_type, memory_zeroed(1, sizeof *heatmap));
    const char *scale = result->query.scale;
    if (result->query.per && result->subject != SUBJECT_RUNS)
        return error_usage(&task->error, "the channels view takes --per only for CPU runs");
    heatmap->axis = heatmap_axis(&result->query, selection->table);
    Listing listing = {0};
    bool done = heatmap->axis ? across_begin(&listing, result, selection,
                                             shape == SHAPE_PICTURE ? MOST_PICTURED_RANKS : SIZE_MAX, task)
                              : begin_channels(&listing, result, selection, shape, task);
    if (done && scale && scale_named(scale) == SCALE_CHANGE && !heatmap->is_change)
        done = error_usage(
            &task->error,
            "a change needs a baseline with the same channels, and rows of kernels or other groups");
    if (done && result->profile->baseline && !scale && !heatmap->is_change)
        result->remark = why_no_change(result);
    listing.selection = NULL; /* derived columns are no part of this sheet */
    if (done) heatmap_add_margins(heatmap, listing.own);
    done = done && listing_shape(&listing, &(Query){.sort = sort, .limit = SIZE_MAX}, task, sheet);
    if (done) heatmap->first_column = sheet->table->columns.count - heatmap->channels.count - MARGIN_COUNT;
    listing_done(&listing);
    return done;
}

static bool list_cells(Result *result, Selection *selection, Task *task)
{
    Sheet wide = {0};
    bool done = build_wide(result, selection, SHAPE_ROWS, NULL, task, &wide);
    if (done && wide.row_count * result_heatmap(result)->channels.count >= NO_ROW)
        done =
            error_usage(&task->error, "that would be more than 4 billion cells; filter the dispatches first");
    if (done) {
        Listing listing;
        listing_init_table(&listing, selection->strings, unpivot_channels(&wide, result_heatmap(result)));
        done = listing_shape(&listing, &result->query, task, &result->sheet);
        listing_done(&listing);
    }
    sheet_done(&wide);
    return done;
}

/* The columns value and channel exist only in the table of cells, so a picture ignores a sort by them. */
static const char *sort_of_rows(const Query *query)
{
    const char *name = query->sort ? query->sort + strspn(query->sort, "+-") : NULL;
    return name && !span_is(span_of(name), "value") && !span_is(span_of(name), "channel") ? query->sort
                                                                                          : NULL;
}

/* A user who asks for a scale of the counts themselves wants every count, and light rows are dim on it. */
static bool survey_with(Result *result, ScaleKind kind, bool may_mute, bool sums, Task *task)
{
    Heatmap *heatmap = result_heatmap(result);
    heatmap->mutes_light_rows =
        may_mute && heatmap->weights &&
        !(result->query.scale && heatmap->is_count && (kind == SCALE_LINEAR || kind == SCALE_LOG));
    return heatmap_survey(result, kind, sums, task);
}

/* Against their medians, even rows would all have one colour. Their loads then make a better picture. */
static bool rows_differ_only_in_load(const Heatmap *heatmap)
{
    const LoadSurvey *loads = &heatmap->loads;
    return heatmap->is_count && loads->heavy_rows > 1 && heatmap->scale.is_flat &&
           loads->most >= NOTABLE_IMBALANCE * loads->least;
}

/* Without --scale, counts are coloured against their row's median. That needs values of at least 0, so
 * negative ones get the linear scale. Where all rows are light, they are all that there is to show. */
static bool survey(Result *result, bool sums, Task *task)
{
    const Heatmap *heatmap = result_heatmap(result);
    const Query *query = &result->query;
    const ScaleKind kind = query->scale         ? scale_named(query->scale)
                           : heatmap->is_change ? SCALE_CHANGE
                           : heatmap->is_count || heatmap->rows_differ || heatmap->axis ? SCALE_MEDIAN
                                                                                        : SCALE_LINEAR;
    if (!survey_with(result, kind, true, sums, task)) return false;
    const bool is_negative = value_is_number(heatmap->least) && value_to_real(heatmap->least) < 0;
    if (!query->scale && !heatmap->rows_differ && kind == SCALE_MEDIAN &&
        (is_negative || rows_differ_only_in_load(heatmap)))
        return survey_with(result, SCALE_LINEAR, true, sums, task);
    return !heatmap->mutes_light_rows || heatmap->loads.heavy_rows > 0 ||
           survey_with(result, kind, false, sums, task);
}

static bool build_heatmap(Result *result, Selection *selection, Task *task)
{
    const Query *query = &result->query;
    if (!build_wide(result, selection, SHAPE_PICTURE, sort_of_rows(query), task, &result->sheet))
        return false;
    const Heatmap *heatmap = result_heatmap(result);
    const bool is_count = heatmap->is_count;
    const bool has_totals = result->sheet.row_count > 1 && !heatmap->rows_differ && !heatmap->is_change &&
                            (!heatmap->axis || (is_count && result->subject == SUBJECT_DISPATCHES));
    if (!survey(result, has_totals && is_count, task) || !heatmap_measure_labels(result, task) ||
        !heatmap_sum_up(result, task))
        return false;
    if (!has_totals || is_count) return true;
    Listing all;
    Compiled compiled;
    if (listing_init_grouped(&all, selection, NULL, task) &&
        heatmap_compile_alike(heatmap, selection, heatmap->metric, &compiled) &&
        listing_add_statistics(&all, task, &result->total_ns))
        result_heatmap(result)->totals = read_overall(&all, &compiled, NULL, task);
    listing_done(&all);
    return result_heatmap(result)->totals != NULL;
}

const View channels_view = {
    .name = "channels",
    .report = {"Heatmap", 24, "A cell that stands out from its row is an uneven load.", .by = "kernel"},
    .subject = SUBJECT_DISPATCHES,
    .fallbacks = SUBJECTS(SUBJECT_RUNS),
    .fits = heatmap_fits,
    .needs = "per-channel counters such as TCC_REQ[0], the ranks of a job, or several CPU runs",
    .rows = list_cells,
    .picture = build_heatmap,
    .takes = TAKES(QUERY_BY) | TAKES(QUERY_METRIC) | TAKES(QUERY_SCALE) | TAKES(QUERY_FOLD_XCDS) |
             TAKES(QUERY_ACROSS) | TAKES(QUERY_PER),
    .compile_metric = heatmap_compile_metric,
    .own_key = "counter",
    .divides_counts = true,
    .divides_only_runs = true,
    .shows_changes = true,
};
