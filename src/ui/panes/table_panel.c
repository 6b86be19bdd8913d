#include "table_panel.h"

#include "explorer_state.h"

PageRequest table_panel_request(const PanelClass *class, const Result *result, const Viewport *viewport)
{
    return table_page_request(viewport, result, &class->style);
}

static const char *name_at(const Panel *panel, size_t place)
{
    return panel->result->sheet.table->columns.items[panel->layout.order.items[place]].name;
}

/* A standard column such as `grid` is listed under the name that the file gives it. */
static const char *name_in_sheet(const Result *result, const char *name)
{
    const Table *table = result->subject < SUBJECT_COUNT ? result->profile->tables[result->subject] : NULL;
    const Column *own = table && !table_find(result->sheet.table, name) ? table_find(table, name) : NULL;
    for (size_t i = 0; own && i < table->columns.count; i++) {
        const Column *column = &table->columns.items[i];
        if (!column->hidden && column->source == own->source && column->field == own->field)
            return column->name;
    }
    return name;
}

static void seek_row(Panel *panel)
{
    const Sheet *sheet = &panel->result->sheet;
    if (panel->sought_row == NO_ROW || result_is_grouped(panel->result)) return;
    for (size_t position = 0; position < sheet->row_count; position++)
        if (sheet_row(sheet, position) == panel->sought_row) panel->viewport.cursor = position;
}

/* Columns keep their widths, and the cursor its column unless that steps aside, from one result to the next.
 */
void table_panel_adopt(Panel *panel, const Result *previous)
{
    TableLayout old = panel->layout;
    table_layout_init(&panel->layout, panel->result, &panel->class->style, &panel->viewport);
    const char *wanted = panel->column_name ? name_in_sheet(panel->result, panel->column_name)
                                            : panel->result->sheet.sort_column;
    for (size_t i = 0; i < panel->layout.order.count; i++) {
        if (previous && i < old.order.count &&
            old.looks.items[i].has_bar == panel->layout.looks.items[i].has_bar &&
            strcmp(previous->sheet.table->columns.items[old.order.items[i]].name, name_at(panel, i)) == 0)
            panel->layout.widths.items[i] = old.widths.items[i];
        const bool has_left =
            previous && panel->viewport.column < old.first_aside && i >= panel->layout.first_aside;
        if (wanted && !has_left && span_is(span_of(wanted), name_at(panel, i))) panel->viewport.column = i;
    }
    table_layout_done(&old);
    seek_row(panel);
    panel->sought_row = NO_ROW;
    /* Marks identify rows by their keys, so they mean nothing once the grouping has changed. */
    if (previous &&
        (previous->query.by != panel->result->query.by ||
         (result_is_grouped(previous) && previous->sheet.key_count != panel->result->sheet.key_count)))
        panel->marks.count = 0;
}

static bool has_totals(const Panel *panel)
{
    enum { LEAST_HEIGHT = 6 };
    return panel->result->totals && panel->area.height >= LEAST_HEIGHT;
}

void table_panel_scroll(Panel *panel)
{
    if (table_layout_is_outdated(&panel->layout, &panel->class->style, &panel->viewport)) {
        table_panel_adopt(panel, NULL);
        table_layout_fit(&panel->layout, panel->page);
    }
    rect_take_bottom(&panel->viewport.area, has_totals(panel));
    table_scroll(&panel->viewport, &panel->result->sheet, &panel->layout);
}

void table_panel_drop_detail(Panel *panel)
{
    panel->viewport.area.height = MAX(panel->area.y + panel->area.height - panel->viewport.area.y, 0);
}

void table_panel_go_to_column(Panel *panel, size_t place)
{
    panel->viewport.column = place;
    panel->column_name = name_at(panel, place);
}

void table_panel_move(Panel *panel, Motion motion)
{
    const size_t column = panel->viewport.column;
    move_in_viewport(&panel->viewport, panel->result->sheet.row_count, panel->layout.order.count, motion);
    if (panel->viewport.column != column) panel->column_name = name_at(panel, panel->viewport.column);
}

void table_panel_click(Panel *panel, int x, int y)
{
    table_point(&panel->viewport, &panel->result->sheet, &panel->layout, x, y);
    panel->column_name = name_at(panel, panel->viewport.column);
}

size_t table_panel_column(const Panel *panel)
{
    return panel->layout.order.items[panel->viewport.column];
}

void table_panel_show_finding(Panel *panel, const FindingTarget *target, Query *choices)
{
    /* A finding is about one kernel or run, which a group would hide. */
    choices->by = NULL;
    if (target->sort) choices->sort = target->sort;
    panel->sought_row = target->row;
    if (target->sort) panel->viewport.cursor = 0;
    panel->column_name = target->column;
    if (panel->result && query_equals(choices, &panel->settled)) table_panel_adopt(panel, panel->result);
}

void table_panel_next_root(Explorer *explorer, Panel *panel)
{
    (void)panel;
    Workspace *workspace = explorer_workspace(explorer);
    if (workspace->other_roots[workspace->focus].count > 0)
        workspace_next_root(workspace);
    else
        explorer_say(explorer, INK_FAINT, "This pane has no other rows to switch to");
}

uint64_t row_identity(const Result *result, Block *const *keys, size_t index, size_t position)
{
    if (!result_is_grouped(result) || result->sheet.key_count == 0)
        return sheet_row(&result->sheet, position);
    uint64_t identity = 0;
    for (size_t i = 0; i < result->sheet.key_count; i++) {
        const uint8_t tag = keys[i] ? keys[i]->tags[index] : VALUE_MISSING;
        identity = hash_mix(hash_mix(identity, tag),
                            tag == VALUE_MISSING ? 0 : (uint64_t)keys[i]->cells[index].integer);
    }
    return identity;
}

static bool identify(const Panel *panel, size_t position, uint64_t *identity)
{
    Value value;
    for (size_t i = 0; result_is_grouped(panel->result) && i < MAX(panel->result->sheet.key_count, 1); i++)
        if (!page_value(panel->page, position, i, &value) &&
            !panel->result->sheet.table->columns.items[i].absent)
            return false;
    *identity =
        row_identity(panel->result, panel->page->blocks, position - panel->page->request.first, position);
    return true;
}

static size_t find_mark(const Panel *panel, uint64_t identity)
{
    size_t index = 0;
    while (index < panel->marks.count && panel->marks.items[index] != identity) index++;
    return index;
}

bool table_panel_is_marked(const void *context, size_t position)
{
    const Panel *panel = context;
    uint64_t identity = 0;
    return panel->marks.count > 0 && identify(panel, position, &identity) &&
           find_mark(panel, identity) < panel->marks.count;
}

static void set_mark(Panel *panel, uint64_t identity, bool marked)
{
    const size_t index = find_mark(panel, identity);
    if (index < panel->marks.count && !marked)
        panel->marks.items[index] = panel->marks.items[--panel->marks.count];
    else if (index == panel->marks.count && marked)
        ARRAY_PUSH(&panel->marks, identity);
}

void act_mark(Explorer *explorer, int unused)
{
    (void)unused;
    Panel *panel = explorer_panel(explorer);
    uint64_t identity = 0;
    if (panel->result->sheet.row_count == 0 || !identify(panel, panel->viewport.cursor, &identity)) return;
    const bool marks = find_mark(panel, identity) == panel->marks.count;
    set_mark(panel, identity, marks);
    for (size_t position = 0; panel->class->covers && position < panel->result->sheet.row_count; position++)
        if (panel->class->covers(panel, position))
            set_mark(panel, sheet_row(&panel->result->sheet, position), marks);
    panel->class->move(panel, MOVE_DOWN);
}

void table_panel_draw(const Panel *panel, Grid *grid, bool focused)
{
    Viewport viewport = panel->viewport;
    if (panel->is_companion) viewport.cursor = SIZE_MAX;
    const TablePicture picture = {&panel->result->sheet, panel->page, &panel->layout, &viewport, focused,
                                  table_panel_is_marked, panel};
    draw_table(grid, &picture);
    const int rows = (int)MIN(panel->result->sheet.row_count, (size_t)MAX(viewport.area.height - 1, 0));
    if (has_totals(panel)) draw_table_totals(grid, &picture, viewport.area.y + 1 + rows);
}

void append_test(Text *scope, const char *name, Value value)
{
    text_add(scope, scope->length > 0 ? " && " : "");
    text_add(scope, value.tag == VALUE_MISSING ? "missing(" : "");
    if (span_starts_with(span_of(name), CAPTURE_COLUMN "("))
        text_add(scope, name);
    else
        formula_append_name(scope, name);
    text_add(scope, value.tag == VALUE_MISSING ? ")" : " == ");
    formula_append_value(scope, value);
}

static size_t keys_wanted(const Panel *panel)
{
    size_t count = !panel->own.by && result_is_grouped(panel->result);
    Span rest = panel->own.by ? span_of(panel->own.by) : (Span){0};
    for (Span name; formula_next_name(&rest, &name);) count++;
    return count;
}

void open_members(Explorer *explorer, Panel *panel, const PanelClass *class)
{
    const Sheet *sheet = &panel->result->sheet;
    Text scope = {0};
    Text title = {0};
    size_t found = 0;
    for (Value value;
         found < sheet->key_count && page_value(panel->page, panel->viewport.cursor, found, &value);
         found++) {
        const Column *column = &sheet->table->columns.items[found];
        append_test(&scope,
                    strcmp(column->name, CAPTURE_COLUMN) == 0 && column->meaning ? column->meaning
                                                                                 : column->name,
                    value);
        text_add(&title, found > 0 ? ", " : "of ");
        if (value.tag != VALUE_TEXT) text_printf(&title, "%s ", column->name);
        if (value.tag == VALUE_TEXT && panel->page->names)
            value.text = abbreviation_of(panel->page->names, value.text);
        value_append_exact(&title, value);
    }
    if (found < keys_wanted(panel))
        explorer_say(explorer, INK_FAINT, "To open a row, the columns that group it must come first");
    else
        workspace_push(explorer_workspace(explorer), class,
                       found > 0 ? explorer_intern(explorer, text_span(&scope)) : NULL,
                       found > 0 ? explorer_intern(explorer, text_span(&title)) : NULL);
    text_done(&scope);
    text_done(&title);
}
