#include "answers.h"

Profile *load_csv(Fixture *fixture, const char *content)
{
    return load(fixture, scratch_write(fixture, "profile.csv", content));
}

Profile *load_generated(Fixture *fixture, Text *content)
{
    Profile *profile = load_csv(fixture, text_string(content));
    text_done(content);
    return profile;
}

static Result *try_query(Fixture *fixture, Query query, Shape shape)
{
    if (query.limit == 0) query.limit = SIZE_MAX;
    return view_run(fixture->engine, fixture->profiles.items[0], &query, shape, &fixture->task);
}

Result *run_query(Fixture *fixture, Query query, Shape shape)
{
    Result *result = try_query(fixture, query, shape);
    if (!result) fail_msg("%s", fixture->task.error.message);
    return result;
}

const char *answer(Fixture *fixture, Query query)
{
    Result *result = try_query(fixture, query, SHAPE_ROWS);
    if (!result) return strings_intern_text(fixture->engine->strings, fixture->task.error.message);
    const Sheet *sheet = &result->sheet;
    const ColumnArray *columns = &sheet->table->columns;
    Block **blocks = memory_new(columns->count, sizeof *blocks);
    assert_true(
        sheet_read(sheet, &fixture->task, columns->items, columns->count, 0, sheet->row_count, blocks));
    Text text = {0};
    for (size_t row = 0; row < sheet->row_count; row++) {
        for (size_t i = 0; i < columns->count; i++) {
            if (row > 0 || i > 0) text_add(&text, i == 0 ? "; " : " ");
            if (blocks[i]->tags[row] == VALUE_MISSING) text_add_char(&text, '-');
            value_append_exact(&text, block_get(blocks[i], row));
        }
    }
    const char *rows = strings_intern(fixture->engine->strings, text_span(&text));
    text_done(&text);
    blocks_release(blocks, columns->count);
    free(blocks);
    result_release(result);
    return rows;
}
