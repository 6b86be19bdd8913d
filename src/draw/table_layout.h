/* What laying out a table shares with drawing it. */
#pragma once

#include <countertop/draw/table.h>

enum { BAR_WIDTH = 6 };

#define TOTAL_LABEL "total"

/* Whether one of a style's lists names the column. */
bool column_is_listed(const Column *column, const char *list);
/* How a cell is spelled in its column; `label` is room for a number. */
const char *look_spelling(const ColumnLook *look, const Page *page, Value value, Label *label);
