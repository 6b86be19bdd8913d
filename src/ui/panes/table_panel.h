/* What the panels that are tables have in common. */
#pragma once

#include "panel.h"

PageRequest table_panel_request(const PanelClass *class, const Result *result, const Viewport *viewport);
void table_panel_adopt(Panel *panel, const Result *previous);
void table_panel_scroll(Panel *panel);
void table_panel_draw(const Panel *panel, Grid *grid, bool focused);
/* For a `scroll` hook: gives the rows the room of the strip below them. */
void table_panel_drop_detail(Panel *panel);
void table_panel_go_to_column(Panel *panel, size_t place);
void table_panel_move(Panel *panel, Motion motion);
void table_panel_click(Panel *panel, int x, int y);
/* `context` is the panel. */
bool table_panel_is_marked(const void *context, size_t position);
size_t table_panel_column(const Panel *panel);
void table_panel_show_finding(Panel *panel, const FindingTarget *target, Query *choices);
/* A `switch_rows` hook that goes to the pane's next root. */
void table_panel_next_root(Explorer *explorer, Panel *panel);

/* Members for a PanelClass. A class with its own `adopt`, `scroll` or `draw` takes only the first set. */
#define TABLE_PANEL_CURSOR                                                                \
    .request = table_panel_request, .move = table_panel_move, .click = table_panel_click, \
    .column = table_panel_column, .show_finding = table_panel_show_finding
#define TABLE_PANEL_FUNCTIONS \
    TABLE_PANEL_CURSOR, .adopt = table_panel_adopt, .scroll = table_panel_scroll, .draw = table_panel_draw

/* Identifies a marked row in a way that outlasts sorting and filtering: a hash of a group's keys, or else the
 * row's number. `keys` has a block for each of the sheet's key columns, or NULL for a column that the file
 * lacks, and `index` is the row's place in those blocks. */
uint64_t row_identity(const Result *result, Block *const *keys, size_t index, size_t position);
void act_mark(Explorer *explorer, int unused);

/* Appends `name == value` to a condition, after && if the condition is not empty. */
void append_test(Text *scope, const char *name, Value value);
/* Pushes a panel with the rows that make up the cursor's group. */
void open_members(Explorer *explorer, Panel *panel, const PanelClass *class);
