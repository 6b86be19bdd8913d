/* A spreadsheet runs a cell that starts with = + - @, a tab or a CR. An apostrophe before it makes it text.
 */
#pragma once

#include <countertop/base/text.h>

/* Whether a text cell needs that apostrophe. A number does not. Text that already starts with one gets a
 * second, so that undefused gives the same text back. */
bool needs_defusing(Span text);
/* The cell without that apostrophe. */
Span undefused(Span cell);
