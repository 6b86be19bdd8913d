#include "kept_strata.h"

#include <countertop/analysis/compare/baseline.h>

#include <pthread.h>

typedef struct KeptStrata {
    pthread_mutex_t lock;
    Grouping *groupings[SIDE_COUNT]; /* NULL while nothing is kept */
    uint32_t *parts[SIDE_COUNT];
    bool by_call;
    bool pools;
    Strata strata;
} KeptStrata;

static void forget(KeptStrata *kept)
{
    for (size_t side = 0; side < SIDE_COUNT; side++) {
        grouping_release(kept->groupings[side]);
        free(kept->parts[side]);
    }
    strata_done(&kept->strata);
}

static void *kept_new(Task *task, const void *context)
{
    (void)task, (void)context;
    return memory_copy(&(KeptStrata){PTHREAD_MUTEX_INITIALIZER}, 1, sizeof(KeptStrata));
}

static void kept_delete(void *value)
{
    KeptStrata *kept = value;
    forget(kept);
    pthread_mutex_destroy(&kept->lock);
    free(kept);
}

/* A grouping is only ever shared by listings with the same criteria. */
static bool answers(const KeptStrata *kept, const StrataRequest *request)
{
    bool is_same = kept->by_call == request->by_call && kept->pools == request->pools;
    for (size_t side = 0; is_same && side < SIDE_COUNT; side++)
        is_same = kept->groupings[side] == request->listings[side]->grouping &&
                  memcmp(kept->parts[side], request->parts[side],
                         kept->groupings[side]->count * sizeof(uint32_t)) == 0;
    return is_same;
}

static void keep(KeptStrata *kept, const StrataRequest *request, const Strata *strata)
{
    forget(kept);
    for (size_t side = 0; side < SIDE_COUNT; side++) {
        kept->groupings[side] = grouping_retain(request->listings[side]->grouping);
        kept->parts[side] = memory_copy(request->parts[side], kept->groupings[side]->count, sizeof(uint32_t));
    }
    kept->by_call = request->by_call;
    kept->pools = request->pools;
    kept->strata = strata_copy(strata);
}

bool strata_recall_or_collect(Strata *strata, const StrataRequest *request, Task *task)
{
    KeptStrata *kept = once_get(&request->listings[NOW]->baseline->owner->comparison, &(Task){0}, kept_new,
                                NULL, kept_delete);
    pthread_mutex_lock(&kept->lock);
    const bool is_known = answers(kept, request);
    if (is_known) *strata = strata_copy(&kept->strata);
    pthread_mutex_unlock(&kept->lock);
    if (is_known) return true;
    if (!strata_collect(strata, request, task)) return false;
    pthread_mutex_lock(&kept->lock);
    keep(kept, request, strata);
    pthread_mutex_unlock(&kept->lock);
    return true;
}
