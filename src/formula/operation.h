/* The operations of the formula language. */
#pragma once

typedef enum Operation {
    OP_CONSTANT,
    OP_INPUT,
    /* One operand. */
    OP_NEGATE,
    OP_NOT,
    OP_ABS,
    OP_SQRT,
    OP_LOG2,
    OP_LOG10,
    OP_IS_MISSING,
    OP_TOTAL,
    OP_AVERAGE,
    OP_APART,
    OP_CAPTURE, /* written with a regex as a second operand, which is none of the node's */

    /* Two. */
    OP_ADD,
    OP_SUBTRACT,
    OP_MULTIPLY,
    OP_DIVIDE,
    OP_LESSER,
    OP_GREATER,
    OP_AND,
    OP_OR,
    OP_EQUAL,
    OP_NOT_EQUAL,
    OP_BELOW,
    OP_AT_MOST,
    OP_ABOVE,
    OP_AT_LEAST,
    /* Three. */
    OP_CHOOSE,
    /* Any number. */
    OP_MATCH,
    OP_SUM,
    OP_MEAN,
    OP_MIN,
    OP_MAX,
    OP_STDDEV,
    OP_MEDIAN,
} Operation;

#define IS_COMPARISON(operation) ((operation) >= OP_EQUAL && (operation) <= OP_AT_LEAST)
#define IS_LOGICAL(operation)                                                          \
    (((operation) >= OP_AND && (operation) <= OP_AT_LEAST) || (operation) == OP_NOT || \
     (operation) == OP_IS_MISSING || (operation) == OP_MATCH)
#define IS_REDUCTION(operation) ((operation) >= OP_SUM)
