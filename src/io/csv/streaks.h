/* Recognises a record that is an earlier one but for two neighbouring fields, a name and a value. Comparing
 * the rest costs far less than scanning it and reading its keys. All text here needs SCAN_PADDING. */
#pragma once

#include <countertop/io/csv/cells.h>

enum { GUESS_COUNT = 256 };

/* The name that stood at some place in the last run of repeats, and so probably does in this one. */
typedef struct NameGuess {
    Span written; /* with its delimiter; empty if there is no guess yet */
    int64_t code;
} NameGuess;

/* Zero it for each text, and set `type`. */
typedef struct Repeats {
    FieldType type; /* of the name, which is text */
    Span before;    /* the name, in the record that began the run; without bytes if it cannot be repeated */
    Span after;     /* the value, with the line end */
    size_t count;   /* in this run so far */
    NameGuess guesses[GUESS_COUNT];
} Repeats;

/* Where the rows of a run go. */
typedef struct RepeatRows {
    size_t room;
    int64_t *starts; /* in the text */
    int64_t *names;  /* their codes */
} RepeatRows;

/* Begins a run with a regular record, whose name is field `field`. */
void repeats_expect(Repeats *repeats, const Record *record, uint32_t field);
/* Passes over the records that continue the run and start before `limit`, and gives their number. */
size_t repeats_take(Repeats *repeats, RecordReader *reader, CellReader *cells, size_t limit, RepeatRows rows);
