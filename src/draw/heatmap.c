#include "heatmap_layout.h"

#include <countertop/draw/legend.h>

#include <math.h>
#include <stdio.h>

enum { LEAST_LOAD_BAR = 3, WIDEST_LOAD_BAR = 16, LEAST_HEAVIEST_WIDTH = 30, MOST_CHART_ROWS = 14 };

Label heat_label(const Heatmap *heatmap, double place)
{
    const Scale *scale = &heatmap->scale;
    const double score = scale->low + place * (scale->high - scale->low);
    if (scale->kind == SCALE_SHARE) return label_number(value_real(100 * score), UNIT_PERCENT, EVERY_DIGIT);
    if (scale->kind == SCALE_LOG && place == 1 && value_is_number(heatmap->most) &&
        value_to_real(heatmap->most) > 0)
        return label_number(heatmap->most, heatmap->unit, SHORTEN_LARGE);
    if (!scale_diverges(scale->kind))
        return label_number(value_real(scale->kind == SCALE_LOG ? pow(10, score) : score), heatmap->unit,
                            SHORTEN_LARGE);
    Label label = {"median"};
    if (scale->kind == SCALE_CHANGE) label = (Label){"same"};
    if (scale->high >= 1 && score != 0) snprintf(label.text, sizeof label.text, "%.2g×", exp2(score));
    if (scale->high < 1 && score != 0)
        snprintf(label.text, sizeof label.text, "%+.0f %%", 100 * (exp2(score) - 1));
    return label;
}

const char *heat_caption(ScaleKind kind)
{
    static const char *const captions[SCALE_COUNT] = {"against the row's median", "linear", "logarithmic",
                                                      "share of the row", "against the baseline"};
    return captions[kind];
}

static int step_at(double place, int steps)
{
    return MIN((int)(place * steps), steps - 1);
}

static Ink ink_at(ScaleKind kind, double place)
{
    return (Ink)(scale_diverges(kind) ? INK_DIVERGING + step_at(place, DIVERGING_STEPS)
                                      : INK_HEAT + step_at(place, HEAT_STEPS));
}

static Ink heat_ink(const Scale *scale, double score)
{
    return ink_at(scale->kind, scale_place(scale, score));
}

/* A denser glyph stands for a higher value. The ramps have an odd length, so that the median has the middle
 * to itself. */
static Glyph glyph_at(const Grid *grid, ScaleKind kind, double place)
{
    enum { GLYPHS = 7 };
    const uint32_t *ramp = grid->ascii ? U".:-=+#@" : U"▁▂▃▄▅▆█";
    return (Glyph){grid->few_colours ? ramp[step_at(place, GLYPHS)] : U'█', (uint8_t)ink_at(kind, place)};
}

static const Glyph missing_glyph = {U'×', INK_RULE};

/* Paints a slot's half cells, from the left. A cell whose halves differ shows the right one as its
 * background, and beside a missing one a half stands on the terminal's own. */
static void draw_halves(Canvas canvas, HeatSpot spot, int y, int halves, Ink ink)
{
    int x = spot.x;
    if (spot.right_half) {
        Glyph glyph = canvas_get(canvas, x, y);
        glyph.paper = (uint8_t)ink;
        canvas_put(canvas, x++, y, glyph.character == U'▌' ? glyph : (Glyph){U'▐', (uint8_t)ink});
        halves--;
    }
    canvas_fill(canvas, x, y, halves / 2, (Glyph){U'█', (uint8_t)ink});
    if (halves % 2 == 1) canvas_put(canvas, x + halves / 2, y, (Glyph){U'▌', (uint8_t)ink});
}

/* If all of a row's scores lie within half a step of the ramp, the one score to paint it with, and otherwise
 * NaN. Such a row may straddle two steps, and would then look uneven. */
static double even_score(const Heatmap *heatmap, const double *scores)
{
    const Spread spread = spread_of(scores, heatmap->channels.count);
    const double width =
        scale_place(&heatmap->scale, spread.most) - scale_place(&heatmap->scale, spread.least);
    return !scale_diverges(heatmap->scale.kind) && spread.count > 0 && width < 0.5 / HEAT_STEPS ? spread.most
                                                                                                : NAN;
}

static bool has_one_colour(Glyph glyph)
{
    return glyph.character == U'█' || (glyph.character == U'▌' && glyph.paper == glyph.ink);
}

/* Rows that touch are told apart by a thin line, which only a cell of one colour can have. In a row with few
 * of those it would look ragged. */
static void rule_off(Canvas canvas, const HeatLayout *layout, int y)
{
    if (canvas.grid->few_colours || layout->pitch > layout->lines * layout->thickness) return;
    const int end = layout->cells_x + layout->cells_width;
    int plain = 0;
    for (int x = layout->cells_x; x < end; x++) plain += has_one_colour(canvas_get(canvas, x, y));
    if (layout->halves % 2 == 1 && layout->lines == 1 && plain < layout->cells_width * 3 / 4) return;
    for (int x = layout->cells_x; x < end; x++) {
        const Glyph glyph = canvas_get(canvas, x, y);
        if (has_one_colour(glyph)) canvas_put(canvas, x, y, (Glyph){U'▇', glyph.ink});
    }
}

/* Wide cells leave their last column empty, so that each can be told from the next. */
static int painted_width(const HeatLayout *layout)
{
    const bool leaves_gap =
        layout->halves > MOST_ODD_HALVES || (layout->halves % 2 == 0 && !layout->heatmap->axis);
    return MAX(layout->halves / 2 - leaves_gap, 1);
}

/* A channel that is one character in size has no room for a gap, so its glyph brings one. */
static Glyph cell_glyph(const Grid *grid, const HeatLayout *layout, double score)
{
    const Scale *scale = &layout->heatmap->scale;
    Glyph glyph = glyph_at(grid, scale->kind, scale_place(scale, score));
    if (!grid->few_colours && layout->halves == 2 && !layout->heatmap->axis && !layout->spaced)
        glyph.character = layout->thickness == 1 ? U'▮' : U'▊';
    return glyph;
}

static void paint_line(Canvas canvas, const HeatLayout *layout, int y, const double *scores)
{
    const Scale *scale = &layout->heatmap->scale;
    const double even = even_score(layout->heatmap, scores);
    for (size_t i = 0; i < layout->heatmap->channels.count; i++) {
        const HeatSpot spot = heat_spot(layout, i);
        const double score = isnan(even) ? scores[i] : even;
        if (layout->halves % 2 == 0)
            canvas_fill(canvas, spot.x, y + spot.line, painted_width(layout),
                        isnan(scores[i]) ? missing_glyph : cell_glyph(canvas.grid, layout, score));
        else if (!isnan(scores[i]))
            draw_halves(canvas, spot, y + spot.line,
                        layout->halves - (layout->halves > 1 && !layout->heatmap->axis),
                        heat_ink(scale, score));
        else if (canvas_get(canvas, spot.x + (spot.right_half && layout->halves > 1), y + spot.line)
                     .character == ' ')
            canvas_put(canvas, spot.x + (spot.right_half && layout->halves > 1), y + spot.line,
                       missing_glyph);
    }
}

/* A gap takes the ink of the cell before it, so that the terminal is not sent two changes of colour for each
 * cell. */
static void ink_gaps(Canvas canvas, const HeatLayout *layout, int y)
{
    for (int x = layout->cells_x + 1; x < layout->cells_x + layout->cells_width; x++) {
        const Glyph before = canvas_get(canvas, x - 1, y);
        if (canvas_get(canvas, x, y).character == ' ') canvas_put(canvas, x, y, (Glyph){' ', before.ink});
    }
}

/* Paints a row from `y` down. */
static void draw_heat_cells(Canvas canvas, const HeatLayout *layout, int y, const double *scores)
{
    for (int line = 0; line < layout->thickness; line++) paint_line(canvas, layout, y + line, scores);
    rule_off(canvas, layout, y);
    for (int line = 0; line < layout->lines * layout->thickness; line++) ink_gaps(canvas, layout, y + line);
}

static const Glyph light_glyph = {U'·', INK_RULE};

static void draw_light_cells(Canvas canvas, const HeatLayout *layout, int y, const double *values)
{
    for (size_t i = 0; i < layout->heatmap->channels.count; i++) {
        const HeatSpot spot = heat_spot(layout, i);
        canvas_put(canvas, spot.x + (painted_width(layout) - 1) / 2, y + spot.line,
                   isnan(values[i]) ? missing_glyph : light_glyph);
    }
    for (int line = 0; line < layout->lines; line++) ink_gaps(canvas, layout, y + line);
}

static bool stands_out(uint8_t ink)
{
    if (ink >= INK_DIVERGING && ink < INK_DIVERGING + DIVERGING_STEPS)
        return abs(ink - INK_DIVERGING - DIVERGING_STEPS / 2) > 2;
    return ink >= INK_HEAT + HEAT_STEPS * 3 / 4 && ink < INK_HEAT + HEAT_STEPS;
}

/* Marks a painted cell. One that stands out keeps its colour, so that the cursor hides no hot channel. */
static void draw_heat_cursor(Canvas canvas, int x, int y)
{
    const Glyph cell = canvas_get(canvas, x, y);
    const uint8_t ink = stands_out(cell.ink) ? cell.ink : cell.paper;
    canvas_put(canvas, x, y,
               !stands_out(ink)           ? (Glyph){U'◆', INK_CURSOR_CELL}
               : canvas.grid->few_colours ? (Glyph){U'◆', ink, true}
                                          : (Glyph){U'◆', INK_HEAT, .paper = ink});
}

/* Draws the colour ramp with its labels, and gives the column where it ends. */
static int draw_heat_legend(Canvas canvas, const Heatmap *heatmap, int y)
{
    Pen pen = pen_at(canvas, 1, y);
    if (heatmap->least.tag == VALUE_MISSING) {
        pen_write(&pen, INK_FAINT, "no cell has a value");
        return pen.x;
    }
    const int steps = scale_diverges(heatmap->scale.kind) ? DIVERGING_STEPS : HEAT_STEPS;
    const int width = canvas.area.width >= 100 ? 2 : 1;
    pen_write_whole(&pen, INK_TEXT, heat_label(heatmap, 0).text);
    pen.x++;
    for (int step = 0; step < steps; step++, pen.x += width)
        canvas_fill(canvas, pen.x, y, width,
                    glyph_at(canvas.grid, heatmap->scale.kind, (step + 0.5) / steps));
    pen.x++;
    pen_write_whole(&pen, INK_TEXT, heat_label(heatmap, 1).text);
    pen.x++;
    pen_write(&pen, INK_FAINT, heat_caption(heatmap->scale.kind));
    return pen.x;
}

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

/* Numbers the first channel of each XCD, or else as many round numbers as fit without touching. */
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

static int hottest_end(const HeatLayout *layout)
{
    return IMBALANCE_WIDTH + (layout->has_variation ? VARIATION_WIDTH : 0) + HOTTEST_WIDTH;
}

static void draw_margin_headings(const Picture *picture, int y)
{
    const HeatLayout *layout = &picture->layout;
    const char *sort = picture->result->sheet.sort_column;
    const bool sorted = sort && strcmp(sort, "imbalance") == 0;
    const int x = layout->cells_x + layout->cells_width;
    Pen pen = pen_within(picture->canvas, x - 1, y, IMBALANCE_WIDTH + 1);
    if (layout->has_margin)
        pen_write_last(&pen, sorted ? INK_ACCENT : INK_FAINT,
                       !sorted                             ? "max/mean"
                       : picture->result->sheet.descending ? "▼max/mean"
                                                           : "▲max/mean");
    if (layout->has_variation) write_margin(picture, y, IMBALANCE_WIDTH + VARIATION_WIDTH, INK_FAINT, "var.");
    write_margin(picture, y, hottest_end(layout), INK_FAINT, "top");
    if (layout->has_load) write_margin(picture, y, heat_margin_width(layout), INK_FAINT, "load");
}

/* The row's share of all the rows' load, and a bar in the room that the cells leave. */
static void draw_load(const Picture *picture, size_t row, int y, Ink ink)
{
    const HeatLayout *layout = &picture->layout;
    const LoadSurvey *loads = &picture->heatmap->loads;
    if (!layout->has_margin || !layout->has_load || !(loads->total > 0) || isnan(loads->rows[row].sum))
        return;
    const double sum = loads->rows[row].sum;
    write_margin(picture, y, heat_margin_width(layout), ink, share_label(100 * sum / loads->total).text);
    const int x = layout->cells_x + layout->cells_width + heat_margin_width(layout) + 1;
    const int room = picture->canvas.area.width - x - 1;
    if (room >= LEAST_LOAD_BAR)
        draw_meter(picture->canvas, (Rect){x, y, MIN(room, WIDEST_LOAD_BAR), 1}, sum / loads->most, INK_BAR,
                   INK_RULE);
}

/* Draws the imbalance, variation and hottest channel of the row whose cells are in `values`. */
static void draw_margin(const Picture *picture, size_t row, int y, Ink ink)
{
    const Spread spread = heatmap_margin(picture->heatmap, row, picture->values);
    Label variation = {"–"};
    if (!isnan(spread.variation))
        snprintf(variation.text, sizeof variation.text, spread.variation < 99.95 ? "%.1f %%" : "%.0f %%",
                 spread.variation);
    const bool is_total = row == picture->result->sheet.table->row_count;
    if (!is_total) draw_load(picture, row, y, ink);
    const LoadSurvey *loads = &picture->heatmap->loads;
    const bool is_light = loads->rows && (is_total ? loads->heavy_rows == 0 : loads->rows[row].is_light);
    if (spread.imbalance >= NOTABLE_IMBALANCE && !is_light) ink = INK_WARNING;
    write_margin(picture, y, IMBALANCE_WIDTH, ink,
                 spread.least == 0 && spread.most == 0 ? "all 0" : imbalance_label(spread.imbalance).text);
    if (picture->layout.has_variation)
        write_margin(picture, y, IMBALANCE_WIDTH + VARIATION_WIDTH, ink, variation.text);
    write_margin(picture, y, hottest_end(&picture->layout), ink,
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
        draw_heat_cursor(picture->canvas,
                         spot.x + (spot.right_half && picture->layout.halves > 1) +
                             (painted_width(&picture->layout) - 1) / 2,
                         y + spot.line + (picture->layout.thickness - 1) / 2);
}

static void draw_row(const Picture *picture, size_t position, int y)
{
    const bool current = position == picture->viewport->cursor;
    Text label = {0};
    heat_append_label(picture->heatmap, picture->page, position, &label);
    draw_label(picture, y, current, text_span(&label));
    text_done(&label);
    if (!read_row(picture, position)) return;
    const size_t row = sheet_row(&picture->result->sheet, position);
    draw_margin(picture, row, y, current && picture->focused ? INK_TEXT : INK_FAINT);
    scale_score(picture->heatmap->scale.kind, picture->values, picture->heatmap->channels.count);
    (heatmap_mutes(picture->heatmap, row) ? draw_light_cells : draw_heat_cells)(
        picture->canvas, &picture->layout, y, picture->values);
    if (current) draw_cursor(picture, y);
}

static size_t cursor_row(const Picture *picture)
{
    return sheet_row(&picture->result->sheet, picture->viewport->cursor);
}

/* Draws one line of an overview. The cursor's line has the name and the margin of the row that the cursor is
 * on. */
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
    const int halves = picture->layout.halves;
    const int width = MAX(halves / 2 - (halves % 2 == 0), 1);
    for (size_t i = 0; spread.least >= 0 && i < count; i++) {
        const HeatSpot spot = heat_spot(&picture->layout, i);
        const bool hidden = halves == 1 && spot.right_half && i > 0 &&
                            heat_spot(&picture->layout, i - 1).x == spot.x &&
                            picture->values[i - 1] > picture->values[i];
        if (!hidden && picture->values[i] > 0)
            draw_column(picture->canvas,
                        (Rect){spot.x + (spot.right_half && halves > 1), y + spot.line,
                               width + (halves % 2 == 1 && halves > 1 && !spot.right_half), height},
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

/* A pane without the focus cannot be scrolled to the hot row, so the last row in view that is not the
 * cursor's makes way for it. SIZE_MAX if none does. */
static size_t place_of_hot_row(const Picture *picture)
{
    const size_t position = picture->heatmap->loads.worst_position;
    const size_t top = picture->viewport->top;
    const size_t rows = picture->layout.rows_in_view;
    if (picture->focused || !picture->heatmap->hot_values || rows < 2 ||
        (position >= top && position < top + rows))
        return SIZE_MAX;
    return picture->viewport->cursor == top + rows - 1 ? rows - 2 : rows - 1;
}

static void draw_hot_row(const Picture *picture, int y)
{
    const Heatmap *heatmap = picture->heatmap;
    memcpy(picture->values, heatmap->hot_values, heatmap->channels.count * sizeof *picture->values);
    Pen pen = pen_within(picture->canvas, 1, y, picture->layout.cells_x - 2);
    pen_write(&pen, INK_WARNING, heatmap->hot_name);
    draw_margin(picture, sheet_row(&picture->result->sheet, heatmap->loads.worst_position), y, INK_FAINT);
    scale_score(heatmap->scale.kind, picture->values, heatmap->channels.count);
    draw_heat_cells(picture->canvas, &picture->layout, y, picture->values);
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
    if (heatmap->mutes_light_rows && heatmap->loads.light_rows > 0 && !picture->layout.binned)
        pen_write_whole(&pen, INK_FAINT, "   ··· too light");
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

/* The colour ramp may exaggerate small differences, so bars from zero show their true size. */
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

static void draw_verdict(const Picture *picture, int y)
{
    const Heatmap *heatmap = picture->heatmap;
    Pen pen = pen_at(picture->canvas, 1, y);
    pen_write(&pen, heatmap->loads.hot_rows > 0 ? INK_WARNING : INK_TEXT, heatmap->verdict);
    pen.x++;
    if (heatmap->heaviest && pen.end - pen.x > LEAST_HEAVIEST_WIDTH)
        pen_write(&pen, INK_TEXT, heatmap->heaviest);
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
    if (layout->verdict_lines > 0) draw_verdict(&picture, rect_take_top(&rest, 1).y);
    draw_channel_numbers(&picture, rest.y);
    draw_margin_headings(&picture, rest.y + layout->heading_lines - 1);
    rect_take_top(&rest, layout->heading_lines);
    for (size_t row = 0; row < layout->rows_in_view; row++) {
        const int y = rect_take_top(&rest, layout->pitch).y;
        if (layout->binned)
            draw_bin(&picture, row, y);
        else if (row == place_of_hot_row(&picture))
            draw_hot_row(&picture, y);
        else
            draw_row(&picture, viewport->top + row, y);
    }
    if (layout->has_totals) draw_totals(&picture, rect_take_top(&rest, layout->lines).y);
    if (rest.height > FOOTER_ROWS &&
        (layout->pitch == layout->lines * layout->thickness || layout->has_totals))
        rect_take_top(&rest, 1);
    draw_legend(&picture, rect_take_top(&rest, 1).y);
    draw_readout(&picture, rect_take_top(&rest, 1).y);
    rect_take_top(&rest, 1);
    if (rest.height >= LEAST_CHART_ROWS && layout->lines == 1)
        draw_chart(&picture, rect_take_top(&rest, MOST_CHART_ROWS));
    free(picture.values);
}
