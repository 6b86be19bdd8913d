/* The catalog's metrics for the selection, the cursor's kernel or the cursor's dispatch. */
#pragma once

#include "panel.h"

extern const PanelClass metrics_panel;

void act_fold(Explorer *explorer, int unused);
void act_toggle_chart(Explorer *explorer, int unused);
void act_cycle_normalisation(Explorer *explorer, int unused);
void act_add_metric_column(Explorer *explorer, int unused);
