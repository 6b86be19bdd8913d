/* The timeline mode of likwid-perfctr, -t. A header lists the threads, and one for each group lists its
 * metrics, or its events if it has none. Then each interval has a line:
 *
 *     group  names  threads  seconds  the first name's value for each thread  the second's … */
#pragma once

#include "likwid_rows.h"

typedef struct TimelineGroup {
    const char *header; /* its names, as they stand in the file */
    char separator;
    bool has_events;
    NameArray names; /* empty until a line says how many there must be */
} TimelineGroup;

/* Set the first three fields, and zero the others. */
typedef struct LikwidTimeline {
    LikwidRows *rows;
    Value rank;         /* that labels these lines */
    bool lacks_headers; /* so any line of the right shape is an interval */
    const char *prefix; /* of every line, from --outprefix; NULL before the first header */
    ARRAY(LikwidPlace) places;
    ARRAY(TimelineGroup) groups;
    bool awaits_groups; /* no interval has come since the threads were listed */
    LikwidBlock block;  /* the latest interval */
    LikwidLines lines;
} LikwidTimeline;

/* False if the line is no part of a timeline. */
bool likwid_timeline_take(LikwidTimeline *timeline, Span line, uint64_t number);
void likwid_timeline_done(LikwidTimeline *timeline);

/* Whether the text has the header of threads, and a line of an interval that fits it. */
bool likwid_timeline_is_in(Span text);
/* likwid prints the headers to standard output and the intervals to standard error. Whether the text has
 * several intervals alone. */
bool likwid_timeline_lacks_headers(Span text);
