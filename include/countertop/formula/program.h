/* Formulas over one table, compiled to a graph of operations that they share. A program is a column source,
 * in which each node is a field that is computed a block at a time. Only one thread may add to it, and not
 * while it is being read. */
#pragma once

#include <countertop/base/regex.h>
#include <countertop/base/strings.h>
#include <countertop/model/table.h>

typedef struct Program Program;
typedef uint32_t NodeId;

Program *program_new(StringPool *strings, size_t row_count);
void program_release(Program *program);

NodeId program_constant(Program *program, Value value);
NodeId program_input(Program *program, Column column);
/* True where the text of `subject`, or its number as written, matches. Takes over the regex. */
NodeId program_match_any(Program *program, const NodeId *subjects, size_t count, Regex *regex);
NodeId program_not(Program *program, NodeId operand);
NodeId program_divide(Program *program, NodeId dividend, NodeId divisor);
NodeId program_differ(Program *program, NodeId left, NodeId right);

/* The node as a column, with its type and kind set. A plain input gives that column itself. */
Column program_column(Program *program, NodeId id);
/* Appends the columns that the node reads. A plain input gives that column itself. */
void program_list_inputs(Program *program, NodeId node, ColumnArray *inputs);
/* Shows `visit` the inputs of each quotient or difference in the node that has counters on both sides. It
 * looks inside one only if `visit` gives false. */
typedef bool RatioVisitor(void *context, const ColumnArray *inputs);
void program_visit_ratios(Program *program, NodeId node, RatioVisitor *visit, void *context);
/* Whether the node depends on one of the scope's summary columns. */
bool program_uses_summary(const Program *program, NodeId node);

/* The program behind a column; NULL if it has another kind of source. */
const Program *program_of(const Column *column);

static inline bool value_is_true(Value value)
{
    return value.tag == VALUE_REAL || (value.tag == VALUE_INTEGER && value.integer != 0);
}
