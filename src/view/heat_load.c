#include "heat_load.h"

#include <countertop/analysis/compare/baseline.h>
#include <countertop/view/page.h>

#include <math.h>

#define REQUESTS "TCC_REQ"

static bool compile_over_channels(const Listing *listing, const char *function, const char *load,
                                  Column *column)
{
    Compiled compiled;
    Error unsuited;
    if (!compile_formula(listing->selection->compiler,
                         strings_printf(listing->strings, "%s((%s))", function, load), &compiled, &unsuited))
        return false;
    *column = listing_column(listing, compiled.nodes[0]);
    return true;
}

static void add_weight(Table *weights, Column column)
{
    table_add(weights, (Column){"weight", column.source, column.field});
}

void heatmap_add_weights(Heatmap *heatmap, const Listing *listing)
{
    const char *load = heatmap->is_count ? heatmap->metric : REQUESTS "[*]";
    Column sum;
    Column peak;
    if (!compile_over_channels(listing, "sum", load, &sum) ||
        !compile_over_channels(listing, "max", load, &peak))
        return;
    heatmap->load = load;
    heatmap->weights = table_new(listing->own->row_count);
    add_weight(heatmap->weights, sum);
    add_weight(heatmap->weights, peak);
    if (!listing->grouping) return;
    const Column calls = *table_standard(listing->own, COLUMN_CALLS);
    add_weight(heatmap->weights, calls);
    const Listing *before = heatmap->is_change ? &listing->baseline->listing : NULL;
    Column earlier;
    if (!before || !compile_over_channels(before, "max", load, &earlier)) return;
    add_weight(heatmap->weights, baseline_column(listing, peak, earlier, false));
    add_weight(heatmap->weights,
               baseline_column(listing, calls, *table_standard(before->own, COLUMN_CALLS), false));
}

/* Also sets the row's `values`, unless that is NULL. */
static bool append_row_name(Text *text, Result *result, size_t position, double *values, Task *task)
{
    enum { NAME_WIDTH = 32 };
    const Heatmap *heatmap = result_heatmap(result);
    PageRequest request = {position, 1, .name_width = NAME_WIDTH};
    for (uint32_t i = 0; i < heatmap->label_count; i++) ARRAY_PUSH(&request.columns, i);
    for (size_t i = 0; values && i < heatmap->channels.count; i++)
        ARRAY_PUSH(&request.columns, (uint32_t)(heatmap->first_column + i));
    Page *page = page_read(result, &request, task);
    free(request.columns.items);
    if (page) heat_append_label(heatmap, page, position, text);
    if (page && values) heatmap_row_values(heatmap, page->blocks + heatmap->first_column, 0, values);
    page_delete(page);
    return page != NULL;
}

static bool read_hot_row(Result *result, Task *task)
{
    Heatmap *heatmap = result_heatmap(result);
    heatmap->hot_values = memory_new(heatmap->channels.count, sizeof *heatmap->hot_values);
    Text name = {0};
    const bool done =
        append_row_name(&name, result, heatmap->loads.worst_position, heatmap->hot_values, task);
    heatmap->hot_name = strings_intern_text(result->engine->strings, text_string(&name));
    text_done(&name);
    return done;
}

static bool describe_evenness(Text *text, Result *result, Task *task)
{
    const Heatmap *heatmap = result_heatmap(result);
    const LoadSurvey *loads = &heatmap->loads;
    const char *word = channel_word(heatmap);
    if (loads->heavy_rows == 0) {
        text_printf(text, "Too light to have a hot %s: each counts under %s a call.", word,
                    label_count(LEAST_CHANNEL_LOAD).text);
        return true;
    }
    if (loads->hot_rows == 0) {
        text_printf(text, "No %s is hot (at most %s the mean).", word,
                    imbalance_label(loads->worst.imbalance).text);
        return true;
    }
    text_printf(text, "Hot: %s %zu has %s the mean", word, loads->worst.hottest,
                imbalance_label(loads->worst.imbalance).text);
    if (result->sheet.row_count > 1) {
        if (!read_hot_row(result, task)) return false;
        text_printf(text, " in %s", heatmap->hot_name);
    }
    if (loads->hot_rows > 1)
        text_printf(text, ", and %s too",
                    label_plural(loads->hot_rows - 1, "more row is uneven", "more rows are uneven").text);
    text_add(text, ".");
    return true;
}

bool heatmap_sum_up(Result *result, Task *task)
{
    Heatmap *heatmap = result_heatmap(result);
    const LoadSurvey *loads = &heatmap->loads;
    if (!heatmap->weights || !heatmap->is_count || heatmap->is_change || !(loads->total > 0) ||
        heatmap->channels.count < 2)
        return true;
    Text text = {0};
    bool done = describe_evenness(&text, result, task);
    heatmap->verdict = strings_intern(result->engine->strings, text_span(&text));
    text_clear(&text);
    if (done && result->sheet.row_count > 1) {
        text_printf(
            &text, "Most load: %s in ",
            label_number(value_real(100 * loads->most / loads->total), UNIT_PERCENT, EVERY_DIGIT).text);
        done = append_row_name(&text, result, loads->heaviest_position, NULL, task);
        heatmap->heaviest = strings_intern(result->engine->strings, text_span(&text));
    }
    text_done(&text);
    return done;
}
