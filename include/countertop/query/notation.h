/* How a column's numbers are written for people: all with one prefix and the same decimals, so that the
 * longer number is the larger. The screen, text and Markdown all spell their cells here. */
#pragma once

#include <countertop/model/column.h>

/* The range of a column's numbers. A zeroed one has seen none. */
typedef struct Magnitudes {
    double least; /* of the absolute values that are not zero */
    double most;
    double lowest; /* 0 unless a value is negative */
    bool has_fractions;
} Magnitudes;

void magnitudes_add(Magnitudes *magnitudes, Value value);
void magnitudes_add_block(Magnitudes *magnitudes, const Block *block);
void magnitudes_merge(Magnitudes *magnitudes, const Magnitudes *other);

typedef struct Notation {
    Unit unit;
    int thousands; /* the power of 1,000 that the prefix stands for */
    int decimals;
    bool is_shared; /* otherwise each value is rounded on its own, as ids and changes are */
    bool is_mixed;  /* as the column says */
} Notation;

Notation notation_for(const Column *column, const Magnitudes *magnitudes);
/* Empty for a value that is no number. Only zero ever reads as zero. */
Label notation_label(const Notation *notation, Value value);
/* The width of the widest label within the range; 0 unless the notation is shared. */
size_t notation_width(const Notation *notation, const Magnitudes *magnitudes);
