/* Fits a table of text to the terminal's width, and leaves nothing out. */
#pragma once

#include "writer.h"

enum { TEXT_GAP = 2 };

/* $COLUMNS, or else the width of the terminal that is written to, or else the usual width. */
size_t text_columns(const Writer *writer);

/* For a table that is too wide: moves prose below its row, shortens kernel names, wraps other names, and then
 * divides the columns into bands, each of which repeats the keys. It changes the writer's fits and names. */
bool text_fit(Writer *writer, Task *task);
size_t text_band_count(const Writer *writer);
