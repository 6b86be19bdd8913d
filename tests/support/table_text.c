#include "table_text.h"

const char *table_text(Fixture *fixture, const Table *table)
{
    assert_non_null(table);
    Text text = {0};
    for (size_t line = 0; line <= table->row_count; line++) {
        for (size_t i = 0; i < table->columns.count; i++) {
            const Column *column = &table->columns.items[i];
            if (column->hidden) continue;
            if (i > 0) text_add_char(&text, '|');
            text_add(&text, line == 0 ? column->name : cell_text(fixture, table, column->name, line - 1));
        }
        text_add_char(&text, '\n');
    }
    const char *kept = strings_intern(fixture->engine->strings, text_span(&text));
    text_done(&text);
    return kept;
}

const char *runs_of(Fixture *fixture, const char *content)
{
    return table_text(fixture,
                      load(fixture, scratch_write(fixture, "runs.txt", content))->tables[SUBJECT_RUNS]);
}

const char *runs_notices(Fixture *fixture)
{
    return notices_text(fixture, fixture->profiles.items[0]);
}

const Column *runs_column(const Fixture *fixture, const char *name)
{
    const Column *column = table_find(fixture->profiles.items[0]->tables[SUBJECT_RUNS], name);
    assert_non_null(column);
    return column;
}

int64_t integer_total(Fixture *fixture, const Table *table, const char *column)
{
    int64_t total = 0;
    for (size_t row = 0; row < table->row_count; row++) {
        const Value value = cell(fixture, table, column, row);
        if (value.tag == VALUE_INTEGER) total += (int64_t)value.integer;
    }
    return total;
}
