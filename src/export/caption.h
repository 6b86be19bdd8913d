/* The words around a picture, which text and SVG share. */
#pragma once

#include "writer.h"

#include <countertop/view/page.h>

#define CAPTION_DOT " · "

typedef struct Caption {
    Text title;   /* the profile's name, and after a dot what is shown of it */
    Text details; /* the main figures */
    Text filter;  /* what chose the rows, and what else a reader must know; may be empty */
    Text doubt;   /* which values are in doubt, and why; may be empty */
} Caption;

/* Adds what one kind of picture has to say to a caption that has the profile's name and the filter. */
typedef bool Describer(Caption *caption, Result *result, const ExportSetup *setup, Task *task);

/* For a result in the shape of a picture. Pair it with caption_done, even after a failure. */
bool caption_init(Caption *caption, Result *result, const ExportSetup *setup, Describer *describe,
                  Task *task);
void caption_done(Caption *caption);
/* Appends to one of its lines, after a dot if the line has begun. */
void caption_add_part(Text *text, const char *part);

/* Some rows of a sheet, with its leading columns and with kernel names that suit a margin. */
Page *read_leading(Result *result, size_t first, size_t rows, size_t columns, Task *task);

enum { MARGIN_NAME_WIDTH = 40 };
