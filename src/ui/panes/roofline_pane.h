/* The roofline, with a point for each kernel. */
#pragma once

#include "panel.h"

extern const PanelClass roofline_panel;

void act_cycle_level(Explorer *explorer, int unused);
