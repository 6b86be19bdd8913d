#include <countertop/model/sources.h>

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
