/* The processes and threads of a trace. Where events have no category, the names of these tell what they are.
 */
#pragma once

#include "event.h"
#include "spellings.h"

#include <countertop/model/id_map.h>

typedef struct Track {
    unsigned kind;  /* of its events */
    int64_t number; /* of its GPU, queue or thread; may be ABSENT */
    bool is_named;
    bool is_of_rpd;
} Track;

/* Zero it and set `spellings`. */
typedef struct Tracks {
    Spellings *spellings;
    IdMap words; /* numbers the ids that are not numbers */
    ARRAY(Track) named;
    IdMap processes; /* in `named`, like the next */
    IdMap threads;
    bool is_of_rocm; /* rocprof or RPD wrote it */
} Tracks;

void tracks_done(Tracks *tracks);

/* A number for a pid or a tid. Ids that differ get different ones. */
int64_t tracks_number(Tracks *tracks, Span id);
/* A number for the thread of an event, which differs between processes. */
int64_t tracks_thread_key(Tracks *tracks, const JsonValue *fields);
/* For an event of the phase M. */
void tracks_take_name(Tracks *tracks, const JsonValue *fields);
/* Whether this program's export has the category. */
bool tracks_know_category(const JsonValue *category);
/* Fills in all but the times, for an event that is not Kineto's. True if this program exported it. */
bool tracks_describe(Tracks *tracks, const JsonValue *fields, Event *event);
