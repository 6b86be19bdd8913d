/* The heatmap of a counter over channels, ranks or runs. */
#pragma once

#include "panel.h"

extern const PanelClass channels_panel;

extern const Question metric_question;

void act_cycle_metric(Explorer *explorer, int step);
void act_cycle_scale(Explorer *explorer, int unused);
void act_sort_by_imbalance(Explorer *explorer, int descending);
void act_overview(Explorer *explorer, int unused);
void act_every_counter(Explorer *explorer, int unused);
void act_fold_xcds(Explorer *explorer, int unused);
