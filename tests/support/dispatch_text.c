#include "dispatch_text.h"

#include <countertop/model/reading.h>

static const char *keep(Fixture *fixture, Text *text)
{
    const char *kept = strings_intern(fixture->engine->strings, text_span(text));
    text_done(text);
    return kept;
}

const Table *load_dispatches(Fixture *fixture, const char *text)
{
    return load(fixture, scratch_write(fixture, "run.csv", text))->tables[SUBJECT_DISPATCHES];
}

const char *notices_so_far(Fixture *fixture)
{
    NoticeArray list = {0};
    notices_list(fixture->profiles.items[0]->notices, &list);
    Text text = {0};
    for (size_t i = 0; i < list.count; i++)
        text_printf(&text, "%zu: %s\n", (size_t)list.items[i].line, list.items[i].message);
    free(list.items);
    return keep(fixture, &text);
}

const char *all_notices(Fixture *fixture)
{
    assert_true(profile_check(fixture->profiles.items[0], &fixture->task));
    return notices_so_far(fixture);
}

const char *column_text(Fixture *fixture, const Table *table, const char *column)
{
    Text text = {0};
    for (size_t row = 0; row < table->row_count; row++)
        text_printf(&text, "%s%s", row > 0 ? "|" : "", cell_text(fixture, table, column, row));
    return keep(fixture, &text);
}

static bool add_block(Task *task, void *context, size_t first_row, Block *const *blocks)
{
    Value *total = context;
    for (size_t row = 0; row < blocks[0]->rows; row++)
        if (blocks[0]->tags[row] != VALUE_MISSING) *total = value_add(*total, block_get(blocks[0], row));
    return true;
}

Value column_total(Fixture *fixture, const Table *table, const char *column)
{
    const Column *found = table_find(table, column);
    if (!found) fail_msg("no column %s", column);
    Value total = value_integer(0);
    if (!columns_scan(&fixture->task, &(Scan){found, 1, NULL, true, &total, add_block}))
        fail_msg("%s", fixture->task.error.message);
    return total;
}

const char *numbered_dispatches(Fixture *fixture, size_t rows, size_t name_padding)
{
    Text text = {0};
    text_add(&text, "Dispatch_ID,Kernel_Name,Start_Timestamp,End_Timestamp,SQ_WAVES,SQ_INSTS\n");
    for (size_t i = 0; i < rows; i++) {
        text_printf(&text, "%zu,k%zu", i, i % 7);
        text_repeat(&text, '_', name_padding);
        text_printf(&text, ",%zu,%zu,%zu,%zu\n", 1000 + 20 * i, 1001 + 20 * i + i % 10, i, 2 * i);
    }
    return keep(fixture, &text);
}

void check_numbered(Fixture *fixture, const Table *table, size_t rows)
{
    const size_t rest = rows % 10;
    assert_int_equal(table->row_count, rows);
    assert_int_equal(column_total(fixture, table, "duration_ns").integer,
                     rows / 10 * 55 + rest * (rest + 1) / 2);
    assert_int_equal(column_total(fixture, table, "SQ_INSTS").integer, rows * (rows - 1));
    assert_int_equal(cell(fixture, table, "dispatch", rows - 1).integer, rows - 1);
}

const char *replaced(Fixture *fixture, const char *text, const char *old, const char *replacement)
{
    assert_contains(text, old);
    Text result = {0};
    text_add(&result, text);
    text_splice(&result, (size_t)(strstr(text, old) - text), strlen(old), span_of(replacement));
    return keep(fixture, &result);
}
