#include <countertop/draw/heatmap.h>

enum {
    FOOTER_ROWS = 2, /* the legend, and the value under the cursor */
    WIDEST_CELL = 4,
    WIDEST_LABEL = 40,
    MARGIN_WIDTH = 18,
    LEAST_CHART_ROWS = 6,
    MOST_CHART_ROWS = 14,
};

typedef struct Picture {
    Canvas canvas;
    const Result *result;
    const Heatmap *heatmap;
    const Page *page;
    const Viewport *viewport;
    int cells_x;
    int cell_width;
    size_t channels_shown;
} Picture;

static size_t visible_rows(const Viewport *viewport)
{
    return (size_t)MAX(viewport->area.height - 1 - FOOTER_ROWS, 0);
}

static int name_width(const Viewport *viewport)
{
    return MAX(MIN(viewport->area.width * 3 / 10, WIDEST_LABEL), 1);
}

static void append_label(const Picture *picture, size_t position, Text *label)
{
    if (picture->heatmap->first_column == 0) text_add(label, "selection");
    for (size_t i = 0; i < picture->heatmap->first_column; i++) {
        Value value;
        if (!page_value(picture->page, position, i, &value)) break;
        if (i > 0) text_add_char(label, ' ');
        if (value.tag == VALUE_TEXT && picture->page->names)
            value.text = abbreviation_of(picture->page->names, value.text);
        value_append_exact(label, value);
    }
}

/* Wide enough for any row, so that scrolling does not move the cells. */
static int label_width(const Picture *picture)
{
    enum { OTHER_KEY_WIDTH = 9 };
    const Sheet *sheet = &picture->result->sheet;
    int width = picture->heatmap->first_column == 0 ? OTHER_KEY_WIDTH : -1;
    for (size_t i = 0; i < picture->heatmap->first_column; i++) {
        const char *name = sheet->table->columns.items[i].name;
        if (strcmp(name, "kernel") == 0)
            width +=
                1 + (picture->page && picture->page->names ? (int)abbreviations_widest(picture->page->names)
                                                           : name_width(picture->viewport));
        else
            width += 1 + (strcmp(name, "dispatch") == 0
                              ? (int)strlen(label_number(value_integer(picture->result->available),
                                                         UNIT_LABEL, EVERY_DIGIT)
                                                .text)
                              : OTHER_KEY_WIDTH);
    }
    return MAX(MIN(width, picture->viewport->area.width / 2), OTHER_KEY_WIDTH);
}

static Picture lay_out(Grid *grid, const Result *result, const Page *page, const Viewport *viewport)
{
    Picture picture = {{grid, viewport->area}, result, result->heatmap, page, viewport};
    picture.cells_x = label_width(&picture) + 2;
    const int room = MAX(viewport->area.width - picture.cells_x - 1, 1);
    const int channels = (int)result->heatmap->channels.count;
    const int with_margin = (room - MARGIN_WIDTH) / channels;
    picture.cell_width = MAX(MIN(with_margin >= 2 ? with_margin : room / channels, WIDEST_CELL), 1);
    picture.channels_shown = (size_t)MIN(room / picture.cell_width, channels);
    return picture;
}

void heatmap_scroll(Viewport *viewport, const Result *result, const Page *page)
{
    keep_in_view(&viewport->cursor, &viewport->top, result->sheet.row_count, visible_rows(viewport));
    keep_in_view(&viewport->column, &viewport->left, result->heatmap->channels.count,
                 lay_out(NULL, result, page, viewport).channels_shown);
}

PageRequest heatmap_page_request(const Viewport *viewport, const Result *result)
{
    Viewport rows = *viewport;
    keep_in_view(&rows.cursor, &rows.top, result->sheet.row_count, visible_rows(viewport));
    PageRequest request = {rows.top, MIN(visible_rows(viewport), result->sheet.row_count - rows.top),
                           .name_width = (size_t)name_width(viewport)};
    for (uint32_t i = 0; i < result->sheet.table->columns.count; i++) ARRAY_PUSH(&request.columns, i);
    return request;
}

static bool channel_value(const Picture *picture, size_t position, size_t channel, Value *value)
{
    return page_value(picture->page, position, picture->heatmap->first_column + channel, value);
}

static Glyph heat_glyph(const Grid *grid, int step)
{
    static const uint32_t shades[] = U"░▒▓█";
    return (Glyph){grid->few_colours ? shades[step * 4 / HEAT_STEPS] : U'█', (uint8_t)(INK_HEAT + step)};
}

static int heat_step(const Heatmap *heatmap, Value value)
{
    const Value share =
        value_divide(value_subtract(value, heatmap->least), value_subtract(heatmap->most, heatmap->least));
    return value_is_number(share) ? MAX(MIN((int)(value_to_real(share) * HEAT_STEPS), HEAT_STEPS - 1), 0) : 0;
}

static int channel_x(const Picture *picture, size_t channel)
{
    return picture->cells_x + (int)(channel - picture->viewport->left) * picture->cell_width;
}

static size_t end_channel(const Picture *picture)
{
    return picture->viewport->left + picture->channels_shown;
}

static void draw_channel_numbers(const Picture *picture, int y)
{
    const IndexArray *channels = &picture->heatmap->channels;
    const int digits = text_width(label_count(channels->items[channels->count - 1]).text);
    size_t every = 1;
    while ((int)every * picture->cell_width <= digits) every *= 2;
    Pen pen = pen_at(picture->canvas, 1, y);
    pen_write(&pen, INK_FAINT, "channel");
    for (size_t i = picture->viewport->left; i < end_channel(picture); i++) {
        pen = pen_at(picture->canvas, channel_x(picture, i), y);
        pen.end--; /* the last cell is the scroll mark's */
        if (i % every == 0)
            pen_write_whole(&pen, i == picture->viewport->column ? INK_ACCENT : INK_FAINT,
                            label_count(channels->items[i]).text);
    }
    if (picture->viewport->left > 0)
        canvas_put(picture->canvas, picture->cells_x - 1, y, (Glyph){U'‹', INK_ACCENT});
    if (end_channel(picture) < channels->count)
        canvas_put(picture->canvas, picture->canvas.area.width - 1, y, (Glyph){U'›', INK_ACCENT});
}

/* The greatest value of a row. */
typedef struct Peak {
    size_t channel;
    Value value; /* missing if the row has none */
    Value mean;
    bool even;
} Peak;

static Peak find_peak(const Picture *picture, size_t position)
{
    Peak peak = {.even = true};
    Value sum = value_integer(0);
    size_t count = 0;
    for (size_t i = 0; i < picture->heatmap->channels.count; i++) {
        Value value;
        if (!channel_value(picture, position, i, &value) || value.tag == VALUE_MISSING) continue;
        peak.even &= count == 0 || value_compare(value, peak.value) == 0;
        if (count++ == 0 || value_compare(value, peak.value) > 0) peak = (Peak){i, value, .even = peak.even};
        sum = value_add(sum, value);
    }
    peak.mean = value_divide(sum, value_integer(count));
    return peak;
}

static Label spelled(const Picture *picture, Value value)
{
    return label_number(value, picture->heatmap->unit, SHORTEN_LARGE);
}

/* How far `value` lies above `base`, as a percentage or a multiple; empty if that means nothing. */
static void append_excess(Text *text, const char *lead, Value value, Value base, const char *base_name)
{
    const Value ratio = value_divide(value, base);
    if (!value_is_number(ratio) || value_to_real(base) <= 0) return;
    if (value_to_real(ratio) >= 2)
        text_printf(text, "%s%.1f× %s", lead, value_to_real(ratio), base_name);
    else
        text_printf(
            text, "%s%s above %s", lead,
            label_number(value_real(100 * (value_to_real(ratio) - 1)), UNIT_PERCENT, EVERY_DIGIT).text,
            base_name);
}

static void draw_row(const Picture *picture, size_t position, bool focused)
{
    const int y = 1 + (int)(position - picture->viewport->top);
    const bool current = position == picture->viewport->cursor;
    const Ink ink = !current ? INK_TEXT : focused ? INK_CURSOR : INK_CURSOR_IDLE;
    canvas_fill(picture->canvas, 0, y, picture->cells_x - 1, (Glyph){' ', (uint8_t)ink});
    Text text = {0};
    append_label(picture, position, &text);
    Pen pen = pen_within(picture->canvas, 1, y, picture->cells_x - 2);
    pen_span(&pen, ink, text_span(&text));

    for (size_t i = picture->viewport->left; i < end_channel(picture); i++) {
        Value value;
        if (!channel_value(picture, position, i, &value)) break;
        Glyph glyph = value.tag == VALUE_MISSING
                          ? (Glyph){U'·', INK_FAINT}
                          : heat_glyph(picture->canvas.grid, heat_step(picture->heatmap, value));
        canvas_fill(picture->canvas, channel_x(picture, i), y, picture->cell_width, glyph);
        if (current && i == picture->viewport->column)
            canvas_put(picture->canvas, channel_x(picture, i) + (picture->cell_width - 1) / 2, y,
                       (Glyph){U'◆', focused ? INK_CURSOR_CELL : INK_CURSOR_IDLE});
    }
    const Peak peak = find_peak(picture, position);
    text_clear(&text);
    if (peak.value.tag != VALUE_MISSING && peak.even)
        text_printf(&text, "all %s", spelled(picture, peak.value).text);
    if (peak.value.tag != VALUE_MISSING && !peak.even)
        text_printf(&text, "%s on %u", spelled(picture, peak.value).text,
                    picture->heatmap->channels.items[peak.channel]);
    pen = pen_at(picture->canvas, channel_x(picture, end_channel(picture)) + 1, y);
    if (pen.end - pen.x >= MARGIN_WIDTH - 1)
        pen_write_whole(&pen, current ? INK_TEXT : INK_FAINT, text_string(&text));
    text_done(&text);
}

static void draw_legend(const Picture *picture, int y)
{
    const Heatmap *heatmap = picture->heatmap;
    Pen pen = pen_at(picture->canvas, 1, y);
    if (heatmap->least.tag == VALUE_MISSING) {
        pen_write(&pen, INK_FAINT, "no cell has a value");
        return;
    }
    const bool flat = value_compare(heatmap->least, heatmap->most) == 0;
    pen_printf(&pen, INK_TEXT, "%s%s ", flat ? "every value is " : "", spelled(picture, heatmap->least).text);
    for (int step = 0; step < (flat ? 1 : HEAT_STEPS); step++, pen.x += 2)
        canvas_fill(pen.canvas, pen.x, y, 2, heat_glyph(pen.canvas.grid, step));
    if (flat) return;
    pen.x++;
    pen_write_whole(&pen, INK_TEXT, spelled(picture, heatmap->most).text);
    Text spread = {0};
    append_excess(&spread, "   the top is ", heatmap->most, heatmap->least, "the bottom");
    pen_write_whole(&pen, INK_FAINT, text_string(&spread));
    text_done(&spread);
}

static void draw_readout(const Picture *picture, int y)
{
    const Viewport *viewport = picture->viewport;
    const uint32_t *channels = picture->heatmap->channels.items;
    Value value;
    if (!channel_value(picture, viewport->cursor, viewport->column, &value)) return;
    Text text = {0};
    if (value.tag == VALUE_REAL)
        value_append_exact(&text, value);
    else
        text_add(&text,
                 value.tag == VALUE_MISSING ? "missing" : label_number(value, UNIT_NONE, EVERY_DIGIT).text);
    if (value.tag != VALUE_MISSING && picture->heatmap->unit == UNIT_PERCENT) text_add(&text, " %");
    Pen pen = pen_at(picture->canvas, 1, y);
    pen_printf(&pen, INK_TEXT, "channel %u: ", channels[viewport->column]);
    pen_write_whole(&pen, INK_ACCENT, text_string(&text));

    const Peak peak = find_peak(picture, viewport->cursor);
    if (peak.value.tag != VALUE_MISSING && peak.even)
        pen_write_whole(&pen, INK_FAINT, "   all channels are equal");
    if (peak.value.tag != VALUE_MISSING && !peak.even) {
        text_clear(&text);
        text_printf(&text, "   highest: channel %u with %s", channels[peak.channel],
                    spelled(picture, peak.value).text);
        const bool written = pen_write_whole(&pen, INK_HEADING, text_string(&text));
        text_clear(&text);
        append_excess(&text, ", ", peak.value, peak.mean, "the mean");
        if (written) pen_write_whole(&pen, INK_FAINT, text_string(&text));
    }
    text_done(&text);
}

/* The colours stretch over the range; bars from zero show how large the differences really are. */
static void draw_chart(const Picture *picture, Rect area)
{
    const size_t position = picture->viewport->cursor;
    const Peak peak = find_peak(picture, position);
    if (peak.value.tag == VALUE_MISSING || value_to_real(peak.value) <= 0 ||
        value_to_real(picture->heatmap->least) < 0)
        return;
    Pen pen = pen_at(picture->canvas, picture->cells_x, rect_take_top(&area, 1).y);
    pen_write(&pen, INK_FAINT, "the cursor's row, from zero");
    draw_channel_numbers(picture, rect_take_bottom(&area, 1).y);
    pen = pen_within(picture->canvas, 0, area.y, picture->cells_x - 1);
    pen_write_last(&pen, INK_FAINT, spelled(picture, peak.value).text);
    pen = pen_within(picture->canvas, 0, area.y + area.height - 1, picture->cells_x - 1);
    pen_write_last(&pen, INK_FAINT, "0");
    for (size_t i = picture->viewport->left; i < end_channel(picture); i++) {
        Value value;
        if (!channel_value(picture, position, i, &value) || value.tag == VALUE_MISSING) continue;
        const Rect bar = {channel_x(picture, i), area.y, MAX(picture->cell_width - 1, 1), area.height};
        draw_column(picture->canvas, bar, value_to_real(value) / value_to_real(peak.value),
                    (Ink)(INK_HEAT + heat_step(picture->heatmap, value)));
    }
}

void draw_heatmap(Grid *grid, const Result *result, const Page *page, const Viewport *viewport, bool focused)
{
    const Picture picture = lay_out(grid, result, page, viewport);
    const size_t rows = MIN(visible_rows(viewport), result->sheet.row_count - viewport->top);
    draw_channel_numbers(&picture, 0);
    Pen pen = pen_at(picture.canvas, channel_x(&picture, end_channel(&picture)) + 1, 0);
    if (pen.end - pen.x >= MARGIN_WIDTH - 1) pen_write(&pen, INK_FAINT, "highest");
    for (size_t row = 0; row < rows; row++) draw_row(&picture, viewport->top + row, focused);

    Rect rest = {0, 1 + (int)rows, viewport->area.width, viewport->area.height - 1 - (int)rows};
    if (rest.height > FOOTER_ROWS) rect_take_top(&rest, 1);
    draw_legend(&picture, rect_take_top(&rest, 1).y);
    draw_readout(&picture, rect_take_top(&rest, 1).y);
    rect_take_top(&rest, 1);
    if (rest.height >= LEAST_CHART_ROWS) draw_chart(&picture, rect_take_top(&rest, MOST_CHART_ROWS));
}
