#include <countertop/model/reading.h>
#include <countertop/model/sources.h>

typedef struct Part {
    Table *table;
    size_t first_row;
} Part;

typedef struct ConcatenatedSource {
    ColumnSource base;
    ARRAY(Part) parts;
    ColumnArray fields; /* the name and type of each */
} ConcatenatedSource;

/* Copies the rows that the part has in common with the request. */
static bool read_part(const ConcatenatedSource *source, const Part *part, Task *task,
                      const BlockRequest *request)
{
    const size_t first = MAX(part->first_row, request->first_row);
    const size_t end = MIN(part->first_row + part->table->row_count, request->first_row + request->rows);
    uint32_t rows[BLOCK_ROWS];
    for (size_t row = first; row < end; row++) rows[row - first] = (uint32_t)(row - part->first_row);

    Column *columns = memory_new(request->field_count, sizeof *columns);
    Block **targets = memory_new(request->field_count, sizeof *targets);
    Block **blocks = memory_new(request->field_count, sizeof *blocks);
    size_t count = 0;
    for (size_t i = 0; i < request->field_count; i++) {
        const Column *field = &source->fields.items[request->fields[i]];
        const Column *column = table_find(part->table, field->name);
        if (!column || column->type != field->type) continue;
        columns[count] = *column;
        targets[count++] = request->outputs[i];
    }
    const bool done = columns_gather(task, columns, count, rows, end - first, blocks);
    for (size_t i = 0; done && i < count; i++)
        for (size_t row = first; row < end; row++)
            block_copy_cell(targets[i], row - request->first_row, blocks[i], row - first);
    blocks_release(blocks, count);
    free(columns);
    free(targets);
    free(blocks);
    return done;
}

static bool read_concatenated(ColumnSource *source, Task *task, const BlockRequest *request)
{
    const ConcatenatedSource *concatenated = (ConcatenatedSource *)source;
    for (size_t i = 0; i < request->field_count; i++) request->outputs[i] = block_new(request->rows);
    for (size_t i = 0; i < concatenated->parts.count; i++) {
        const Part *part = &concatenated->parts.items[i];
        if (part->first_row >= request->first_row + request->rows) break;
        if (part->first_row + part->table->row_count <= request->first_row) continue;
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
            if (table_find(table, column.name)) continue;
            column.source = &source->base;
            column.field = (uint32_t)source->fields.count;
            ARRAY_PUSH(&source->fields, column);
            table_add(table, column);
        }
    }
    source_release(&source->base);
    return table;
}
