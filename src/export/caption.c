#include "caption.h"

#include <countertop/draw/heatmap.h>
#include <countertop/view/roofline.h>

TimeWindow exported_window(const Timeline *timeline, const ExportSetup *setup)
{
    const Lanes *lanes = timeline->lanes;
    return setup->span > 0 ? (TimeWindow){setup->from, setup->span}
                           : (TimeWindow){lanes->start, MAX(lanes->end - lanes->start, 1)};
}

Page *read_leading(Result *result, size_t first, size_t rows, size_t columns, Task *task)
{
    PageRequest request = {first, rows, .name_width = MARGIN_NAME_WIDTH};
    for (uint32_t i = 0; i < columns; i++) ARRAY_PUSH(&request.columns, i);
    Page *page = page_read(result, &request, task);
    free(request.columns.items);
    return page;
}

static void add_part(Text *text, const char *part)
{
    text_printf(text, "%s%s", text->length > 0 ? " · " : "", part);
}

/* Names the cell at the top of the scale, which an overview's lines do not. */
static bool describe_hottest(Text *text, Result *result, Task *task)
{
    const Heatmap *heatmap = result_heatmap(result);
    double *values = memory_new(heatmap->channels.count, sizeof *values);
    const size_t position = heatmap_merge_bins(heatmap, 0, heatmap->bins.count, values).hottest;
    Page *page = read_leading(result, position, 1, heatmap->first_column + heatmap->channels.count, task);
    if (page) heatmap_row_values(heatmap, page->blocks + heatmap->first_column, 0, values);
    const Spread spread = heatmap_margin(heatmap, sheet_row(&result->sheet, position), values);
    if (page && spread.most > spread.least) {
        const bool is_relative = heatmap->bins.count > 1 &&
                                 (heatmap->scale.kind == SCALE_MEDIAN || heatmap->scale.kind == SCALE_SHARE);
        const size_t place = spread_of(values, heatmap->channels.count).hottest;
        const Value value = values[place] < spread.most
                                ? value_real(spread.most)
                                : block_get(page->blocks[heatmap->first_column + place], 0);
        text_printf(text, " · %s: %s %zu with %s", is_relative ? "highest for its row" : "highest",
                    channel_word(heatmap), spread.hottest,
                    label_number(value, heatmap->unit, SHORTEN_LARGE).text);
        if (heatmap->label_count > 0) {
            text_add(text, " in ");
            heat_append_label(heatmap, page, position, text);
        }
    }
    free(values);
    const bool done = page != NULL;
    page_delete(page);
    return done;
}

static bool describe_doubt(Text *text, Result *result, Task *task)
{
    const Heatmap *heatmap = result_heatmap(result);
    text_printf(text, DOUBT_MARK " %s.", heatmap->doubt);
    if (heatmap->label_count == 0) return true;
    Page *page = read_leading(result, heatmap->first_doubted, 1, heatmap->first_column, task);
    if (!page) return false;
    text_add(text, " Its row is ");
    heat_append_label(heatmap, page, heatmap->first_doubted, text);
    text_add_char(text, '.');
    page_delete(page);
    return true;
}

static bool describe_heatmap(Caption *caption, Result *result, Task *task)
{
    const Heatmap *heatmap = result_heatmap(result);
    const Query *query = &result->query;
    const bool by_counter = heatmap->rows_differ;
    add_part(&caption->title, by_counter ? "every counter" : heatmap->metric);
    if (heatmap->is_change) text_add(&caption->title, " against the baseline");
    if (query->by && !by_counter) text_printf(&caption->title, " by %s", query->by);
    text_printf(&caption->details, "%s · %zu %s%s", label_plural(result->sheet.row_count, "row", "rows").text,
                heatmap->channels.count, channel_word(heatmap), heatmap->channels.count == 1 ? "" : "s");
    if (heatmap->stretch > 1) text_printf(&caption->details, ", each the highest of %zu", heatmap->stretch);
    if (heatmap->doubt && !describe_doubt(&caption->doubt, result, task)) return false;
    return heatmap->bins.count == 0 || describe_hottest(&caption->details, result, task);
}

static void describe_timeline(Caption *caption, const Timeline *timeline, TimeWindow window)
{
    const Lanes *lanes = timeline->lanes;
    const int64_t to = window.from + window.span;
    Text *text = &caption->details;
    add_part(&caption->title, "timeline");
    if (lanes->bands.count == 0) {
        text_add(text, "no dispatch has usable timestamps");
        return;
    }
    if (window.span < lanes->end - lanes->start)
        text_printf(text, "%s of ", label_duration(window.span).text);
    text_add(text, label_duration(lanes->end - lanes->start).text);
    const Value busy = lanes_busy_percent(lanes, window.from, to);
    if (value_is_number(busy))
        text_printf(text, " · %s busy", label_number(busy, UNIT_PERCENT, EVERY_DIGIT).text);
    const int64_t unrecorded = lanes_unrecorded_between(lanes, window.from, to);
    if (unrecorded > 0)
        text_printf(text, " · %s%s not recorded", lanes->of_job ? "up to " : "",
                    label_duration(unrecorded).text);
}

static void describe_roofline(Caption *caption, const Result *result, MemoryLevel level)
{
    const Roofline *roofline = result_roofline(result);
    text_printf(&caption->title, " · roofline against %s", roofline->memories[level].name);
    if (result->query.by) text_printf(&caption->title, " by %s", result->query.by);
    if (roofline->doubt) text_printf(&caption->doubt, DOUBT_MARK " %s.", roofline->doubt);
    size_t placed = 0;
    for (size_t i = 0; i < result->sheet.row_count; i++)
        placed += roofline->points[sheet_row(&result->sheet, i)].intensities[level] > 0;
    Text *text = &caption->details;
    text_add(text, label_plural(placed, "point", "points").text);
    if (placed < result->sheet.row_count)
        text_printf(text, " · %s without known %s traffic",
                    label_count(result->sheet.row_count - placed).text, roofline->memories[level].name);
    if (roofline->without_work > 0)
        text_printf(text, " · %s without floating-point work", label_count(roofline->without_work).text);
    if (roofline->without_rate > 0)
        text_printf(text, " · %s with no known rate", label_count(roofline->without_rate).text);
}

static void describe_filter(Text *text, const Result *result)
{
    const Criteria *criteria = &result->query.criteria;
    if (result->profile->partial) add_part(text, "partly loaded");
    if (criteria->patterns.count + criteria->conditions.count == 0) return;
    add_part(text, label_count(result->selected).text);
    text_printf(text, " of %s selected by", label_count(result->available).text);
    for (size_t i = 0; i < criteria->patterns.count; i++)
        text_printf(text, " /%s/", criteria->patterns.items[i]);
    for (size_t i = 0; i < criteria->conditions.count; i++)
        text_printf(text, " (%s)", criteria->conditions.items[i]);
}

bool caption_init(Caption *caption, Result *result, const ExportSetup *setup, Task *task)
{
    *caption = (Caption){0};
    text_add(&caption->title, result->profile->name);
    describe_filter(&caption->filter, result);
    if (result_timeline(result))
        describe_timeline(caption, result_timeline(result), exported_window(result_timeline(result), setup));
    if (result_roofline(result)) describe_roofline(caption, result, setup->level);
    return !result_heatmap(result) || describe_heatmap(caption, result, task);
}

void caption_done(Caption *caption)
{
    text_done(&caption->title);
    text_done(&caption->details);
    text_done(&caption->filter);
    text_done(&caption->doubt);
}
