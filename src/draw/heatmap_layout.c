#include "heatmap_layout.h"

enum {
    WIDEST_HALVES = 24,
    THICKEST_ROW = 4,
    LEAST_WIDTH_WITH_VARIATION = 100,
    WIDEST_NAME = 40,
    MOST_HEADING_LINES = 2,
    NARROWEST_LABEL = 9,
    SQUEEZED_LABEL = 18,
    READABLE_LABEL = 24,
    LEAST_WIDTH_WITH_MARGIN = 60,
    LEAST_ROWS_WITH_TOTALS = 3
};

static int heat_name_width(const Viewport *viewport)
{
    return MAX(MIN(viewport->area.width * 3 / 10, WIDEST_NAME), 1);
}

static int slot_of(const HeatLayout *layout, size_t place)
{
    return layout->by_number ? (int)layout->heatmap->channels.items[place] : (int)place;
}

static int width_of(const HeatLayout *layout)
{
    return (layout->slots_per_line * layout->halves + 1) / 2 +
           (layout->spaced ? (layout->slots_per_line - 1) / CHANNELS_PER_XCD : 0);
}

/* Takes the fewest lines, and then the widest cells, that fit. Cells that end in a half need colours. */
static void pack(HeatLayout *layout, int room, int least_halves, bool few_colours)
{
    const int slots = slot_of(layout, layout->heatmap->channels.count - 1) + 1;
    for (int parts = 1;; parts *= 2) {
        layout->slots_per_line = (slots + parts - 1) / parts;
        if (layout->spaced && layout->slots_per_line > CHANNELS_PER_XCD / 2)
            layout->slots_per_line =
                (layout->slots_per_line + CHANNELS_PER_XCD - 1) / CHANNELS_PER_XCD * CHANNELS_PER_XCD;
        layout->lines = (slots + layout->slots_per_line - 1) / layout->slots_per_line;
        layout->heading_lines = layout->lines > MOST_HEADING_LINES ? 1 : layout->lines;
        layout->halves = WIDEST_HALVES;
        while (width_of(layout) > room && layout->halves > least_halves)
            layout->halves -=
                layout->halves > 2 && (few_colours || layout->halves > MOST_ODD_HALVES + 1) ? 2 : 1;
        if (width_of(layout) <= room || layout->slots_per_line == 1) return;
    }
}

static int lines_around(const HeatLayout *layout)
{
    return layout->verdict_lines + layout->heading_lines + (layout->has_totals ? layout->lines : 0) +
           FOOTER_ROWS;
}

static int lines_for_all(const HeatLayout *layout, size_t rows)
{
    return lines_around(layout) + (int)MIN(rows, INT16_MAX) * (layout->lines + (layout->lines > 1));
}

static int label_width(const Viewport *viewport, const Result *result)
{
    const bool has_kernel = table_standard(result->sheet.table, COLUMN_KERNEL) != NULL;
    const int names = (int)MIN(result_heatmap(result)->name_width, (size_t)heat_name_width(viewport));
    return MAX(MIN(result_heatmap(result)->label_width + (has_kernel ? names : 0),
                   MAX(viewport->area.width * 7 / 20, heat_name_width(viewport))),
               NARROWEST_LABEL);
}

int heat_margin_width(const HeatLayout *layout)
{
    return !layout->has_margin
               ? 0
               : IMBALANCE_WIDTH + HOTTEST_WIDTH + (layout->has_variation ? VARIATION_WIDTH : 0) +
                     (layout->has_load ? LOAD_WIDTH : 0);
}

static int room_for_cells(const HeatLayout *layout, const Viewport *viewport)
{
    return viewport->area.width - layout->cells_x - heat_margin_width(layout) - 1;
}

/* Where not all rows fit, uses half cells, a narrower label and no load if each row then takes fewer lines.
 * An overview names only the cursor's row, so it also gives up the margin and the spaces between XCDs. */
static void save_lines(HeatLayout *layout, const Viewport *viewport)
{
    const int least_halves = viewport->few_colours ? 2 : 1;
    pack(layout, room_for_cells(layout, viewport), least_halves, viewport->few_colours);
    for (int thrift = 0; thrift < (viewport->overview ? 4 : 2); thrift++) {
        HeatLayout tight = *layout;
        tight.cells_x = MIN(layout->cells_x, (thrift < 2 ? SQUEEZED_LABEL : NARROWEST_LABEL) + 2);
        tight.has_margin &= thrift < 2;
        tight.has_load &= thrift == 0;
        tight.spaced &= thrift < 3;
        pack(&tight, room_for_cells(&tight, viewport), least_halves, viewport->few_colours);
        if (tight.lines == layout->lines) continue;
        tight.cells_x =
            MIN(layout->cells_x, tight.cells_x + room_for_cells(&tight, viewport) - width_of(&tight));
        if (tight.lines < layout->lines) *layout = tight;
    }
}

/* Cells of three halves leave no line between the rows, and cost more bytes whenever those scroll. So a long
 * list takes a fourth half from its variation and its names, if those stay readable. */
static void prefer_whole_cells(HeatLayout *layout, const Viewport *viewport)
{
    if (layout->halves != 3 || layout->heatmap->axis) return;
    HeatLayout wide = *layout;
    wide.halves = 4;
    wide.has_variation = false;
    wide.cells_x += MIN(room_for_cells(&wide, viewport) - width_of(&wide), 0);
    if (wide.cells_x >= MIN(layout->cells_x, READABLE_LABEL + 2)) *layout = wide;
}

HeatLayout heat_layout(const Viewport *viewport, const Result *result)
{
    const Heatmap *heatmap = result_heatmap(result);
    const size_t count = heatmap->channels.count;
    const size_t rows = result->sheet.row_count;
    HeatLayout layout = {heatmap, heatmap->channels.items[count - 1] < 2 * count + CHANNELS_PER_XCD};
    layout.spaced =
        layout.by_number && !heatmap->folded && !heatmap->axis &&
        heatmap->channels.items[count - 1] >= (heatmap->has_xcds ? CHANNELS_PER_XCD : 2 * CHANNELS_PER_XCD);
    layout.cells_x = label_width(viewport, result) + 2;
    layout.has_margin = viewport->area.width >= LEAST_WIDTH_WITH_MARGIN && !heatmap->is_change;
    layout.has_load = heatmap->weights && rows > 1;
    layout.has_variation = viewport->area.width >= LEAST_WIDTH_WITH_VARIATION || !layout.has_load;
    layout.verdict_lines = heatmap->verdict != NULL;
    layout.has_totals = heatmap->totals != NULL;
    pack(&layout, room_for_cells(&layout, viewport), 2, viewport->few_colours);
    if (lines_for_all(&layout, rows) > viewport->area.height) {
        save_lines(&layout, viewport);
        prefer_whole_cells(&layout, viewport);
    }
    if (lines_for_all(&layout, rows) > viewport->area.height)
        layout.has_totals &=
            lines_around(&layout) + LEAST_ROWS_WITH_TOTALS * layout.lines <= viewport->area.height;
    if (lines_around(&layout) + (int)MIN(rows, 2) * layout.lines > viewport->area.height)
        layout.verdict_lines = 0;
    layout.cells_width = width_of(&layout);
    layout.has_variation |= room_for_cells(&layout, viewport) - layout.cells_width >= VARIATION_WIDTH;
    layout.pitch = layout.lines + (layout.lines > 1 && lines_for_all(&layout, rows) <= viewport->area.height);
    const int spare = viewport->area.height - lines_for_all(&layout, rows) -
                      (heatmap->is_change ? 1 : LEAST_CHART_ROWS + 3);
    layout.thickness =
        layout.lines > 1 ? 1 : MIN(1 + MAX(spare, 0) / (int)MIN(MAX(rows, 1), INT16_MAX), THICKEST_ROW);
    layout.pitch += layout.thickness - 1;
    layout.rows_in_view =
        MIN((size_t)MAX((viewport->area.height - lines_around(&layout)) / layout.pitch, 1), rows);
    layout.binned = viewport->overview && layout.rows_in_view < rows;
    if (layout.binned) layout.rows_in_view = MIN(layout.rows_in_view, heatmap->bins.count);
    return layout;
}

HeatSpot heat_spot(const HeatLayout *layout, size_t place)
{
    const int slot = slot_of(layout, place) % layout->slots_per_line;
    return (HeatSpot){layout->cells_x + slot * layout->halves / 2 +
                          (layout->spaced ? slot / CHANNELS_PER_XCD : 0),
                      slot_of(layout, place) / layout->slots_per_line, slot * layout->halves % 2 == 1};
}

size_t heat_first_bin(const HeatLayout *layout, size_t line)
{
    return line * layout->heatmap->bins.count / layout->rows_in_view;
}

size_t heatmap_rows_in_view(const Viewport *viewport, const Result *result)
{
    return heat_layout(viewport, result).rows_in_view;
}

int heatmap_lines_wanted(const Viewport *viewport, const Result *result)
{
    Viewport tall = *viewport;
    tall.area.height = INT16_MAX;
    const HeatLayout layout = heat_layout(&tall, result);
    return lines_for_all(&layout, result->sheet.row_count);
}

void heatmap_scroll(Viewport *viewport, const Result *result)
{
    keep_in_view(&viewport->cursor, &viewport->top, result->sheet.row_count,
                 heatmap_rows_in_view(viewport, result));
    viewport->column = MIN(viewport->column, result_heatmap(result)->channels.count - 1);
}

PageRequest heatmap_page_request(const Viewport *viewport, const Result *result)
{
    Viewport rows = *viewport;
    heatmap_scroll(&rows, result);
    const HeatLayout layout = heat_layout(viewport, result);
    PageRequest request = {
        layout.binned ? rows.cursor : rows.top, layout.binned ? 1 : layout.rows_in_view,
        .name_width = (size_t)MAX(layout.cells_x - 2 - result_heatmap(result)->label_width, NARROWEST_LABEL)};
    for (uint32_t i = 0; i < result->sheet.table->columns.count - MARGIN_COUNT; i++)
        ARRAY_PUSH(&request.columns, i);
    return request;
}

void heatmap_step_bins(Viewport *viewport, const Result *result, long lines)
{
    const HeatLayout layout = heat_layout(viewport, result);
    const Heatmap *heatmap = result_heatmap(result);
    long line = (long)layout.rows_in_view - 1;
    if (line < 0) return;
    while (heatmap->bins.items[heat_first_bin(&layout, (size_t)line)].first > viewport->cursor) line--;
    const size_t target = (size_t)MAX(MIN(line + lines, (long)layout.rows_in_view - 1), 0);
    double *scores = memory_new(heatmap->channels.count, sizeof *scores);
    viewport->cursor = heatmap_merge_bins(heatmap, heat_first_bin(&layout, target),
                                          heat_first_bin(&layout, target + 1), scores)
                           .hottest;
    free(scores);
}

void heatmap_point(Viewport *viewport, const Result *result, int x, int y)
{
    const HeatLayout layout = heat_layout(viewport, result);
    const int below_numbers = y - layout.heading_lines - layout.verdict_lines;
    if (below_numbers < 0 || (size_t)(below_numbers / layout.pitch) >= layout.rows_in_view) return;
    const int row = below_numbers / layout.pitch;
    if (layout.binned) {
        heatmap_step_bins(viewport, result, -(long)layout.rows_in_view);
        heatmap_step_bins(viewport, result, row);
    } else {
        viewport->cursor = viewport->top + (size_t)row;
    }
    /* Of two channels that share a cell, a second click takes the other. */
    const size_t before = viewport->column;
    for (size_t i = 0; i < result_heatmap(result)->channels.count; i++) {
        const HeatSpot spot = heat_spot(&layout, i);
        if (i != before && (layout.lines == 1 || spot.line == below_numbers % layout.pitch) &&
            x >= spot.x + (spot.right_half && layout.halves > 1) && x < spot.x + (layout.halves + 1) / 2) {
            viewport->column = i;
            return;
        }
    }
}
