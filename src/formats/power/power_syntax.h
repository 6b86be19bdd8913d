/* What PAPI's `groups` and `events` files have in common: "{" starts a comment, "#" an entry, and "##" the
 * entry's codes. */
#pragma once

#include <countertop/base/strings.h>

/* Set `rest` and zero the others. */
typedef struct PowerLines {
    Span rest;
    Span line; /* trimmed; empty at the end */
    uint64_t number;
} PowerLines;

/* Both pass over blank lines, and the second over comments too. False at the end. */
bool power_next_line(PowerLines *lines);
bool power_next_content(PowerLines *lines);

/* Takes `mark` off the front of `span`, if it is there. */
bool power_take_mark(Span *span, const char *mark);
/* Takes what precedes the next comma off `rest`, trimmed. */
bool power_take_field(Span *rest, Span *field);
/* Digits alone, in base 10 or 16, that fit 32 bits. */
bool power_parse_number(Span digits, unsigned base, uint32_t *number);
/* NULL for blank text. */
const char *power_keep_text(StringPool *strings, Span text);

typedef enum PowerFile { POWER_NEITHER, POWER_GROUPS, POWER_EVENTS } PowerFile;

/* Tells the two files apart by their first entry, else by their comments. */
PowerFile power_file_kind(Span head);
