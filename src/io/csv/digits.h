/* Reads the plain digits of one record's fields into their columns. */
#pragma once

#include <countertop/io/csv/csv_layout.h>
#include <countertop/model/block.h>

/* Sets columns[i][row] from extents[i], up to the first extent that is not plain digits or whose column is
 * NULL, and gives how many were set. Any path but the portable one needs SCAN_PADDING after even an empty
 * extent. */
size_t digits_read(ScanPath path, const Span *extents, Cell *const *columns, size_t count, size_t row);
