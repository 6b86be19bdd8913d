/* The order, widths and notations of a table's columns. */
#include "table_layout.h"

#include <countertop/base/utf8.h>

enum { WIDEST_TEXT = 48, DURATION_WIDTH = 7, LEAST_WIDE_TABLE = 110, MOST_BARS = 2 };

static bool is_kernel(const Column *column)
{
    return column_names_kernels(column);
}

static size_t bar_room(const ColumnLook *look)
{
    return look->has_bar ? 1 + BAR_WIDTH : 0;
}

static uint32_t least_width(const Column *column, const ColumnLook *look)
{
    /* A number's sort arrow goes in the gap. */
    const size_t heading = utf8_width(column_heading(column)) + (column->type == COLUMN_TEXT);
    return (uint32_t)(MAX(heading, column->unit == UNIT_NANOSECONDS ? DURATION_WIDTH : 0) + bar_room(look));
}

static bool is_meant(const Column *column, Span name, const char *list)
{
    if (span_is(name, "?")) return !span_contains(span_of(list), column->name);
    return span_is(name, column->derived ? "*" : column->name) ||
           (span_is(name, "+") && column->kind == KIND_COUNT);
}

bool column_is_listed(const Column *column, const char *list)
{
    return list && span_is_among(span_of(column->name), list);
}

typedef enum Standing { STANDS_IN_LINE, STANDS_LAST, STANDS_ASIDE, STANDS_NOWHERE } Standing;

typedef struct Placing {
    TableLayout *layout;
    const ColumnArray *columns;
    Standing *standings; /* by column; a column that has its place stands nowhere else */
} Placing;

/* A column that says the same in every row steps aside, unless the user asked for it. With one row, only an
 * empty one does, and a kernel's name, which the title has. */
static bool steps_aside(const Result *result, size_t index)
{
    const Column *column = &result->sheet.table->columns.items[index];
    const ColumnSurvey *survey = result_survey(result, index);
    if (!survey || survey->varies || column->derived || result->query.columns || result->query.column_pattern)
        return false;
    return survey->first.tag == VALUE_MISSING || is_kernel(column) ||
           (result->sheet.row_count > 1 && !column_is(column, COLUMN_DURATION));
}

static Standing standing_of(const Result *result, const TableStyle *style, size_t index)
{
    const Column *column = &result->sheet.table->columns.items[index];
    if (index == 0) return STANDS_IN_LINE;
    if (column->absent || column_is_listed(column, style->omitted)) return STANDS_NOWHERE;
    if (steps_aside(result, index)) return STANDS_ASIDE;
    return !result->query.columns && column_is_listed(column, style->trailing) ? STANDS_LAST : STANDS_IN_LINE;
}

static void place_column(Placing *placing, size_t index, Standing standing)
{
    if (placing->standings[index] != standing) return;
    placing->standings[index] = STANDS_NOWHERE;
    const Column *column = &placing->columns->items[index];
    const ColumnLook look = {.notation = {column->unit},
                             .has_bar = column->unit == UNIT_PERCENT && column_is(column, COLUMN_PERCENT)};
    ARRAY_PUSH(&placing->layout->order, (uint32_t)index);
    ARRAY_PUSH(&placing->layout->looks, look);
}

static void place_all(Placing *placing, Standing standing)
{
    for (size_t i = 0; i < placing->columns->count; i++) place_column(placing, i, standing);
}

static void give_bar(TableLayout *layout, const Result *result, const char *list)
{
    size_t bars = 0;
    Span rest = span_of(list);
    for (Span name; span_next_word(&rest, &name);) {
        for (size_t place = layout->frozen; place < layout->first_aside; place++) {
            const size_t index = layout->order.items[place];
            const ColumnSurvey *survey = result_survey(result, index);
            if (!survey || !survey->varies || survey->magnitudes.most == 0 || survey->magnitudes.lowest < 0 ||
                !is_meant(&result->sheet.table->columns.items[index], name, list))
                continue;
            bars += !layout->looks.items[place].has_bar;
            layout->looks.items[place].has_bar = true;
            if (bars == MOST_BARS) return;
        }
    }
}

static TableLayout empty_layout(const TableStyle *style, const Viewport *viewport)
{
    return (TableLayout){.is_wide = style->wide_leading && viewport->area.width >= LEAST_WIDE_TABLE,
                         .key_room = (size_t)MAX(viewport->area.width * style->key_percent / 100, 0)};
}

bool table_layout_is_outdated(const TableLayout *layout, const TableStyle *style, const Viewport *viewport)
{
    const TableLayout wanted = empty_layout(style, viewport);
    return layout->is_wide != wanted.is_wide || layout->key_room != wanted.key_room;
}

void table_layout_init(TableLayout *layout, const Result *result, const TableStyle *style,
                       const Viewport *viewport)
{
    *layout = empty_layout(style, viewport);
    const ColumnArray *columns = &result->sheet.table->columns;
    Placing placing = {layout, columns, memory_new(columns->count, sizeof(Standing))};
    for (size_t i = 0; i < columns->count; i++) placing.standings[i] = standing_of(result, style, i);
    for (size_t i = 0; i < MAX(result->sheet.key_count, 1); i++) place_column(&placing, i, STANDS_IN_LINE);
    layout->frozen = layout->order.count;
    const char *names = layout->is_wide ? style->wide_leading : style->leading;
    if (!names) names = "";
    Span leading = span_of(names);
    for (Span name; span_next_word(&leading, &name);)
        for (size_t i = 0; i < columns->count; i++)
            if (is_meant(&columns->items[i], name, names)) place_column(&placing, i, STANDS_IN_LINE);
    place_all(&placing, STANDS_IN_LINE);
    place_all(&placing, STANDS_LAST);
    layout->first_aside = layout->order.count;
    place_all(&placing, STANDS_ASIDE);
    free(placing.standings);
    if (style->bars) give_bar(layout, result, style->bars);
    for (size_t i = 0; i < layout->order.count; i++)
        ARRAY_PUSH(&layout->widths,
                   least_width(&columns->items[layout->order.items[i]], &layout->looks.items[i]));
}

const char *look_spelling(const ColumnLook *look, const Page *page, Value value, Label *label)
{
    if (value.tag == VALUE_MISSING) return "–";
    if (value.tag == VALUE_TEXT) return page->names ? abbreviation_of(page->names, value.text) : value.text;
    *label = notation_label(&look->notation, value);
    return label->text;
}

static size_t widest_in(const Block *block, const ColumnLook *look, const Page *page)
{
    size_t widest = 0;
    for (size_t row = 0; block && row < block->rows; row++) {
        Label label;
        const size_t width = utf8_width(span_of(look_spelling(look, page, block_get(block, row), &label)));
        widest = MAX(widest, width);
    }
    return widest;
}

static size_t widest_cell(const Page *page, size_t index, const ColumnLook *look)
{
    const Result *result = page->result;
    if (is_kernel(&result->sheet.table->columns.items[index]) && page->names)
        return abbreviations_widest(page->names);
    const size_t possible = notation_width(&look->notation, &look->magnitudes);
    const size_t seen = widest_in(page->blocks[index], look, page);
    const size_t total = !result->totals ? 0
                         : index == 0    ? strlen(TOTAL_LABEL)
                                         : widest_in(result->totals[index], look, page);
    return MAX(MAX(possible, seen), total);
}

void table_layout_fit(TableLayout *layout, const Page *page)
{
    for (size_t i = 0; i < layout->order.count; i++) {
        const size_t index = layout->order.items[i];
        const Column *column = &page->result->sheet.table->columns.items[index];
        ColumnLook *look = &layout->looks.items[i];
        if (!page->blocks[index]) continue;
        magnitudes_merge(&look->magnitudes, &page->magnitudes[index]);
        look->notation = notation_for(column, &look->magnitudes);
        size_t width = widest_cell(page, index, look) + bar_room(look);
        const bool capped = column->type == COLUMN_TEXT && !is_kernel(column) && !layout->is_wide &&
                            i + 1 < layout->first_aside;
        if (capped)
            width = MIN(width, layout->key_room > 0 && i < layout->frozen ? layout->key_room / layout->frozen
                                                                          : WIDEST_TEXT);
        const size_t floor = is_kernel(column) ? least_width(column, look) : layout->widths.items[i];
        layout->widths.items[i] = (uint32_t)MAX(width, floor);
    }
}

void table_layout_done(TableLayout *layout)
{
    free(layout->order.items);
    free(layout->widths.items);
    free(layout->looks.items);
    *layout = (TableLayout){0};
}
