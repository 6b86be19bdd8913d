/* The runs of a CPU profile, with the balance of the cursor's counter under them. */
#pragma once

#include "panel.h"

extern const PanelClass runs_panel;

void act_toggle_per_cycle(Explorer *explorer, int unused);
