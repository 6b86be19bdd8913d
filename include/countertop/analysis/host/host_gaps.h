/* What the host was doing while a GPU waited for it. */
#pragma once

#include <countertop/analysis/host/breakdown.h>

typedef struct GapCover {
    const char *name; /* of the call or operator that covers most of the gaps; NULL if none covers any */
    int64_t named;    /* how much of them it covers */
    int64_t traced;   /* how much any call or operator covers */
} GapCover;

/* Looks on the thread that launched the work after each gap. Of operators within one another that cover about
 * as much, it names the innermost. It reorders the gaps. */
GapCover host_cover_gaps(const Links *links, HostGaps *gaps);
