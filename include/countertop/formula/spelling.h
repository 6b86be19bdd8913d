/* Names, lists of names, definitions and values, as they are written around and in formulas. */
#pragma once

#include <countertop/base/array.h>
#include <countertop/base/strings.h>
#include <countertop/base/value.h>

typedef struct Definition {
    const char *name;
    const char *formula;
} Definition;

/* Reads "NAME=FORMULA". The strings are interned. */
bool definition_parse(StringPool *strings, const char *text, Definition *definition, Error *error);

/* Takes the next name off a list with commas. Backticks, and the slashes of a /regex/, may hold commas.
 */
bool formula_next_name(Span *rest, Span *name);
/* Appends the formulas of a list, which may be NULL, as interned strings. A comma within brackets or quotes
 * belongs to its formula. */
void formula_split_list(StringPool *strings, const char *list, NameArray *formulas);

/* Append a name, or a value, so that a formula reads it back. */
void formula_append_name(Text *text, const char *name);
void formula_append_value(Text *text, Value value);
