/* The GPU's work by the operator that launched it. */
#include "host_table.h"

#include <countertop/analysis/host/breakdown.h>
#include <countertop/analysis/host/call_tree.h>
#include <countertop/analysis/host/flops.h>
#include <countertop/analysis/host/host_columns.h>
#include <countertop/analysis/names/categories.h>
#include <countertop/base/id_table.h>
#include <countertop/formula/bounds.h>
#include <countertop/model/activities.h>
#include <countertop/model/reading.h>
#include <countertop/model/sources.h>

#include <math.h>

typedef struct Figures {
    int64_t calls;
    int64_t gpu;
    int64_t communication;
    int64_t dispatches;
    double flops; /* NaN unless it is known for every call, and the group has all of each one's work */
    const char *peak;
    bool peaks_differ;
    double time_at_peak; /* of merged lists, which name no ceiling; NaN unless each has a share of it */
} Figures;

/* One call of an operator within one group. */
typedef struct Call {
    uint32_t event;
    uint32_t group;
} Call;

typedef struct Attribution {
    const Links *links;
    const Listing *listing;
    size_t dispatch_count;
    Figures *groups;
    uint32_t *first_groups; /* by event: the first group that has some of its work, or NO_INDEX */
    bool *is_split; /* by event: some of its work is in another group, unselected or an inner operator's */
    ARRAY(Call) calls;
    HashIndex later_calls; /* those in another than the event's first group */
    bool *wraps;           /* by event: one within it has work and FLOPs */
    IdTable names;         /* 1 if an operator of that name has FLOPs, -1 if not, and 0 until that is asked */
} Attribution;

static bool has_flops(IdTable *names, const Links *links, const HostEvent *event)
{
    int8_t *known = id_table_at(names, event->name, sizeof *known);
    if (*known == 0) *known = operator_has_flops(event_name(links, event)) ? 1 : -1;
    return *known > 0;
}

/* An operator that leaves its arithmetic to one within it would get all the FLOPs for little of the time. */
static void split_wrappers(const Attribution *attribution, const HostEvent *inner)
{
    for (uint32_t i = inner->parent; i != NO_INDEX && !attribution->wraps[i];
         i = attribution->links->events.items[i].parent)
        attribution->wraps[i] = attribution->is_split[i] = true;
}

/* Returns whether the call is new to the group. */
static bool note_call(Attribution *attribution, Call call)
{
    uint32_t *first = &attribution->first_groups[call.event];
    if (*first == call.group) return false;
    if (*first == NO_INDEX) {
        *first = call.group;
    } else {
        attribution->is_split[call.event] = true;
        HashProbe probe = hash_probe(&attribution->later_calls, hash_mix(call.event, call.group));
        for (uint32_t index = 0; hash_probe_next(&probe, &index);)
            if (attribution->calls.items[index].event == call.event &&
                attribution->calls.items[index].group == call.group)
                return false;
        hash_index_add(&attribution->later_calls, hash_mix(call.event, call.group),
                       (uint32_t)attribution->calls.count);
    }
    ARRAY_PUSH(&attribution->calls, call);
    return true;
}

enum { WORK_START, WORK_DURATION, WORK_ACTIVITY, WORK_CATEGORY, WORK_INPUT_COUNT };

static bool add_work(Task *task, void *context, size_t first_row, Block *const *blocks)
{
    (void)task;
    Attribution *attribution = context;
    KindMemo memo = {0};
    for (size_t i = 0; i < blocks[0]->rows; i++) {
        const size_t row = first_row + i;
        const bool is_kernel = row < attribution->dispatch_count;
        if (blocks[WORK_START]->tags[i] != VALUE_INTEGER || blocks[WORK_DURATION]->tags[i] != VALUE_INTEGER ||
            (!is_kernel && !activity_is_gpu_work(activity_kind_at(&memo, blocks[WORK_ACTIVITY], i))))
            continue;
        links_look_ahead(attribution->links, row);
        const HostEvent *owner = links_operator(attribution->links, row);
        const uint32_t event = owner ? (uint32_t)(owner - attribution->links->events.items) : NO_INDEX;
        const bool counts_flops = owner && has_flops(&attribution->names, attribution->links, owner);
        if (counts_flops) split_wrappers(attribution, owner);
        if (!row_set_has(attribution->listing->selection->rows, row)) {
            if (owner) attribution->is_split[event] = true;
            continue;
        }
        const uint32_t group = grouping_id(attribution->listing->grouping, row);
        Figures *own = &attribution->groups[group];
        const bool communicates = is_kernel && blocks[WORK_CATEGORY]->tags[i] == VALUE_TEXT &&
                                  strcmp(blocks[WORK_CATEGORY]->cells[i].text, CATEGORY_COMMUNICATION) == 0;
        int64_t *time = communicates ? &own->communication : &own->gpu;
        *time = time_sum(*time, blocks[WORK_DURATION]->cells[i].integer);
        own->dispatches += is_kernel;
        own->calls += !owner || note_call(attribution, (Call){event, group});
        if (!counts_flops) own->flops = NAN;
    }
    return true;
}

/* One call whose FLOPs are unknown leaves its group's unknown, so the inputs of the others need not be read.
 */
static void keep_calls_with_flops(Attribution *attribution)
{
    Call *calls = attribution->calls.items;
    for (size_t i = 0; i < attribution->calls.count; i++)
        if (attribution->is_split[calls[i].event]) attribution->groups[calls[i].group].flops = NAN;
    size_t kept = 0;
    for (size_t i = 0; i < attribution->calls.count; i++)
        if (!isnan(attribution->groups[calls[i].group].flops)) calls[kept++] = calls[i];
    attribution->calls.count = kept;
}

/* What a call's inputs come to. Every step of a program repeats the same calls. */
typedef struct Arithmetic {
    const char *name;
    const char *inputs[OPERATOR_INPUT_COUNT];
    double flops;
    const char *peak;
} Arithmetic;

enum { RECENT_CALLS = 1024 };

static const Arithmetic *arithmetic_of(Arithmetic *recent, const char *name, Block *const *inputs,
                                       size_t index)
{
    Arithmetic own = {name};
    uint64_t hash = string_id(name);
    for (size_t i = 0; i < OPERATOR_INPUT_COUNT; i++) {
        own.inputs[i] = operator_input(inputs, i, index);
        hash = hash_mix(hash, (uintptr_t)own.inputs[i]);
    }
    Arithmetic *known = &recent[hash % RECENT_CALLS];
    if (known->name == name && memcmp(known->inputs, own.inputs, sizeof own.inputs) == 0) return known;
    own.flops = value_or_nan(operator_flops(name, own.inputs[INPUT_SHAPES], own.inputs[INPUT_ARGUMENTS]));
    own.peak = operator_peak(own.inputs[INPUT_TYPES]);
    *known = own;
    return known;
}

static bool add_flops(Attribution *attribution, const Profile *profile, Task *task)
{
    keep_calls_with_flops(attribution);
    const size_t count = attribution->calls.count;
    if (count == 0) return true;
    const Call *calls = attribution->calls.items;
    const HostEvent *events = attribution->links->events.items;
    uint32_t *rows = memory_new(count, sizeof *rows);
    for (size_t i = 0; i < count; i++) rows[i] = events[calls[i].event].row;
    Block *inputs[OPERATOR_INPUT_COUNT];
    const bool done = gather_operator_inputs(profile, task, rows, count, inputs);
    free(rows);
    Arithmetic *recent = memory_zeroed(RECENT_CALLS, sizeof *recent);
    for (size_t i = 0; done && i < count; i++) {
        Figures *own = &attribution->groups[calls[i].group];
        const Arithmetic *call =
            arithmetic_of(recent, event_name(attribution->links, &events[calls[i].event]), inputs, i);
        own->peaks_differ |= own->flops > 0 && call->peak != own->peak;
        own->peak = call->peak;
        own->flops += call->flops;
    }
    free(recent);
    blocks_release(inputs, OPERATOR_INPUT_COUNT);
    return done;
}

/* One of the catalog's ceilings on this machine; NaN where it is not known. */
static bool read_peak(const Selection *selection, const char *name, Task *task, double *peak)
{
    *peak = NAN;
    const Attempt attempt =
        compile_peak(selection->compiler, &(Metric){name, .peaks = {&(Alternative){name}, 1}});
    if (attempt.availability != METRIC_READY) return true;
    const Column column = program_column(compiler_program(selection->compiler), attempt.compiled.nodes[0]);
    Block *value = NULL;
    if (!columns_gather(task, &column, 1, (uint32_t[]){0}, 1, &value)) return false;
    *peak = value_or_nan(block_get(value, 0));
    block_release(value);
    return true;
}

static bool add_rates(Listing *listing, const Figures *groups, Task *task)
{
    const size_t count = listing->own->row_count;
    Block *flops = block_new(count);
    Block *rates = block_new(count);
    Block *shares = block_new(count);
    const char *known = NULL;
    double peak = NAN;
    bool done = true;
    bool has_rates = false;
    bool has_peaks = false;
    for (size_t i = 0; done && i < count; i++) {
        if (!(groups[i].flops > 0) || groups[i].gpu == 0) continue;
        const double rate = groups[i].flops * 1e9 / (double)groups[i].gpu;
        block_set(flops, i, value_real(groups[i].flops));
        block_set(rates, i, value_real(rate));
        has_rates = true;
        if (groups[i].time_at_peak > 0) {
            block_set(shares, i, value_real(100 * groups[i].time_at_peak / (double)groups[i].gpu));
            has_peaks = true;
        }
        if (!groups[i].peak || groups[i].peaks_differ) continue;
        if (groups[i].peak != known)
            done = read_peak(listing->selection, known = groups[i].peak, task, &peak);
        block_set(shares, i, value_real(100 * rate / peak));
        has_peaks |= !isnan(peak);
    }
    table_add_block(listing->own,
                    (Column){"flops_per_s", .unit = UNIT_FLOP_RATE, .hidden = !has_rates,
                             .meaning = "the FLOPs that the inputs' shapes imply, over the GPU time"},
                    rates);
    table_add_block(
        listing->own,
        (Column){"percent_of_peak", .unit = UNIT_PERCENT, .hidden = !has_peaks,
                 .meaning = "that rate against the machine's matrix ceiling for the inputs' type"},
        shares);
    table_add_block(listing->own,
                    (Column){"flops", .kind = KIND_COUNT, .hidden = true, .meaning = "of all its calls"},
                    flops);
    return done;
}

/* Names the group without an operator, and adds the times. */
static void add_times(Listing *listing, const Figures *groups, Result *result)
{
    const size_t count = listing->own->row_count;
    Block *names = grouping_key_values(listing->grouping, 0);
    Block *shares = block_new(count);
    Integer total = 0;
    for (size_t i = 0; i < count; i++) total += groups[i].gpu;
    for (size_t i = 0; i < count; i++) {
        if (names->tags[i] == VALUE_MISSING && listing->own->columns.items[0].type == COLUMN_TEXT)
            block_set(names, i, value_text(strings_intern_text(listing->strings, NO_LAUNCH)));
        block_set(shares, i, value_real(100 * (double)groups[i].gpu / (double)total));
        if (total > 0 && !(value_or_nan(result->longest_percent) >= value_to_real(block_get(shares, i))))
            result->longest_percent = block_get(shares, i);
    }
    result->total_ns = value_integer(total);
    Table *table = table_new(count);
    table_add_block(table, listing->own->columns.items[0], names);
    for (size_t i = 1; i < listing->key_count; i++) table_add(table, listing->own->columns.items[i]);
    ADD_FIGURES(table, groups, calls, "calls", .kind = KIND_COUNT,
                .meaning = "those that launched work; without a launch, the pieces of work");
    ADD_FIGURES(table, groups, gpu, "gpu_ns", .kind = KIND_COUNT, .unit = UNIT_NANOSECONDS,
                .meaning = "its own kernels, copies and fills, without communication");
    ADD_FIGURES(table, groups, communication, "communication_ns", .kind = KIND_COUNT,
                .unit = UNIT_NANOSECONDS);
    table_add_block(table, standard_column(COLUMN_PERCENT), shares);
    ADD_FIGURES(table, groups, dispatches, "dispatches", .kind = KIND_COUNT);
    table_release(listing->own);
    listing->lifting.summary = listing->own = table;
}

static bool scan_work(Attribution *attribution, const Profile *profile, Task *task)
{
    static const ColumnId ids[WORK_INPUT_COUNT] = {COLUMN_START, COLUMN_DURATION, COLUMN_ACTIVITY,
                                                   COLUMN_CATEGORY};
    const Table *table = attribution->listing->selection->table;
    Table *inputs = table_new(table->row_count);
    for (size_t i = 0; i < WORK_INPUT_COUNT; i++)
        table_add_as(inputs, (Column){"input"}, table_standard(table, ids[i]));
    RowSet *work = row_set_none(table->row_count);
    for (size_t row = 0; row < table->row_count; row++)
        if (!links_is_host_row(attribution->links, row)) row_set_add(work, row);
    row_set_recount(work);
    attribution->dispatch_count =
        profile->tables[SUBJECT_DISPATCHES] ? profile->tables[SUBJECT_DISPATCHES]->row_count : 0;
    const bool done = columns_scan(
        task, &(Scan){inputs->columns.items, WORK_INPUT_COUNT, work, true, attribution, add_work});
    row_set_release(work);
    table_release(inputs);
    return done;
}

static bool attribute_work(Listing *listing, Result *result, Task *task)
{
    const Links *links = profile_links(result->engine, result->profile, task);
    if (!links) return false;
    Attribution attribution = {links,
                               listing,
                               .groups = memory_zeroed(listing->grouping->count + 1, sizeof(Figures)),
                               .first_groups = memory_new(links->events.count, sizeof(uint32_t)),
                               .is_split = memory_zeroed(links->events.count + 1, sizeof(bool)),
                               .wraps = memory_zeroed(links->events.count + 1, sizeof(bool))};
    memset(attribution.first_groups, 0xFF, links->events.count * sizeof *attribution.first_groups);
    bool done = scan_work(&attribution, result->profile, task);
    if (done) add_times(listing, attribution.groups, result);
    done = done && add_flops(&attribution, result->profile, task) &&
           add_rates(listing, attribution.groups, task);
    hash_index_done(&attribution.later_calls);
    free(attribution.calls.items);
    id_table_done(&attribution.names);
    free(attribution.wraps);
    free(attribution.is_split);
    free(attribution.first_groups);
    free(attribution.groups);
    return done;
}

typedef struct Merging {
    const Grouping *grouping;
    Figures *groups;
} Merging;

static bool merge_block(Task *task, void *context, size_t first_row, Block *const *blocks)
{
    (void)task;
    const Merging *merging = context;
    for (size_t row = 0; row < blocks[0]->rows; row++) {
        if (!row_set_has(merging->grouping->rows, first_row + row)) continue;
        Figures *own = &merging->groups[grouping_id(merging->grouping, first_row + row)];
        int64_t *const sums[] = {[LISTED_CALLS] = &own->calls,
                                 [LISTED_GPU] = &own->gpu,
                                 [LISTED_COMMUNICATION] = &own->communication,
                                 [LISTED_DISPATCHES] = &own->dispatches};
        for (size_t i = 0; i < COUNT_OF(sums); i++)
            *sums[i] = time_sum(*sums[i], blocks[i]->cells[row].integer);
        const double time = (double)blocks[LISTED_GPU]->cells[row].integer;
        own->flops += round(value_or_nan(block_get(blocks[LISTED_RATE], row)) * time / 1e9);
        own->time_at_peak += value_or_nan(block_get(blocks[LISTED_SHARE_OF_PEAK], row)) * time / 100;
    }
    return true;
}

/* The same figures from lists that this view wrote. */
static bool merge_lists(Listing *listing, Result *result, Task *task)
{
    Column columns[LISTED_COUNT];
    for (size_t i = 0; i < LISTED_COUNT; i++)
        columns[i] = *table_standard(listing->selection->table, operator_list_columns[i]);
    Merging merging = {listing->grouping, memory_zeroed(listing->grouping->count + 1, sizeof(Figures))};
    bool done = columns_scan(
        task, &(Scan){columns, LISTED_COUNT, listing->selection->rows, true, &merging, merge_block});
    if (done) add_times(listing, merging.groups, result);
    done = done && add_rates(listing, merging.groups, task);
    free(merging.groups);
    return done;
}

static bool list_operators(Result *result, Selection *selection, Task *task)
{
    result->is_grouped = true;
    const char *by = result->query.by;
    const char *key = standard_name(COLUMN_OPERATOR);
    const bool of_lists = result->subject == SUBJECT_OPERATORS;
    Listing listing = {0};
    bool done =
        (of_lists || keep_rows_of(false, result, selection, task)) &&
        listing_init_grouped(
            &listing, selection,
            by && strcmp(by, key) != 0 ? strings_printf(selection->strings, "%s,%s", key, by) : key, task) &&
        (of_lists ? merge_lists : attribute_work)(&listing, result, task) &&
        keep_matching_names(&listing, &result->query, task);
    listing.default_sort = "-gpu_ns";
    done = done && listing_shape(&listing, &result->query, task, &result->sheet);
    listing_done(&listing);
    return done;
}

static bool fits_profile(const Profile *profile)
{
    const Table *dispatches = profile->tables[SUBJECT_DISPATCHES];
    return !dispatches || (table_has_times(dispatches) && profile_has_host_events(profile));
}

static Table *get_table(const QueryContext *context, const char **faulty, Error *error)
{
    return (context->subject == SUBJECT_OPERATORS ? subject_table : operator_table)(context, faulty, error);
}

const View operators_view = {
    .name = "operators",
    .report = {"Operators", 15, "The GPU's time by the operator, range or API call that launched the work.",
               -1},
    .subject = SUBJECT_DISPATCHES,
    .fallbacks = SUBJECTS(SUBJECT_OPERATORS),
    .fits_profile = fits_profile,
    .needs = NEEDS_HOST_EVENTS ", and its kernels",
    .table = get_table,
    .rows = list_operators,
    .takes = TAKES(QUERY_BY) | TAKES(QUERY_MATCH_METRICS),
};
