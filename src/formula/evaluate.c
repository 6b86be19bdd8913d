#include "evaluate.h"

#include "whole_blocks.h"

#include <countertop/base/averages.h>

#include <math.h>

static Value truth(bool holds)
{
    return value_integer(holds);
}

static Value apply_unary(Operation operation, Value x)
{
    if (operation == OP_IS_MISSING) return truth(x.tag == VALUE_MISSING);
    if (!value_is_number(x)) return value_missing();
    switch (operation) {
    case OP_NEGATE: return value_subtract(value_integer(0), x);
    case OP_NOT: return truth(!value_is_true(x));
    case OP_ABS: return value_to_real(x) < 0 ? value_subtract(value_integer(0), x) : x;
    case OP_SQRT: return value_real(sqrt(value_to_real(x)));
    case OP_LOG2: return value_real(log2(value_to_real(x)));
    case OP_LOG10: return value_real(log10(value_to_real(x)));
    default: return x; /* total, average and apart, which only matter to a group */
    }
}

/* One side may settle && or || while the other is missing. */
static Value apply_logic(bool settling, Value a, Value b)
{
    if ((a.tag != VALUE_MISSING && value_is_true(a) == settling) ||
        (b.tag != VALUE_MISSING && value_is_true(b) == settling))
        return truth(settling);
    return a.tag == VALUE_MISSING || b.tag == VALUE_MISSING ? value_missing() : truth(!settling);
}

static bool order_satisfies(Operation comparison, int order)
{
    switch (comparison) {
    case OP_EQUAL: return order == 0;
    case OP_NOT_EQUAL: return order != 0;
    case OP_BELOW: return order < 0;
    case OP_AT_MOST: return order <= 0;
    case OP_ABOVE: return order > 0;
    default: return order >= 0;
    }
}

static Value apply_binary(Operation operation, Value a, Value b)
{
    if (operation == OP_AND || operation == OP_OR) return apply_logic(operation == OP_OR, a, b);
    if (a.tag == VALUE_MISSING || b.tag == VALUE_MISSING) return value_missing();
    switch (operation) {
    case OP_ADD: return value_add(a, b);
    case OP_SUBTRACT: return value_subtract(a, b);
    case OP_MULTIPLY: return value_multiply(a, b);
    case OP_DIVIDE: return value_divide(a, b);
    case OP_LESSER: return value_compare(a, b) <= 0 ? a : b;
    case OP_GREATER: return value_compare(a, b) >= 0 ? a : b;
    default: return truth(order_satisfies(operation, value_compare(a, b)));
    }
}

/* Filters run over every row, and equal names are one string. */
static bool compare_names(Operation operation, const Block *a, const Block *b, Block *output)
{
    if ((operation != OP_EQUAL && operation != OP_NOT_EQUAL) || !block_is_all(a, VALUE_TEXT) ||
        !block_is_all(b, VALUE_TEXT))
        return false;
    for (size_t row = 0, rows = output->rows; row < rows; row++)
        output->cells[row].integer = (a->cells[row].text == b->cells[row].text) == (operation == OP_EQUAL);
    memset(output->tags, VALUE_INTEGER, output->rows);
    return true;
}

static void fill(Block *output, Value value)
{
    block_set(output, 0, value);
    const Cell cell = output->cells[0];
    const size_t rows = value.tag == VALUE_MISSING ? 0 : output->rows;
    if (output->tags[0] == CELL_WIDE) {
        for (size_t row = 1; row < rows; row++) block_set(output, row, value);
        return;
    }
    for (size_t row = 1; row < rows; row++) output->cells[row] = cell;
    memset(output->tags, output->tags[0], rows);
    block_note_bits(output, value.tag == VALUE_INTEGER ? (uint64_t)cell.integer : NOT_COUNTS);
}

static Value combine(Operation operation, const Value *values, size_t count)
{
    Value result = values[0];
    for (size_t i = 1; i < count; i++) result = apply_binary(operation, result, values[i]);
    return result;
}

static Value mean_of(const Value *values, size_t count)
{
    return value_divide(combine(OP_ADD, values, count), value_integer(count));
}

static Value reduce(Operation operation, const Value *values, size_t count)
{
    switch (operation) {
    case OP_SUM: return combine(OP_ADD, values, count);
    case OP_MEAN: return mean_of(values, count);
    case OP_MIN: return combine(OP_LESSER, values, count);
    case OP_MAX: return combine(OP_GREATER, values, count);
    case OP_STDDEV: return deviation_of_values(values, count);
    default: return median_of_values(values, count);
    }
}

static bool average_counts(Block *const *operands, size_t count, Block *output)
{
    if (!evaluate_whole_blocks(OP_SUM, operands, count, output)) return false;
    for (size_t row = 0; row < output->rows; row++)
        block_set(output, row, value_divide(block_get(output, row), value_integer(count)));
    return true;
}

static void evaluate_reduction(const Node *node, Block *const *operands, Block *output)
{
    if (node->operation == OP_MEAN && average_counts(operands, node->operand_count, output)) return;
    Value *values = memory_zeroed(node->operand_count, sizeof *values);
    for (size_t row = 0; row < output->rows; row++) {
        for (size_t i = 0; i < node->operand_count; i++) values[i] = block_get(operands[i], row);
        block_set(output, row, reduce(node->operation, values, node->operand_count));
    }
    free(values);
}

static const char *as_written(StringPool *strings, Value number)
{
    Text text = {0};
    value_append_exact(&text, number);
    const char *interned = strings_intern(strings, text_span(&text));
    text_done(&text);
    return interned;
}

/* NULL for missing. */
static void spell_subjects(const Program *program, const Block *subject, const char **names)
{
    for (size_t row = 0; row < subject->rows; row++)
        names[row] = subject->tags[row] == VALUE_TEXT ? subject->cells[row].text
                     : subject->tags[row] == VALUE_MISSING
                         ? NULL
                         : as_written(program->strings, block_get(subject, row));
}

static bool match_quickly(Regex *regex, const Block *names, Block *output, Error *error)
{
    _Static_assert(sizeof(Cell) == sizeof(const char *), "cells of text are an array of strings");
    bool matches[BLOCK_ROWS];
    if (!regex_match_names(regex, &names->cells[0].text, names->rows, matches, error)) return false;
    for (size_t row = 0, rows = names->rows; row < rows; row++) output->cells[row].integer = matches[row];
    memset(output->tags, VALUE_INTEGER, output->rows);
    return true;
}

/* Missing only where every subject is. */
static bool evaluate_match(const Program *program, const Node *node, Block *const *subjects, Block *output,
                           Error *error)
{
    const size_t rows = output->rows;
    if (node->operand_count == 1 && block_is_all(subjects[0], VALUE_TEXT))
        return match_quickly(node->regex, subjects[0], output, error);
    memset(output->cells, 0, rows * sizeof(Cell));
    for (size_t i = 0; i < node->operand_count; i++) {
        const Block *subject = subjects[i];
        const char *names[BLOCK_ROWS];
        bool matches[BLOCK_ROWS] = {false};
        spell_subjects(program, subject, names);
        if (!regex_match_names(node->regex, names, rows, matches, error)) return false;
        for (size_t row = 0; row < rows; row++)
            if (names[row]) block_set_integer(output, row, output->cells[row].integer | matches[row]);
    }
    return true;
}

static bool evaluate_capture(const Program *program, const Node *node, const Block *subject, Block *output,
                             Error *error)
{
    const char *names[BLOCK_ROWS];
    spell_subjects(program, subject, names);
    if (!regex_capture_names(node->regex, program->strings, names, output->rows, error)) return false;
    for (size_t row = 0; row < output->rows; row++) block_set(output, row, value_text(names[row]));
    return true;
}

static void evaluate_choice(Block *const *operands, Block *output)
{
    for (size_t row = 0; row < output->rows; row++) {
        const Value condition = block_get(operands[0], row);
        if (condition.tag != VALUE_MISSING)
            block_copy_cell(output, row, operands[value_is_true(condition) ? 1 : 2], row);
    }
}

bool node_evaluate(const Program *program, const Node *node, Block *const *operands, Block *output,
                   Error *error)
{
    const Operation operation = node->operation;
    if (operation == OP_MATCH) return evaluate_match(program, node, operands, output, error);
    if (operation == OP_CAPTURE) return evaluate_capture(program, node, operands[0], output, error);
    if (evaluate_whole_blocks(operation, operands, node->operand_count, output)) return true;
    if (operation == OP_CONSTANT) {
        fill(output, node->constant);
    } else if (operation == OP_IS_MISSING && !memchr(operands[0]->tags, VALUE_MISSING, output->rows)) {
        fill(output, truth(false));
    } else if (operation == OP_CHOOSE) {
        evaluate_choice(operands, output);
    } else if (IS_REDUCTION(operation)) {
        evaluate_reduction(node, operands, output);
    } else if (operation == OP_NOT && block_is_all(operands[0], VALUE_INTEGER)) {
        for (size_t row = 0, rows = output->rows; row < rows; row++)
            output->cells[row].integer = operands[0]->cells[row].integer == 0;
        memset(output->tags, VALUE_INTEGER, output->rows);
    } else if (node->operand_count == 1) {
        for (size_t row = 0; row < output->rows; row++)
            block_set(output, row, apply_unary(operation, block_get(operands[0], row)));
    } else if (!compare_names(operation, operands[0], operands[1], output)) {
        for (size_t row = 0; row < output->rows; row++)
            block_set(output, row,
                      apply_binary(operation, block_get(operands[0], row), block_get(operands[1], row)));
    }
    return true;
}
