#include <countertop/model/reading.h>
#include <countertop/model/sources.h>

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
