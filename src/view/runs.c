#include "listing.h"
#include "views.h"

#include <countertop/model/sources.h>

static bool begin(Listing *listing, Selection *selection, const char *by, Task *task)
{
    if (!by) {
        listing_init(listing, selection);
        listing->key_count = 1;
        return true;
    }
    if (!listing_init_grouped(listing, selection, by, task)) return false;
    table_add_block(listing->own, (Column){"runs", .meaning = "the number of runs"},
                    grouping_sizes(listing->grouping));
    return true;
}

static bool list_runs(Result *result, Selection *selection, Task *task)
{
    Listing listing;
    bool done = begin(&listing, selection, result->query.by, task);
    for (size_t i = 0; done && i < selection->table->columns.count; i++) {
        const Column *column = &selection->table->columns.items[i];
        if (!column->hidden && (!listing.grouping || column->kind != KIND_ATTRIBUTE))
            done = listing_add(&listing, column->name, &task->error);
    }
    Error lacks_counters;
    if (done) listing_add(&listing, "ipc", &lacks_counters);
    done = done && listing_shape(&listing, &result->query, task, &result->sheet);
    listing_done(&listing);
    return done;
}

const View runs_view = {"runs", SUBJECT_RUNS, .can_group = true, .rows = list_runs};
