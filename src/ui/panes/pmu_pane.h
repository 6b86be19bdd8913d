/* A processor's groups, events and metrics. An event's companion is its groups. */
#pragma once

#include "panel.h"

extern const PanelClass groups_panel;
extern const PanelClass events_panel;
extern const PanelClass presets_panel;

/* Hooks that the plan shares. */
void next_pmu_list(Explorer *explorer, Panel *panel);
void open_events_of_group(Explorer *explorer, Panel *panel);
void explain_registers(Explorer *explorer, Panel *panel);
