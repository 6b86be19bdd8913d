/* Turns text whose columns are separated by spaces into tab-separated text, which every reader knows. */
#pragma once

#include <countertop/base/text.h>

typedef struct SpacingRule {
    size_t least_gap;     /* the blanks that separate columns: 1, or 2 where cells have spaces */
    const char *prefixes; /* words after which one space stays within the cell; separated by spaces */
} SpacingRule;

/* The state of one conversion. Zero it and set `rule`. */
typedef struct Spacing {
    SpacingRule rule;
    bool has_begun; /* a character was read, so a # is no longer dropped */
    size_t gap;     /* blanks since the line's last other character */
    size_t depth;   /* of brackets */
    bool is_quoted;
    char word[8]; /* the start of the line's last word */
    size_t word_length;
    char last; /* that word's last character */
} Spacing;

/* Takes off `input` as much as fits the output, and gives the number of bytes written. It drops the blanks at
 * the ends of lines, and a # that starts the text. A single space stays within brackets, and wherever else a
 * kernel's signature has one. */
size_t spacing_convert(Spacing *spacing, Span *input, char *output, size_t capacity);

/* What the start of a text looks like with tabs. */
typedef struct Respaced {
    SpacingRule rule;
    size_t width; /* the number of columns in most lines; 0 if they make no table with numbers */
    Text text;
} Respaced;

/* Chooses the gap that gives the most lines of one width. */
Respaced respace(Span text, const char *prefixes);
