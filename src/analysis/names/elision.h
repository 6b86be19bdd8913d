/* Shortens one name with a single ellipsis, keeping its function and what tells it from other names. */
#pragma once

#include <countertop/base/array.h>
#include <countertop/base/text.h>

/* `name` is wider than `width`. `differences` are the bytes at which it parts from other names, in descending
 * order. */
void append_elided(Text *text, Span name, const IndexArray *differences, size_t width);
/* Appends as much of a shortened name as leaves room for #number, and then that. */
void append_numbered(Text *text, Span form, size_t number, size_t width);
