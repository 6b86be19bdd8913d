#include "kernel_matching.h"

#include <countertop/analysis/compare/baseline.h>
#include <countertop/analysis/names/abbreviations.h>
#include <countertop/query/numbers.h>

#include <math.h>

/* Spellings of a name, from the strictest. Profilers differ in spaces and parameters, and rocprof v1 may
 * keep only the bare name. */
typedef enum Spelling { AS_IT_IS, WITHOUT_SIGNATURE, BARE, SPELLING_COUNT } Spelling;

static const char *respell(StringPool *strings, const char *name, Spelling spelling)
{
    if (spelling == AS_IT_IS) return name;
    Span kept =
        spelling == BARE ? span_of(kernel_family(strings, name)) : kernel_without_signature(span_of(name));
    for (size_t i = kept.length; spelling == BARE && i-- > 0;)
        if (kept.bytes[i] == ':')
            return strings_intern(strings, (Span){kept.bytes + i + 1, kept.length - i - 1});
    Text packed = {0};
    for (size_t i = 0; i < kept.length; i++)
        if (kept.bytes[i] != ' ') text_add_char(&packed, kept.bytes[i]);
    const char *interned = strings_intern(strings, text_span(&packed));
    text_done(&packed);
    return interned;
}

typedef struct Side {
    const Listing *listing;
    uint32_t *partners; /* by group */
    uint32_t *ids;      /* of each group's key, as it is spelled now */
    bool *bare;         /* its kernel's name says no more than that */
} Side;

static void number_keys(const Side *side, Spelling spelling, KeyTable *keys)
{
    const Listing *listing = side->listing;
    const size_t count = listing->grouping->count;
    Block **blocks = memory_new(keys->width, sizeof *blocks);
    for (size_t i = 0; i < keys->width; i++) {
        blocks[i] = grouping_key_values(listing->grouping, i);
        for (size_t group = 0; column_is(&listing->own->columns.items[i], COLUMN_KERNEL) && group < count;
             group++) {
            const char *name = blocks[i]->cells[group].text;
            blocks[i]->cells[group].text = respell(listing->strings, name, spelling);
            side->bare[group] = blocks[i]->cells[group].text == name;
        }
    }
    if (count > 0) key_table_assign(keys, blocks, NULL, 0, side->ids);
    blocks_release(blocks, keys->width);
    free(blocks);
}

/* Pairs the groups that are left, where a spelling leaves exactly one on each side. Two instances of a
 * template are different kernels, so bare names only pair if a file gave one of them so. */
static void pair_by(const Side *sides, Spelling spelling)
{
    KeyTable keys = {.width = sides[0].listing->key_count};
    for (size_t i = 0; i < 2; i++) number_keys(&sides[i], spelling, &keys);
    struct {
        uint32_t counts[2];
        uint32_t groups[2];
    } *holders = memory_zeroed(keys.count, sizeof *holders);
    for (size_t i = 0; i < 2; i++) {
        for (uint32_t group = 0; group < sides[i].listing->grouping->count; group++) {
            holders[sides[i].ids[group]].counts[i] += sides[i].partners[group] == NO_ROW ? 1 : 2;
            holders[sides[i].ids[group]].groups[i] = group;
        }
    }
    for (size_t key = 0; key < keys.count; key++) {
        const uint32_t *groups = holders[key].groups;
        if (holders[key].counts[0] != 1 || holders[key].counts[1] != 1 ||
            (spelling == BARE && !sides[0].bare[groups[0]] && !sides[1].bare[groups[1]]))
            continue;
        sides[0].partners[groups[0]] = groups[1];
        sides[1].partners[groups[1]] = groups[0];
    }
    free(holders);
    key_table_done(&keys);
}

uint32_t *match_groups(const Listing *current, const Baseline *baseline)
{
    Side sides[] = {{current}, {&baseline->listing}};
    const bool all_alike = baseline->listing.key_count == 0;
    for (size_t i = 0; i < 2; i++) {
        const size_t count = sides[i].listing->grouping->count;
        sides[i] = (Side){sides[i].listing, memory_new(count, sizeof(uint32_t)),
                          memory_new(count, sizeof(uint32_t)), memory_zeroed(count, sizeof(bool))};
        memset(sides[i].partners, all_alike ? 0 : 0xFF, count * sizeof(uint32_t));
    }
    for (Spelling spelling = 0; !all_alike && spelling < SPELLING_COUNT; spelling++) pair_by(sides, spelling);
    for (size_t i = 0; i < 2; i++) {
        free(sides[i].ids);
        free(sides[i].bare);
    }
    free(sides[1].partners);
    return sides[0].partners;
}

void match_number_parts(const Listing *listing, uint32_t **parts)
{
    const Baseline *baseline = listing->baseline;
    const size_t counts[] = {listing->grouping->count, baseline->listing.grouping->count};
    for (size_t side = 0; side < SIDE_COUNT; side++) {
        parts[side] = memory_new(counts[side], sizeof(uint32_t));
        for (uint32_t group = 0; group < counts[side]; group++)
            parts[side][group] = side == NOW ? group : (uint32_t)counts[NOW] + group;
    }
    for (uint32_t group = 0; !baseline->one_kernel && group < counts[NOW]; group++)
        if (baseline->matches[group] != NO_ROW) parts[BEFORE][baseline->matches[group]] = group;
}

/* The kernels of one family that have no match. */
typedef struct Family {
    const char *name;
    double calls[SIDE_COUNT];
    uint32_t part; /* of the first one that is new */
} Family;

typedef struct Renaming {
    const Listing *listings[SIDE_COUNT];
    uint32_t *const *parts;
    uint32_t *family_of[SIDE_COUNT]; /* by group; NO_INDEX for one that has a match */
    ARRAY(Family) families;
    HashIndex by_family;
    Family matched;
} Renaming;

static uint32_t find_family(Renaming *renaming, const char *family)
{
    HashProbe probe = hash_probe(&renaming->by_family, hash_span(span_of(family)));
    for (uint32_t i = 0; hash_probe_next(&probe, &i);)
        if (renaming->families.items[i].name == family) return i;
    hash_index_add(&renaming->by_family, probe.hash, (uint32_t)renaming->families.count);
    ARRAY_PUSH(&renaming->families, (Family){family, .part = NO_INDEX});
    return (uint32_t)renaming->families.count - 1;
}

static void sort_into_families(Renaming *renaming, size_t side, const double *calls)
{
    const Listing *listing = renaming->listings[side];
    const Listing *now = renaming->listings[NOW];
    renaming->family_of[side] = memory_new(listing->grouping->count, sizeof(uint32_t));
    for (uint32_t group = 0; group < listing->grouping->count; group++) {
        const bool has_match = side == NOW ? now->baseline->matches[group] != NO_ROW
                                           : renaming->parts[BEFORE][group] < now->grouping->count;
        const char *name = key_table_value(&listing->grouping->keys, group, 0).text;
        const uint32_t index =
            has_match ? NO_INDEX : find_family(renaming, kernel_family(listing->strings, name));
        Family *family = has_match ? &renaming->matched : &renaming->families.items[index];
        renaming->family_of[side][group] = index;
        family->calls[side] += calls[group];
        if (side == NOW) family->part = MIN(family->part, group);
    }
}

static bool is_on_both_sides(const Family *family)
{
    return family->calls[NOW] > 0 && family->calls[BEFORE] > 0;
}

/* Kernels of unrelated names took each other's place if they are called as often, for the run's length. */
static uint32_t part_of_unrelated(const Renaming *renaming, bool by_call)
{
    Family rest = {.part = NO_INDEX};
    for (size_t i = 0; i < renaming->families.count; i++) {
        const Family *family = &renaming->families.items[i];
        if (is_on_both_sides(family)) continue;
        for (size_t side = 0; side < SIDE_COUNT; side++) rest.calls[side] += family->calls[side];
        rest.part = MIN(rest.part, family->part);
    }
    if (!is_on_both_sides(&rest)) return NO_INDEX;
    if (!is_on_both_sides(&renaming->matched)) return rest.part;
    const double length = by_call ? renaming->matched.calls[NOW] / renaming->matched.calls[BEFORE] : 1;
    return fabs(rest.calls[NOW] / (length * rest.calls[BEFORE]) - 1) <= 0.1 ? rest.part : NO_INDEX;
}

bool match_renamed(const Listing *listing, bool by_call, uint32_t *const *parts, Task *task)
{
    Renaming renaming = {{listing, &listing->baseline->listing}, parts};
    ARRAY_RESERVE(&renaming.families, 1);
    bool done = true;
    for (size_t side = 0; done && side < SIDE_COUNT; side++) {
        const Listing *own = renaming.listings[side];
        double *calls = numbers_read(task, table_standard(own->own, COLUMN_CALLS), 1, own->rows);
        done = calls != NULL;
        if (done) sort_into_families(&renaming, side, calls);
        free(calls);
    }
    const uint32_t unrelated = part_of_unrelated(&renaming, by_call);
    for (size_t side = 0; side < SIDE_COUNT; side++) {
        for (size_t group = 0; done && group < renaming.listings[side]->grouping->count; group++) {
            if (renaming.family_of[side][group] == NO_INDEX) continue;
            const Family *family = &renaming.families.items[renaming.family_of[side][group]];
            const uint32_t part = is_on_both_sides(family) ? family->part : unrelated;
            if (part != NO_INDEX) parts[side][group] = part;
        }
        free(renaming.family_of[side]);
    }
    free(renaming.families.items);
    hash_index_done(&renaming.by_family);
    return done;
}
