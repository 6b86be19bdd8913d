#include "listing.h"
#include "views.h"

static bool list_kernels(Result *result, Selection *selection, Task *task)
{
    Listing listing;
    const bool done =
        listing_init_grouped(&listing, selection, result->query.by ? result->query.by : "kernel", task) &&
        listing_add_statistics(&listing, task, &result->total_ns) &&
        listing_shape(&listing, &result->query, task, &result->sheet);
    listing_done(&listing);
    return done;
}

const View kernels_view = {"kernels", SUBJECT_DISPATCHES, .can_group = true, .rows = list_kernels};
