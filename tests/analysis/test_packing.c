/* The packing of events into runs, against trying every assignment. */
#include "packing.h"

#include "support/support.h"

#include <countertop/base/hash.h>

enum { CLAIMS = 7, NEEDS = 6, COUNTERS = 3, PROBLEMS = 300 };

static const char *const units[] = {"a", "b"};

/* Hall's condition: no set of a unit's claims has fewer counters than members. */
static bool fits(const Claim *claims, unsigned wanted)
{
    for (unsigned some = wanted; some > 0; some = (some - 1) & wanted)
        for (size_t unit = 0; unit < COUNT_OF(units); unit++) {
            uint64_t counters = 0;
            int members = 0;
            for (size_t i = 0; i < CLAIMS; i++) {
                if (!(some >> i & 1) || claims[i].unit != units[unit]) continue;
                members++;
                counters |= claims[i].counters ? claims[i].counters : (1U << COUNTERS) - 1;
            }
            if (members > __builtin_popcountll(counters)) return false;
        }
    return true;
}

static size_t fewest_runs(const Claim *claims, const unsigned *needs, size_t count, unsigned *runs,
                          size_t used)
{
    if (count == 0) return used;
    size_t fewest = SIZE_MAX;
    for (size_t run = 0; run <= used; run++) {
        const unsigned before = runs[run];
        runs[run] |= needs[0];
        const size_t own = fits(claims, runs[run])
                               ? fewest_runs(claims, needs + 1, count - 1, runs, MAX(used, run + 1))
                               : SIZE_MAX;
        fewest = MIN(fewest, own);
        runs[run] = before;
    }
    return fewest;
}

/* Offers the packing a need, which it must take exactly if that fits a run. */
static void offer(Packing *packing, unsigned wanted, unsigned *needs)
{
    IndexArray need = {0};
    for (uint32_t i = 0; i < CLAIMS; i++)
        if (wanted >> i & 1) ARRAY_PUSH(&need, i);
    const bool is_allowed = packing_allows(packing, &need);
    assert_int_equal(is_allowed, fits(packing->claims.items, wanted));
    needs[packing->needs.count] = wanted;
    if (is_allowed)
        ARRAY_PUSH(&packing->needs, need);
    else
        free(need.items);
}

static void the_runs_fit_and_are_the_fewest(void **state)
{
    for (uint64_t seed = 1; seed <= PROBLEMS; seed++) {
        Packing packing = {0};
        for (size_t i = 0; i < CLAIMS; i++)
            ARRAY_PUSH(&packing.claims, (Claim){"", units[hash_mix(seed, i) % 4 == 0], COUNTERS,
                                                hash_mix(seed, 10 + i) % (1U << COUNTERS)});
        unsigned needs[NEEDS];
        for (size_t i = 0; i < NEEDS; i++)
            offer(&packing, 1U << hash_mix(seed, 20 + i) % CLAIMS | 1U << hash_mix(seed, 30 + i) % CLAIMS,
                  needs);
        assert_true(packing_solve(&packing, &(Task){0}));
        unsigned runs[NEEDS + 1] = {0};
        assert_int_equal(packing.run_count,
                         fewest_runs(packing.claims.items, needs, packing.needs.count, runs, 0));
        assert_true(packing.is_minimal);
        for (size_t i = 0; i < packing.needs.count; i++) runs[packing.run_of[i]] |= needs[i];
        for (size_t run = 0; run < packing.run_count; run++)
            assert_true(fits(packing.claims.items, runs[run]));
        assert_int_equal(runs[packing.run_count], 0);
        packing_done(&packing);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_runs_fit_and_are_the_fewest)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
