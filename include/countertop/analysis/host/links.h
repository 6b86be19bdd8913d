/* The host's API calls, operators and ranges, nested by thread, and the link from GPU work to its launch.
 *
 * Rows are the timeline's: the dispatches, and then the other activities. Times are the files' own. */
#pragma once

#include <countertop/analysis/time/lanes.h>
#include <countertop/model/row_set.h>

typedef enum EventKind {
    EVENT_RANGE,
    EVENT_OPERATOR,
    EVENT_CALL,
    EVENT_INNER_CALL, /* of the layer under the runtime */
    EVENT_WORK,       /* the start of GPU work without a launch, on the only thread that has ranges */
} EventKind;

/* A trace has millions of events, so their thread and kind share a word. */
enum { THREAD_BITS = 29 };

/* The three indices are of other events, or NO_INDEX. */
typedef struct HostEvent {
    int64_t start;
    int64_t end;
    uint32_t row;
    uint32_t name; /* a string id */
    uint32_t parent;
    uint32_t inner_operator; /* the innermost that holds it, and so itself if it is one; likewise the next */
    uint32_t inner_range;
    uint32_t thread : THREAD_BITS;
    EventKind kind : 32 - THREAD_BITS;
} HostEvent;

typedef struct HostThread {
    int64_t rank;
    size_t first; /* of its events */
    size_t end;
} HostThread;

typedef struct Links {
    const StringPool *strings;
    ARRAY(HostEvent) events; /* by thread, then by start, and the outer before the inner */
    ARRAY(HostThread) threads;
    /* By row: a host event's own index, and for GPU work its place on the host. NULL without host events. */
    uint32_t *sites;
    RowSet *host_rows; /* those of events, but for EVENT_WORK. NULL without activities */
    bool has_calls;
    bool has_operators;
} Links;

/* Whether the profile may have host events. It reads nothing. */
bool profile_has_host_events(const Profile *profile);
/* Built once per snapshot, which owns them. */
const Links *profile_links(const Engine *engine, Profile *profile, Task *task);

/* NULL for NO_INDEX. */
static inline const HostEvent *links_event(const Links *links, uint32_t index)
{
    return index == NO_INDEX ? NULL : &links->events.items[index];
}

static inline const HostEvent *links_site(const Links *links, size_t row)
{
    return links->sites ? links_event(links, links->sites[row]) : NULL;
}

/* For a loop over rows of work, whose events lie far apart: has those of the coming rows fetched meanwhile.
 * Unless it is inlined, gcc drops its calls as having no effect. */
static inline __attribute__((always_inline)) void links_look_ahead(const Links *links, size_t row)
{
    enum { AHEAD = 8 };
    if (!links->sites || row + 2 * (size_t)AHEAD >= links->host_rows->row_count) return;
    __builtin_prefetch(links_site(links, row + 2 * (size_t)AHEAD));
    const HostEvent *site = links_site(links, row + AHEAD);
    if (site) __builtin_prefetch(links_event(links, site->inner_operator));
}

static inline bool links_is_host_row(const Links *links, size_t row)
{
    return links->host_rows && row_set_has(links->host_rows, row);
}

/* NULL for no event. */
const char *event_name(const Links *links, const HostEvent *event);
/* The call that launched a row of GPU work; NULL if it has none, or if the row is the host's. */
const HostEvent *links_launch(const Links *links, size_t row);
/* What a row's work is charged to: its operator, or in a trace without operators its range, or else its
 * launch. NULL if there is none. */
const HostEvent *links_operator(const Links *links, size_t row);
/* The time of an event that its children do not cover, by event. The caller frees them. */
int64_t *links_self_times(const Links *links);
