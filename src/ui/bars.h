/* The lines above and below the panes: header, status and hints. */
#pragma once

#include <countertop/ui/actions.h>

void draw_header(const Explorer *explorer, Grid *grid);
void draw_status(const Explorer *explorer, Grid *grid);
void draw_hints(const Explorer *explorer, Grid *grid);
