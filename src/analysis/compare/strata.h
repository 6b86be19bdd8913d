/* The durations of a selection and of its baseline, in strata of like calls: one part, GPU, grid and setting.
 */
#pragma once

#include <countertop/query/change.h>
#include <countertop/query/listing.h>

/* A GPU, by its rank and its place among that rank's GPUs. Ids may differ from run to run. */
typedef struct Device {
    Value rank;
    uint32_t place;
    Value gpu; /* its id now; missing if only the baseline has it */
} Device;

typedef struct Stratum {
    uint32_t part;
    uint32_t device;
    uint32_t setting; /* of a sweep's parameters */
} Stratum;

typedef struct StrataDurations StrataDurations;

typedef struct Strata {
    size_t count;
    Stratum *keys; /* by part, and then by device */
    Sample (*samples)[SIDE_COUNT];
    ARRAY(Device) devices; /* by rank and place */
    RunNoise run_noise[SIDE_COUNT];
    bool is_evened; /* the baseline's calls are scaled to the number of profiles that there are now */
    StrataDurations *durations; /* which the samples point into */
} Strata;

typedef struct StrataRequest {
    const Listing *listings[SIDE_COUNT]; /* groups of dispatches or of kernel statistics */
    const uint32_t *parts[SIDE_COUNT];   /* by group: a number that both sides share */
    bool by_call;
    bool pools; /* all of a part's calls are alike */
} StrataRequest;

/* Pair it with strata_done, whatever it gives. */
bool strata_collect(Strata *strata, const StrataRequest *request, Task *task);
/* The copy shares the durations. */
Strata strata_copy(const Strata *strata);
void strata_done(Strata *strata);

/* The end of the strata that share the part of the one at `first`. */
size_t strata_end_of_part(const Strata *strata, size_t first);
Evidence strata_weigh(const Strata *strata, size_t first, size_t end, Method method);
