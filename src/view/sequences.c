/* Pairs of kernels that follow each other on a queue, which are candidates for fusing. */
#include <countertop/analysis/time/lanes.h>
#include <countertop/query/listing.h>
#include <countertop/view/view.h>

typedef struct Pair {
    uint32_t groups[2];
    int64_t count;
    int64_t total;
    int64_t gap;
} Pair;

typedef struct Pairs {
    ARRAY(Pair) all;
    HashIndex by_groups;
} Pairs;

static Pair *pair_of(Pairs *pairs, uint32_t first, uint32_t second)
{
    const uint64_t hash = hash_mix(hash_mix(0, first), second);
    HashProbe probe = hash_probe(&pairs->by_groups, hash);
    for (uint32_t index = 0; hash_probe_next(&probe, &index);)
        if (pairs->all.items[index].groups[0] == first && pairs->all.items[index].groups[1] == second)
            return &pairs->all.items[index];
    hash_index_add(&pairs->by_groups, hash, (uint32_t)pairs->all.count);
    ARRAY_PUSH(&pairs->all, (Pair){{first, second}});
    return &pairs->all.items[pairs->all.count - 1];
}

/* Kernels are no neighbours across a stretch that was not recorded. */
static void add_lane(Pairs *pairs, const Lane *lane, const Grouping *grouping)
{
    for (size_t i = 1; i < lane->activities.count; i++) {
        const Activity *first = &lane->activities.items[i - 1];
        const Activity *second = first + 1;
        if (!row_set_has(grouping->rows, first->row) || !row_set_has(grouping->rows, second->row) ||
            lane_unrecorded_gap(lane, i) > 0)
            continue;
        Pair *pair = pair_of(pairs, grouping_id(grouping, first->row), grouping_id(grouping, second->row));
        pair->count++;
        pair->total = time_sum(time_sum(pair->total, first->end - first->start), second->end - second->start);
        pair->gap = time_sum(pair->gap, MAX(second->start - first->end, 0));
    }
}

static bool list_sequences(Result *result, Selection *selection, Task *task)
{
    const char *by = result->query.by ? result->query.by : standard_name(COLUMN_KERNEL);
    const Lanes *lanes = profile_lanes(result->engine, result->profile, task);
    Listing listing = {0};
    bool done = lanes && listing_init_grouped(&listing, selection, by, task) &&
                (listing.key_count == 1 ||
                 error_usage(&task->error, "the sequences view takes one column for --by, such as family"));
    const Column *key = done ? &listing.own->columns.items[0] : &(Column){0};
    const bool of_kernels = done && column_is(key, COLUMN_KERNEL);
    const Column heads[] = {
        {"first", .type = key->type, .unit = key->unit, .names_kernels = of_kernels},
        {"second", .type = key->type, .unit = key->unit, .names_kernels = of_kernels},
        {"count", .kind = KIND_COUNT},
        {"total_ns", .kind = KIND_COUNT, .unit = UNIT_NANOSECONDS, .meaning = "the durations of both"},
        {"gap_ns", .kind = KIND_COUNT, .unit = UNIT_NANOSECONDS, .meaning = "the time between them"}};
    SmallTable rows = {selection->strings, heads, COUNT_OF(heads)};
    Pairs pairs = {0};
    for (size_t i = 0; done && i < lanes->lanes.count && lanes->lanes.items[i].gpu; i++)
        add_lane(&pairs, &lanes->lanes.items[i], listing.grouping);
    for (size_t i = 0; i < pairs.all.count; i++) {
        const Pair *pair = &pairs.all.items[i];
        rows_add(&rows,
                 (Value[]){key_table_value(&listing.grouping->keys, pair->groups[0], 0),
                           key_table_value(&listing.grouping->keys, pair->groups[1], 0),
                           value_integer(pair->count), value_integer(pair->total), value_integer(pair->gap)});
    }
    free(pairs.all.items);
    hash_index_done(&pairs.by_groups);
    done = list_rows(result, &rows, done, 2, "-count", task);
    listing_done(&listing);
    return done;
}

const View sequences_view = {
    .name = "sequences",
    .subject = SUBJECT_DISPATCHES,
    .fits = table_has_times,
    .needs = "dispatches with usable timestamps",
    .rows = list_sequences,
    .takes = TAKES(QUERY_BY),
    .uses_lanes = true,
};
