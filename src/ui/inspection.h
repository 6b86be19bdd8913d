/* The pages that the pager shows: explanations, the notices and the help. */
#pragma once

#include "panel.h"

#include <countertop/view/metrics.h>

void act_explain(Explorer *explorer, int unused);
void act_notices(Explorer *explorer, int unused);
void act_help(Explorer *explorer, int unused);

/* Shows every field of the cursor's row. */
void open_record(Explorer *explorer, Panel *panel);
/* Shows every field of one row of the profile's dispatches. Rows past the last dispatch are activities. */
void open_dispatch(Explorer *explorer, uint32_t row);
/* Explains a row of the focused panel's metrics. */
void open_metric(Explorer *explorer, const MetricRow *row);
/* Shows the registers of a POWER group. */
void open_group_detail(Explorer *explorer, size_t group);
