/* A heatmap as a table with a row per cell. */
#pragma once

#include <countertop/view/heatmap.h>

/* The sheet's key columns, then channel and value. It takes over the sheet's order. */
Table *unpivot_channels(Sheet *sheet, const Heatmap *heatmap);
