/* The text between the values of a JSON document, and around it, as when a job's log holds it. */
#pragma once

#include <countertop/base/text.h>

static inline bool is_json_space(char c)
{
    return c == ' ' || c == '\n' || c == '\t' || c == '\r';
}

/* Whether the text has these marks next, with any spaces before each. */
static inline bool has_marks(const char *text, const char *marks)
{
    for (; *marks; marks++) {
        while (is_json_space(*text)) text++;
        if (*text++ != *marks) return false;
    }
    return true;
}

/* What a program or a shell printed before the document: the lines before the first that opens an object.
 * Empty if there is no such line. */
Span json_leading_text(Span head);

/* How far the text after the document has been read. Zeroed, it is at the document's end. */
typedef struct Tail {
    bool is_in_text; /* of the current line */
    bool has_text;
} Tail;

/* Gives how many of the bytes precede one that looks like more JSON, or else all. A stray bracket may have
 * closed the document early, and its remainder must not pass for a program's output. */
size_t tail_take(Tail *tail, Span bytes);
