/* The line of tabs. Their places depend on the width and on what is open, and never on the focus. */
#pragma once

#include <countertop/ui/actions.h>
#include <countertop/ui/explorer.h>

void draw_tabs(const Explorer *explorer, Grid *grid);
/* The action for a click in that column; NULL for none. */
const Action *tab_action_at(const Explorer *explorer, int x);
