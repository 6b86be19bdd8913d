/* The kinds of panel, and what those that are tables share. */
#pragma once

#include "panel.h"

extern const PanelClass kernels_panel;
extern const PanelClass dispatches_panel;
extern const PanelClass channels_panel;
extern const PanelClass timeline_panel;
extern const PanelClass groups_panel;
extern const PanelClass events_panel;
extern const PanelClass runs_panel;
extern const PanelClass metrics_panel;
extern const PanelClass roofline_panel;
extern const PanelClass presets_panel;
extern const PanelClass plan_panel;
extern const PanelClass ranks_panel;
extern const PanelClass balance_panel;
extern const PanelClass correlate_panel;
extern const PanelClass compare_panel;
extern const PanelClass findings_panel;
extern const PanelClass detail_panel;

Panel *detail_panel_new(const Panel *dispatches);

PageRequest table_panel_request(const PanelClass *class, const Result *result, const Viewport *viewport);
void table_panel_adopt(Panel *panel, const Result *previous);
void table_panel_scroll(Panel *panel);
void table_panel_move(Panel *panel, Motion motion);
void table_panel_draw(const Panel *panel, Grid *grid, bool focused);

#define TABLE_PANEL_FUNCTIONS                                                        \
    .surface = ON_TABLE, .request = table_panel_request, .adopt = table_panel_adopt, \
    .scroll = table_panel_scroll, .move = table_panel_move, .draw = table_panel_draw

/* Appends a test that a column has the value, after any that the condition has. */
void append_test(Text *scope, const char *name, Value value);
/* Pushes a panel with the rows that make up the cursor's group. */
void open_members(Explorer *explorer, Panel *panel, const PanelClass *class);
/* Shows every field of the cursor's row. */
void open_record(Explorer *explorer, Panel *panel);

/* What a mark on a row remembers, so that it outlasts sorting and filtering: a group's keys, or else the row.
 * `keys` has a block for each of the sheet's key columns, or NULL for one that the file lacks, and
 * `index` is the row's place in them. */
uint64_t row_identity(const Result *result, Block *const *keys, size_t index, size_t position);

/* Adds to a title what the counts are divided by, and how many rows lack that. */
void append_divisor(Text *title, const Result *result);
