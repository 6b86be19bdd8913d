/* Tells a JSON document from what a program or a shell printed around it. */
#pragma once

#include <countertop/base/text.h>

/* The lines before the first one that opens an object. Empty if there is no such line. */
Span json_leading_text(Span head);

/* Where the text that follows the document has come to. Zeroed, it is at the document's end. */
typedef struct JsonTail {
    bool is_in_text; /* of the current line */
    bool has_text;
} JsonTail;

/* Takes the next bytes after the document. Gives how many precede one that looks like more JSON, else all. */
size_t json_tail_take(JsonTail *tail, Span bytes);
