#include "table_layout.h"

#include <countertop/view/balance.h>

/* One column as it lies on screen. */
typedef struct Strip {
    size_t place; /* in the layout's order */
    size_t index; /* in the sheet */
    const Column *column;
    int x;
    int width;
} Strip;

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
    Pen pen =
        pen_within(canvas, strip->x, 0, strip->width - (column_has_bar(strip->column) ? BAR_WIDTH + 1 : 0));
    pen.x -= sorted && !is_text;
    if (is_text || !pen_write_last(&pen, ink, text_string(&text))) pen_write(&pen, ink, text_string(&text));
    if (strip->column->unconfirmed) canvas_put(canvas, strip->x + strip->width, 0, (Glyph){'?', INK_WARNING});
    text_done(&text);
}

static void draw_share(Canvas canvas, const TablePicture *picture, const Strip *strip, size_t position,
                       Value share)
{
    const int y = 1 + (int)(position - picture->viewport->top);
    const int x = strip->x + strip->width - BAR_WIDTH;
    Value name;
    const bool named = page_value(picture->page, position, 0, &name) && name.tag == VALUE_TEXT;
    const Value longest = picture->page->result->longest_percent;
    if (value_is_number(share) && value_is_number(longest))
        draw_bar(canvas, x, y, BAR_WIDTH, value_to_real(share) / value_to_real(longest),
                 named ? kernel_ink(name.text) : INK_BAR);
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
        canvas_put(canvas, strip->x + strip->width, y,
                   (Glyph){in_doubt ? (uint8_t)DOUBT_MARK[0] : '!', (uint8_t)ink});
    const int width = strip->width - (column_has_bar(strip->column) ? BAR_WIDTH + 1 : 0);
    if (ink == INK_CURSOR_ROW && strip->place == picture->viewport->column) {
        ink = INK_CURSOR_CELL;
        canvas_fill(canvas, strip->x, y, width, (Glyph){' ', INK_CURSOR_CELL});
    }
    Label label;
    const char *text = known ? cell_spelling(picture->page, strip->column, value, &label) : "…";
    Pen pen = pen_within(canvas, strip->x, y, width);
    if (strip->column->type == COLUMN_TEXT)
        pen_write(&pen, ink, text);
    else
        pen_write_last(&pen, ink, text);
    if (known && column_has_bar(strip->column)) draw_share(canvas, picture, strip, position, value);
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

void draw_table(Grid *grid, const TablePicture *picture)
{
    enum { LEAST_CUT_TEXT = 10 };
    const TableLayout *layout = picture->layout;
    const Viewport *viewport = picture->viewport;
    const Canvas canvas = {grid, viewport->area};
    draw_rows_behind(canvas, picture);
    int x = GUTTER;
    for (size_t place = 0; place < layout->order.count;
         place = place + 1 == layout->frozen ? viewport->left : place + 1) {
        const size_t index = layout->order.items[place];
        Strip strip = {place, index, &picture->sheet->table->columns.items[index], x,
                       table_column_width(layout, viewport, picture->sheet, place)};
        const int room = canvas.area.width - 1 - x;
        if (place == viewport->left && place > layout->frozen)
            canvas_put(canvas, x - COLUMN_GAP, 0, (Glyph){U'‹', INK_ACCENT});
        if (strip.width > room) {
            canvas_put(canvas, canvas.area.width - 1, 0, (Glyph){U'›', INK_ACCENT});
            if (strip.column->type != COLUMN_TEXT || room < LEAST_CUT_TEXT) break;
            strip.width = room;
        }
        draw_heading(canvas, picture, &strip);
        for (size_t position = viewport->top; position < end_position(picture); position++)
            draw_cell(canvas, picture, &strip, position);
        x += strip.width + COLUMN_GAP;
    }
}
