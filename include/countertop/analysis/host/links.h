/* The host's API calls, operators and ranges, nested by thread, and the link from GPU work to its launch.
 *
 * Rows are the timeline's: the dispatches, and then the other activities. Times are the files' own. */
#pragma once

#include <countertop/analysis/time/lanes.h>

typedef enum EventKind {
    EVENT_RANGE,
    EVENT_OPERATOR,
    EVENT_CALL,
    EVENT_INNER_CALL, /* of the layer under the runtime */
    EVENT_WORK,       /* the start of GPU work without a launch, on the only thread that has ranges */
} EventKind;

/* The three indices are of other events, or NO_INDEX. */
typedef struct HostEvent {
    int64_t start;
    int64_t end;
    uint32_t row;
    uint32_t name; /* a string id */
    uint32_t thread;
    uint32_t parent;
    uint32_t inner_operator; /* the innermost that holds it, and so itself if it is one; likewise the next */
    uint32_t inner_range;
    EventKind kind;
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

static inline bool links_is_host_row(const Links *links, size_t row)
{
    const HostEvent *site = links_site(links, row);
    return site && site->row == row && site->kind != EVENT_WORK;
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
