/* The words around a picture, which text and SVG share. */
#pragma once

#include "writer.h"

#include <countertop/draw/timeline.h>

typedef struct Caption {
    Text title;   /* the profile, and what is shown of it */
    Text details; /* the main figures */
    Text filter;  /* what chose the rows, and what else a reader must know; may be empty */
    Text doubt;   /* which values are in doubt, and why; may be empty */
} Caption;

/* Of a result in the shape of a picture. Pair it with caption_done, whatever it gives. */
bool caption_init(Caption *caption, Result *result, const ExportSetup *setup, Task *task);
void caption_done(Caption *caption);

/* The part of the run to draw, without a cursor. */
TimeWindow exported_window(const Timeline *timeline, const ExportSetup *setup);
/* Some rows of a sheet, with its leading columns and with kernel names that suit a margin. */
Page *read_leading(Result *result, size_t first, size_t rows, size_t columns, Task *task);

enum { MARGIN_NAME_WIDTH = 40 };
