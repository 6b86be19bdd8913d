/* Interns a trace's text. A trace repeats a few thousand names millions of times, so the latest are
 * remembered as the file spells them. */
#pragma once

#include <countertop/io/json_stream.h>

typedef enum TextKind {
    TEXT_PLAIN,
    TEXT_KERNEL, /* see kernel_name_intern */
    TEXT_LIST,   /* JSON, which loses the spaces between its values */
    TEXT_KIND_COUNT
} TextKind;

typedef struct Spellings Spellings;

Spellings *spellings_new(StringPool *strings);
void spellings_delete(Spellings *spellings);
/* NULL for no text. */
const char *spellings_intern(Spellings *spellings, TextKind kind, Span text);
/* For a field of the type JSON_LIST, whose list may be spelled as a string. */
const char *spellings_intern_list(Spellings *spellings, const JsonValue *field);
