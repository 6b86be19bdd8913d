/* The measures that laying out a table and drawing it share. */
#pragma once

#include <countertop/draw/table.h>

enum { GUTTER = 1, COLUMN_GAP = 2, BAR_WIDTH = 6 };

/* The share of time gets a bar beside its number. */
bool column_has_bar(const Column *column);
/* How a cell is spelled; `label` is room for a number. */
const char *cell_spelling(const Page *page, const Column *column, Value value, Label *label);

/* A column's width in this viewport: frozen ones leave room for others, and none is wider than the screen. */
int table_column_width(const TableLayout *layout, const Viewport *viewport, const Sheet *sheet, size_t place);
