/* Turns text whose columns are separated by spaces into tab-separated text, which every reader knows. */
#pragma once

#include <countertop/io/decoder.h>

/* Zero it and set `least_gap`. */
typedef struct Spacing {
    size_t least_gap; /* the blanks that separate columns: 1, or 2 where cells have spaces */
    bool has_begun;   /* the text */
    size_t gap;       /* blanks since the line's last other character */
    size_t depth;     /* of brackets */
    bool is_quoted;
    char word[8]; /* the start of the line's last word */
    size_t word_length;
    char last; /* that word's last character */
} Spacing;

/* Drops the blanks at the ends of lines, and a # that starts the text. A single space stays within brackets,
 * and wherever else a kernel's signature has one. */
void spacing_run(Spacing *spacing, Decoding *step);

/* What the start of a text looks like with tabs. */
typedef struct Respaced {
    size_t least_gap;
    size_t width; /* that most of its lines have; 0 if they make no table with numbers */
    Text text;
} Respaced;

/* Takes the gap that gives the most lines of one width. */
Respaced respace(Span text);
