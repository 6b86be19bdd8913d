#include "whole_blocks.h"

#include <countertop/base/vectors.h>

/* A double holds every integer below this. */
#define EXACT_BOUND (UINT64_C(1) << 53)

/* The loops have no branches, and compare by the sign of a difference, which any processor does with vectors.
 */
#define FOR_EACH_ROW(expression)              \
    for (size_t row = 0; row < rows; row++) { \
        const int64_t a = left[row].integer;  \
        const int64_t b = right[row].integer; \
        out[row].integer = (expression);      \
    }

static inline int64_t is_negative(int64_t integer)
{
    return (int64_t)((uint64_t)integer >> 63);
}

/* For integers from 0 to where no result can overflow. `out` may be `left`. */
VECTORISED static bool combine_counts(Operation operation, const Cell *left, const Cell *right, size_t rows,
                                      Cell *out)
{
    switch (operation) {
    case OP_ADD: FOR_EACH_ROW(a + b) break;
    case OP_SUBTRACT: FOR_EACH_ROW(a - b) break;
    case OP_MULTIPLY: FOR_EACH_ROW(a * b) break;
    case OP_LESSER: FOR_EACH_ROW(b + ((a - b) & -is_negative(a - b))) break;
    case OP_GREATER: FOR_EACH_ROW(a - ((a - b) & -is_negative(a - b))) break;
    case OP_AND: FOR_EACH_ROW(is_negative(-a & -b)) break;
    case OP_OR: FOR_EACH_ROW(is_negative(-(a | b))) break;
    case OP_EQUAL: FOR_EACH_ROW(is_negative((a ^ b) - 1)) break;
    case OP_NOT_EQUAL: FOR_EACH_ROW(is_negative(-(a ^ b))) break;
    case OP_BELOW: FOR_EACH_ROW(is_negative(a - b)) break;
    case OP_AT_MOST: FOR_EACH_ROW(is_negative(a - b - 1)) break;
    case OP_ABOVE: FOR_EACH_ROW(is_negative(b - a)) break;
    case OP_AT_LEAST: FOR_EACH_ROW(is_negative(b - a - 1)) break;
    default: return false;
    }
    return true;
}

static bool evaluate_counts(Operation operation, Block *const *operands, size_t count, Block *output)
{
    const Operation step = operation == OP_SUM   ? OP_ADD
                           : operation == OP_MIN ? OP_LESSER
                           : operation == OP_MAX ? OP_GREATER
                                                 : operation;
    double greatest = step == OP_MULTIPLY;
    for (size_t i = 0; i < count; i++) {
        const uint64_t bits = block_bits(operands[i]);
        if (bits == NOT_COUNTS) return false;
        greatest = step == OP_MULTIPLY ? greatest * (double)bits : greatest + (double)bits;
    }
    for (size_t i = 1; i < count; i++)
        if (greatest >= 0x1p62 || !combine_counts(step, i == 1 ? operands[0]->cells : output->cells,
                                                  operands[i]->cells, output->rows, output->cells))
            return false;
    memset(output->tags, VALUE_INTEGER, output->rows);
    return true;
}

/* NaN stands for missing. False for text, and for an integer that a double would round. */
VECTORISED static bool load_reals(Block *block, size_t rows, double *reals)
{
    if (block_bits(block) < EXACT_BOUND / 2) {
        /* As the low bits of 2^52, since few processors have a vector instruction for the conversion. */
        const Cell offset = {.real = 0x1p52};
        for (size_t row = 0; row < rows; row++)
            reals[row] = ((Cell){block->cells[row].integer | offset.integer}).real - offset.real;
        return true;
    }
    for (size_t row = 0; row < rows; row++) {
        const uint8_t tag = block->tags[row];
        const Cell cell = block->cells[row];
        if (tag > VALUE_REAL ||
            (tag == VALUE_INTEGER && (uint64_t)cell.integer + EXACT_BOUND >= 2 * EXACT_BOUND))
            return false;
        reals[row] = tag == VALUE_REAL ? cell.real : tag == VALUE_INTEGER ? (double)cell.integer : NAN;
    }
    return true;
}

#define FOR_EACH_REAL(expression)             \
    for (size_t row = 0; row < rows; row++) { \
        const double a = left[row];           \
        const double b = right[row];          \
        left[row] = (expression);             \
    }

/* Adding both times 0 leaves the answer missing where either side is. */
#define FOR_EACH_TRUTH(condition) FOR_EACH_REAL(((condition) ? 1.0 : 0.0) + (a * 0 + b * 0))

VECTORISED static bool combine_reals(Operation operation, double *restrict left, const double *restrict right,
                                     size_t rows)
{
    switch (operation) {
    case OP_ADD: FOR_EACH_REAL(a + b) break;
    case OP_SUBTRACT: FOR_EACH_REAL(a - b) break;
    case OP_MULTIPLY: FOR_EACH_REAL(a * b) break;
    case OP_DIVIDE: FOR_EACH_REAL(a / b) break;
    case OP_EQUAL: FOR_EACH_TRUTH(a == b) break;
    case OP_NOT_EQUAL: FOR_EACH_TRUTH(a != b) break;
    case OP_BELOW: FOR_EACH_TRUTH(a < b) break;
    case OP_AT_MOST: FOR_EACH_TRUTH(a <= b) break;
    case OP_ABOVE: FOR_EACH_TRUTH(a > b) break;
    case OP_AT_LEAST: FOR_EACH_TRUTH(a >= b) break;
    default: return false;
    }
    return true;
}

/* As value_real does. False for a result so large that integers would have given an exact one. */
static bool store_reals(const double *reals, Block *output)
{
    uint8_t tags[BLOCK_ROWS] = {0};
    const size_t rows = output->rows;
    for (size_t row = 0; row < rows; row++) {
        const double real = reals[row];
        if (fabs(real) < (double)EXACT_BOUND) {
            const int64_t whole = (int64_t)real;
            const bool is_whole = (double)whole == real;
            tags[row] = is_whole ? VALUE_INTEGER : VALUE_REAL;
            output->cells[row].integer = is_whole ? whole : ((Cell){.real = real}).integer;
        } else if (isfinite(real)) {
            return false;
        } else {
            tags[row] = VALUE_MISSING;
        }
    }
    memcpy(output->tags, tags, rows);
    return true;
}

/* False if any is missing. */
VECTORISED static bool store_truths(const double *truths, Block *output)
{
    int64_t missing = 0;
    for (size_t row = 0, rows = output->rows; row < rows; row++) {
        output->cells[row].integer = truths[row] == 1;
        missing |= isnan(truths[row]);
    }
    if (!missing) memset(output->tags, VALUE_INTEGER, output->rows);
    return !missing;
}

static bool copy_counts(Block *counts, Block *output)
{
    if (block_bits(counts) == NOT_COUNTS) return false;
    memcpy(output->cells, counts->cells, output->rows * sizeof(Cell));
    memset(output->tags, VALUE_INTEGER, output->rows);
    block_note_bits(output, block_bits(counts));
    return true;
}

static bool choose(Block *const *operands, Block *output)
{
    if (block_bits(operands[0]) == NOT_COUNTS || operands[1]->high || operands[2]->high) return false;
    for (size_t row = 0, rows = output->rows; row < rows; row++) {
        const Block *chosen = operands[1 + (operands[0]->cells[row].integer == 0)];
        output->tags[row] = chosen->tags[row];
        output->cells[row] = chosen->cells[row];
    }
    return true;
}

bool evaluate_whole_blocks(Operation operation, Block *const *operands, size_t count, Block *output)
{
    if (operation == OP_CHOOSE) return choose(operands, output);
    if (operation == OP_TOTAL || operation == OP_AVERAGE || operation == OP_APART || operation == OP_ABS)
        return copy_counts(operands[0], output);
    if (count < 2) return false;
    if (evaluate_counts(operation, operands, count, output)) return true;
    double left[BLOCK_ROWS];
    double right[BLOCK_ROWS];
    const size_t rows = output->rows;
    return count == 2 && load_reals(operands[0], rows, left) && load_reals(operands[1], rows, right) &&
           combine_reals(operation, left, right, rows) &&
           ((IS_COMPARISON(operation) && store_truths(left, output)) || store_reals(left, output));
}
