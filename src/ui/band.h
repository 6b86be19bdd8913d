/* The lines above the kernel list that answer first: how the GPU's time divides, what the colours stand for,
 * and the top finding. The first and the last come from queries of their own, which wait for the panes'. */
#pragma once

#include "workspace.h"

/* The rows that the band takes above a list of kernels that has a result, and those that it would like. */
int band_rows(const Panel *list);
int band_rows_wanted(const Panel *list);
void band_draw(const Explorer *explorer, const Panel *list, Canvas pane);

/* Runs the queries while the band is in view and `may_start`, and drops their jobs once it is not. */
void band_update(Workspace *workspace, Jobs *jobs, const Engine *engine, bool is_in_view, bool may_start);
