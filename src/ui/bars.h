/* The lines above and below the panes: header, tabs, status and hints. */
#pragma once

#include <countertop/ui/actions.h>

void draw_header(const Explorer *explorer, Grid *grid);
void draw_tabs(const Explorer *explorer, Grid *grid);
void draw_status(const Explorer *explorer, Grid *grid);
void draw_hints(const Explorer *explorer, Grid *grid);

/* What a click in that column of the tabs does; NULL for nothing. */
const Action *tab_action_at(const Explorer *explorer, int x);
