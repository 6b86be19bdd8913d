#include "table_layout.h"

#include <countertop/base/utf8.h>

enum { WIDEST_NAME = 64, WIDEST_TEXT = 48, DURATION_WIDTH = 7, FROZEN_PERCENT = 60 };

bool column_has_bar(const Column *column)
{
    return column->unit == UNIT_PERCENT && column_is(column, COLUMN_PERCENT);
}

static bool is_kernel(const Column *column)
{
    return column_is(column, COLUMN_KERNEL);
}

const char *cell_spelling(const Page *page, const Column *column, Value value, Label *label)
{
    if (value.tag == VALUE_MISSING) return "–";
    if (value.tag == VALUE_TEXT) return page->names ? abbreviation_of(page->names, value.text) : value.text;
    *label = label_number(value, column->unit, SHORTEN_LARGE);
    return label->text;
}

static uint32_t least_width(const Column *column)
{
    const size_t heading = utf8_width(column_heading(column)) +
                           (column->type == COLUMN_TEXT); /* a number's sort arrow goes in the gap */
    if (column_has_bar(column)) return (uint32_t)heading + 1 + BAR_WIDTH;
    return (uint32_t)MAX(heading, column->unit == UNIT_NANOSECONDS ? DURATION_WIDTH : 0);
}

static void place(TableLayout *layout, const Sheet *sheet, bool *placed, size_t index)
{
    const Column *column = &sheet->table->columns.items[index];
    if (placed[index] || (column->absent && index > 0)) return;
    placed[index] = true;
    ARRAY_PUSH(&layout->order, (uint32_t)index);
    ARRAY_PUSH(&layout->widths, least_width(column));
}

static bool is_meant(const Column *column, Span name, const char *leading)
{
    if (span_is(name, "?")) return !span_contains(span_of(leading), column->name);
    return span_is(name, column->derived ? "*" : column->name) ||
           (span_is(name, "+") && column->kind == KIND_COUNT);
}

void table_layout_init(TableLayout *layout, const Sheet *sheet, const TableStyle *style)
{
    *layout = (TableLayout){0};
    const ColumnArray *columns = &sheet->table->columns;
    bool *placed = memory_zeroed(columns->count, sizeof *placed);
    Span omitted = span_of(style->omitted ? style->omitted : "");
    for (Span name; span_next_word(&omitted, &name);)
        for (size_t i = 1; i < columns->count; i++) placed[i] |= span_is(name, columns->items[i].name);
    for (size_t i = 0; i < MAX(sheet->key_count, 1); i++) place(layout, sheet, placed, i);
    layout->frozen = layout->order.count;
    Span leading = span_of(style->leading);
    for (Span name; span_next_word(&leading, &name);)
        for (size_t i = 0; i < columns->count; i++)
            if (is_meant(&columns->items[i], name, style->leading)) place(layout, sheet, placed, i);
    for (size_t i = 0; i < columns->count; i++) place(layout, sheet, placed, i);
    free(placed);
}

static size_t widest_on_page(const Page *page, const Column *column, const Block *block)
{
    if (is_kernel(column) && page->names) return abbreviations_widest(page->names);
    size_t widest = 0;
    for (size_t row = 0; row < block->rows; row++) {
        Label label;
        const size_t width = utf8_width(span_of(cell_spelling(page, column, block_get(block, row), &label)));
        widest = MAX(widest, width);
    }
    return widest;
}

void table_layout_fit(TableLayout *layout, const Page *page)
{
    for (size_t i = 0; i < layout->order.count; i++) {
        const Column *column = &page->result->sheet.table->columns.items[layout->order.items[i]];
        const Block *block = page->blocks[layout->order.items[i]];
        if (!block) continue;
        size_t width = widest_on_page(page, column, block);
        const bool capped = column->type == COLUMN_TEXT && !is_kernel(column) && i + 1 < layout->order.count;
        if (capped) width = MIN(width, WIDEST_TEXT);
        const size_t floor = is_kernel(column) ? least_width(column) : layout->widths.items[i];
        layout->widths.items[i] = (uint32_t)MAX(width, floor);
    }
}

void table_layout_done(TableLayout *layout)
{
    free(layout->order.items);
    free(layout->widths.items);
    *layout = (TableLayout){0};
}

int table_column_width(const TableLayout *layout, const Viewport *viewport, const Sheet *sheet, size_t place)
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
    const int room = viewport->area.width - width_between(layout, viewport, sheet, 0, layout->frozen);
    while (viewport->left < viewport->column &&
           width_between(layout, viewport, sheet, viewport->left, viewport->column + 1) > room)
        viewport->left++;
    while (viewport->left > layout->frozen &&
           width_between(layout, viewport, sheet, viewport->left - 1, layout->order.count) <= room)
        viewport->left--;
}

PageRequest table_page_request(const Viewport *viewport, const Sheet *sheet, const TableStyle *style)
{
    enum { SPARE_ROWS = 3 };
    TableLayout narrowest;
    table_layout_init(&narrowest, sheet, style);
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
    for (uint32_t i = 0; style->omitted && i < sheet->table->columns.count; i++)
        ARRAY_PUSH(&request.columns, i);
    if (table_standard(sheet->table, COLUMN_KERNEL))
        request.name_width =
            (size_t)MAX(MIN(viewport->area.width * style->name_percent / 100, WIDEST_NAME), 1);
    table_layout_done(&narrowest);
    return request;
}
