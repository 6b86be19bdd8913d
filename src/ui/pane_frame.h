/* Draws a panel with what surrounds it: its title, the selection, any work under way, and why it is empty. */
#pragma once

#include "panel.h"

#include <countertop/ui/layout.h>

void draw_panel(const Panel *panel, Grid *grid, bool focused);
/* Draws the pane's top panel, or says why the pane has none. */
void draw_pane(const Explorer *explorer, Pane pane, Grid *grid);
