/* What a plan is for: the events and metrics that its names stand for. */
#pragma once

#include "pmu_events.h"

typedef struct Wish {
    const Metric *metric; /* NULL for an event */
    uint32_t event;
} Wish;

typedef ARRAY(Wish) Wishes;

/* A name for several metrics. */
typedef struct Bundle {
    const char *name;
    const char *about;
} Bundle;

/* NULL past the last. */
const Bundle *bundle_at(size_t index);

/* Appends what one name stands for: an event, a metric with those under it, a bundle or a section. It fails
 * if that is nothing. */
bool wishes_add(Wishes *wishes, const PmuEvents *pmu, const char *name, Error *error);
/* Appends every name that it takes. */
void wishes_list_names(const PmuEvents *pmu, NameArray *names);
