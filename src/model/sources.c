#include <countertop/model/sources.h>

#include <countertop/model/reading.h>

typedef struct HeldSource {
    ColumnSource base;
    Block *values;
} HeldSource;

static bool read_held(ColumnSource *source, Task *task, const BlockRequest *request)
{
    (void)task;
    Block *values = ((HeldSource *)source)->values;
    if (request->rows == values->rows) {
        request->outputs[0] = block_retain(values);
        return true;
    }
    request->outputs[0] = block_new(request->rows);
    for (size_t row = 0; row < request->rows; row++)
        block_copy_cell(request->outputs[0], row, values, request->first_row + row);
    return true;
}

static void held_done(ColumnSource *source)
{
    block_release(((HeldSource *)source)->values);
}

static const SourceClass held_class = {.read = read_held, .done = held_done};

void table_add_block(Table *table, Column column, Block *values)
{
    HeldSource *held = source_new(sizeof *held, &held_class, table->row_count);
    held->values = values;
    column.source = &held->base;
    column.field = 0;
    table_add(table, column);
    source_release(&held->base);
}

typedef struct ComputedSource {
    ColumnSource base;
    Computation computation;
    Column *inputs;
} ComputedSource;

static bool read_computed(ColumnSource *source, Task *task, const BlockRequest *request)
{
    const Computation *computation = &((ComputedSource *)source)->computation;
    request->outputs[0] = block_new(request->rows);
    return computation->function(task, computation->context, request->first_row, request->inputs,
                                 request->outputs[0]);
}

static void list_inputs(const ColumnSource *source, const uint32_t *fields, size_t count, ColumnArray *inputs)
{
    (void)fields;
    (void)count;
    const Computation *computation = &((const ComputedSource *)source)->computation;
    for (size_t i = 0; i < computation->input_count; i++) ARRAY_PUSH(inputs, computation->inputs[i]);
}

static void computed_done(ColumnSource *source)
{
    ComputedSource *computed = (ComputedSource *)source;
    if (computed->computation.destroy) computed->computation.destroy(computed->computation.context);
    free(computed->inputs);
}

static const SourceClass computed_class = {read_computed, list_inputs, computed_done};

void table_add_computed(Table *table, Column column, const Computation *computation)
{
    ComputedSource *computed = source_new(sizeof *computed, &computed_class, table->row_count);
    computed->inputs = memory_copy(computation->inputs, computation->input_count, sizeof *computed->inputs);
    computed->computation = *computation;
    computed->computation.inputs = computed->inputs;
    for (size_t i = 0; i < computation->input_count; i++)
        source_depend(&computed->base, computed->inputs[i].source);
    column.source = &computed->base;
    column.field = 0;
    table_add(table, column);
    source_release(&computed->base);
}

static bool repeat_value(Task *task, void *value, size_t first_row, Block *const *inputs, Block *output)
{
    (void)task, (void)first_row, (void)inputs;
    for (size_t row = 0; row < output->rows; row++) block_set(output, row, *(const Value *)value);
    return true;
}

void table_add_constant(Table *table, Column column, Value value)
{
    table_add_computed(table, column,
                       &(Computation){NULL, 0, repeat_value, memory_copy(&value, 1, sizeof value), free});
}

static bool leave_missing(Task *task, void *context, size_t first_row, Block *const *inputs, Block *output)
{
    (void)task, (void)context, (void)first_row, (void)inputs, (void)output;
    return true;
}

void table_add_as(Table *table, Column description, const Column *own)
{
    if (!own) {
        description.absent = true;
        if (!description.meaning) description.meaning = "the file has no such column";
        table_add_computed(table, description, &(Computation){.function = leave_missing});
        return;
    }
    description.source = own->source;
    description.field = own->field;
    description.type = own->type;
    table_add(table, description);
}

void table_add_standard(Table *table, ColumnId id, const Column *own)
{
    table_add_as(table, standard_column(id), own);
}

typedef struct GatheredField {
    Column inner;
    const uint32_t *map;
} GatheredField;

typedef struct GatheredSource {
    ColumnSource base;
    ARRAY(GatheredField) fields;
    ARRAY(uint32_t *) maps;
} GatheredSource;

static bool read_gathered(ColumnSource *source, Task *task, const BlockRequest *request)
{
    const GatheredSource *gathered = (GatheredSource *)source;
    Column *columns = memory_new(request->field_count, sizeof *columns);
    const uint32_t **rows = memory_new(request->field_count, sizeof *rows);
    for (size_t i = 0; i < request->field_count; i++) {
        const GatheredField *field = &gathered->fields.items[request->fields[i]];
        columns[i] = field->inner;
        rows[i] = field->map + request->first_row;
    }
    const bool done =
        columns_gather_each(task, columns, request->field_count, rows, request->rows, request->outputs);
    free(columns);
    free(rows);
    return done;
}

static void gathered_done(ColumnSource *source)
{
    GatheredSource *gathered = (GatheredSource *)source;
    for (size_t i = 0; i < gathered->maps.count; i++) free(gathered->maps.items[i]);
    free(gathered->maps.items);
    free(gathered->fields.items);
}

static const SourceClass gathered_class = {.read = read_gathered, .done = gathered_done};

ColumnSource *gathered_source_new(size_t row_count)
{
    return source_new(sizeof(GatheredSource), &gathered_class, row_count);
}

const uint32_t *gathered_source_adopt_map(ColumnSource *source, uint32_t *rows)
{
    ARRAY_PUSH(&((GatheredSource *)source)->maps, rows);
    return rows;
}

Column gathered_source_add(ColumnSource *source, Column inner, const uint32_t *map)
{
    GatheredSource *gathered = (GatheredSource *)source;
    source_depend(source, inner.source);
    Column column = inner;
    column.source = source;
    column.field = (uint32_t)gathered->fields.count;
    ARRAY_PUSH(&gathered->fields, (GatheredField){inner, map});
    if (inner.doubt.source) {
        source_depend(source, inner.doubt.source);
        column.doubt = (Doubt){source, (uint32_t)gathered->fields.count};
        ARRAY_PUSH(&gathered->fields, (GatheredField){column_doubts(&inner), map});
    }
    return column;
}

typedef struct Part {
    Table *table;
    size_t first_row;
} Part;

typedef struct ConcatenatedSource {
    ColumnSource base;
    ARRAY(Part) parts;
    ColumnArray fields; /* the name and type of each */
} ConcatenatedSource;

static void copy_rows(Block *to, size_t to_row, const Block *from, size_t from_row, size_t count)
{
    memcpy(to->tags + to_row, from->tags + from_row, count);
    memcpy(to->cells + to_row, from->cells + from_row, count * sizeof(Cell));
    for (size_t i = 0; from->high && i < count; i++) block_copy_cell(to, to_row + i, from, from_row + i);
}

/* A job's parts mostly have the same columns in the same order, which spares a look-up in each. */
static const Column *column_of_part(const Part *part, uint32_t field, const char *name)
{
    const ColumnArray *columns = &part->table->columns;
    const bool has_no_twins = part->table->columns_by_name.count == columns->count;
    return has_no_twins && field < columns->count && columns->items[field].name == name
               ? &columns->items[field]
               : table_find(part->table, name);
}

/* Copies the rows that the part has in common with the request. */
static bool read_part(const ConcatenatedSource *source, const Part *part, Task *task,
                      const BlockRequest *request)
{
    Column *columns = memory_new(request->field_count, sizeof *columns);
    Block **targets = memory_new(2 * request->field_count, sizeof *targets);
    Block **blocks = targets + request->field_count;
    size_t count = 0;
    for (size_t i = 0; i < request->field_count; i++) {
        const Column *field = &source->fields.items[request->fields[i]];
        const Column *column = column_of_part(part, request->fields[i], field->name);
        if (!column || column->type != field->type) continue;
        columns[count] = *column;
        targets[count++] = request->outputs[i];
    }
    ReadPlan *plan = read_plan_new(columns, count);
    const size_t end = MIN(part->first_row + part->table->row_count, request->first_row + request->rows);
    bool done = true;
    for (size_t row = MAX(part->first_row, request->first_row); done && row < end;) {
        const size_t own = row - part->first_row;
        const size_t length = MIN(end - row, BLOCK_ROWS - own % BLOCK_ROWS);
        done = read_plan_run(plan, task, own / BLOCK_ROWS, blocks);
        for (size_t i = 0; done && i < count; i++)
            copy_rows(targets[i], row - request->first_row, blocks[i], own % BLOCK_ROWS, length);
        blocks_release(blocks, count);
        row += length;
    }
    read_plan_delete(plan);
    free(columns);
    free(targets);
    return done;
}

/* The first that ends after the row. */
static size_t part_at(const ConcatenatedSource *source, size_t row)
{
    size_t low = 0;
    for (size_t high = source->parts.count; low < high;) {
        const size_t middle = (low + high) / 2;
        const Part *part = &source->parts.items[middle];
        if (part->first_row + part->table->row_count <= row)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static bool read_concatenated(ColumnSource *source, Task *task, const BlockRequest *request)
{
    const ConcatenatedSource *concatenated = (ConcatenatedSource *)source;
    for (size_t i = 0; i < request->field_count; i++) request->outputs[i] = block_new(request->rows);
    for (size_t i = part_at(concatenated, request->first_row); i < concatenated->parts.count; i++) {
        const Part *part = &concatenated->parts.items[i];
        if (part->first_row >= request->first_row + request->rows) break;
        if (!read_part(concatenated, part, task, request)) return false;
    }
    return true;
}

static void concatenated_done(ColumnSource *source)
{
    ConcatenatedSource *concatenated = (ConcatenatedSource *)source;
    for (size_t i = 0; i < concatenated->parts.count; i++) table_release(concatenated->parts.items[i].table);
    free(concatenated->parts.items);
    free(concatenated->fields.items);
}

static const SourceClass concatenated_class = {.read = read_concatenated, .done = concatenated_done};

/* A column is absent only if it is in every part, and a count only if no part has found it to be a level. */
static void reconcile(Column *merged, const Column *own)
{
    if (merged->absent && !own->absent) {
        merged->absent = false;
        merged->type = own->type;
        merged->meaning = own->meaning;
    }
    if (merged->kind == KIND_COUNT && own->kind == KIND_LEVEL) merged->kind = KIND_LEVEL;
}

Table *table_concatenate(Table *const *parts, size_t count)
{
    ConcatenatedSource *source = source_new(sizeof *source, &concatenated_class, 0);
    for (size_t i = 0; i < count; i++) {
        ARRAY_PUSH(&source->parts, (Part){table_retain(parts[i]), source->base.row_count});
        source->base.row_count += parts[i]->row_count;
    }
    Table *table = table_new(source->base.row_count);
    for (size_t i = 0; i < count; i++) {
        for (size_t k = 0; k < parts[i]->columns.count; k++) {
            Column column = parts[i]->columns.items[k];
            const Column *earlier = table_find(table, column.name);
            if (earlier) {
                reconcile(&table->columns.items[earlier->field], &column);
                continue;
            }
            column.source = &source->base;
            column.field = (uint32_t)table->columns.count;
            table_add(table, column);
        }
    }
    for (size_t i = 0; i < table->columns.count; i++) ARRAY_PUSH(&source->fields, table->columns.items[i]);
    source_release(&source->base);
    return table;
}

Table *table_of_parts(Table *const *parts, size_t count)
{
    return count > 1 ? table_concatenate(parts, count) : count == 1 ? table_retain(parts[0]) : NULL;
}
