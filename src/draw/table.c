#include "table_layout.h"

#include <countertop/draw/legend.h>
#include <countertop/view/balance.h>

enum { GUTTER = 1, COLUMN_GAP = 2, WIDEST_NAME = 64, FROZEN_PERCENT = 60 };

const char *cell_spelling(const Page *page, const Column *column, Value value, Label *label)
{
    const Magnitudes *magnitudes = &page->magnitudes[column - page->result->sheet.table->columns.items];
    return look_spelling(&(ColumnLook){.notation = notation_for(column, magnitudes)}, page, value, label);
}

/* A column's width in this viewport: frozen ones leave room for others, and none is wider than the screen. */
static int table_column_width(const TableLayout *layout, const Viewport *viewport, const Sheet *sheet,
                              size_t place)
{
    const int width = (int)layout->widths.items[place];
    if (sheet->table->columns.items[layout->order.items[place]].type != COLUMN_TEXT) return width;
    const int share =
        place < layout->frozen ? viewport->area.width * FROZEN_PERCENT / 100 : viewport->area.width;
    return MIN(width, share);
}

static int width_between(const TableLayout *layout, const Viewport *viewport, const Sheet *sheet,
                         size_t first, size_t end)
{
    int width = 0;
    for (size_t i = first; i < end && width <= viewport->area.width; i++)
        width += table_column_width(layout, viewport, sheet, i) + COLUMN_GAP;
    return width;
}

static size_t visible_rows(const Viewport *viewport)
{
    return (size_t)MAX(viewport->area.height - 1, 0);
}

void table_scroll(Viewport *viewport, const Sheet *sheet, const TableLayout *layout)
{
    keep_in_view(&viewport->cursor, &viewport->top, sheet->row_count, visible_rows(viewport));
    viewport->column = MIN(viewport->column, layout->order.count - 1);
    viewport->left = MAX(MIN(viewport->left, viewport->column), layout->frozen);
    const int room =
        viewport->area.width - GUTTER - width_between(layout, viewport, sheet, 0, layout->frozen);
    while (viewport->left < viewport->column &&
           width_between(layout, viewport, sheet, viewport->left, viewport->column + 1) > room)
        viewport->left++;
    while (viewport->left > layout->frozen &&
           width_between(layout, viewport, sheet, viewport->left - 1, layout->order.count) <= room)
        viewport->left--;
}

PageRequest table_page_request(const Viewport *viewport, const Result *result, const TableStyle *style)
{
    enum { SPARE_ROWS = 3 };
    const Sheet *sheet = &result->sheet;
    TableLayout narrowest;
    table_layout_init(&narrowest, result, style, viewport);
    Viewport rows = *viewport;
    keep_in_view(&rows.cursor, &rows.top, sheet->row_count, visible_rows(viewport));
    const size_t shown = MIN(visible_rows(viewport), sheet->row_count - rows.top);
    PageRequest request = {.spare_above = MIN(rows.top, SPARE_ROWS),
                           .spare_below = MIN(sheet->row_count - rows.top - shown, SPARE_ROWS)};
    request.first = rows.top - request.spare_above;
    request.rows = request.spare_above + shown + request.spare_below;
    int used = 0;
    for (size_t i = 0; i < narrowest.order.count && (used < viewport->area.width || style->reads_all); i++) {
        if (i >= narrowest.frozen && i < viewport->left && !style->reads_all) continue;
        ARRAY_PUSH(&request.columns, narrowest.order.items[i]);
        used += (int)narrowest.widths.items[i] + COLUMN_GAP;
    }
    for (uint32_t i = 0; i < sheet->table->columns.count; i++) {
        const Column *column = &sheet->table->columns.items[i];
        const bool is_wanted =
            style->omitted ||
            (!column->absent && (i < sheet->key_count || column_is_listed(column, style->trailing)));
        if (is_wanted) ARRAY_PUSH(&request.columns, i);
    }
    if (table_names_kernels(sheet->table))
        request.name_width =
            (size_t)MAX(MIN(viewport->area.width * style->name_percent / 100, WIDEST_NAME), 1);
    table_layout_done(&narrowest);
    return request;
}

/* One column as it lies on screen. */
typedef struct Strip {
    size_t place; /* in the layout's order */
    size_t index; /* in the sheet */
    const Column *column;
    const ColumnLook *look;
    int x;
    int width;
} Strip;

static int width_without_bar(const Strip *strip)
{
    return strip->width - (strip->look->has_bar ? BAR_WIDTH + 1 : 0);
}

static Ink row_ink(const TablePicture *picture, size_t position, Ink plain)
{
    if (position == picture->viewport->cursor) return picture->focused ? INK_CURSOR_ROW : INK_CURSOR_IDLE;
    return picture->is_marked(picture->context, position) ? INK_MARK : plain;
}

static void draw_heading(Canvas canvas, const TablePicture *picture, const Strip *strip)
{
    const Sheet *sheet = picture->sheet;
    const bool sorted = sheet->sort_column && span_is(span_of(sheet->sort_column), strip->column->name);
    /* In ASCII, a v would read as part of the name. */
    const char *const arrows[2][2] = {{"▲", "▼"}, {"+", "-"}};
    const char *arrow = sorted ? arrows[canvas.grid->ascii][sheet->descending] : "";
    const Ink ink = picture->focused && strip->place == picture->viewport->column ? INK_ACCENT
                    : strip->column->derived                                      ? INK_DERIVED
                                                                                  : INK_HEADING;
    const Span heading = column_heading(strip->column);
    const bool is_text = strip->column->type == COLUMN_TEXT;
    Text text = {0};
    text_printf(&text, "%s%.*s%s", is_text ? "" : arrow, (int)heading.length, heading.bytes,
                is_text ? arrow : "");
    Pen pen = pen_within(canvas, strip->x, 0, width_without_bar(strip));
    pen.x -= sorted && !is_text;
    if (is_text || !pen_write_last(&pen, ink, text_string(&text))) pen_write(&pen, ink, text_string(&text));
    if (strip->column->unconfirmed)
        canvas_put(canvas, strip->x + width_without_bar(strip), 0, (Glyph){'?', INK_WARNING});
    text_done(&text);
}

static void draw_share(Canvas canvas, const TablePicture *picture, const Strip *strip, size_t position,
                       Value share)
{
    const int y = 1 + (int)(position - picture->viewport->top);
    const int x = strip->x + strip->width - BAR_WIDTH;
    Value name;
    const bool named = page_value(picture->page, position, 0, &name) && name.tag == VALUE_TEXT;
    const ColumnSurvey *survey = result_survey(picture->page->result, strip->index);
    const Value longest = picture->page->result->longest_percent;
    if (!value_is_number(share)) return;
    if (survey)
        draw_meter(canvas, (Rect){x, y, BAR_WIDTH, 1}, value_to_real(share) / survey->magnitudes.most,
                   INK_BAR, INK_RULE);
    else if (value_is_number(longest))
        draw_bar(canvas, x, y, BAR_WIDTH, value_to_real(share) / value_to_real(longest),
                 named ? kernel_ink(picture->page->result->legend, name.text) : INK_BAR);
}

static bool is_outlier(const TablePicture *picture, const Strip *strip, size_t position, Value value)
{
    const Balance *balance =
        value_is_number(value) ? balance_at(picture->page->result, position, strip->index) : NULL;
    return balance && (value_to_real(value) < balance->low || value_to_real(value) > balance->high);
}

/* The words that judge a row have a colour. */
static Ink plain_ink(const Column *column, Value value)
{
    static const struct {
        const char *column;
        const char *word;
        Ink ink;
    } words[] = {{"verdict", "slower", INK_ERROR},     {"verdict", "faster", INK_SUCCESS},
                 {"verdict", "same", INK_FAINT},       {"verdict", "too few", INK_FAINT},
                 {"verdict", "unclear", INK_FAINT},    {"outcome", "worse", INK_ERROR},
                 {"outcome", "better", INK_SUCCESS},   {"verdict", "new", INK_WARNING},
                 {"verdict", "gone", INK_WARNING},     {"outlier", "high", INK_ERROR},
                 {"outlier", "low", INK_WARNING},      {"severity", "high", INK_ERROR},
                 {"severity", "medium", INK_WARNING},  {"severity", "data", INK_DERIVED},
                 {"severity", "not judged", INK_FAINT}};
    for (size_t i = 0; value.tag == VALUE_TEXT && i < COUNT_OF(words); i++)
        if (strcmp(column->name, words[i].column) == 0 && strcmp(value.text, words[i].word) == 0)
            return words[i].ink;
    return value.tag == VALUE_MISSING ? INK_FAINT : INK_TEXT;
}

static void draw_cell(Canvas canvas, const TablePicture *picture, const Strip *strip, size_t position)
{
    const int y = 1 + (int)(position - picture->viewport->top);
    Value value = value_missing();
    const bool known = page_value(picture->page, position, strip->index, &value);
    const bool stands_out = is_outlier(picture, strip, position, value);
    const bool in_doubt = page_doubt(picture->page, position, strip->index) != NULL;
    Ink ink =
        row_ink(picture, position, stands_out || in_doubt ? INK_WARNING : plain_ink(strip->column, value));
    if (stands_out || in_doubt)
        canvas_put(canvas, strip->x + width_without_bar(strip), y,
                   (Glyph){in_doubt ? (uint8_t)DOUBT_MARK[0] : '!', (uint8_t)ink});
    const int width = width_without_bar(strip);
    if (ink == INK_CURSOR_ROW && strip->place == picture->viewport->column) {
        ink = INK_CURSOR_CELL;
        canvas_fill(canvas, strip->x, y, width, (Glyph){' ', INK_CURSOR_CELL});
    }
    Label label;
    const char *text = known ? look_spelling(strip->look, picture->page, value, &label) : "…";
    Pen pen = pen_within(canvas, strip->x, y, width);
    if (strip->column->type == COLUMN_TEXT)
        pen_write(&pen, ink, text);
    else
        pen_write_last(&pen, ink, text);
    if (known && strip->look->has_bar) draw_share(canvas, picture, strip, position, value);
}

static size_t end_position(const TablePicture *picture)
{
    const Viewport *viewport = picture->viewport;
    return MIN(viewport->top + (size_t)MAX(viewport->area.height - 1, 0), picture->sheet->row_count);
}

static void draw_rows_behind(Canvas canvas, const TablePicture *picture)
{
    for (size_t position = picture->viewport->top; position < end_position(picture); position++) {
        const int y = 1 + (int)(position - picture->viewport->top);
        const Ink ink = row_ink(picture, position, INK_TEXT);
        if (position == picture->viewport->cursor)
            canvas_fill(canvas, 0, y, canvas.area.width, (Glyph){' ', (uint8_t)ink});
        const uint32_t mark = picture->is_marked(picture->context, position) ? U'●' : ' ';
        canvas_put(canvas, 0, y, (Glyph){mark, (uint8_t)(ink == INK_CURSOR_ROW ? INK_CURSOR : ink)});
    }
}

static void draw_rows(Canvas canvas, const TablePicture *picture, const Strip *strip)
{
    draw_heading(canvas, picture, strip);
    for (size_t position = picture->viewport->top; position < end_position(picture); position++)
        draw_cell(canvas, picture, strip, position);
}

typedef void StripDrawer(Canvas canvas, const TablePicture *picture, const Strip *strip);

/* Draws each column that is in view, and returns whether more lie to the right. Text may be cut short, but a
 * number is whole or not there. The last two cells are for the mark that says so, and a space before it. */
static bool draw_strips(Canvas canvas, const TablePicture *picture, StripDrawer *draw)
{
    enum { LEAST_CUT_TEXT = 10 };
    const TableLayout *layout = picture->layout;
    const Viewport *viewport = picture->viewport;
    int x = GUTTER;
    for (size_t place = 0; place < layout->order.count;
         place = place + 1 == layout->frozen ? viewport->left : place + 1) {
        const size_t index = layout->order.items[place];
        Strip strip = {place,
                       index,
                       &picture->sheet->table->columns.items[index],
                       &layout->looks.items[place],
                       x,
                       table_column_width(layout, viewport, picture->sheet, place)};
        const int room = canvas.area.width - x - (place + 1 < layout->order.count ? 2 : 1);
        const bool is_cut = strip.width > room;
        if (is_cut) strip.width = room;
        if (!is_cut || (strip.column->type == COLUMN_TEXT && room >= LEAST_CUT_TEXT))
            draw(canvas, picture, &strip);
        if (is_cut) return true;
        x += strip.width + COLUMN_GAP;
    }
    return false;
}

void draw_table(Grid *grid, const TablePicture *picture)
{
    const TableLayout *layout = picture->layout;
    const Viewport *viewport = picture->viewport;
    const Canvas canvas = {grid, viewport->area};
    draw_rows_behind(canvas, picture);
    if (draw_strips(canvas, picture, draw_rows))
        canvas_put(canvas, canvas.area.width - 1, 0, (Glyph){U'›', INK_ACCENT});
    if (viewport->left <= layout->frozen) return;
    /* The mark keeps its distance from the keys, unless a sort arrow has its place. */
    const int x = GUTTER + width_between(layout, viewport, picture->sheet, 0, layout->frozen) - 1;
    canvas_put(canvas, x - (canvas_get(canvas, x, 0).character != ' '), 0, (Glyph){U'‹', INK_ACCENT});
}

static void draw_total(Canvas canvas, const TablePicture *picture, const Strip *strip)
{
    Block *const *totals = picture->page->result->totals;
    Pen pen = pen_within(canvas, strip->x, 0, width_without_bar(strip));
    if (strip->place == 0) pen_write(&pen, INK_HEADING, TOTAL_LABEL);
    if (strip->place == 0 || !totals[strip->index] || !picture->page->blocks[strip->index]) return;
    const bool in_doubt = doubt_at(totals[picture->sheet->table->columns.count + strip->index], 0) != NULL;
    Label label;
    pen_write_last(&pen, in_doubt ? INK_WARNING : INK_HEADING,
                   look_spelling(strip->look, picture->page, block_get(totals[strip->index], 0), &label));
    if (in_doubt)
        canvas_put(canvas, strip->x + width_without_bar(strip), 0,
                   (Glyph){(uint8_t)DOUBT_MARK[0], INK_WARNING});
}

void draw_table_totals(Grid *grid, const TablePicture *picture, int y)
{
    const Rect area = picture->viewport->area;
    draw_strips((Canvas){grid, {area.x, y, area.width, 1}}, picture, draw_total);
}

void table_point(Viewport *viewport, const Sheet *sheet, const TableLayout *layout, int x, int y)
{
    if (y > 0 && viewport->top + (size_t)y <= sheet->row_count)
        viewport->cursor = viewport->top + (size_t)y - 1;
    int end = GUTTER;
    for (size_t place = 0; place < layout->order.count;
         place = place + 1 == layout->frozen ? viewport->left : place + 1) {
        end += table_column_width(layout, viewport, sheet, place);
        if (x <= end) {
            viewport->column = place;
            return;
        }
        end += COLUMN_GAP;
    }
}
