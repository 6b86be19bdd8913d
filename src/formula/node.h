/* The inside of a program. */
#pragma once

#include "mixture.h"

#include <countertop/formula/program.h>

/* How a group of rows gets a node's value. The first five mirror constants and the kinds of columns. */
typedef enum NodeKind {
    NODE_CONSTANT,
    NODE_ATTRIBUTE,
    NODE_INSTANT,
    NODE_COUNT,
    NODE_LEVEL,
    NODE_RATIO, /* its operation applies again, to what its operands give for the group */
} NodeKind;

typedef struct Node {
    Operation operation;
    size_t first_operand; /* in the program's list; operands always precede their node */
    size_t operand_count;
    Value constant;
    Column input;
    Regex *regex;
    const char *label;    /* the text that it came from; may be NULL */
    const char *withheld; /* why it, or an operand, is missing on every row; may be NULL */
    size_t depth;         /* of the operations beneath it */
    bool uses_summary;
    ColumnType type;
    NodeKind kind;
    ColumnScope scope;
    Mixture mixture;
    bool needs_group; /* it, or a node beneath it, is a count, an average() or an apart() */
} Node;

struct Program {
    ColumnSource base;
    StringPool *strings;
    ARRAY(Node) nodes;
    IndexArray operands;
    HashIndex index;
    ARRAY(Regex *) regexes; /* those that it owns */
};

/* Gives the equal node if there is one. Operands, type and kind are filled in here. */
NodeId program_add(Program *program, Node node, const NodeId *operands, size_t count);

static inline const NodeId *node_operands(const Program *program, const Node *node)
{
    return program->operands.items + node->first_operand;
}
