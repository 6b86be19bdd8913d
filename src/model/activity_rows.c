#include <countertop/model/activity_rows.h>

#include <countertop/model/sources.h>

static const ColumnId kept[] = {COLUMN_KERNEL,   COLUMN_START,       COLUMN_END,    COLUMN_PROCESS,
                                COLUMN_THREAD,   COLUMN_CORRELATION, COLUMN_BYTES,  COLUMN_GPU,
                                COLUMN_QUEUE,    COLUMN_INNER_CALL,  COLUMN_SHAPES, COLUMN_INPUT_TYPES,
                                COLUMN_ARGUMENTS};

void activity_rows_init(ActivityRows *rows, StringPool *strings)
{
    *rows = (ActivityRows){strings};
    for (size_t kind = 0; kind < ACTIVITY_KIND_COUNT; kind++)
        for (ColumnId id = 0; id < STANDARD_COLUMN_COUNT; id++)
            builder_add_column(&rows->kinds[kind], standard_name(id), standard_column(id).type);
}

ActivityRows activity_rows_copy(const ActivityRows *rows)
{
    ActivityRows copy = {rows->strings};
    for (size_t kind = 0; kind < ACTIVITY_KIND_COUNT; kind++)
        copy.kinds[kind] = builder_copy(&rows->kinds[kind]);
    return copy;
}

void activity_rows_done(ActivityRows *rows)
{
    for (size_t kind = 0; kind < ACTIVITY_KIND_COUNT; kind++) builder_done(&rows->kinds[kind]);
}

size_t activity_rows_add(ActivityRows *rows, ActivityKind kind, const Value *values)
{
    TableBuilder *builder = &rows->kinds[kind];
    const size_t row = builder->row_count++;
    for (size_t i = 0; i < COUNT_OF(kept); i++)
        if (values[kept[i]].tag != VALUE_MISSING) builder_set(builder, kept[i], row, values[kept[i]]);
    if (values[COLUMN_KERNEL].tag == VALUE_MISSING)
        builder_set(builder, COLUMN_KERNEL, row, value_text(strings_intern_text(rows->strings, UNNAMED)));
    if (builder->row_count % BLOCK_ROWS == 0) builder_pack(builder, builder->row_count, rows->strings);
    return row;
}

static Table *finish_kind(ActivityRows *rows, ActivityKind kind, Origin origin)
{
    Table *built = builder_finish(&rows->kinds[kind]);
    ActivityParts parts = {rows->strings, kind, .origin = origin};
    for (size_t i = 0; i < COUNT_OF(kept); i++) parts.standard[kept[i]] = table_standard(built, kept[i]);
    Table *table = activities_assemble(&parts);
    table_release(built);
    return table;
}

Table *activity_rows_finish(ActivityRows *rows, Origin origin)
{
    Table *parts[ACTIVITY_KIND_COUNT];
    size_t count = 0;
    for (ActivityKind kind = 0; kind < ACTIVITY_KIND_COUNT; kind++)
        if (rows->kinds[kind].row_count > 0) parts[count++] = finish_kind(rows, kind, origin);
    Table *table = table_of_parts(parts, count);
    while (count > 0) table_release(parts[--count]);
    return table;
}
