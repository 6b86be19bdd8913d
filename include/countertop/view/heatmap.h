/* A metric by channel. The result's sheet has a row per kernel or dispatch, and ends in the channels. */
#pragma once

#include <countertop/view/view.h>

struct Heatmap {
    const char *metric;
    Unit unit;
    IndexArray channels;
    size_t first_column; /* of the channels, in the sheet */
    Value least;         /* over every row; missing if no cell has a value */
    Value most;
};

void heatmap_delete(Heatmap *heatmap);

/* Compiles the query's metric, or the default one, which must have a value per channel. */
bool heatmap_compile_metric(Selection *selection, const Query *query, const char **metric, Compiled *compiled,
                            Error *error);
