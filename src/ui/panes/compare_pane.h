/* The list of what changed against the baseline. */
#pragma once

#include "panel.h"

extern const PanelClass compare_panel;
extern const PanelClass counter_changes_panel; /* the same view for CPU runs, whose rows are counters */
