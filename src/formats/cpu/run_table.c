#include "run_table.h"

#include "topdown_names.h"

#include <countertop/model/column_kinds.h>
#include <countertop/model/event_names.h>

void run_table_init(RunTable *runs, const Input *input, const Column *identity, size_t count)
{
    *runs = (RunTable){input};
    for (size_t i = 0; i < count; i++) {
        Column column = identity[i];
        schema_describe(input->engine->schema, VOCABULARY_CPU, &column);
        if (identity[i].meaning) column.meaning = identity[i].meaning;
        column.searched = column.type == COLUMN_TEXT && !column.hidden;
        run_table_column(runs, RUN_IDENTITY, column);
    }
}

void run_table_done(RunTable *runs)
{
    builder_done(&runs->cells);
    free(runs->columns.items);
    hash_index_done(&runs->by_name);
}

uint32_t run_table_find(const RunTable *runs, Span name)
{
    HashProbe probe = hash_probe(&runs->by_name, hash_span_ignoring_case(name));
    for (uint32_t i = 0; hash_probe_next(&probe, &i);)
        if (span_is(name, runs->columns.items[i].column.name)) return i;
    return NO_INDEX;
}

/* Takes the values of a refused input until its reader stops. */
static size_t last_column_of(const RunTable *runs, ColumnType type)
{
    size_t column = runs->columns.count - 1;
    while (column > 0 && runs->columns.items[column].column.type != type) column--;
    return column;
}

size_t run_table_column(RunTable *runs, RunSection section, Column column)
{
    for (uint32_t found; (found = run_table_find(runs, span_of(column.name))) != NO_INDEX;) {
        if (runs->columns.items[found].section == section) return found;
        column.name = strings_printf(runs->input->engine->strings, "%s_in_file", column.name);
    }
    if (!input_allows_column(runs->input, runs->cells.columns.count, "events and metrics"))
        return last_column_of(runs, column.type);
    if (!column.meaning) column.meaning = preset_meaning(runs->input->engine->schema, column.name);
    hash_index_add(&runs->by_name, hash_span_ignoring_case(span_of(column.name)),
                   (uint32_t)runs->columns.count);
    ARRAY_PUSH(&runs->columns, (RunColumn){column, section});
    return builder_add_column(&runs->cells, column.name, column.type);
}

Column run_table_event(const Input *input, const char *name)
{
    Column column = {name, .kind = KIND_COUNT, .is_counter = true};
    const SchemaEntry *entry = schema_find(input->engine->schema, VOCABULARY_CPU, name);
    if (entry && entry->column.kind != KIND_ATTRIBUTE) schema_apply(entry, &column);
    return column;
}

void run_table_set(RunTable *runs, size_t column, size_t row, Value value, uint64_t line)
{
    const Column *described = &runs->columns.items[column].column;
    if (described->kind == KIND_COUNT && value_is_number(value) && value_to_real(value) < 0)
        note_negative_counts(runs->input->notices, (Tally){runs->input->path, described->name, row, 1, line});
    builder_set(&runs->cells, column, row, value);
}

Table *run_table_snapshot(const RunTable *runs, size_t row_count)
{
    Table *table = table_new(row_count);
    ColumnSource *source = builder_share(&runs->cells, row_count);
    for (RunSection section = RUN_IDENTITY; section <= RUN_FIGURES; section++) {
        for (uint32_t i = 0; i < runs->columns.count; i++) {
            if (runs->columns.items[i].section != section) continue;
            Column column = runs->columns.items[i].column;
            column.source = source;
            column.field = i;
            if (section == RUN_COUNTERS || builder_has_value(&runs->cells, i, row_count))
                table_add(table, column);
        }
    }
    source_release(source);
    topdown_add_names(table, runs->input->engine->strings);
    event_names_add_plain(table, runs->input->engine->strings);
    return table;
}
