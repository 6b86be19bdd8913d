/* Text within HTML and SVG. */
#pragma once

#include <countertop/base/text.h>

enum { LONGEST_TIP = 600 };

/* Appends an element's text, cut to `columns` with an ellipsis. XML has no way to write most control
 * characters, so they are dropped. */
void markup_append(Text *out, const char *text, size_t columns);
/* Appends a space and name="value", with the value cut to the length of a tooltip. */
void markup_append_attribute(Text *out, const char *name, const char *value);
