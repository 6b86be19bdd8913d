#include <countertop/draw/record.h>

#include "table_layout.h"

#include <countertop/base/utf8.h>

enum { GAP = 2, WIDEST_NAME_PERCENT = 50, LEAST_VALUE_WIDTH = 12 };

/* Where the parts of every line lie. */
typedef struct Ruling {
    int name_width;
    int value_width;
} Ruling;

static const Column *column_at(const TablePicture *picture, size_t place)
{
    return &picture->sheet->table->columns.items[picture->layout->order.items[place]];
}

/* The lines measure different things, so each has a scale of its own. */
static const char *spelling_at(const TablePicture *picture, size_t place, Value *value, Label *label)
{
    const ColumnLook look = {.notation = {column_at(picture, place)->unit, .is_mixed = true}};
    return page_value(picture->page, 0, picture->layout->order.items[place], value)
               ? look_spelling(&look, picture->page, *value, label)
               : "…";
}

static Ruling rule_lines(const TablePicture *picture)
{
    Ruling ruling = {0, LEAST_VALUE_WIDTH};
    for (size_t place = 0; place < picture->layout->order.count; place++) {
        Value value;
        Label label;
        const int name = (int)utf8_width(column_heading(column_at(picture, place)));
        const int number = text_width(spelling_at(picture, place, &value, &label));
        ruling.name_width = MAX(ruling.name_width, name);
        if (column_at(picture, place)->type != COLUMN_TEXT)
            ruling.value_width = MAX(ruling.value_width, number);
    }
    ruling.name_width = MIN(ruling.name_width, picture->viewport->area.width * WIDEST_NAME_PERCENT / 100);
    return ruling;
}

static void draw_name(Canvas canvas, const TablePicture *picture, Ruling ruling, size_t place)
{
    const Column *column = column_at(picture, place);
    Ink ink = column->derived ? INK_DERIVED : INK_HEADING;
    if (place == picture->viewport->column) {
        ink = picture->focused ? INK_CURSOR_CELL : INK_CURSOR_IDLE;
        canvas_fill(canvas, 0, 0, canvas.area.width,
                    (Glyph){' ', picture->focused ? INK_CURSOR_ROW : INK_CURSOR_IDLE});
        if (picture->focused) canvas_put(canvas, 0, 0, (Glyph){' ', INK_CURSOR});
    }
    Pen pen = pen_within(canvas, 1, 0, ruling.name_width + 1);
    pen_span(&pen, ink, column_heading(column));
    if (column->unconfirmed) pen_write(&pen, INK_WARNING, DOUBT_MARK);
}

static Ink line_ink(const TablePicture *picture, size_t place, Ink plain)
{
    if (place != picture->viewport->column) return plain;
    return picture->focused ? INK_CURSOR_ROW : INK_CURSOR_IDLE;
}

static void draw_value(Canvas canvas, const TablePicture *picture, Ruling ruling, size_t place)
{
    const Column *column = column_at(picture, place);
    Value value = value_missing();
    Label label;
    const char *text = spelling_at(picture, place, &value, &label);
    const char *doubt = page_doubt(picture->page, 0, picture->layout->order.items[place]);
    const Ink faint = line_ink(picture, place, doubt ? INK_WARNING : INK_FAINT);
    const Ink ink = doubt || value.tag == VALUE_MISSING ? faint : line_ink(picture, place, INK_TEXT);
    Pen pen = pen_at(canvas, 1 + ruling.name_width + GAP + MAX(ruling.value_width - text_width(text), 0), 0);
    if (column->type == COLUMN_TEXT)
        pen_write(&pen, ink, text);
    else if (!pen_write_whole(&pen, ink, text))
        return;
    if (!doubt && !column->meaning) return;
    pen_write(&pen, ink, doubt ? DOUBT_MARK "  " : "   ");
    pen_write(&pen, faint, doubt ? doubt : column->meaning);
}

void draw_record(Grid *grid, const TablePicture *picture)
{
    const Viewport *viewport = picture->viewport;
    const Ruling ruling = rule_lines(picture);
    const size_t end =
        MIN(viewport->left + (size_t)MAX(viewport->area.height, 0), picture->layout->order.count);
    Rect rest = viewport->area;
    for (size_t place = viewport->left; place < end; place++) {
        const Canvas line = {grid, rect_take_top(&rest, 1)};
        draw_name(line, picture, ruling, place);
        draw_value(line, picture, ruling, place);
    }
}
