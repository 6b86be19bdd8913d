/* Branch and bound. Each step takes the open need that the fewest sets can meet, and tries those in turn. */
#include <countertop/query/cover.h>

#include <countertop/base/hash.h>
#include <countertop/base/order.h>

/* The cost of one set. The lower bound divides it among needs in whole numbers, so it is a multiple of every
 * number up to 16. */
enum { SET_COST = 720720 };

typedef struct Set {
    IndexArray needs;
    uint32_t gain;  /* how many of them are open */
    uint32_t slack; /* what the bound has left of its cost */
    bool barred;    /* every cover with it has been seen, or has an equal without it */
} Set;

typedef struct Search {
    const CoverProblem *problem;
    Task *task;
    Set *sets;
    uint32_t *times_met; /* by need */
    IndexArray open;     /* at the step at hand: the unmet needs */
    IndexArray taken;
    Cover *best;
    bool has_best;
    uint64_t work;
} Search;

static void take(Search *search, uint32_t set)
{
    const IndexArray *needs = &search->sets[set].needs;
    for (size_t i = 0; i < needs->count; i++) {
        if (search->times_met[needs->items[i]]++ > 0) continue;
        const IndexArray *others = &search->problem->needs[needs->items[i]];
        for (size_t k = 0; k < others->count; k++) search->sets[others->items[k]].gain--;
    }
}

static void give_back(Search *search, uint32_t set)
{
    const IndexArray *needs = &search->sets[set].needs;
    for (size_t i = 0; i < needs->count; i++) {
        if (--search->times_met[needs->items[i]] > 0) continue;
        const IndexArray *others = &search->problem->needs[needs->items[i]];
        for (size_t k = 0; k < others->count; k++) search->sets[others->items[k]].gain++;
    }
}

/* Lists the open needs, and gives the one with the fewest sets left; NO_INDEX if all are met. */
static uint32_t survey(Search *search, size_t *fewest)
{
    uint32_t hardest = NO_INDEX;
    *fewest = SIZE_MAX;
    search->open.count = 0;
    search->work += search->problem->need_count;
    for (uint32_t need = 0; need < search->problem->need_count; need++) {
        const IndexArray *sets = &search->problem->needs[need];
        if (search->times_met[need] > 0 || sets->count == 0) continue;
        ARRAY_PUSH(&search->open, need);
        size_t left = 0;
        for (size_t i = 0; i < sets->count; i++) left += !search->sets[sets->items[i]].barred;
        search->work += sets->count;
        if (left < *fewest) hardest = need;
        *fewest = MIN(*fewest, left);
    }
    return hardest;
}

/* Prices a need at the cost that all its sets still have left, or with `evenly` at its even share of that. */
static uint32_t charge(Search *search, uint32_t need, bool evenly)
{
    const IndexArray *sets = &search->problem->needs[need];
    uint32_t price = SET_COST;
    for (size_t i = 0; i < sets->count; i++) {
        const Set *set = &search->sets[sets->items[i]];
        if (!set->barred) price = MIN(price, evenly ? SET_COST / set->gain : set->slack);
    }
    for (size_t i = 0; i < sets->count; i++) {
        Set *set = &search->sets[sets->items[i]];
        if (!set->barred) set->slack -= price;
    }
    search->work += sets->count;
    return price;
}

/* Prices the open needs so that no set holds more than its cost. A cover then costs at least their sum. */
static size_t bound(Search *search, bool starts_evenly)
{
    for (size_t i = 0; i < search->problem->set_count; i++) search->sets[i].slack = SET_COST;
    search->work += search->problem->set_count;
    uint64_t sum = 0;
    for (size_t i = 0; starts_evenly && i < search->open.count; i++)
        sum += charge(search, search->open.items[i], true);
    for (size_t i = 0; i < search->open.count; i++) sum += charge(search, search->open.items[i], false);
    return (sum + SET_COST - 1) / SET_COST;
}

static bool may_improve(Search *search)
{
    if (!search->has_best) return true;
    const size_t taken = search->taken.count;
    const size_t best = search->best->sets.count;
    return taken + bound(search, false) < best && taken + bound(search, true) < best;
}

static void keep(Search *search)
{
    IndexArray *best = &search->best->sets;
    if (search->has_best && best->count <= search->taken.count) return;
    best->count = 0;
    for (size_t i = 0; i < search->taken.count; i++) ARRAY_PUSH(best, search->taken.items[i]);
    search->has_best = true;
}

/* Of the sets left for a need, the first that meets the most; NO_INDEX if there is none. */
static uint32_t most_gainful(const Search *search, const IndexArray *sets)
{
    uint32_t best = NO_INDEX;
    for (size_t i = 0; i < sets->count; i++) {
        const Set *set = &search->sets[sets->items[i]];
        if (!set->barred && (best == NO_INDEX || set->gain > search->sets[best].gain)) best = sets->items[i];
    }
    return best;
}

/* Bars the set just taken, and those of the same need that offer nothing beyond it. */
static void bar_spent(Search *search, const IndexArray *sets, IndexArray *barred)
{
    for (size_t i = 0; i < sets->count; i++) {
        Set *set = &search->sets[sets->items[i]];
        if (set->barred || set->gain > 0) continue;
        set->barred = true;
        ARRAY_PUSH(barred, sets->items[i]);
    }
}

/* False if the search must stop. */
static bool explore(Search *search)
{
    if (!task_continues(search->task)) return false;
    size_t choices = 0;
    const uint32_t need = survey(search, &choices);
    if (need == NO_INDEX) keep(search);
    if (need == NO_INDEX || choices == 0 || !may_improve(search)) return true;
    if (search->has_best && search->work > search->problem->work_limit) return false;

    const IndexArray *sets = &search->problem->needs[need];
    IndexArray barred = {0};
    bool goes_on = true;
    for (uint32_t set = 0; goes_on && (set = most_gainful(search, sets)) != NO_INDEX;) {
        take(search, set);
        ARRAY_PUSH(&search->taken, set);
        bar_spent(search, sets, &barred);
        goes_on = explore(search);
        search->taken.count--;
        give_back(search, set);
    }
    for (size_t i = 0; i < barred.count; i++) search->sets[barred.items[i]].barred = false;
    free(barred.items);
    return goes_on;
}

/* Removes sets that the others make unnecessary, which a search that was stopped early may leave. */
static void tidy(Search *search, IndexArray *sets)
{
    if (sets->count == 0) return;
    qsort(sets->items, sets->count, sizeof *sets->items, compare_indices);
    for (size_t i = 0; i < sets->count; i++) take(search, sets->items[i]);
    size_t kept = 0;
    for (size_t i = 0; i < sets->count; i++) {
        const uint32_t set = sets->items[i];
        give_back(search, set);
        if (search->sets[set].gain == 0) continue;
        take(search, set);
        sets->items[kept++] = set;
    }
    sets->count = kept;
}

/* Needs with few sets come first, because pricing them first gives the better bound. */
static int compare_needs(const void *left, const void *right)
{
    const IndexArray *a = left;
    const IndexArray *b = right;
    if (a->count != b->count) return a->count < b->count ? -1 : 1;
    for (size_t i = 0; i < a->count; i++)
        if (a->items[i] != b->items[i]) return compare_indices(&a->items[i], &b->items[i]);
    return 0;
}

bool cover_find(const CoverProblem *problem, Task *task, Cover *cover)
{
    *cover = (Cover){.is_minimal = true};
    if (problem->need_count == 0) return true;
    IndexArray *needs = memory_copy(problem->needs, problem->need_count, sizeof *needs);
    qsort(needs, problem->need_count, sizeof *needs, compare_needs);
    const CoverProblem ordered = {needs, problem->need_count, problem->set_count, problem->work_limit};
    Search search = {&ordered, task, memory_zeroed(problem->set_count, sizeof(Set)),
                     memory_zeroed(problem->need_count, sizeof(uint32_t)), .best = cover};
    for (uint32_t need = 0; need < problem->need_count; need++) {
        for (size_t i = 0; i < needs[need].count; i++) {
            Set *set = &search.sets[needs[need].items[i]];
            ARRAY_PUSH(&set->needs, need);
            set->gain++;
        }
    }
    cover->is_minimal = explore(&search);
    tidy(&search, &cover->sets);
    for (size_t i = 0; i < problem->set_count; i++) free(search.sets[i].needs.items);
    free(search.sets);
    free(search.times_met);
    free(search.open.items);
    free(search.taken.items);
    free(needs);
    return task_continues(task);
}
