/* The roofline's picture. The result's sheet has a row for each point that can be drawn. */
#pragma once

#include <countertop/analysis/roofline/roofline_points.h>
#include <countertop/view/view.h>

extern const PictureType roofline_type;

/* NULL if the result has none. */
static inline Roofline *result_roofline(const Result *result)
{
    return result_picture(result, &roofline_type);
}
