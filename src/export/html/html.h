/* What the sections of the report are made of. The page is also well-formed XML. */
#pragma once

#include "markup.h"
#include "writer.h"

#include <countertop/draw/legend.h>

enum { LONGEST_PARAGRAPH = 4000 };

/* Appends <tag class="classes">text</tag>. Only the text is escaped, and `classes` may be NULL. */
void html_element(Text *out, const char *tag, const char *classes, const char *text);
/* Appends a shortened name, with the full one as its tooltip. */
void html_name(Text *out, const char *shortened, const char *full);
/* Appends a bar that is filled to a share between 0 and 1. INK_BAR gives the plain colour. */
void html_bar(Text *out, double share, Ink ink);
/* Appends the mark of a value in doubt, and counts it for html_doubts. NULL appends nothing. */
void html_mark_doubt(Writer *writer, const char *reason, const char *column);
/* Appends what the marks so far mean. */
void html_doubts(Writer *writer);
/* Says how many of `total` rows are left out. It appends nothing if none is. */
void html_rows_left_out(Writer *writer, size_t shown, size_t total, const char *one, const char *many);

typedef struct WholeTime {
    const char *name;
    Value ns;
    const char *detail;
} WholeTime;

/* Appends a figure for the whole and for each part, and a bar that is divided among the parts. */
void html_shares(Text *out, const WholeTime *whole, const Swatch *parts, size_t count);
/* Appends the CSS that fills an element with what stands for a swatch's ink. */
void html_append_colour(Text *out, Ink ink);

/* Writes the sheet's leading rows. */
bool html_write_table(Writer *writer, Task *task);

extern const char html_style[]; /* style.css */
