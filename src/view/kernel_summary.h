#pragma once

#include <countertop/query/listing.h>
#include <countertop/view/kernels.h>

/* Sets the result's summary, given its listing with the statistics. */
bool summarise_kernels(Result *result, const Listing *listing, Task *task);
