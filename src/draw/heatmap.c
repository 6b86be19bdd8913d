#include "heatmap_layout.h"

#include <math.h>
#include <stdio.h>

enum { LEAST_CHART_ROWS = 6, MOST_CHART_ROWS = 14, IMBALANCE_END = 7, VARIATION_END = 15 };

typedef struct Picture {
    Canvas canvas;
    const Result *result;
    const Heatmap *heatmap;
    const Page *page;
    const Viewport *viewport;
    HeatLayout layout;
    bool focused;
    double *values; /* room for a row */
} Picture;

static bool read_row(const Picture *picture, size_t position)
{
    Value first;
    if (!page_value(picture->page, position, picture->heatmap->first_column, &first)) return false;
    heatmap_row_values(picture->heatmap, picture->page->blocks + picture->heatmap->first_column,
                       position - picture->page->request.first, picture->values);
    return true;
}

/* The first channel of each XCD, or as many round numbers as stay apart. */
static void draw_channel_numbers(const Picture *picture, int y)
{
    const HeatLayout *layout = &picture->layout;
    const IndexArray *channels = &picture->heatmap->channels;
    const bool by_xcd =
        layout->spaced && picture->heatmap->has_xcds && layout->heading_lines == layout->lines;
    const int digits = text_width(label_count(channels->items[channels->count - 1]).text);
    uint32_t every = by_xcd ? CHANNELS_PER_XCD : 1;
    while ((int)every * layout->halves <= 2 * digits) every *= 2;
    Pen pen = pen_within(picture->canvas, 1, y, layout->cells_x - 2);
    pen_write(&pen, INK_FAINT, channel_word(picture->heatmap));
    for (size_t i = 0; i < channels->count; i++) {
        const size_t slot = layout->by_number ? channels->items[i] : i;
        const size_t before = i == 0 ? SIZE_MAX : layout->by_number ? channels->items[i - 1] : i - 1;
        if (by_xcd ? slot / every == before / every : slot % every != 0) continue;
        const HeatSpot spot = heat_spot(layout, i);
        if (spot.line >= layout->heading_lines) break;
        const bool current = by_xcd ? channels->items[picture->viewport->column] / every == slot / every
                                    : i == picture->viewport->column;
        Label label = label_count(channels->items[i]);
        if (by_xcd) snprintf(label.text, sizeof label.text, "XCD %zu", slot / every);
        pen = pen_within(picture->canvas, spot.x, y + spot.line,
                         layout->has_margin ? layout->cells_x + layout->cells_width - spot.x
                                            : picture->canvas.area.width - spot.x);
        pen_write_whole(&pen, current ? INK_ACCENT : INK_FAINT, label.text);
    }
}

static void write_margin(const Picture *picture, int y, int end, Ink ink, const char *text)
{
    const int x = picture->layout.cells_x + picture->layout.cells_width;
    Pen pen = pen_within(picture->canvas, x, y, end);
    if (picture->layout.has_margin) pen_write_last(&pen, ink, text);
}

static void draw_margin_headings(const Picture *picture, int y)
{
    const char *sort = picture->result->sheet.sort_column;
    const bool sorted = sort && strcmp(sort, "imbalance") == 0;
    write_margin(picture, y, IMBALANCE_END + 2, sorted ? INK_ACCENT : INK_FAINT,
                 !sorted                             ? "max/mean"
                 : picture->result->sheet.descending ? "▼max/mean"
                                                     : "▲max/mean");
    write_margin(picture, y, VARIATION_END, INK_FAINT, "var.");
    write_margin(picture, y, MARGIN_WIDTH, INK_FAINT, "top");
}

/* Of the table's row that is in `values`. */
static void draw_margin(const Picture *picture, size_t row, int y, Ink ink)
{
    const Spread spread = heatmap_margin(picture->heatmap, row, picture->values);
    Label variation = {"–"};
    if (!isnan(spread.variation))
        snprintf(variation.text, sizeof variation.text, spread.variation < 99.95 ? "%.1f %%" : "%.0f %%",
                 spread.variation);
    if (spread.imbalance >= NOTABLE_IMBALANCE) ink = INK_WARNING;
    write_margin(picture, y, IMBALANCE_END + 1, ink,
                 spread.least == 0 && spread.most == 0 ? "all 0" : imbalance_label(spread.imbalance).text);
    write_margin(picture, y, VARIATION_END, ink, variation.text);
    write_margin(picture, y, MARGIN_WIDTH, ink,
                 spread.most > spread.least ? label_count(spread.hottest).text : "–");
}

/* Where the heading has only the first line of a folded row, the others say where they start. */
static void number_lines(const Picture *picture, int y, Ink ink)
{
    const HeatLayout *layout = &picture->layout;
    for (int line = layout->heading_lines; line < layout->lines; line++) {
        const size_t slot = (size_t)line * (size_t)layout->slots_per_line;
        Pen pen = pen_within(picture->canvas, 1, y + line, layout->cells_x - 2);
        const size_t first_xcd = slot / CHANNELS_PER_XCD;
        const size_t last_xcd = (slot + (size_t)layout->slots_per_line - 1) / CHANNELS_PER_XCD;
        Label label = label_count(layout->by_number ? slot : picture->heatmap->channels.items[slot]);
        if (layout->spaced && picture->heatmap->has_xcds)
            snprintf(label.text, sizeof label.text, first_xcd < last_xcd ? "XCD %u-%u" : "XCD %u",
                     (unsigned)first_xcd, (unsigned)last_xcd);
        pen_write_last(&pen, ink, label.text);
    }
}

static void draw_label(const Picture *picture, int y, bool current, Span label)
{
    const Ink ink = !current ? INK_TEXT : picture->focused ? INK_CURSOR : INK_CURSOR_IDLE;
    for (int line = 0; line < picture->layout.lines; line++)
        canvas_fill(picture->canvas, 0, y + line, picture->layout.cells_x - 1, (Glyph){' ', (uint8_t)ink});
    Pen pen = pen_within(picture->canvas, 1, y, picture->layout.cells_x - 2);
    pen_span(&pen, ink, label);
    number_lines(picture, y, current ? ink : INK_FAINT);
}

static void draw_cursor(const Picture *picture, int y)
{
    const HeatSpot spot = heat_spot(&picture->layout, picture->viewport->column);
    if (picture->focused)
        draw_heat_cursor(picture->canvas, spot.x + MAX(picture->layout.halves / 2 - 1, 0) / 2, y + spot.line);
}

static void draw_row(const Picture *picture, size_t position, int y)
{
    const bool current = position == picture->viewport->cursor;
    Text label = {0};
    heat_append_label(picture->heatmap, picture->page, position, &label);
    draw_label(picture, y, current, text_span(&label));
    text_done(&label);
    if (!read_row(picture, position)) return;
    draw_margin(picture, sheet_row(&picture->result->sheet, position), y, current ? INK_TEXT : INK_FAINT);
    scale_score(picture->heatmap->scale.kind, picture->values, picture->heatmap->channels.count);
    draw_heat_cells(picture->canvas, &picture->layout, y, picture->values);
    if (current) draw_cursor(picture, y);
}

static size_t cursor_row(const Picture *picture)
{
    return sheet_row(&picture->result->sheet, picture->viewport->cursor);
}

/* The cursor's line is called after the row that the cursor is on, and has its margin. */
static void draw_bin(const Picture *picture, size_t line, int y)
{
    const Heatmap *heatmap = picture->heatmap;
    const size_t next = heat_first_bin(&picture->layout, line + 1);
    const HeatBin bin =
        heatmap_merge_bins(heatmap, heat_first_bin(&picture->layout, line), next, picture->values);
    const size_t end =
        next < heatmap->bins.count ? heatmap->bins.items[next].first : picture->result->sheet.row_count;
    const bool current = picture->viewport->cursor >= bin.first && picture->viewport->cursor < end;
    Text label = {0};
    if (current)
        heat_append_label(picture->heatmap, picture->page, picture->viewport->cursor, &label);
    else
        text_printf(&label, "%s%s…", picture->layout.cells_x > 20 ? "from row " : "",
                    label_count(bin.first + 1).text);
    draw_label(picture, y, current, text_span(&label));
    text_done(&label);
    draw_heat_cells(picture->canvas, &picture->layout, y, bin.scores);
    if (current && read_row(picture, picture->viewport->cursor))
        draw_margin(picture, cursor_row(picture), y, INK_TEXT);
    if (current) draw_cursor(picture, y);
}

/* The row in `values` as bars from zero. Two channels that share a cell show the higher. */
static void draw_bars(const Picture *picture, int y, int height, Ink ink)
{
    const size_t count = picture->heatmap->channels.count;
    const Spread spread = spread_of(picture->values, count);
    const int cell = MAX(picture->layout.halves / 2, 1);
    for (size_t i = 0; spread.least >= 0 && i < count; i++) {
        const HeatSpot spot = heat_spot(&picture->layout, i);
        const bool hidden = spot.right_half && i > 0 && heat_spot(&picture->layout, i - 1).x == spot.x &&
                            picture->values[i - 1] > picture->values[i];
        if (!hidden && picture->values[i] > 0)
            draw_column(picture->canvas, (Rect){spot.x, y + spot.line, MAX(cell - (height > 1), 1), height},
                        picture->values[i] / spread.most * (height > 1 ? 1 : 0.625),
                        i == picture->viewport->column && picture->focused ? INK_ACCENT : ink);
    }
}

static void draw_totals(const Picture *picture, int y)
{
    const Block *totals = picture->heatmap->totals;
    for (size_t i = 0; i < totals->rows; i++) picture->values[i] = value_or_nan(block_get(totals, i));
    Pen pen = pen_within(picture->canvas, 1, y, picture->layout.cells_x - 2);
    pen_write(&pen, INK_FAINT, "all rows");
    draw_margin(picture, picture->result->sheet.table->row_count, y, INK_FAINT);
    draw_bars(picture, y, 1, INK_RULE);
}

static Label spelled(const Picture *picture, Value value)
{
    return value_is_number(value) ? label_number(value, picture->heatmap->unit, SHORTEN_LARGE)
                                  : (Label){"missing"};
}

static void write_figure(Pen *pen, Ink ink, const char *lead, const char *figure)
{
    Text text = {0};
    text_printf(&text, "%s%s", lead, figure);
    pen_write_whole(pen, ink, text_string(&text));
    text_done(&text);
}

static void draw_readout(const Picture *picture, int y)
{
    const Heatmap *heatmap = picture->heatmap;
    const Viewport *viewport = picture->viewport;
    Value value;
    if (!page_value(picture->page, viewport->cursor, heatmap->first_column + viewport->column, &value) ||
        !read_row(picture, viewport->cursor))
        return;
    const uint32_t channel = heatmap->channels.items[viewport->column];
    Pen pen = pen_at(picture->canvas, 1, y);
    pen_printf(&pen, INK_TEXT, "%s %u", channel_word(heatmap), channel);
    if (heatmap->run_names && block_get(heatmap->run_names, viewport->column).tag == VALUE_TEXT)
        pen_printf(&pen, INK_FAINT, " (%s)", block_get(heatmap->run_names, viewport->column).text);
    if (picture->layout.spaced && heatmap->has_xcds)
        pen_printf(&pen, INK_FAINT, " (XCD %u)", channel / CHANNELS_PER_XCD);
    write_figure(&pen, INK_ACCENT, ": ",
                 value.tag == VALUE_INTEGER && heatmap->unit == UNIT_NONE
                     ? label_number(value, UNIT_NONE, EVERY_DIGIT).text
                     : spelled(picture, value).text);
    if (page_doubt(picture->page, viewport->cursor, heatmap->first_column + viewport->column))
        pen_write(&pen, INK_WARNING, DOUBT_MARK);
    const Spread spread = heatmap_margin(heatmap, cursor_row(picture), picture->values);
    Text text = {0};
    if (spread.most > spread.least)
        text_printf(&text, "%s %zu with %s", channel_word(heatmap), spread.hottest,
                    spelled(picture, value_real(spread.most)).text);
    if (spread.count > 0)
        write_figure(&pen, INK_TEXT, spread.most > spread.least ? "   highest: " : "   all equal",
                     text_string(&text));
    text_done(&text);
    if (heatmap->totals)
        write_figure(&pen, INK_FAINT,
                     "   all rows: ", spelled(picture, block_get(heatmap->totals, viewport->column)).text);
}

static void draw_legend(const Picture *picture, int y)
{
    const Heatmap *heatmap = picture->heatmap;
    Pen pen = pen_at(picture->canvas, draw_heat_legend(picture->canvas, heatmap, y), y);
    if (picture->layout.binned) pen_write_whole(&pen, INK_WARNING, "   a line shows its highest");
    if (heatmap->stretch > 1) {
        write_figure(&pen, INK_WARNING, "   the highest of each ", label_count(heatmap->stretch).text);
    }
    if (heatmap->has_missing)
        pen_write_whole(&pen, INK_FAINT,
                        picture->layout.halves > 1 ? "   × missing" : "   × or hole: missing");
    if (heatmap->least.tag == VALUE_MISSING || heatmap->rows_differ) return;
    const bool all_equal = value_compare(heatmap->least, heatmap->most) == 0;
    if (!all_equal && strcmp(heat_label(heatmap, 0).text, spelled(picture, heatmap->least).text) == 0 &&
        strcmp(heat_label(heatmap, 1).text, spelled(picture, heatmap->most).text) == 0)
        return;
    Text range = {0};
    text_add(&range, spelled(picture, heatmap->least).text);
    if (!all_equal) text_printf(&range, " to %s", spelled(picture, heatmap->most).text);
    write_figure(&pen, INK_TEXT, all_equal ? "   every value is " : "   values: ", text_string(&range));
    text_done(&range);
}

/* Colours may stretch; bars from zero show how large the differences really are. */
static void draw_chart(const Picture *picture, Rect area)
{
    if (!read_row(picture, picture->viewport->cursor)) return;
    const Spread spread = spread_of(picture->values, picture->heatmap->channels.count);
    if (isnan(spread.imbalance) || picture->heatmap->is_change) return;
    const int x = picture->layout.cells_x;
    Pen pen = pen_at(picture->canvas, x, rect_take_top(&area, 1).y);
    pen_write(&pen, INK_FAINT, "the cursor's row, from zero");
    draw_channel_numbers(picture, rect_take_bottom(&area, 1).y);
    pen = pen_within(picture->canvas, 0, area.y, x - 1);
    pen_write_last(&pen, INK_FAINT, spelled(picture, value_real(spread.most)).text);
    pen = pen_within(picture->canvas, 0, area.y + area.height - 1, x - 1);
    pen_write_last(&pen, INK_FAINT, "0");
    draw_bars(picture, area.y, area.height, INK_RULE);
}

void draw_heatmap(Grid *grid, const Result *result, const Page *page, const Viewport *viewport, bool focused)
{
    const Picture picture = {{grid, viewport->area},
                             result,
                             result_heatmap(result),
                             page,
                             viewport,
                             heat_layout(viewport, result),
                             focused,
                             memory_new(result_heatmap(result)->channels.count, sizeof(double))};
    const HeatLayout *layout = &picture.layout;
    Rect rest = {0, 0, viewport->area.width, viewport->area.height};
    draw_channel_numbers(&picture, 0);
    draw_margin_headings(&picture, layout->heading_lines - 1);
    rect_take_top(&rest, layout->heading_lines);
    for (size_t row = 0; row < layout->rows_in_view; row++) {
        const int y = rect_take_top(&rest, layout->pitch).y;
        if (layout->binned)
            draw_bin(&picture, row, y);
        else
            draw_row(&picture, viewport->top + row, y);
    }
    if (layout->has_totals) draw_totals(&picture, rect_take_top(&rest, layout->lines).y);
    if (rest.height > FOOTER_ROWS && (layout->pitch == layout->lines || layout->has_totals))
        rect_take_top(&rest, 1);
    draw_legend(&picture, rect_take_top(&rest, 1).y);
    draw_readout(&picture, rect_take_top(&rest, 1).y);
    rect_take_top(&rest, 1);
    if (rest.height >= LEAST_CHART_ROWS && layout->lines == 1)
        draw_chart(&picture, rect_take_top(&rest, MOST_CHART_ROWS));
    free(picture.values);
}
