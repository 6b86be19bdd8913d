#include "join.h"

#include "dispatches.h"

#include <countertop/base/order.h>
#include <countertop/base/utf8.h>
#include <countertop/model/key_table.h>
#include <countertop/model/reading.h>
#include <countertop/model/sources.h>

enum { MOST_KEYS = 3 };

/* The joined rows that have one key, by occurrence. */
typedef struct Calls {
    uint32_t first; /* NO_ROW while there is none; the others follow through `next` */
    uint32_t last;
    uint32_t unclaimed; /* the first that the part at hand has not matched yet */
} Calls;

typedef struct Matcher {
    KeyTable keys;
    ARRAY(Calls) calls; /* by key */
    IndexArray next;    /* by joined row */
    uint32_t *ids;      /* the key of each row of the part at hand */
    uint64_t *starts;
} Matcher;

static bool collect_keys(Task *task, void *context, size_t first_row, Block *const *blocks)
{
    (void)task;
    Matcher *matcher = context;
    const Block *starts = blocks[0];
    key_table_assign(&matcher->keys, blocks + 1, NULL, first_row, matcher->ids + first_row);
    for (size_t row = 0; row < starts->rows; row++)
        matcher->starts[first_row + row] =
            starts->tags[row] == VALUE_INTEGER && starts->cells[row].integer > 0
                ? (uint64_t)starts->cells[row].integer
                : 0;
    return true;
}

/* Sets the joined row of each of the part's. `order` has those by start. New rows keep the file's order. */
static void claim_rows(Matcher *matcher, const uint32_t *order, size_t count, uint32_t *joined)
{
    while (matcher->calls.count < matcher->keys.count) ARRAY_PUSH(&matcher->calls, (Calls){NO_ROW, NO_ROW});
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

/* Gives the joined row of each of the table's, or NULL after a failure. */
static uint32_t *match_part(Matcher *matcher, const Table *table, const char *const *names, size_t width,
                            Task *task)
{
    const size_t count = table->row_count;
    Column columns[MOST_KEYS + 1] = {*table_find(table, "start_ns")};
    for (size_t i = 0; i < width; i++) columns[i + 1] = *table_find(table, names[i]);
    matcher->ids = memory_new(count, sizeof *matcher->ids);
    matcher->starts = memory_new(count, sizeof *matcher->starts);
    uint32_t *order = indices_in_order(count);
    bool done = columns_scan(task, &(Scan){columns, width + 1, NULL, true, matcher, collect_keys});
    /* One dispatch without a start would shift all the others, so then the file's order stands. */
    bool all_started = true;
    for (size_t row = 0; done && row < count; row++) all_started &= matcher->starts[row] > 0;
    done = done && (!all_started || order_by_keys(task, matcher->starts, order, count));
    uint32_t *joined = done ? memory_new(count, sizeof *joined) : NULL;
    if (done) claim_rows(matcher, order, count, joined);
    free(order);
    free(matcher->starts);
    free(matcher->ids);
    return joined;
}

static uint32_t *invert(const uint32_t *joined, size_t count, size_t row_count)
{
    uint32_t *rows = memory_new(row_count, sizeof *rows);
    memset(rows, 0xFF, row_count * sizeof *rows);
    for (uint32_t row = 0; row < count; row++) rows[joined[row]] = row;
    return rows;
}

static bool match_by(Join *join, const char *const *names, size_t width, Task *task)
{
    Matcher matcher = {.keys.width = width};
    bool done = true;
    for (size_t i = 0; done && i < join->parts.count; i++)
        done = (join->parts.items[i].rows =
                    match_part(&matcher, join->parts.items[i].table, names, width, task)) != NULL;
    join->row_count = matcher.next.count;
    for (size_t i = 0; done && i < join->parts.count; i++) {
        JoinPart *part = &join->parts.items[i];
        uint32_t *joined = part->rows;
        part->rows = invert(joined, part->table->row_count, join->row_count);
        free(joined);
    }
    key_table_done(&matcher.keys);
    free(matcher.calls.items);
    free(matcher.next.items);
    return done;
}

/* Where a pass lacks a call, its order cannot say which. The ids can, if they pair as many dispatches. */
static bool prefer_ids(Join *join, const char *const *names, size_t width, Task *task)
{
    Join numbered = {.is_certain = true};
    for (size_t i = 0; i < join->parts.count; i++)
        ARRAY_PUSH(&numbered.parts, (JoinPart){join->parts.items[i].table, join->parts.items[i].pass});
    const bool done = match_by(&numbered, names, width, task);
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
    const char *const names[MOST_KEYS] = {"dispatch", "kernel", "grid"};
    join->is_certain = true;
    if (key == JOIN_BY_ID) return match_by(join, names, 1, task);
    size_t width = MOST_KEYS;
    bool has_ids = true;
    for (size_t i = 0; i < join->parts.count; i++) {
        if (table_find(join->parts.items[i].table, "grid")->absent) width = MOST_KEYS - 1;
        has_ids &= !table_find(join->parts.items[i].table, "dispatch")->absent;
    }
    if (!match_by(join, names + 1, width - 1, task)) return false;
    for (size_t i = 0; i < join->parts.count; i++)
        join->is_certain &= join->parts.items[i].table->row_count == join->row_count;
    return join->is_certain || !has_ids || prefer_ids(join, names, width, task);
}

void join_done(Join *join)
{
    for (size_t i = 0; i < join->parts.count; i++) free(join->parts.items[i].rows);
    free(join->parts.items);
    *join = (Join){0};
}

/* A table's columns as the joined rows see them. */
typedef struct Window {
    Table *table;
    ColumnSource *source; /* NULL where the rows are the same */
    const uint32_t *rows;
} Window;

/* Takes over `table` and `rows`. */
static Window window_new(Table *table, uint32_t *rows, size_t row_count)
{
    size_t same = 0;
    while (same < row_count && rows[same] == same) same++;
    if (same == row_count && table->row_count == row_count) {
        free(rows);
        return (Window){table};
    }
    ColumnSource *source = gathered_source_new(row_count);
    return (Window){table, source, gathered_source_adopt_map(source, rows)};
}

static void window_done(const Window *window)
{
    table_release(window->table);
    source_release(window->source);
}

static Window window_on(const Join *join, size_t index)
{
    const JoinPart *part = &join->parts.items[index];
    return window_new(table_retain(part->table), memory_copy(part->rows, join->row_count, sizeof(uint32_t)),
                      join->row_count);
}

/* Each row from the first of some parts that has it. */
static Window window_on_first(const Join *join, const uint32_t *indices, size_t count)
{
    if (join->parts.items[indices[0]].table->row_count == join->row_count) return window_on(join, indices[0]);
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
    const Window window = window_new(table_concatenate(tables, count), rows, join->row_count);
    free(tables);
    return window;
}

static Column seen_through(const Window *window, const Column *column)
{
    return window->source ? gathered_source_add(window->source, *column, window->rows) : *column;
}

typedef struct Joining {
    StringPool *strings;
    Table *table;
    Window describers;
    Window timers;
} Joining;

static bool is_time(const Column *column)
{
    return column->kind == KIND_INSTANT || column->unit == UNIT_NANOSECONDS;
}

/* TCC_HIT[3] of the pass p is TCC_HIT@p[3]. */
static void add_by_pass(const Joining *joining, Column column, const char *pass)
{
    const int length = (int)strcspn(column.name, "[");
    column.name =
        strings_printf(joining->strings, "%.*s@%s%s", length, column.name, pass, column.name + length);
    column.hidden = true;
    table_add(joining->table, column);
}

static void add_counter(const Joining *joining, const JoinPart *part, Column column)
{
    /* The accumulator means something else in each pass, so it shows under the name of what it sums. */
    if (part->pass && span_ends_with(span_of(column.name), "_ACCUM")) column.hidden = false;
    const bool ambiguous = part->pass && span_starts_with(span_of(column.name), ACCUMULATOR);
    if (!ambiguous && !table_find(joining->table, column.name)) table_add(joining->table, column);
    if (part->pass) add_by_pass(joining, column, part->pass);
}

static void add_columns(const Joining *joining, const JoinPart *part, const Window *own)
{
    for (size_t i = 0; i < part->table->columns.count; i++) {
        const Column *column = &part->table->columns.items[i];
        if (dispatches_is_sequence(column)) continue;
        if (!is_time(column) && column->kind != KIND_ATTRIBUTE) {
            add_counter(joining, part, seen_through(own, column));
            continue;
        }
        if (table_find(joining->table, column->name)) continue;
        const Window *window = is_time(column) ? &joining->timers : &joining->describers;
        const Column *chosen = table_find(window->table, column->name);
        if (chosen)
            table_add(joining->table, seen_through(window, chosen));
        else if (!is_time(column))
            table_add(joining->table, seen_through(own, column));
    }
}

Table *join_table(const Join *join, StringPool *strings, const IndexArray *timers)
{
    uint32_t *all = indices_in_order(join->parts.count);
    const Joining joining = {strings, table_new(join->row_count),
                             window_on_first(join, all, join->parts.count),
                             window_on_first(join, timers->items, timers->count)};
    free(all);
    for (size_t i = 0; i < join->parts.count; i++) {
        const Window own = window_on(join, i);
        add_columns(&joining, &join->parts.items[i], &own);
        window_done(&own);
    }
    window_done(&joining.describers);
    window_done(&joining.timers);
    dispatches_add_sequence(joining.table, NULL);
    return joining.table;
}

bool join_report_absences(const Join *join, size_t index, const Table *joined, Notice place, Notices *notices,
                          Task *task)
{
    const JoinPart *part = &join->parts.items[index];
    const size_t absent = joined->row_count - part->table->row_count;
    if (absent == 0) return true;
    uint32_t first = 0;
    while (part->rows[first] != NO_ROW) first++;
    Block *name = NULL;
    if (!columns_gather(task, table_find(joined, "kernel"), 1, &first, 1, &name)) return false;
    notices_add(
        notices, place.file, place.line,
        "this pass lacks %s of the %s dispatches, the first a call of %.*s; %s%s", label_count(absent).text,
        label_count(joined->row_count).text, (int)utf8_head(span_of(name->cells[0].text), 60).length,
        name->cells[0].text, place.message,
        join->is_certain ? "" : ", and if an earlier call is the absent one, the later ones have moved up");
    block_release(name);
    return true;
}
