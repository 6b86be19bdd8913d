#include "event_rows.h"

#include <countertop/base/number.h>
#include <countertop/model/schema.h>
#include <countertop/model/sources.h>

static void add_standard_columns(TableBuilder *builder)
{
    for (ColumnId id = 0; id < STANDARD_COLUMN_COUNT; id++)
        builder_add_column(builder, standard_name(id), standard_column(id).type);
}

void event_rows_init(EventRows *rows, const Input *input)
{
    *rows = (EventRows){input};
    add_standard_columns(&rows->kernels);
    add_standard_columns(&rows->counted);
    activity_rows_init(&rows->activities, input->engine->strings);
}

EventRows event_rows_copy(const EventRows *rows, const Input *input)
{
    EventRows copy = {input, builder_copy(&rows->kernels),
                      .activities = activity_rows_copy(&rows->activities),
                      .unknown = builder_copy(&rows->unknown)};
    for (size_t i = 0; i < rows->gpus.entries.count; i++)
        id_map_set(&copy.gpus, value_integer(rows->gpus.entries.items[i].id), 0);
    return copy;
}

void event_rows_done(EventRows *rows)
{
    builder_done(&rows->kernels);
    builder_done(&rows->counted);
    id_map_done(&rows->counters);
    activity_rows_done(&rows->activities);
    builder_done(&rows->unknown);
    id_map_done(&rows->gpus);
}

/* These set a cell of the row that is being added. */
static inline void put_number(TableBuilder *builder, ColumnId id, int64_t number)
{
    if (number != ABSENT) builder_set_integer(builder, id, builder->row_count, number);
}

static inline void put_text(TableBuilder *builder, ColumnId id, const char *text)
{
    if (text) builder_set_text(builder, id, builder->row_count, text);
}

static inline void put_name(const EventRows *rows, TableBuilder *builder, const Event *event)
{
    put_text(builder, COLUMN_KERNEL,
             event->name ? event->name : strings_intern_text(rows->input->engine->strings, UNNAMED));
}

static void end_row(const EventRows *rows, TableBuilder *builder)
{
    if (++builder->row_count % BLOCK_ROWS == 0)
        builder_pack(builder, builder->row_count, rows->input->engine->strings);
}

static void add_kernel(EventRows *rows, TableBuilder *builder, const Event *event)
{
    put_name(rows, builder, event);
    put_number(builder, COLUMN_DISPATCH, event->dispatch);
    put_number(builder, COLUMN_GPU, event->gpu);
    put_number(builder, COLUMN_QUEUE, event->queue);
    put_number(builder, COLUMN_START, event->start);
    put_number(builder, COLUMN_END, event->end);
    put_number(builder, COLUMN_PROCESS, event->process);
    put_number(builder, COLUMN_CORRELATION, event->correlation);
    put_number(builder, COLUMN_GRID, event->grid);
    put_number(builder, COLUMN_WORKGROUP, event->workgroup);
    put_number(builder, COLUMN_VGPRS, event->registers);
    put_number(builder, COLUMN_LDS, event->shared_memory);
    put_text(builder, COLUMN_COLLECTIVE_NAME, event->collective);
    put_number(builder, COLUMN_MESSAGE_BYTES, event->message_bytes);
    put_number(builder, COLUMN_GROUP_SIZE, event->group_size);
    put_text(builder, COLUMN_PROCESS_GROUP, event->process_group);
    end_row(rows, builder);
    const IdEntry *gpus = rows->gpus.entries.items;
    if (!gpus || gpus[rows->gpus.entries.count - 1].id != event->gpu)
        id_map_set(&rows->gpus, value_of(event->gpu), 0);
}

static void add_activity(const EventRows *rows, TableBuilder *builder, const Event *event)
{
    put_name(rows, builder, event);
    put_number(builder, COLUMN_START, event->start);
    put_number(builder, COLUMN_END, event->end);
    put_number(builder, COLUMN_PROCESS, event->process);
    put_number(builder, COLUMN_THREAD, event->thread);
    if (event->kind != EVENT_UNKNOWN) {
        put_number(builder, COLUMN_CORRELATION, event->correlation);
        put_number(builder, COLUMN_INNER_CALL, event->inner_call);
        put_number(builder, COLUMN_BYTES, event->bytes);
        put_number(builder, COLUMN_GPU, event->gpu);
        put_number(builder, COLUMN_QUEUE, event->queue);
        put_text(builder, COLUMN_SHAPES, event->shapes);
        put_text(builder, COLUMN_INPUT_TYPES, event->input_types);
        put_text(builder, COLUMN_ARGUMENTS, event->arguments);
    }
    end_row(rows, builder);
}

void event_rows_add(EventRows *rows, const Event *event)
{
    if (event->kind == EVENT_UNKNOWN && rows->unknown.row_count == 0) add_standard_columns(&rows->unknown);
    if (event->kind == EVENT_KERNEL || event->kind == EVENT_COUNTERS)
        add_kernel(rows, event->kind == EVENT_KERNEL ? &rows->kernels : &rows->counted, event);
    else
        add_activity(rows,
                     event->kind == EVENT_UNKNOWN ? &rows->unknown : &rows->activities.kinds[event->kind],
                     event);
}

/* CUPTI's metrics are named UNIT__QUANTITY. */
static bool is_counter(Span name)
{
    for (size_t i = 0; i < name.length; i++)
        if (!is_word(name.bytes[i]) && name.bytes[i] != '.') return false;
    return name.length > 0 && is_letter(name.bytes[0]) && span_contains(name, "__");
}

static void set_counter(EventRows *rows, Span name, Value value)
{
    TableBuilder *counted = &rows->counted;
    const char *interned = strings_intern(rows->input->engine->strings, name);
    const Value id = value_integer(string_id(interned));
    if (id_map_get(&rows->counters, id) == NO_INDEX) {
        if (!input_allows_column(rows->input, rows->counters.entries.count, "counters")) return;
        id_map_set(&rows->counters, id, builder_add_column(counted, interned, COLUMN_NUMBER));
    }
    builder_set(counted, id_map_get(&rows->counters, id), counted->row_count - 1, value);
}

static const char *visit_argument(void *rows, const JsonScalar *scalar)
{
    Value value;
    if (scalar->depth == 2 && span_equals(scalar->keys[0], span_of("args")) && is_counter(scalar->keys[1]) &&
        number_parse(scalar->text, DECIMAL_POINT, &value))
        set_counter(rows, scalar->keys[1], value);
    return NULL;
}

void event_rows_add_counters(EventRows *rows, Span event)
{
    json_read_scalars(rows->input, &(Task){0}, &(JsonExcerpt){event}, visit_argument, rows);
}

void event_rows_keep_unknown(EventRows *rows)
{
    static const ColumnId kept[] = {COLUMN_KERNEL, COLUMN_START, COLUMN_END, COLUMN_PROCESS, COLUMN_THREAD};
    TableBuilder *ranges = &rows->activities.kinds[ACTIVITY_RANGE];
    if (ranges->row_count == 0 && rows->unknown.row_count > 0) {
        builder_done(ranges);
        *ranges = rows->unknown;
        rows->unknown = (TableBuilder){0};
    }
    for (size_t row = 0; row < rows->unknown.row_count; row++) {
        for (size_t i = 0; i < COUNT_OF(kept); i++)
            builder_set(ranges, kept[i], ranges->row_count, builder_get(&rows->unknown, kept[i], row));
        end_row(rows, ranges);
    }
}

static int64_t number_at(const Block *block, size_t row)
{
    return block->tags[row % BLOCK_ROWS] == VALUE_INTEGER ? block->cells[row % BLOCK_ROWS].integer : ABSENT;
}

void event_rows_scale_grids(EventRows *rows, const IdMap *exceptions)
{
    TableBuilder *kernels = &rows->kernels;
    for (size_t first = 0; first < kernels->row_count; first += BLOCK_ROWS) {
        Block *grids = builder_read_block(kernels, COLUMN_GRID, first);
        Block *workgroups = builder_read_block(kernels, COLUMN_WORKGROUP, first);
        Block *correlations = builder_read_block(kernels, COLUMN_CORRELATION, first);
        for (size_t row = first; row < MIN(first + BLOCK_ROWS, kernels->row_count); row++) {
            if (number_at(grids, row) == ABSENT ||
                (exceptions->entries.count > 0 &&
                 id_map_get(exceptions, value_of(number_at(correlations, row))) != NO_INDEX))
                continue;
            const int64_t items = multiply_numbers(number_at(grids, row), number_at(workgroups, row));
            if (items == ABSENT)
                builder_set(kernels, COLUMN_GRID, row, value_missing());
            else
                builder_set_integer(kernels, COLUMN_GRID, row, items);
        }
        blocks_release((Block *[]){grids, workgroups, correlations}, 3);
    }
}

static void shift_times(TableBuilder *builder, int64_t base)
{
    builder_shift(builder, COLUMN_START, base);
    builder_shift(builder, COLUMN_END, base);
}

static Table *finish_dispatches(const Input *input, TableBuilder *builder)
{
    static const ColumnId of_collectives[] = {COLUMN_COLLECTIVE_NAME, COLUMN_MESSAGE_BYTES, COLUMN_GROUP_SIZE,
                                              COLUMN_PROCESS_GROUP};
    Table *built = builder_finish(builder);
    DispatchParts parts = {input->engine->strings, .origin = {input->path, input->notices}};
    for (size_t i = 0; i < built->columns.count; i++) {
        Column *column = &built->columns.items[i];
        if (column->field < STANDARD_COLUMN_COUNT) {
            parts.standard[column->field] = column;
            continue;
        }
        if (!schema_describe(input->engine->schema, VOCABULARY_NCU_METRICS, column))
            column->kind = KIND_LEVEL;
        ARRAY_PUSH(&parts.others, *column);
    }
    Table *table = dispatches_assemble(&parts);
    for (size_t i = 0; i < COUNT_OF(of_collectives); i++)
        if (parts.standard[of_collectives[i]] && !table_standard(table, of_collectives[i]))
            table_add_standard(table, of_collectives[i], parts.standard[of_collectives[i]]);
    free(parts.others.items);
    table_release(built);
    return table;
}

void event_rows_finish(EventRows *rows, int64_t base, Profile *profile)
{
    const Input *input = rows->input;
    shift_times(&rows->kernels, base);
    for (size_t kind = 0; kind < ACTIVITY_KIND_COUNT; kind++)
        shift_times(&rows->activities.kinds[kind], base);
    TableBuilder *kernels = rows->kernels.row_count > 0 ? &rows->kernels : &rows->counted;
    if (kernels == &rows->kernels && rows->counted.row_count > 0)
        notices_add(
            input->notices, input->path, 0,
            "its counters are left out, since nothing says which of the timed kernels they belong to");
    if (kernels->row_count > 0) profile->tables[SUBJECT_DISPATCHES] = finish_dispatches(input, kernels);
    profile->tables[SUBJECT_ACTIVITIES] =
        activity_rows_finish(&rows->activities, (Origin){input->path, input->notices});
}
