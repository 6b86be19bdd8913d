/* What a panel's cursor is on, and how it moves. */
#include "panel.h"

#include <countertop/view/heatmap.h>

Value panel_value(const Panel *panel, const char *name)
{
    const Table *table = panel->result ? panel->result->sheet.table : NULL;
    const Column *column = table ? table_find(table, name) : NULL;
    Value value = value_missing();
    if (column)
        page_value(panel->page, panel->viewport.cursor, (size_t)(column - table->columns.items), &value);
    return value;
}

const char *panel_text(const Panel *panel, const char *name)
{
    const Value value = panel_value(panel, name);
    return value.tag == VALUE_TEXT ? value.text : NULL;
}

const char *panel_kernel(const Panel *panel)
{
    return panel_text(panel, standard_name(COLUMN_KERNEL));
}

static bool lists_dispatches(const Result *result)
{
    if (result->subject != SUBJECT_DISPATCHES) return false;
    return result->heatmap ? heatmap_is_by(&result->query, "dispatch") : !result_is_grouped(result);
}

DispatchKey panel_dispatch(const Panel *panel)
{
    if (!lists_dispatches(panel->result)) return (DispatchKey){panel_kernel(panel), NO_ROW};
    return (DispatchKey){panel_kernel(panel), sheet_row(&panel->result->sheet, panel->viewport.cursor),
                         panel_value(panel, standard_name(COLUMN_DISPATCH)),
                         panel_value(panel, standard_name(COLUMN_START))};
}

void panel_follow(Panel *panel, const DispatchKey *key)
{
    const Sheet *sheet = &panel->result->sheet;
    const Block *kernels = panel->result->kernels;
    for (size_t position = 0; kernels && position < kernels->rows; position++)
        if (kernels->cells[position].text == key->kernel) panel->viewport.cursor = position;
    if (key->row == NO_ROW || !lists_dispatches(panel->result)) return;
    size_t position = sheet->order ? 0 : key->row;
    while (position < sheet->row_count && sheet_row(sheet, position) != key->row) position++;
    if (position < sheet->row_count) panel->viewport.cursor = position;
}

bool panel_has_range(const Panel *panel)
{
    return panel->viewport.marked_from < panel->viewport.marked_to;
}

void panel_clear_range(Panel *panel)
{
    panel->is_marking = false;
    panel->viewport.marked_from = panel->viewport.marked_to = 0;
}

size_t panel_column(const Panel *panel)
{
    if (panel->class->surface == ON_HEATMAP)
        return panel->result->heatmap->first_column + panel->viewport.column;
    return panel->layout.order.items[panel->viewport.column];
}

void move_vertically(size_t *cursor, size_t count, size_t page, Motion motion)
{
    const size_t last = MAX(count, 1) - 1;
    const size_t step = motion == MOVE_PAGE_UP || motion == MOVE_PAGE_DOWN   ? MAX(page, 1)
                        : motion == MOVE_HALF_UP || motion == MOVE_HALF_DOWN ? MAX(page / 2, 1)
                                                                             : 1;
    if (motion == MOVE_FIRST || motion == MOVE_LAST) *cursor = motion == MOVE_FIRST ? 0 : last;
    if (motion == MOVE_UP || motion == MOVE_PAGE_UP || motion == MOVE_HALF_UP) *cursor -= MIN(step, *cursor);
    if (motion == MOVE_DOWN || motion == MOVE_PAGE_DOWN || motion == MOVE_HALF_DOWN)
        *cursor = MIN(*cursor + step, last);
}

void move_in_viewport(Viewport *viewport, size_t rows, size_t columns, Motion motion)
{
    move_vertically(&viewport->cursor, rows, (size_t)MAX(viewport->area.height - 1, 1), motion);
    if (motion == MOVE_LEFT && viewport->column > 0) viewport->column--;
    if (motion == MOVE_RIGHT && viewport->column + 1 < columns) viewport->column++;
    if (motion == MOVE_LEFTMOST || motion == MOVE_RIGHTMOST)
        viewport->column = motion == MOVE_LEFTMOST ? 0 : columns - 1;
}
