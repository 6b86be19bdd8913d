#pragma once

#include <countertop/view/kernels.h>
#include <countertop/view/listing.h>

/* Sets the result's summary, given its listing with the statistics. */
bool summarise_kernels(Result *result, const Listing *listing, Task *task);
