/* A sheet of one row, laid out down the page: a line for each column, with its value and its meaning. */
#pragma once

#include <countertop/draw/table.h>

/* The viewport's `column` is the cursor's line, and its `left` the first line in view. */
void draw_record(Grid *grid, const TablePicture *picture);
