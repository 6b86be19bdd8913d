/* Points on two axes: the picture of the views plot, scaling and model. */
#pragma once

#include <countertop/query/listing.h>
#include <countertop/view/view.h>

typedef struct ScatterAxis {
    const char *title;
    Unit unit;
    int base; /* of its logarithms: 2 or 10, or else 0 */
} ScatterAxis;

typedef struct ScatterPoint {
    double x;
    double y;
    uint32_t series;
    uint32_t row; /* of the sheet's table that it stands for, or NO_ROW */
} ScatterPoint;

typedef struct Scatter {
    ScatterAxis x;
    ScatterAxis y;
    ARRAY(ScatterPoint) points; /* those of a series together */
    NameArray series;           /* their names; empty for a single one */
    bool is_joined;             /* a line goes through each series */
    const char *diagonal;       /* what the line y = slope × x stands for; NULL for none */
    double slope;
} Scatter;

extern const PictureType scatter_type;

/* NULL if the result has none. */
static inline Scatter *result_scatter(const Result *result)
{
    return result_picture(result, &scatter_type);
}

/* The rest is for the views that build one. */

Scatter *scatter_begin(Result *result);
/* Makes an axis logarithmic where its values are all positive, and far apart. */
void scatter_choose_scales(Scatter *scatter);
/* The values of a group's first `count` keys, such as "size 64, mpi". It is interned. */
const char *group_name(const Listing *listing, size_t group, size_t count);
