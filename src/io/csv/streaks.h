/* In the long form, the records of one dispatch differ only in two neighbouring fields, a counter's name and
 * its value. Such records are a streak. Comparing each with the first costs far less than scanning it and
 * reading its keys. All text here needs SCAN_PADDING. */
#pragma once

#include "records.h"

#include <countertop/io/csv/cells.h>

enum { GUESS_COUNT = 256 };

/* The name that stood at some place in the last streak, and so probably does in this one. */
typedef struct NameGuess {
    Span written; /* with its delimiter; empty if there is no guess yet */
    int64_t code;
} NameGuess;

/* Zero it for each text, and set `type`. */
typedef struct Streak {
    FieldType type; /* of the name, which is text */
    Span before;  /* the first record's text before the name; its bytes are NULL if no streak is under way */
    Span after;   /* its text after the value, with the line end */
    size_t count; /* of the records that have followed it */
    NameGuess guesses[GUESS_COUNT];
} Streak;

/* Where the rows of a streak go. */
typedef struct StreakRows {
    size_t room;
    int64_t *starts; /* in the text */
    int64_t *names;  /* their codes */
} StreakRows;

/* Begins a streak with a regular record, whose name is field `field`. */
void streak_begin(Streak *streak, const Record *record, uint32_t field);
/* Passes over the records that continue the streak and start before `limit`, and gives their number. */
size_t streak_take(Streak *streak, RecordReader *reader, CellReader *cells, size_t limit, StreakRows rows);
