/* No answer depends on the memory budget, on the number of threads, or on what was read before. */
#include "expected.h"

enum { WINDOWS = 12, MOST_COLUMNS = 4, ENGINES = 3 };

/* Reads a few columns of a few rows, as a screen does. */
static void check_window(Generated *generated, Opened *opened, const Sheet *sheet, const IndexArray *rows)
{
    const ColumnArray *all = &sheet->table->columns;
    Column columns[MOST_COLUMNS];
    Block *blocks[MOST_COLUMNS];
    size_t column_count = 0;
    for (const size_t wanted = 1 + pick(generated, MOST_COLUMNS); column_count < wanted;) {
        columns[column_count] = all->items[pick(generated, all->count)];
        column_count += !columns[column_count].hidden && strcmp(columns[column_count].name, "host") != 0;
    }
    const size_t first = pick(generated, rows->count);
    const size_t row_count = 1 + pick(generated, MIN(rows->count - first, 100));
    assert_true(sheet_read(sheet, &opened->task, columns, column_count, first, row_count, blocks));
    for (size_t i = 0; i < column_count; i++)
        check_block(generated, blocks[i], columns[i].name, rows->items + first);
    blocks_release(blocks, column_count);
    assert_true(cache_bytes(opened->engine->cache) <= cache_budget(opened->engine->cache));
}

static void lazy_equals_eager(Generated *generated)
{
    for (size_t i = 0; i < ENGINES; i++) {
        Opened opened = i == 0 ? opened_new(1, 0) : opened_at_random(generated);
        assert_true(try_load(&opened, generated->path, pick(generated, 2), &opened.task));
        Question question = random_question(generated, true);
        question.query.criteria.derived = (TextList){1, {"product=start_ns * (queue + 2)"}};
        Result *result = must_run(&opened, &question.query, SHAPE_ROWS);
        assert_int_equal(result->sheet.row_count, question.rows.count);
        for (size_t k = 0; question.rows.count > 0 && k < WINDOWS; k++)
            check_window(generated, &opened, &result->sheet, &question.rows);
        check_dispatches(generated, &opened, result, &question.rows);
        result_release(result);
        free(question.rows.items);
        opened_done(&opened);
    }
}

/* Sums of reals depend on their order, so these are compared to the last digit with one thread's. */
static void roundings_are_the_same(Generated *generated)
{
    Fixture *fixture = generated->fixture;
    const char *path = scratch_path(fixture, "view.csv");
    const bool has_counters = generated->form != FORM_TRACE;
    const Query queries[] = {
        {"kernels", .columns = has_counters ? "kernel,stddev_ns,FetchSize,MemUnitBusy" : NULL,
         .limit = SIZE_MAX},
        {"kernels", {.derived = {1, {"third=total(duration_ns / 3)"}}}, .by = "queue", .limit = SIZE_MAX},
        {has_counters ? "channels" : "timeline", .metric = has_counters ? "sqrt(TCC_REQ[*])" : NULL,
         .limit = SIZE_MAX},
        {"findings", .limit = SIZE_MAX},
    };
    const char *first[COUNT_OF(queries)];
    for (size_t i = 0; i < ENGINES; i++) {
        Opened opened = i == 0 ? opened_new(1, SIZE_MAX) : opened_at_random(generated);
        must_load(&opened, generated->path);
        for (size_t k = 0; k < COUNT_OF(queries); k++) {
            must_export(&opened, &queries[k], path);
            if (i == 0) first[k] = file_content(fixture, path);
            assert_string_equal(file_content(fixture, path), first[k]);
        }
        opened_done(&opened);
    }
}

int main(void)
{
    const int failures = run_seeds("lazy equals eager", lazy_equals_eager, 6);
    return failures + run_seeds("roundings are the same", roundings_are_the_same, 6) > 0;
}
