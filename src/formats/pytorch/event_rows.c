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

void event_rows_done(EventRows *rows)
{
    builder_done(&rows->kernels);
    builder_done(&rows->counted);
    id_map_done(&rows->counters);
    activity_rows_done(&rows->activities);
    free(rows->unknown.items);
    id_map_done(&rows->gpus);
}

static void add_kernel(EventRows *rows, TableBuilder *builder, const Event *event)
{
    const char *name =
        event->name ? event->name : strings_intern_text(rows->input->engine->strings, "unnamed");
    const struct {
        ColumnId id;
        Value value;
    } cells[] = {
        {COLUMN_KERNEL, value_text(name)},
        {COLUMN_DISPATCH, value_of(event->dispatch)},
        {COLUMN_GPU, value_of(event->gpu)},
        {COLUMN_QUEUE, value_of(event->queue)},
        {COLUMN_START, value_of(event->start)},
        {COLUMN_END, value_of(event->end)},
        {COLUMN_PROCESS, value_of(event->process)},
        {COLUMN_CORRELATION, value_of(event->correlation)},
        {COLUMN_GRID, value_of(event->grid)},
        {COLUMN_WORKGROUP, value_of(event->workgroup)},
        {COLUMN_VGPRS, value_of(event->registers)},
        {COLUMN_LDS, value_of(event->shared_memory)},
        {COLUMN_COLLECTIVE_NAME, value_text(event->collective)},
        {COLUMN_MESSAGE_BYTES, value_of(event->message_bytes)},
        {COLUMN_GROUP_SIZE, value_of(event->group_size)},
        {COLUMN_PROCESS_GROUP, value_text(event->process_group)},
    };
    const size_t row = builder->row_count++;
    for (size_t i = 0; i < COUNT_OF(cells); i++)
        if (cells[i].value.tag != VALUE_MISSING) builder_set(builder, cells[i].id, row, cells[i].value);
    id_map_set(&rows->gpus, value_of(event->gpu), 0);
}

/* These two write the members in place, since copying whole values costs a tenth of the time of reading. */
static void set_number(Value *value, int64_t number)
{
    value->tag = number == ABSENT ? VALUE_MISSING : VALUE_INTEGER;
    value->integer = number;
}

static void set_text(Value *value, const char *text)
{
    value->tag = text ? VALUE_TEXT : VALUE_MISSING;
    value->text = text;
}

static void add_activity(EventRows *rows, const Event *event)
{
    Value *values = rows->values;
    set_text(&values[COLUMN_KERNEL], event->name);
    set_number(&values[COLUMN_START], event->start);
    set_number(&values[COLUMN_END], event->end);
    set_number(&values[COLUMN_PROCESS], event->process);
    set_number(&values[COLUMN_THREAD], event->thread);
    set_number(&values[COLUMN_CORRELATION], event->correlation);
    set_number(&values[COLUMN_INNER_CALL], event->inner_call);
    set_number(&values[COLUMN_BYTES], event->bytes);
    set_number(&values[COLUMN_GPU], event->gpu);
    set_number(&values[COLUMN_QUEUE], event->queue);
    set_text(&values[COLUMN_SHAPES], event->shapes);
    set_text(&values[COLUMN_INPUT_TYPES], event->input_types);
    set_text(&values[COLUMN_ARGUMENTS], event->arguments);
    activity_rows_add(&rows->activities, (ActivityKind)event->kind, values);
}

void event_rows_add(EventRows *rows, const Event *event)
{
    if (event->kind == EVENT_KERNEL || event->kind == EVENT_COUNTERS)
        add_kernel(rows, event->kind == EVENT_KERNEL ? &rows->kernels : &rows->counted, event);
    else if (event->kind == EVENT_UNKNOWN)
        ARRAY_PUSH(&rows->unknown,
                   (UnknownEvent){event->name, event->start, event->end, event->process, event->thread});
    else
        add_activity(rows, event);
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
    if (scalar->depth == 1 && is_counter(scalar->keys[0]) &&
        number_parse(scalar->text, DECIMAL_POINT, &value))
        set_counter(rows, scalar->keys[0], value);
    return NULL;
}

void event_rows_add_counters(EventRows *rows, Span arguments)
{
    if (span_starts_with(arguments, "{"))
        json_read_scalars(rows->input, &(Task){0}, &(JsonExcerpt){arguments}, visit_argument, rows);
}

void event_rows_keep_unknown(EventRows *rows)
{
    Event event = event_blank();
    event.kind = ACTIVITY_RANGE;
    for (size_t i = 0; i < rows->unknown.count; i++) {
        const UnknownEvent *own = &rows->unknown.items[i];
        event.name = own->name;
        event.start = own->start;
        event.end = own->end;
        event.process = own->process;
        event.thread = own->thread;
        add_activity(rows, &event);
    }
}

static int64_t number_at(const TableBuilder *builder, ColumnId id, size_t row)
{
    const Value value = builder_get(builder, id, row);
    return value.tag == VALUE_INTEGER ? (int64_t)value.integer : ABSENT;
}

void event_rows_scale_grids(EventRows *rows, const IdMap *exceptions)
{
    TableBuilder *kernels = &rows->kernels;
    for (size_t row = 0; row < kernels->row_count; row++) {
        const int64_t blocks = number_at(kernels, COLUMN_GRID, row);
        if (blocks != ABSENT &&
            id_map_get(exceptions, builder_get(kernels, COLUMN_CORRELATION, row)) == NO_INDEX)
            builder_set(kernels, COLUMN_GRID, row,
                        value_of(multiply_numbers(blocks, number_at(kernels, COLUMN_WORKGROUP, row))));
    }
}

static void shift_times(TableBuilder *builder, int64_t base)
{
    for (size_t row = 0; base != 0 && row < builder->row_count; row++) {
        builder_set(builder, COLUMN_START, row,
                    value_of(add_numbers(number_at(builder, COLUMN_START, row), base)));
        builder_set(builder, COLUMN_END, row,
                    value_of(add_numbers(number_at(builder, COLUMN_END, row), base)));
    }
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
