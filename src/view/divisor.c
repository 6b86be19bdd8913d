#include "divisor.h"

#include <countertop/query/numbers.h>

bool divisor_apply(const Result *result, Selection *selection, NodeId *node, Error *error)
{
    Program *program = compiler_program(selection->compiler);
    if (program_column(program, *node).kind != KIND_COUNT) return true;
    Compiled divisor;
    if (!divisor_compile(selection, result->subject, result->query.per, &divisor, error)) return false;
    if (divisor.nodes) *node = program_divide(program, *node, divisor.nodes[0]);
    return true;
}

bool divisor_apply_to_column(const Result *result, Selection *selection, Column *column, Error *error)
{
    if (!result->query.per || column->kind != KIND_COUNT || !table_find(selection->table, column->name))
        return true;
    Program *program = compiler_program(selection->compiler);
    NodeId node = program_input(program, *column);
    if (!divisor_apply(result, selection, &node, error)) return false;
    const Column quotient = program_column(program, node);
    *column = (Column){column->name, quotient.source, quotient.field, .kind = KIND_LEVEL};
    return true;
}

bool divisor_count_lacking(Result *result, Selection *selection, Task *task)
{
    Compiled divisor;
    Error no_count_needed_it;
    if (!divisor_compile(selection, result->subject, result->query.per, &divisor, &no_count_needed_it) ||
        !divisor.nodes)
        return true;
    const Column column = program_column(compiler_program(selection->compiler), divisor.nodes[0]);
    double *values = numbers_read(task, &column, 1, selection->rows);
    if (!values) return false;
    for (size_t i = 0; i < selection->rows->count; i++) result->undivided += !(values[i] > 0);
    free(values);
    return true;
}
