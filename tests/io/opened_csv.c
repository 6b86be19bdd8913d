#include "opened_csv.h"

#include <countertop/load/recognition.h>
#include <countertop/model/reading.h>

Setting setting_for(size_t round, size_t file_bytes, uint64_t *seed)
{
    static const size_t threads[] = {1, 2, 5};
    static const size_t budgets[] = {0, 1, 20000, 64 << 20};
    return (Setting){(ScanPath)(round % (scan_path_best() + 1)), threads[(round + round / 3) % 3],
                     1 + file_bytes / (1 + random_below(seed, 100)),
                     budgets[random_below(seed, COUNT_OF(budgets))], .wants_all = random_below(seed, 2)};
}

static bool has_several(const Fields *fields)
{
    return fields->spans.count > 1;
}

Opened open_with(const char *path, Setting setting)
{
    Opened opened = {engine_new(setting.threads, setting.cache_bytes)};
    opened.task = engine_task(opened.engine, NULL);
    opened.notices = notices_new(opened.engine->strings);
    Input input = {.engine = opened.engine, .notices = opened.notices};
    CsvLayout layout;
    assert_true(input_open(&input, &opened.task, path));
    assert_true(csv_layout_read(&layout, &input, &(HeaderTest){"f0", has_several, .trusts_rows = true},
                                &opened.task.error));
    layout.dialect.path = setting.path;
    layout.dialect.width = 0; /* as libcsv reads it: the samples quote lines that look like rows */
    layout.chunk_bytes = setting.chunk_bytes;
    layout.name_field = NAME_FIELD;
    for (size_t i = 0; i < layout.fields.count; i++) layout.fields.items[i].type = FIELD_TEXT;
    layout.fields.items[NAME_FIELD].is_key = true;
    if (setting.with_numbers) {
        layout.fields.items[0].is_key = true;
        layout.fields.items[0].type = FIELD_WHOLE;
        layout.fields.items[2].type = FIELD_NUMBER;
    }
    for (size_t i = NAME_FIELD + 1; setting.all_numbers && i + 1 < layout.fields.count; i++)
        layout.fields.items[i].type = FIELD_NUMBER;
    for (size_t i = 0; setting.with_repeats && i < layout.fields.count; i++)
        layout.fields.items[i].is_key = i != 3;
    for (size_t i = 0; i < layout.fields.count; i++) layout.fields.items[i].is_wanted = setting.wants_all;
    layout.varying_field = setting.with_repeats ? 2 : 0;
    CsvFile *file = csv_file_new(&input, &layout);
    input_close(&input);
    for (size_t chunks = 1; !csv_file_is_scanned(file); chunks += 3)
        if (!csv_file_scan(file, &opened.task, chunks)) fail_msg("%s", opened.task.error.message);
    opened.table = csv_file_table(file);
    opened.rows_left_out = csv_file_left_out(file).count;
    csv_file_release(file);
    return opened;
}

void opened_done(Opened *opened)
{
    table_release(opened->table);
    notices_release(opened->notices);
    engine_delete(opened->engine);
}

Block **read_columns(Opened *opened, size_t first, size_t count)
{
    const size_t row_count = opened->table->row_count;
    uint32_t *rows = row_set_list(&(RowSet){.row_count = row_count, .count = row_count});
    Block **blocks = memory_new(count, sizeof *blocks);
    if (!columns_gather(&opened->task, opened->table->columns.items + first, count, rows, row_count, blocks))
        fail_msg("%s", opened->task.error.message);
    free(rows);
    return blocks;
}

void check_columns(Opened *opened, const Definition *definition, size_t first, size_t count)
{
    const size_t width = opened->table->columns.count;
    Block **blocks = read_columns(opened, first, count);
    for (size_t i = 0; i < count; i++) {
        for (size_t row = 0; row < opened->table->row_count; row++) {
            const char *expected = definition->fields.items[(row + 1) * width + first + i];
            const Value value = block_get(blocks[i], row);
            const char *actual = value.tag == VALUE_TEXT ? value.text : "";
            if (!span_equals(span_of(actual), span_trim(span_of(expected))))
                fail_msg("row %zu, field %zu is [%s], not [%s]", row, first + i, actual, expected);
        }
    }
    blocks_release(blocks, count);
    free(blocks);
}

const char *describe(Fixture *fixture, const char *path, Setting setting, size_t *rows_left_out)
{
    setting.with_numbers = true;
    Opened opened = open_with(path, setting);
    const size_t width = opened.table->columns.count;
    Block **blocks = read_columns(&opened, 0, width);
    Text text = {0};
    for (size_t row = 0; row < opened.table->row_count; row++) {
        text_printf(&text, "\n%zu", (size_t)source_line_of(opened.table->columns.items[0].source, row));
        for (size_t i = 0; i < width; i++) {
            text_add_char(&text, '|');
            value_append_exact(&text, block_get(blocks[i], row));
        }
    }
    text_add(&text, notices_text(fixture, &(Profile){.notices = opened.notices}));
    const char *description = strings_intern(fixture->engine->strings, text_span(&text));
    *rows_left_out = opened.rows_left_out;
    text_done(&text);
    blocks_release(blocks, width);
    free(blocks);
    opened_done(&opened);
    return description;
}
