/* Runs are filled by first fit, again and again in the order of the last result's runs, which can only merge
 * them. If that stays above the bound that the fullest unit sets, a search with a limit of work tries for one
 * run fewer. */
#include "packing.h"

#include <countertop/base/hash.h>
#include <countertop/base/order.h>

enum { MOST_COUNTERS = 64, ROUNDS = 300, MOST_STEPS = 200000 };

typedef struct Matching {
    const Claim *holders[MOST_COUNTERS];
    uint64_t tried;
} Matching;

/* Gives the claim a counter, and moves others aside if it must. */
static bool match(Matching *matching, const Claim *claim)
{
    for (size_t counter = 0; counter < MOST_COUNTERS; counter++) {
        const uint64_t bit = UINT64_C(1) << counter;
        if (!(claim->counters & bit & ~matching->tried)) continue;
        matching->tried |= bit;
        if (matching->holders[counter] && !match(matching, matching->holders[counter])) continue;
        matching->holders[counter] = claim;
        return true;
    }
    return false;
}

/* A claim that any counter suits takes what the others leave. */
static bool unit_allows(const Packing *packing, const IndexArray *claims, const Claim *one)
{
    size_t count = 0;
    bool is_particular = false;
    for (size_t i = 0; i < claims->count; i++) {
        const Claim *claim = &packing->claims.items[claims->items[i]];
        count += claim->unit == one->unit;
        is_particular |= claim->unit == one->unit && claim->counters != 0;
    }
    if (count > one->limit || !is_particular) return count <= one->limit;
    Matching matching = {0};
    for (size_t i = 0; i < claims->count; i++) {
        const Claim *claim = &packing->claims.items[claims->items[i]];
        matching.tried = 0;
        if (claim->unit == one->unit && claim->counters != 0 && !match(&matching, claim)) return false;
    }
    return true;
}

/* Those before `first` are known to fit. */
static bool allows_from(const Packing *packing, const IndexArray *claims, size_t first)
{
    for (size_t i = first; i < claims->count; i++)
        if (!unit_allows(packing, claims, &packing->claims.items[claims->items[i]])) return false;
    return true;
}

bool packing_allows(const Packing *packing, const IndexArray *claims)
{
    return allows_from(packing, claims, 0);
}

static bool try_adding(const Packing *packing, IndexArray *run, size_t need)
{
    const size_t before = run->count;
    indices_unite(run, &packing->needs.items[need]);
    if (allows_from(packing, run, before)) return true;
    run->count = before;
    return false;
}

static size_t least_runs(const Packing *packing)
{
    IndexArray all = {0};
    for (size_t i = 0; i < packing->needs.count; i++) indices_unite(&all, &packing->needs.items[i]);
    size_t least = packing->needs.count > 0;
    for (size_t i = 0; i < all.count; i++) {
        const Claim *one = &packing->claims.items[all.items[i]];
        size_t of_unit = 0;
        size_t confined = 0; /* to its counters */
        for (size_t k = 0; k < all.count; k++) {
            const Claim *other = &packing->claims.items[all.items[k]];
            of_unit += other->unit == one->unit;
            confined +=
                other->unit == one->unit && other->counters != 0 && (other->counters & ~one->counters) == 0;
        }
        const size_t counters = MAX((size_t)__builtin_popcountll(one->counters), 1);
        least =
            MAX(least, MAX((of_unit + one->limit - 1) / one->limit, (confined + counters - 1) / counters));
    }
    free(all.items);
    return least;
}

/* Each need goes to the first run that has room. */
static void fit_first(Packing *packing, const uint32_t *order, IndexArray *runs)
{
    packing->run_count = 0;
    for (size_t i = 0; i < packing->needs.count; i++) {
        uint32_t run = 0;
        while (run < packing->run_count && !try_adding(packing, &runs[run], order[i])) run++;
        if (run == packing->run_count) {
            runs[packing->run_count++].count = 0;
            indices_unite(&runs[run], &packing->needs.items[order[i]]);
        }
        packing->run_of[order[i]] = run;
    }
}

/* By their runs in a shuffled order, or for round 0 the largest first. */
static bool order_needs(const Packing *packing, size_t round, Task *task, uint32_t *order)
{
    uint64_t *keys = memory_new(packing->needs.count, sizeof *keys);
    for (uint32_t i = 0; i < packing->needs.count; i++) {
        order[i] = i;
        keys[i] = UINT16_MAX - MIN(packing->needs.items[i].count, UINT16_MAX);
        if (round > 0) keys[i] |= hash_mix(round, packing->run_of[i]) << 16;
    }
    const bool done = order_by_keys(task, keys, order, packing->needs.count);
    free(keys);
    return done;
}

typedef struct Search {
    const Packing *packing;
    const uint32_t *order;
    IndexArray *runs;
    size_t most_runs;
    uint32_t *run_of;
    size_t steps;
} Search;

static bool place_from(Search *search, size_t index, size_t used)
{
    if (index == search->packing->needs.count) return true;
    for (uint32_t run = 0; run < MIN(used + 1, search->most_runs) && search->steps++ < MOST_STEPS; run++) {
        const size_t before = search->runs[run].count;
        if (!try_adding(search->packing, &search->runs[run], search->order[index])) continue;
        search->run_of[search->order[index]] = run;
        if (place_from(search, index + 1, MAX(used, (size_t)run + 1))) return true;
        if (search->runs[run].count == before)
            return false; /* it was there for nothing, so nowhere is better */
        search->runs[run].count = before;
    }
    return false;
}

static void search_fewer(Packing *packing, const uint32_t *order, IndexArray *runs, size_t least)
{
    Search search = {packing, order, runs, .run_of = memory_new(packing->needs.count, sizeof(uint32_t))};
    while (packing->run_count > least) {
        search.most_runs = packing->run_count - 1;
        for (size_t run = 0; run < search.most_runs; run++) runs[run].count = 0;
        if (!place_from(&search, 0, 0)) break;
        packing->run_count = 0;
        for (size_t i = 0; i < packing->needs.count; i++) {
            packing->run_of[i] = search.run_of[i];
            packing->run_count = MAX(packing->run_count, (size_t)search.run_of[i] + 1);
        }
    }
    packing->is_minimal = packing->run_count <= least || search.steps < MOST_STEPS;
    free(search.run_of);
}

bool packing_solve(Packing *packing, Task *task)
{
    const size_t count = packing->needs.count;
    const size_t least = least_runs(packing);
    packing->run_of = memory_zeroed(count + 1, sizeof(uint32_t));
    uint32_t *order = memory_new(count + 1, sizeof *order);
    IndexLists runs = {memory_zeroed(count + 1, sizeof(IndexArray)), count, count};
    bool done = true;
    for (size_t round = 0; done && round < ROUNDS && (round == 0 || packing->run_count > least); round++) {
        done = task_continues(task) && order_needs(packing, round, task, order);
        if (done) fit_first(packing, order, runs.items);
    }
    done = done && order_needs(packing, 0, task, order);
    if (done) search_fewer(packing, order, runs.items, least);
    index_lists_done(&runs);
    free(order);
    return done;
}

void packing_done(Packing *packing)
{
    free(packing->claims.items);
    index_lists_done(&packing->needs);
    free(packing->run_of);
}
