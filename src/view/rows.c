/* The views that show a table's selected rows as they are. */
#include "listing.h"
#include "views.h"

bool list_selected_rows(Result *result, Selection *selection, Task *task)
{
    Listing listing;
    listing_init(&listing, selection);
    table_release(listing.own);
    listing.own = table_retain(selection->table);
    /* Up to the first that the name filter looks at, the columns say which row this is. */
    while (!listing.own->columns.items[listing.key_count++].searched) continue;
    const bool done = listing_shape(&listing, &result->query, task, &result->sheet);
    listing_done(&listing);
    return done;
}

const View dispatches_view = {"dispatches", SUBJECT_DISPATCHES, .rows = list_selected_rows};
const View groups_view = {"groups", SUBJECT_GROUPS, .rows = list_selected_rows};
const View events_view = {"events", SUBJECT_EVENTS, .rows = list_selected_rows};
