/* What the findings view has beside its rows. */
#pragma once

#include <countertop/view/view.h>

typedef struct FindingCounts {
    size_t findings;
    size_t skipped; /* rules that could not run; a picture has rows for them after the findings */
} FindingCounts;

extern const PictureType finding_counts_type;

/* NULL if the result has none. */
static inline FindingCounts *result_finding_counts(const Result *result)
{
    return result_picture(result, &finding_counts_type);
}
