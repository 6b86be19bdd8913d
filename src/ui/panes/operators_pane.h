/* The host's side of a trace: operators with their GPU time, all its events, and their tree. */
#pragma once

#include "panel.h"

extern const PanelClass operators_panel;
extern const PanelClass host_panel;
extern const PanelClass tree_panel;

void act_changes(Explorer *explorer, int unused);
