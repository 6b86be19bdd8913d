#include "one_pass.h"

#include "compiler.h"

#include <countertop/model/join.h>

NameArray list_passes(const Table *table)
{
    NameArray passes = {0};
    for (size_t i = 0; i < table->columns.count; i++) {
        const char *pass = table->columns.items[i].pass;
        if (pass && !names_have(&passes, pass)) ARRAY_PUSH(&passes, pass);
    }
    return passes;
}

static bool is_counted(const Node *node)
{
    return node->operation == OP_INPUT && node->input.pass;
}

/* The nodes of the result and all beneath them, with each after those that use it. */
static IndexArray list_nodes(const Program *program, const Compiled *compiled)
{
    IndexArray nodes = {0};
    bool *is_used = memory_zeroed(program->nodes.count, sizeof *is_used);
    for (size_t i = 0; i < compiled->count; i++) is_used[compiled->nodes[i]] = true;
    for (size_t id = program->nodes.count; id-- > 0;) {
        if (!is_used[id]) continue;
        ARRAY_PUSH(&nodes, (NodeId)id);
        const Node *node = &program->nodes.items[id];
        for (size_t i = 0; i < node->operand_count; i++) is_used[node_operands(program, node)[i]] = true;
    }
    free(is_used);
    return nodes;
}

static bool may_move(const Program *program, const IndexArray *nodes)
{
    const char *pass = NULL;
    bool is_spread = false;
    for (size_t i = 0; i < nodes->count; i++) {
        const Node *node = &program->nodes.items[nodes->items[i]];
        if (!is_counted(node)) continue;
        if (strchr(node->input.name, '@')) return false;
        is_spread |= pass && pass != node->input.pass;
        pass = node->input.pass;
    }
    return is_spread;
}

static const Column *find_in_pass(const Compiler *compiler, const Node *node, const char *pass)
{
    return table_find(compiler->scope.table, name_in_pass(compiler->strings, node->input.name, pass));
}

static bool pass_has_counters(const Compiler *compiler, const IndexArray *nodes, const char *pass)
{
    for (size_t i = 0; i < nodes->count; i++) {
        const Node *node = &compiler->program->nodes.items[nodes->items[i]];
        if (is_counted(node) && !find_in_pass(compiler, node, pass)) return false;
    }
    return true;
}

static NodeId move_counter(Compiler *compiler, Node node, const NameArray *passes)
{
    ColumnArray choices = {0};
    for (size_t i = 0; i < passes->count; i++)
        ARRAY_PUSH(&choices, *find_in_pass(compiler, &node, passes->items[i]));
    ARRAY_PUSH(&choices, node.input);
    node.input.pass = passes->items[0];
    Table *holder = table_new(compiler->scope.table->row_count);
    table_add_first_value(holder, node.input, &choices);
    const NodeId moved = program_input(compiler->program, holder->columns.items[0]);
    table_release(holder);
    free(choices.items);
    return moved;
}

static NodeId *move_nodes(Compiler *compiler, const Compiled *compiled, const IndexArray *nodes,
                          const NameArray *passes)
{
    Program *program = compiler->program;
    NodeId *moved = memory_zeroed(program->nodes.count, sizeof *moved);
    IndexArray operands = {0};
    for (size_t place = nodes->count; place-- > 0;) {
        const NodeId id = nodes->items[place];
        const Node node = program->nodes.items[id];
        operands.count = 0;
        for (size_t i = 0; i < node.operand_count; i++)
            ARRAY_PUSH(&operands, moved[node_operands(program, &node)[i]]);
        if (operands.count > 0)
            moved[id] = program_add(program, (Node){node.operation, .regex = node.regex, .label = node.label},
                                    operands.items, operands.count);
        else
            moved[id] = is_counted(&node) ? move_counter(compiler, node, passes) : id;
    }
    NodeId *results = memory_new(compiled->count, sizeof *results);
    for (size_t i = 0; i < compiled->count; i++) results[i] = moved[compiled->nodes[i]];
    free(operands.items);
    free(moved);
    return results;
}

void prefer_one_pass(Compiler *compiler, Compiled *compiled)
{
    if (compiler->passes.count < 2) return;
    const IndexArray nodes = list_nodes(compiler->program, compiled);
    const bool is_movable = may_move(compiler->program, &nodes);
    NameArray passes = {0};
    for (size_t i = 0; is_movable && i < compiler->passes.count; i++)
        if (pass_has_counters(compiler, &nodes, compiler->passes.items[i]))
            ARRAY_PUSH(&passes, compiler->passes.items[i]);
    if (passes.count > 0) {
        NodeId *results = move_nodes(compiler, compiled, &nodes, &passes);
        ARRAY_PUSH(&compiler->lists, results);
        compiled->nodes = results;
    }
    free(passes.items);
    free(nodes.items);
}
