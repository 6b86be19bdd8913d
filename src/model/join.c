#include <countertop/model/join.h>

#include <countertop/base/order.h>
#include <countertop/base/utf8.h>
#include <countertop/model/dispatches.h>
#include <countertop/model/id_map.h>
#include <countertop/model/key_table.h>
#include <countertop/model/reading.h>
#include <countertop/model/sources.h>
#include <countertop/model/table.h>

/* A launcher is a process on one GPU. Launchers run independently, so the order of starts can only pair the
 * dispatches of two passes within launchers that correspond. Those get the same slot. */

enum { KEY_GPU, KEY_PROCESS, LAUNCHER_WIDTH };

/* The launchers of one pass. */
typedef struct Launchers {
    KeyTable keys;
    uint32_t *slots; /* by key */
    bool names_gpus;
    bool has_other_gpus; /* than the first pass */
} Launchers;

typedef enum Pairing {
    PAIR_BY_GPU,
    PAIR_BY_PROCESS /* in the order of their ids, within each GPU */
} Pairing;

typedef struct Launcher {
    Value gpu;
    Value process;
    uint32_t key;
} Launcher;

typedef ARRAY(Launcher) LauncherArray;
typedef ARRAY(Value) GpuArray;

/* Sets the LAUNCHER_WIDTH columns whose values the caller is to assign to the keys. */
static void launchers_init(Launchers *launchers, const Table *dispatches, Column *columns)
{
    const Column *gpu = table_standard(dispatches, COLUMN_GPU);
    const Column *process = table_standard(dispatches, COLUMN_PROCESS);
    *launchers = (Launchers){.keys.width = LAUNCHER_WIDTH, .names_gpus = !gpu->absent};
    columns[KEY_GPU] = *gpu;
    columns[KEY_PROCESS] = process ? *process : *gpu;
}

static int compare_launchers(const void *a, const void *b)
{
    const Launcher *left = a;
    const Launcher *right = b;
    const int order = value_compare(left->gpu, right->gpu);
    return order != 0 ? order : value_compare(left->process, right->process);
}

static int compare_gpus(const void *a, const void *b)
{
    return value_compare(*(const Value *)a, *(const Value *)b);
}

/* The distinct GPUs of some passes, in order. */
static GpuArray list_gpus(const Launchers *passes, size_t count)
{
    GpuArray gpus = {0};
    ARRAY_RESERVE(&gpus, 1);
    for (size_t i = 0; i < count; i++)
        for (size_t key = 0; key < passes[i].keys.count; key++)
            ARRAY_PUSH(&gpus, key_table_value(&passes[i].keys, key, KEY_GPU));
    qsort(gpus.items, gpus.count, sizeof *gpus.items, compare_gpus);
    size_t kept = 0;
    for (size_t i = 0; i < gpus.count; i++)
        if (kept == 0 || value_compare(gpus.items[kept - 1], gpus.items[i]) != 0)
            gpus.items[kept++] = gpus.items[i];
    gpus.count = kept;
    return gpus;
}

/* Where `gpus` is NULL, all launchers get slot 0. Gives the number after the greatest slot. */
static size_t assign_pass(Launchers *pass, const GpuArray *gpus, size_t gpu_count, Pairing pairing)
{
    LauncherArray launchers = {0};
    ARRAY_RESERVE(&launchers, 1);
    for (uint32_t key = 0; key < pass->keys.count; key++)
        ARRAY_PUSH(&launchers, (Launcher){key_table_value(&pass->keys, key, KEY_GPU),
                                          key_table_value(&pass->keys, key, KEY_PROCESS), key});
    qsort(launchers.items, launchers.count, sizeof *launchers.items, compare_launchers);
    free(pass->slots);
    pass->slots = memory_zeroed(launchers.count, sizeof *pass->slots);
    size_t end = gpu_count;
    for (size_t i = 0, process = 0; gpus && i < launchers.count; i++) {
        const Launcher *launcher = &launchers.items[i];
        const bool shares_gpu = i > 0 && value_compare(launcher[-1].gpu, launcher->gpu) == 0;
        process = shares_gpu && pairing == PAIR_BY_PROCESS ? process + 1 : 0;
        const Value *gpu = bsearch(&launcher->gpu, gpus->items, gpus->count, sizeof *gpu, compare_gpus);
        const size_t slot = process * gpu_count + (size_t)(gpu - gpus->items);
        pass->slots[launcher->key] = (uint32_t)slot;
        end = MAX(end, slot + 1);
    }
    free(launchers.items);
    return end;
}

/* GPUs are paired by id. But a scheduler may give each pass other GPUs, so where all passes used equally
 * many, they are paired in order. */
/* Sets the slots of all passes, and gives the greatest plus one.
 */
static size_t assign_slots(Launchers *passes, size_t count, Pairing pairing)
{
    const GpuArray all = list_gpus(passes, count);
    GpuArray *own = memory_new(count, sizeof *own);
    bool are_named = true;
    bool are_as_many = true;
    for (size_t i = 0; i < count; i++) {
        own[i] = list_gpus(&passes[i], 1);
        are_named &= passes[i].names_gpus;
        are_as_many &= own[i].count == own[0].count;
    }
    size_t slots = 1;
    for (size_t i = 0; i < count; i++) {
        const GpuArray *gpus = are_as_many ? &own[i] : &all;
        const size_t end =
            assign_pass(&passes[i], are_named ? gpus : NULL, are_named ? gpus->count : 1, pairing);
        slots = MAX(slots, end);
        passes[i].has_other_gpus = false;
        for (size_t k = 0; are_named && are_as_many && k < own[i].count; k++)
            passes[i].has_other_gpus |= value_compare(own[i].items[k], own[0].items[k]) != 0;
    }
    for (size_t i = 0; i < count; i++) free(own[i].items);
    free(own);
    free(all.items);
    return slots;
}

static void launchers_done(Launchers *launchers)
{
    key_table_done(&launchers->keys);
    free(launchers->slots);
}

enum { MOST_KEYS = 3 };

/* The joined rows that have one key, by occurrence. */
typedef struct Calls {
    uint32_t first; /* NO_ROW while there is none; the others follow through `next` */
    uint32_t last;
    uint32_t unclaimed; /* the first that the part at hand has not matched yet */
} Calls;

typedef struct Matcher {
    ARRAY(Calls) calls; /* by key */
    IndexArray next;    /* by joined row */
    uint32_t *ids;      /* the key of each row of the part at hand */
    size_t key_count;
} Matcher;

/* What matching needs of one part's rows. */
typedef struct Launches {
    KeyTable *keys;       /* of all parts */
    Launchers *launchers; /* NULL if they do not matter */
    uint32_t *ids;
    uint32_t *launcher_ids; /* NULL where there is only one launcher */
    uint64_t *starts;
    uint32_t *order; /* the rows by start */
} Launches;

enum { START, FIRST_KEY };

static bool collect_keys(Task *task, void *context, size_t first_row, Block *const *blocks)
{
    (void)task;
    const Launches *launches = context;
    const Block *starts = blocks[START];
    key_table_assign(launches->keys, blocks + FIRST_KEY, NULL, first_row, launches->ids + first_row);
    if (launches->launchers)
        key_table_assign(&launches->launchers->keys, blocks + FIRST_KEY + launches->keys->width, NULL,
                         first_row, launches->launcher_ids + first_row);
    for (size_t row = 0; row < starts->rows; row++)
        launches->starts[first_row + row] =
            starts->tags[row] == VALUE_INTEGER && starts->cells[row].integer > 0
                ? (uint64_t)starts->cells[row].integer
                : 0;
    return true;
}

static bool read_launches(Launches *launches, const Table *table, const ColumnId *ids, size_t key_count,
                          Task *task)
{
    const size_t count = table->row_count;
    Column columns[FIRST_KEY + MOST_KEYS + LAUNCHER_WIDTH] = {*table_standard(table, COLUMN_START)};
    size_t width = FIRST_KEY;
    for (size_t i = 0; i < key_count; i++) columns[width++] = *table_standard(table, ids[i]);
    if (launches->launchers) {
        launchers_init(launches->launchers, table, columns + width);
        width += LAUNCHER_WIDTH;
        launches->launcher_ids = memory_new(count, sizeof *launches->launcher_ids);
    }
    launches->ids = memory_new(count, sizeof *launches->ids);
    launches->starts = memory_new(count, sizeof *launches->starts);
    launches->order = indices_in_order(count);
    bool done = columns_scan(task, &(Scan){columns, width, NULL, true, launches, collect_keys});
    /* One dispatch without a start would shift all the others, so then the file's order stands. */
    bool all_started = true;
    for (size_t row = 0; done && row < count; row++) all_started &= launches->starts[row] > 0;
    done = done && (!all_started || order_by_keys(task, launches->starts, launches->order, count));
    free(launches->starts);
    if (launches->launchers && launches->launchers->keys.count == 1) {
        free(launches->launcher_ids);
        launches->launcher_ids = NULL;
    }
    return done;
}

/* Sets the joined row for each row of the part. `order` lists the part's rows by start. New rows keep the
 * file's order. */
static void claim_rows(Matcher *matcher, const uint32_t *order, size_t count, uint32_t *joined)
{
    while (matcher->calls.count < matcher->key_count) ARRAY_PUSH(&matcher->calls, (Calls){NO_ROW, NO_ROW});
    for (size_t i = 0; i < matcher->calls.count; i++)
        matcher->calls.items[i].unclaimed = matcher->calls.items[i].first;
    for (size_t i = 0; i < count; i++) {
        Calls *calls = &matcher->calls.items[matcher->ids[order[i]]];
        joined[order[i]] = calls->unclaimed;
        if (calls->unclaimed != NO_ROW) calls->unclaimed = matcher->next.items[calls->unclaimed];
    }
    const size_t known = matcher->next.count;
    for (size_t row = 0; row < count; row++) {
        if (joined[row] != NO_ROW) continue;
        joined[row] = (uint32_t)matcher->next.count;
        ARRAY_PUSH(&matcher->next, NO_ROW);
    }
    for (size_t i = 0; i < count; i++) {
        if (joined[order[i]] < known) continue;
        Calls *calls = &matcher->calls.items[matcher->ids[order[i]]];
        *(calls->first == NO_ROW ? &calls->first : &matcher->next.items[calls->last]) = joined[order[i]];
        calls->last = joined[order[i]];
    }
}

static uint32_t *invert(const uint32_t *joined, size_t count, size_t row_count)
{
    uint32_t *rows = memory_new(row_count, sizeof *rows);
    memset(rows, 0xFF, row_count * sizeof *rows);
    for (uint32_t row = 0; row < count; row++) rows[joined[row]] = row;
    return rows;
}

/* Numbers the combinations of a row's key and its launcher's slot. */
static uint32_t *keys_in_slots(const Launches *launches, size_t count, IdMap *combinations)
{
    uint32_t *ids = memory_new(count, sizeof *ids);
    for (size_t row = 0; row < count; row++) {
        const uint32_t slot =
            launches->launchers->slots[launches->launcher_ids ? launches->launcher_ids[row] : 0];
        const Value key = value_integer((int64_t)((uint64_t)slot << 32 | launches->ids[row]));
        ids[row] = id_map_get(combinations, key);
        if (ids[row] != NO_INDEX) continue;
        ids[row] = (uint32_t)combinations->entries.count;
        id_map_set(combinations, key, ids[row]);
    }
    return ids;
}

/* Sets the parts' rows, and replaces any earlier pairing. */
static void pair_launches(Join *join, const Launches *launches, bool by_slot)
{
    Matcher matcher = {0};
    IdMap combinations = {0};
    for (size_t i = 0; i < join->parts.count; i++) {
        JoinPart *part = &join->parts.items[i];
        const size_t count = part->table->row_count;
        matcher.ids = by_slot ? keys_in_slots(&launches[i], count, &combinations) : launches[i].ids;
        matcher.key_count = by_slot ? combinations.entries.count : launches[i].keys->count;
        free(part->rows);
        part->rows = memory_new(count, sizeof *part->rows);
        claim_rows(&matcher, launches[i].order, count, part->rows);
        if (by_slot) free(matcher.ids);
    }
    join->row_count = matcher.next.count;
    for (size_t i = 0; i < join->parts.count; i++) {
        JoinPart *part = &join->parts.items[i];
        uint32_t *joined = part->rows;
        part->rows = invert(joined, part->table->row_count, join->row_count);
        free(joined);
    }
    id_map_done(&combinations);
    free(matcher.calls.items);
    free(matcher.next.items);
}

/* Processes get new ids in each pass, so their order is only trusted if it pairs as many dispatches. */
static void launcher_by_gpu_and_process(Join *join, const Launches *launches, Launchers *launchers)
{
    const size_t count = join->parts.count;
    const size_t gpus = assign_slots(launchers, count, PAIR_BY_GPU);
    pair_launches(join, launches, gpus > 1);
    for (size_t i = 0; i < count; i++) join->parts.items[i].has_other_gpus = launchers[i].has_other_gpus;
    const size_t row_count = join->row_count;
    if (assign_slots(launchers, count, PAIR_BY_PROCESS) == gpus) return;
    pair_launches(join, launches, true);
    if (join->row_count > row_count)
        pair_launches(join, launches, assign_slots(launchers, count, PAIR_BY_GPU) > 1);
}

static bool match_by(Join *join, const ColumnId *ids, size_t width, JoinKey key, Task *task)
{
    const size_t count = join->parts.count;
    KeyTable keys = {.width = width};
    Launches *launches = memory_zeroed(count, sizeof *launches);
    Launchers *launchers = memory_zeroed(count, sizeof *launchers);
    bool done = true;
    for (size_t i = 0; done && i < count; i++) {
        launches[i] = (Launches){&keys, key == JOIN_BY_LAUNCH ? &launchers[i] : NULL};
        done = read_launches(&launches[i], join->parts.items[i].table, ids, width, task);
    }
    if (done && key == JOIN_BY_LAUNCH) launcher_by_gpu_and_process(join, launches, launchers);
    if (done && key == JOIN_BY_ID) pair_launches(join, launches, false);
    for (size_t i = 0; i < count; i++) {
        free(launches[i].ids);
        free(launches[i].launcher_ids);
        free(launches[i].order);
        launchers_done(&launchers[i]);
    }
    free(launchers);
    free(launches);
    key_table_done(&keys);
    return done;
}

/* Where a pass lacks a call, the order of calls cannot say which one. Dispatch ids can, so they are used if
 * they pair as many dispatches. */
static bool prefer_ids(Join *join, const ColumnId *ids, size_t width, Task *task)
{
    Join numbered = {.is_certain = true};
    for (size_t i = 0; i < join->parts.count; i++)
        ARRAY_PUSH(&numbered.parts, (JoinPart){join->parts.items[i].table, join->parts.items[i].pass});
    const bool done = match_by(&numbered, ids, width, JOIN_BY_LAUNCH, task);
    if (done && numbered.row_count == join->row_count) {
        join_done(join);
        *join = numbered;
    } else {
        join_done(&numbered);
    }
    return done;
}

bool join_match(Join *join, JoinKey key, Task *task)
{
    static const ColumnId ids[MOST_KEYS] = {COLUMN_DISPATCH, COLUMN_KERNEL, COLUMN_GRID};
    join->is_certain = true;
    if (key == JOIN_BY_ID) return match_by(join, ids, 1, key, task);
    size_t width = MOST_KEYS;
    bool has_ids = true;
    for (size_t i = 0; i < join->parts.count; i++) {
        if (table_standard(join->parts.items[i].table, COLUMN_GRID)->absent) width = MOST_KEYS - 1;
        has_ids &= !table_standard(join->parts.items[i].table, COLUMN_DISPATCH)->absent;
    }
    if (!match_by(join, ids + 1, width - 1, key, task)) return false;
    for (size_t i = 0; i < join->parts.count; i++)
        join->is_certain &= join->parts.items[i].table->row_count == join->row_count;
    return join->is_certain || !has_ids || prefer_ids(join, ids, width, task);
}

void join_done(Join *join)
{
    for (size_t i = 0; i < join->parts.count; i++) free(join->parts.items[i].rows);
    free(join->parts.items);
    *join = (Join){0};
}

/* A table's columns as the joined rows see them. */
typedef struct JoinedPart {
    Table *table;
    ColumnSource *source; /* NULL where the rows are the same */
    const uint32_t *rows;
} JoinedPart;

/* Takes over `table` and `rows`. */
static JoinedPart joined_part_new(Table *table, uint32_t *rows, size_t row_count)
{
    size_t same = 0;
    while (same < row_count && rows[same] == same) same++;
    if (same == row_count && table->row_count == row_count) {
        free(rows);
        return (JoinedPart){table};
    }
    ColumnSource *source = gathered_source_new(row_count);
    return (JoinedPart){table, source, gathered_source_adopt_map(source, rows)};
}

static void joined_part_done(const JoinedPart *view)
{
    table_release(view->table);
    source_release(view->source);
}

static JoinedPart joined_part(const Join *join, size_t index)
{
    const JoinPart *part = &join->parts.items[index];
    return joined_part_new(table_retain(part->table),
                           memory_copy(part->rows, join->row_count, sizeof(uint32_t)), join->row_count);
}

/* Takes each joined row from the first of the listed parts that has it. */
static JoinedPart joined_first_of(const Join *join, const uint32_t *indices, size_t count)
{
    if (join->parts.items[indices[0]].table->row_count == join->row_count)
        return joined_part(join, indices[0]);
    uint32_t *rows = memory_new(join->row_count, sizeof *rows);
    memset(rows, 0xFF, join->row_count * sizeof *rows);
    Table **tables = memory_new(count, sizeof *tables);
    for (size_t i = 0, offset = 0; i < count; offset += tables[i++]->row_count) {
        const JoinPart *part = &join->parts.items[indices[i]];
        tables[i] = part->table;
        for (size_t row = 0; row < join->row_count; row++)
            if (rows[row] == NO_ROW && part->rows[row] != NO_ROW)
                rows[row] = (uint32_t)offset + part->rows[row];
    }
    const JoinedPart view = joined_part_new(table_concatenate(tables, count), rows, join->row_count);
    free(tables);
    return view;
}

static Column joined_column(const JoinedPart *view, const Column *column)
{
    return view->source ? gathered_source_add(view->source, *column, view->rows) : *column;
}

typedef struct Joining {
    StringPool *strings;
    Table *table;
    JoinedPart attributes;
    JoinedPart times;
    const JoinPart *first;
} Joining;

static bool is_time(const Column *column)
{
    return column->kind == KIND_INSTANT || column->unit == UNIT_NANOSECONDS;
}

/* TCC_HIT[3] of the pass p is TCC_HIT@p[3]. */
const char *name_in_pass(StringPool *strings, const char *counter, const char *pass)
{
    const int length = (int)strcspn(counter, "[");
    return strings_printf(strings, "%.*s@%s%s", length, counter, pass, counter + length);
}

static void add_by_pass(const Joining *joining, Column column, const char *pass)
{
    column.name = name_in_pass(joining->strings, column.name, pass);
    column.hidden = true;
    table_add(joining->table, column);
}

static void add_counter(const Joining *joining, const JoinPart *part, Column column)
{
    column.pass = part->pass;
    if (part->pass && column.shows_in_join) column.hidden = false;
    const bool ambiguous = part->pass && column.differs_by_pass;
    if (!ambiguous && !table_find(joining->table, column.name)) table_add(joining->table, column);
    if (part->pass) add_by_pass(joining, column, part->pass);
}

static void add_columns(const Joining *joining, const JoinPart *part, const JoinedPart *own)
{
    for (size_t i = 0; i < part->table->columns.count; i++) {
        const Column *column = &part->table->columns.items[i];
        if (column->is_sequence) continue;
        if (!is_time(column) && column->kind != KIND_ATTRIBUTE) {
            add_counter(joining, part, joined_column(own, column));
            continue;
        }
        if (table_find(joining->table, column->name)) continue;
        const JoinedPart *view = is_time(column) ? &joining->times : &joining->attributes;
        /* `attributes` takes a row from the first part that has it, so a column that the first part lacks
         * would be missing in all of its rows. */
        const bool is_shared = is_time(column) || part == joining->first;
        const Column *chosen = is_shared ? table_find(view->table, column->name) : NULL;
        if (chosen)
            table_add(joining->table, joined_column(view, chosen));
        else if (!is_time(column))
            table_add(joining->table, joined_column(own, column));
    }
}

static bool take_first_value(Task *task, void *context, size_t first_row, Block *const *inputs, Block *output)
{
    (void)task, (void)context, (void)first_row;
    for (size_t row = 0; row < output->rows; row++)
        block_copy_cell(output, row, inputs[inputs[0]->tags[row] == VALUE_MISSING], row);
    return true;
}

void table_add_first_value(Table *table, Column column, const ColumnArray *choices)
{
    Table *steps = table_new(table->row_count); /* keeps their sources alive */
    Column rest = choices->items[choices->count - 1];
    for (size_t i = choices->count - 1; i-- > 0;) {
        table_add_computed(steps, column,
                           &(Computation){(Column[]){choices->items[i], rest}, 2, take_first_value});
        rest = steps->columns.items[steps->columns.count - 1];
    }
    column.source = rest.source;
    column.field = rest.field;
    table_add(table, column);
    table_release(steps);
}

/* A pass may be of some kernels only. The others take a counter from the next pass that has it. */
static void list_sources(const Join *join, StringPool *strings, const Table *joined, const Column *column,
                         ColumnArray *choices)
{
    ARRAY_PUSH(choices, *column);
    if (!column->pass || column->hidden) return;
    bool is_later = false;
    for (const JoinPart *part = join->parts.items; part < ARRAY_END(&join->parts); part++) {
        const Column *own = is_later && part->pass
                                ? table_find(joined, name_in_pass(strings, column->name, part->pass))
                                : NULL;
        if (own) ARRAY_PUSH(choices, *own);
        is_later |= part->pass == column->pass;
        if ((own || part->pass == column->pass) && part->table->row_count == join->row_count) return;
    }
}

/* Takes over the table. */
static Table *choose_sources(const Join *join, StringPool *strings, Table *joined)
{
    const Column *columns = joined->columns.items;
    const Column **winners = memory_zeroed(joined->columns.count, sizeof *winners);
    for (const Column *column = columns; column < columns + joined->columns.count; column++) {
        const Column *loser = column->overrides ? table_find(joined, column->overrides) : NULL;
        if (loser) winners[loser - columns] = column;
    }
    Table *table = table_new(joined->row_count);
    ColumnArray choices = {0};
    for (size_t i = 0; i < joined->columns.count; i++) {
        choices.count = 0;
        if (winners[i]) ARRAY_PUSH(&choices, *winners[i]);
        list_sources(join, strings, joined, &columns[i], &choices);
        table_add_first_value(table, columns[i], &choices);
    }
    free(choices.items);
    free(winners);
    table_release(joined);
    return table;
}

Table *join_table(const Join *join, StringPool *strings, const IndexArray *time_sources)
{
    uint32_t *all = indices_in_order(join->parts.count);
    const Joining joining = {
        strings, table_new(join->row_count), joined_first_of(join, all, join->parts.count),
        joined_first_of(join, time_sources->items, time_sources->count), join->parts.items};
    free(all);
    for (size_t i = 0; i < join->parts.count; i++) {
        const JoinedPart own = joined_part(join, i);
        add_columns(&joining, &join->parts.items[i], &own);
        joined_part_done(&own);
    }
    joined_part_done(&joining.attributes);
    joined_part_done(&joining.times);
    Table *table = choose_sources(join, strings, joining.table);
    dispatches_add_sequence(table, NULL);
    return table;
}

bool join_report_doubts(const Join *join, size_t index, const Table *joined, Notice place, Notices *notices,
                        Task *task)
{
    const JoinPart *part = &join->parts.items[index];
    if (part->has_other_gpus)
        notices_add(notices, place.file, place.line,
                    "this pass names other GPUs than the first, so they are paired in order; if they are not "
                    "alike, --split REGEX opens the passes apart");
    const size_t absent = joined->row_count - part->table->row_count;
    if (absent == 0) return true;
    uint32_t first = 0;
    while (part->rows[first] != NO_ROW) first++;
    Block *name = NULL;
    if (!columns_gather(task, table_standard(joined, COLUMN_KERNEL), 1, &first, 1, &name)) return false;
    notices_add(
        notices, place.file, place.line,
        "this pass lacks %s of the %s dispatches, the first a call of %.*s; %s%s", label_count(absent).text,
        label_count(joined->row_count).text, (int)utf8_head(span_of(name->cells[0].text), 60).length,
        name->cells[0].text, place.message,
        join->is_certain ? "" : ", and if an earlier call is the absent one, the later ones have moved up");
    block_release(name);
    return true;
}
