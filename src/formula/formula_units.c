#include "formula_units.h"

#include "node.h"

#include <math.h>

static const Node *node_of(const Program *program, const Compiled *operand)
{
    return &program->nodes.items[operand->nodes[0]];
}

/* A timestamp is shown as a label, but counts nanoseconds. */
static bool is_timestamp(const Program *program, const Compiled *operand)
{
    return operand->unit == UNIT_LABEL && node_of(program, operand)->kind == NODE_INSTANT;
}

static Unit measure_of(const Compiled *operand)
{
    return unit_symbol(operand->unit) ? operand->unit : UNIT_NONE;
}

/* Whether multiplying or dividing a measure by the operand leaves its unit. A number with a unit of its own
 * does not, nor does one that may convert to another unit: 1,000 or more, or the bits of a byte. */
static bool is_plain_factor(const Program *program, const Syntax *syntax, const Compiled *operand, Unit unit)
{
    enum { LEAST_CONVERSION = 1000, BITS = 8 };
    const Node *node = node_of(program, operand);
    if (node->operation == OP_INPUT) return node->uses_summary && column_is(&node->input, COLUMN_CALLS);
    if (syntax->operation != OP_CONSTANT || span_ends_with(syntax->text, "s") ||
        span_ends_with(syntax->text, "B"))
        return false;
    const double factor = fabs(value_to_real(syntax->value));
    return factor < LEAST_CONVERSION && factor * LEAST_CONVERSION > 1 &&
           (factor != BITS || (unit != UNIT_BYTES && unit != UNIT_BYTE_RATE));
}

/* For two values that are added or chosen between. A constant takes the unit of the other. */
static Unit common_unit(const Program *program, const Compiled *pair)
{
    for (size_t i = 0; i < 2; i++)
        if (pair[i].unit == UNIT_NONE && node_of(program, &pair[i])->kind == NODE_CONSTANT)
            return measure_of(&pair[1 - i]);
    return pair[0].unit == pair[1].unit ? measure_of(&pair[0]) : UNIT_NONE;
}

static Unit unit_of_product(const Program *program, const Syntax *syntax, const Compiled *operands)
{
    const size_t measure = syntax->operation == OP_MULTIPLY && measure_of(&operands[0]) == UNIT_NONE;
    const Unit unit = measure_of(&operands[measure]);
    return is_plain_factor(program, syntax->operands[1 - measure], &operands[1 - measure], unit) ? unit
                                                                                                 : UNIT_NONE;
}

Unit unit_of_operation(const Program *program, const Syntax *syntax, const Compiled *operands)
{
    switch (syntax->operation) {
    case OP_NEGATE:
    case OP_ABS:
    case OP_TOTAL:
    case OP_AVERAGE:
    case OP_APART: return measure_of(&operands[0]);
    case OP_SUBTRACT:
        return is_timestamp(program, &operands[0]) && is_timestamp(program, &operands[1])
                   ? UNIT_NANOSECONDS
                   : common_unit(program, operands);
    case OP_ADD:
    case OP_LESSER:
    case OP_GREATER: return common_unit(program, operands);
    case OP_CHOOSE: return common_unit(program, operands + 1);
    case OP_MULTIPLY:
    case OP_DIVIDE: return unit_of_product(program, syntax, operands);
    default: return IS_REDUCTION(syntax->operation) ? measure_of(&operands[0]) : UNIT_NONE;
    }
}
