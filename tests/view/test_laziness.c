/* Work is counted: only what is asked for is done, and none after a cancellation. */
#include "answers.h"

#include <countertop/model/sources.h>
#include <countertop/view/page.h>

enum { BLOCKS = 20, ROWS = BLOCKS * BLOCK_ROWS, NAMES = 37 };

static Profile *load_trace(Fixture *fixture)
{
    Text content = {0};
    text_add(&content, "Kernel_Name,Start_Timestamp,End_Timestamp,SQ_WAVES,TCC_REQ[0],TCC_REQ[1]\n");
    for (int row = 0; row < ROWS; row++)
        text_printf(&content, "k%d,%d,%d,%d,1,2\n", row % NAMES, 10 * row + 1, 10 * row + 5, row);
    return load_generated(fixture, &content);
}

static bool count_block(Task *task, void *blocks, size_t first_row, Block *const *inputs, Block *output)
{
    ++*(atomic_size_t *)blocks;
    for (size_t row = 0; row < output->rows; row++)
        block_set_integer(output, row, (int64_t)(first_row + row));
    return true;
}

/* Shows 40 rows of one column, and gives the first value. */
static int64_t show(Fixture *fixture, Result *result, size_t first, uint32_t column)
{
    Page *page = page_read(result, &(PageRequest){first, 40, {&column, 1}}, &fixture->task);
    Value value;
    assert_false(page_value(page, first + 40, column, &value) || page_value(page, first, 1 - column, &value));
    assert_true(page_value(page, first, column, &value));
    page_delete(page);
    return (int64_t)value.integer;
}

static void a_page_computes_only_its_own_blocks(void **state)
{
    atomic_size_t blocks = 0;
    table_add_computed(load_trace(*state)->tables[SUBJECT_DISPATCHES], (Column){"row_number"},
                       &(Computation){NULL, 0, count_block, &blocks});
    Query query = {"dispatches", {.derived = LIST("twice=2 * row_number")}, .columns = "SQ_WAVES,twice"};
    Result *result = run_query(*state, query, SHAPE_ROWS);
    assert_int_equal(show(*state, result, 5000, 0), 5000);
    assert_int_equal(blocks, 0);
    assert_int_equal(show(*state, result, 5000, 1), 10000);
    assert_int_equal(blocks, 1);
    assert_int_equal(show(*state, result, BLOCK_ROWS - 10, 1), 2 * (BLOCK_ROWS - 10));
    assert_int_equal(blocks, 3);
    result_release(result);

    blocks = 0;
    query.sort = "-SQ_WAVES";
    result = run_query(*state, query, SHAPE_ROWS);
    assert_int_equal(show(*state, result, 0, 1), 2 * (ROWS - 1));
    assert_int_equal(blocks, 1);
    result_release(result);

    blocks = 0;
    query.sort = "-twice";
    result = run_query(*state, query, SHAPE_ROWS);
    assert_int_equal(blocks, BLOCKS);
    assert_int_equal(sheet_row(&result->sheet, 0), ROWS - 1);
    result_release(result);
}

static void a_cancelled_query_says_so_and_spoils_nothing(void **state)
{
    Fixture *fixture = *state;
    Profile *profile = load_trace(fixture);
    const Query queries[] = {{"kernels"},
                             {"dispatches", {.patterns = LIST("k1")}},
                             {"dispatches", {.conditions = LIST("duration_ns >= median_ns")}},
                             {"dispatches", .sort = "gap_ns"},
                             {"channels", .by = "dispatch"},
                             {"timeline"},
                             {"notices"}};
    TaskControl control = {.cancelled = true};
    for (size_t i = 0; i < COUNT_OF(queries); i++) {
        Task task = engine_task(fixture->engine, &control);
        assert_null(view_run(fixture->engine, profile, &queries[i], SHAPE_PICTURE, &task));
        assert_int_equal(task.error.kind, ERROR_CANCELLED);
    }
    assert_answer(fixture, "-; 6", "timeline", .columns = "gap_ns", .limit = 2);
}

static void a_cancelled_page_can_be_read_again(void **state)
{
    Fixture *fixture = *state;
    load_trace(fixture);
    Result *result =
        run_query(fixture, (Query){"kernels", .by = "gpu", .columns = "calls,SQ_WAVES"}, SHAPE_ROWS);
    const PageRequest request = {0, 1, {(uint32_t[]){1}, 1}, 20};
    TaskControl control = {.cancelled = true};
    Task task = engine_task(fixture->engine, &control);
    assert_null(page_read(result, &request, &task));
    assert_int_equal(task.error.kind, ERROR_CANCELLED);
    Page *page = page_read(result, &request, &fixture->task);
    Value sum;
    assert_true(page_value(page, 0, 1, &sum) && sum.integer == ROWS * (ROWS - 1) / 2);
    page_delete(page);
    result_release(result);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(a_page_computes_only_its_own_blocks),
        FIXTURE_TEST(a_cancelled_query_says_so_and_spoils_nothing),
        FIXTURE_TEST(a_cancelled_page_can_be_read_again),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
