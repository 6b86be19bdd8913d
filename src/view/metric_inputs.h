/* The counts behind metrics. They say whether a metric's change matters, and why one has no value. */
#pragma once

#include <countertop/query/listing.h>
#include <countertop/view/metrics.h>

/* Sets the `weight` of each row that has a node, and the note of one that no row has all the inputs for.
 * `nodes` has NO_INDEX for the others. The listing is one group of all the selected rows. */
bool metric_inputs_survey(const Listing *listing, Subject subject, const NodeId *nodes, Metrics *metrics,
                          Task *task);
