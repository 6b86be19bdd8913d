/* The host's API calls, operators and ranges, by name. */
#include "host_table.h"

#include <countertop/analysis/host/links.h>
#include <countertop/model/sources.h>

typedef struct Times {
    int64_t calls;
    int64_t total;
    int64_t self;
    int64_t longest;
} Times;

static void add_times(Listing *listing, const Links *links)
{
    Times *groups = memory_zeroed(listing->grouping->count + 1, sizeof *groups);
    int64_t *self_times = links_self_times(links);
    for (size_t i = 0; i < links->events.count; i++) {
        const HostEvent *event = &links->events.items[i];
        if (event->kind == EVENT_WORK || !row_set_has(listing->selection->rows, event->row)) continue;
        Times *own = &groups[grouping_id(listing->grouping, event->row)];
        const int64_t duration = event->end - event->start;
        *own = (Times){own->calls + 1, time_sum(own->total, duration), time_sum(own->self, self_times[i]),
                       MAX(own->longest, duration)};
    }
    ADD_FIGURES(listing->own, groups, calls, "calls", .kind = KIND_COUNT);
    ADD_FIGURES(listing->own, groups, total, "total_ns", .kind = KIND_COUNT, .unit = UNIT_NANOSECONDS);
    ADD_FIGURES(listing->own, groups, self, "self_ns", .kind = KIND_COUNT, .unit = UNIT_NANOSECONDS,
                .meaning = "the time outside the calls, operators and ranges within it");
    ADD_FIGURES(listing->own, groups, longest, "max_ns", .unit = UNIT_NANOSECONDS);
    free(self_times);
    free(groups);
}

/* The table calls them kernel and activity, as it has the GPU's work too. */
static void name_keys(Listing *listing)
{
    Table *named = table_new(listing->own->row_count);
    for (size_t i = 0; i < listing->own->columns.count; i++) {
        Column column = listing->own->columns.items[i];
        column.name = i == 0 ? "name" : i == 1 ? "kind" : column.name;
        table_add(named, column);
    }
    table_release(listing->own);
    listing->lifting.summary = listing->own = named;
}

static bool list_host(Result *result, Selection *selection, Task *task)
{
    result->is_grouped = true;
    const char *by = result->query.by;
    Listing listing = {0};
    bool done =
        keep_rows_of(true, result, selection, task) &&
        listing_init_grouped(
            &listing, selection,
            strings_printf(selection->strings, "kernel,activity%s%s", by ? "," : "", by ? by : ""), task);
    if (done) {
        name_keys(&listing);
        add_times(&listing, profile_links(result->engine, result->profile, task));
        listing.default_sort = "-self_ns";
    }
    done = done && keep_matching_names(&listing, &result->query, task) &&
           listing_shape(&listing, &result->query, task, &result->sheet);
    listing_done(&listing);
    return done;
}

const View host_view = {
    .name = "host",
    .report = {"Host", 12,
               "API calls, operators and ranges on the CPU. Self time leaves out what ran within each.", 1},
    .subject = SUBJECT_DISPATCHES,
    .fallbacks = SUBJECTS(SUBJECT_ACTIVITIES),
    .fits_profile = profile_has_host_events,
    .is_surveyed = true,
    .needs = NEEDS_HOST_EVENTS,
    .table = timeline_table,
    .rows = list_host,
    .takes = TAKES(QUERY_BY) | TAKES(QUERY_MATCH_METRICS),
};
