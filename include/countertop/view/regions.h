/* What the picture of the regions has beside its rows. */
#pragma once

#include <countertop/view/view.h>

typedef struct RegionKeys {
    const char *column; /* of the runs, which has the keys */
    Value keys[];       /* by row of the sheet's table */
} RegionKeys;

extern const PictureType region_keys_type;

/* NULL if the result has none. */
static inline const RegionKeys *result_region_keys(const Result *result)
{
    return result_picture(result, &region_keys_type);
}
