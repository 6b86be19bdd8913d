/* The quick evaluation of whole blocks, against the arithmetic of single values. */
#include "support/support.h"
#include "whole_blocks.h"

#include <countertop/formula/program.h>

enum { ROWS = 37 };

static Value truth(bool holds)
{
    return value_integer(holds);
}

static Value expected_of(Operation operation, Value a, Value b)
{
    if (a.tag == VALUE_MISSING || b.tag == VALUE_MISSING) return value_missing();
    const int order = value_compare(a, b);
    switch (operation) {
    case OP_ADD:
    case OP_SUM: return value_add(a, b);
    case OP_SUBTRACT: return value_subtract(a, b);
    case OP_MULTIPLY: return value_multiply(a, b);
    case OP_DIVIDE: return value_divide(a, b);
    case OP_LESSER:
    case OP_MIN: return order <= 0 ? a : b;
    case OP_GREATER:
    case OP_MAX: return order >= 0 ? a : b;
    case OP_AND: return truth(value_is_true(a) && value_is_true(b));
    case OP_OR: return truth(value_is_true(a) || value_is_true(b));
    case OP_EQUAL: return truth(order == 0);
    case OP_NOT_EQUAL: return truth(order != 0);
    case OP_BELOW: return truth(order < 0);
    case OP_AT_MOST: return truth(order <= 0);
    case OP_ABOVE: return truth(order > 0);
    default: return truth(order >= 0);
    }
}

/* Small counts, and now and then one of the values at which a shortcut must give up. */
static Block *random_block(uint64_t *seed)
{
    const Integer exact = (Integer)1 << 53;
    const Value odd[] = {value_missing(),
                         value_real(0.5),
                         value_real(-2.25),
                         value_real(1e300),
                         value_integer(-1),
                         value_integer(-7),
                         value_integer(exact / 2 - 1),
                         value_integer(exact - 1),
                         value_integer(exact),
                         value_integer(exact + 1),
                         value_integer(-exact - 1),
                         value_integer(INT64_MAX),
                         value_integer(INT64_MIN),
                         value_integer((Integer)1 << 64),
                         value_integer(UINT32_MAX),
                         value_integer(INT64_MAX / 4)};
    const Value own = random_below(seed, 4) ? odd[random_below(seed, COUNT_OF(odd))] : value_integer(3);
    Block *block = block_new(ROWS);
    for (size_t row = 0; row < ROWS; row++)
        block_set(block, row, random_below(seed, 3) ? value_integer(random_below(seed, 5)) : own);
    return block;
}

static bool agrees_or_declines(Operation operation, Block *const *operands, size_t count)
{
    Block *output = block_new(ROWS);
    const bool is_taken = evaluate_whole_blocks(operation, operands, count, output);
    for (size_t row = 0; row < ROWS; row++) {
        Value expected = is_taken ? block_get(operands[0], row) : value_missing();
        for (size_t i = 1; i < count; i++)
            expected = expected_of(operation, expected, block_get(operands[i], row));
        assert_int_equal(block_get(output, row).tag, expected.tag);
        assert_int_equal(value_compare(block_get(output, row), expected), 0);
    }
    block_release(output);
    return is_taken;
}

static void every_operation_gives_what_single_values_do(void **state)
{
    enum { ROUNDS = 1500 };
    static const Operation reductions[] = {OP_SUM, OP_MIN, OP_MAX};
    uint64_t seed = 1;
    size_t taken[OP_MEDIAN] = {0};
    for (size_t round = 0; round < ROUNDS; round++) {
        Block *operands[] = {random_block(&seed), random_block(&seed), random_block(&seed)};
        for (Operation operation = OP_ADD; operation <= OP_AT_LEAST; operation++)
            taken[operation] += agrees_or_declines(operation, operands, 2);
        for (size_t i = 0; i < COUNT_OF(reductions); i++)
            taken[reductions[i]] += agrees_or_declines(reductions[i], operands, 3);
        blocks_release(operands, COUNT_OF(operands));
    }
    for (Operation operation = OP_ADD; operation <= OP_AT_LEAST; operation++)
        assert_in_range(taken[operation], ROUNDS / 10, ROUNDS - 1);
    for (size_t i = 0; i < COUNT_OF(reductions); i++)
        assert_in_range(taken[reductions[i]], ROUNDS / 10, ROUNDS - 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_operation_gives_what_single_values_do)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
