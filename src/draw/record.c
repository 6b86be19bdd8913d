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

static void draw_line(Canvas canvas, const TablePicture *picture, Ruling ruling, size_t place)
{
    const Column *column = column_at(picture, place);
    const int y = (int)(place - picture->viewport->left);
    const bool has_cursor = place == picture->viewport->column;
    const Ink cursor = picture->focused ? INK_CURSOR_ROW : INK_CURSOR_IDLE;
    if (has_cursor) canvas_fill(canvas, 0, y, canvas.area.width, (Glyph){' ', (uint8_t)cursor});
    if (has_cursor && picture->focused) canvas_put(canvas, 0, y, (Glyph){' ', INK_CURSOR});
    Pen pen = pen_within(canvas, 1, y, ruling.name_width + 1);
    pen_span(&pen,
             has_cursor        ? (picture->focused ? INK_CURSOR_CELL : cursor)
             : column->derived ? INK_DERIVED
                               : INK_HEADING,
             column_heading(column));
    if (column->unconfirmed) pen_write(&pen, INK_WARNING, DOUBT_MARK);

    Value value = value_missing();
    Label label;
    const char *text = spelling_at(picture, place, &value, &label);
    const char *doubt = page_doubt(picture->page, 0, picture->layout->order.items[place]);
    const Ink ink = has_cursor                   ? cursor
                    : doubt                      ? INK_WARNING
                    : value.tag == VALUE_MISSING ? INK_FAINT
                                                 : INK_TEXT;
    pen = pen_at(canvas, 1 + ruling.name_width + GAP + MAX(ruling.value_width - text_width(text), 0), y);
    if (column->type == COLUMN_TEXT)
        pen_write(&pen, ink, text);
    else if (!pen_write_whole(&pen, ink, text))
        return;
    pen_write(&pen, ink, doubt ? DOUBT_MARK "  " : "   ");
    if (doubt || column->meaning)
        pen_write(&pen,
                  has_cursor ? cursor
                  : doubt    ? INK_WARNING
                             : INK_FAINT,
                  doubt ? doubt : column->meaning);
}

void draw_record(Grid *grid, const TablePicture *picture)
{
    const Viewport *viewport = picture->viewport;
    const Ruling ruling = rule_lines(picture);
    const size_t end =
        MIN(viewport->left + (size_t)MAX(viewport->area.height, 0), picture->layout->order.count);
    for (size_t place = viewport->left; place < end; place++)
        draw_line((Canvas){grid, viewport->area}, picture, ruling, place);
}
