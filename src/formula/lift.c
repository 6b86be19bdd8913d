#include <countertop/formula/lift.h>

#include "node.h"

/* Lifts the parts that are folded over the same rows and on one basis: a whole formula, what one apart()
 * holds, or a comparison that needs another basis than the rest. */
typedef struct Lifter {
    const Lifting *lifting;
    HashIndex *aparts; /* shared: the groups' node for each that was lifted on its own, by id and basis */
    Basis basis;
    IndexArray visited;    /* the nodes that carry over, each after its operands */
    ARRAY(bool) is_folded; /* for each of those */
    HashIndex places;      /* of a node in `visited` */
    ARRAY(Part) parts;
} Lifter;

static const Node *row_node(const Lifter *lifter, NodeId id)
{
    return &lifter->lifting->rows->nodes.items[id];
}

static bool is_part(const Node *node)
{
    return !node->uses_summary && node->kind != NODE_CONSTANT && node->kind != NODE_RATIO;
}

static Fold fold_of(const Node *node, Basis basis)
{
    if (basis == BASIS_PER_CALL && node->kind == NODE_ATTRIBUTE && node->type == COLUMN_NUMBER &&
        !IS_LOGICAL(node->operation))
        return FOLD_MEAN;
    if ((node->kind != NODE_COUNT && node->kind != NODE_LEVEL) || node->scope == SCOPE_ROW)
        return FOLD_COMMON;
    if (basis == BASIS_PER_CALL || node->operation == OP_AVERAGE) return FOLD_MEAN;
    if (node->kind == NODE_LEVEL) return node->scope == SCOPE_ADDITIVE ? FOLD_RATE : FOLD_WEIGHTED_MEAN;
    return node->scope == SCOPE_SHARED ? FOLD_ELAPSED : node->scope == SCOPE_SOCKET ? FOLD_SOCKET : FOLD_SUM;
}

/* Whether the node is folded, and how. Beside a count that some calls lack, `calls` and `total_ns` are folded
 * too, so that they cover the same calls.
 */
static bool find_part(const Lifter *lifter, NodeId id, Part *part)
{
    const Lifting *lifting = lifter->lifting;
    const Node *node = row_node(lifter, id);
    if (is_part(node)) {
        *part = (Part){program_column(lifting->rows, id), fold_of(node, lifter->basis)};
        if (lifter->basis == BASIS_PER_CALL && part->fold == FOLD_MEAN) part->column.kind = KIND_LEVEL;
        return true;
    }
    if (lifter->basis != BASIS_COUNTED || node->operation != OP_INPUT || !lifting->durations) return false;
    const Column figure = node->input;
    *part = (Part){*lifting->durations, FOLD_SUM};
    if (column_is(&figure, COLUMN_CALLS))
        part->column = program_column(lifting->rows, program_constant(lifting->rows, value_integer(1)));
    else if (!column_is(&figure, COLUMN_TOTAL))
        return false;
    part->column.name = figure.name;
    return true;
}

static bool stands_apart(const Lifter *lifter, const Node *node)
{
    return node->operation == OP_APART ||
           (IS_COMPARISON(node->operation) && mixture_basis(&node->mixture) != lifter->basis);
}

static uint32_t place_of(const Lifter *lifter, NodeId id)
{
    HashProbe probe = hash_probe(&lifter->places, hash_mix(0, id));
    for (uint32_t place = 0; hash_probe_next(&probe, &place);)
        if (lifter->visited.items[place] == id) return place;
    return NO_INDEX;
}

static void visit(Lifter *lifter, NodeId id)
{
    if (place_of(lifter, id) != NO_INDEX) return;
    Part part;
    const bool is_folded = find_part(lifter, id, &part);
    if (is_folded)
        ARRAY_PUSH(&lifter->parts, part);
    else if (!stands_apart(lifter, row_node(lifter, id)))
        for (size_t i = 0; i < row_node(lifter, id)->operand_count; i++)
            visit(lifter, node_operands(lifter->lifting->rows, row_node(lifter, id))[i]);
    ARRAY_PUSH(&lifter->is_folded, is_folded);
    hash_index_add(&lifter->places, hash_mix(0, id), (uint32_t)lifter->visited.count);
    ARRAY_PUSH(&lifter->visited, id);
}

static NodeId copy_node(const Lifter *lifter, const Node *node, const NodeId *lifted)
{
    const Lifting *lifting = lifter->lifting;
    if (node->operation == OP_INPUT) {
        const Column *figure = table_find(lifting->summary, node->input.name);
        return figure ? program_input(lifting->groups, *figure)
                      : program_constant(lifting->groups, value_missing());
    }
    /* The rows' program owns any regex. */
    if (node->regex) source_depend(&lifting->groups->base, &lifting->rows->base);
    NodeId *operands = memory_new(node->operand_count, sizeof *operands);
    for (size_t i = 0; i < node->operand_count; i++)
        operands[i] = lifted[place_of(lifter, node_operands(lifting->rows, node)[i])];
    const Node copy = {node->operation, .constant = node->constant, .regex = node->regex,
                       .label = node->label};
    const NodeId id = program_add(lifting->groups, copy, operands, node->operand_count);
    free(operands);
    return id;
}

static NodeId lift(const Lifting *lifting, HashIndex *aparts, NodeId root, Basis basis);

static NodeId lift_apart(const Lifter *lifter, NodeId id)
{
    const Node *node = row_node(lifter, id);
    const bool is_apart = node->operation == OP_APART;
    const Basis basis = is_apart ? lifter->basis : mixture_basis(&node->mixture);
    const uint64_t key = (uint64_t)id * (BASIS_COUNTED + 1) + basis;
    HashProbe probe = hash_probe(lifter->aparts, key);
    NodeId lifted = 0;
    if (hash_probe_next(&probe, &lifted)) return lifted;
    lifted = lift(lifter->lifting, lifter->aparts,
                  is_apart ? *node_operands(lifter->lifting->rows, node) : id, basis);
    hash_index_add(lifter->aparts, key, lifted);
    return lifted;
}

static NodeId lift(const Lifting *lifting, HashIndex *aparts, NodeId root, Basis basis)
{
    Lifter lifter = {lifting, aparts, basis};
    visit(&lifter, root);
    Column *folded = memory_new(lifter.parts.count, sizeof *folded);
    if (lifter.parts.count > 0)
        lifting->fold(lifting->context, lifter.parts.items, lifter.parts.count, folded);

    NodeId *lifted = memory_zeroed(lifter.visited.count, sizeof *lifted);
    const Column *next_folded = folded;
    for (size_t i = 0; i < lifter.visited.count; i++) {
        const Node *node = row_node(&lifter, lifter.visited.items[i]);
        lifted[i] = lifter.is_folded.items[i]     ? program_input(lifting->groups, *next_folded++)
                    : stands_apart(&lifter, node) ? lift_apart(&lifter, lifter.visited.items[i])
                                                  : copy_node(&lifter, node, lifted);
    }
    const NodeId result = lifted[lifter.visited.count - 1];
    free(lifted);
    free(folded);
    free(lifter.parts.items);
    free(lifter.visited.items);
    free(lifter.is_folded.items);
    hash_index_done(&lifter.places);
    return result;
}

Column lift_to_groups(const Lifting *lifting, NodeId root)
{
    HashIndex aparts = {0};
    const NodeId lifted =
        lift(lifting, &aparts, root, mixture_basis(&lifting->rows->nodes.items[root].mixture));
    hash_index_done(&aparts);
    return program_column(lifting->groups, lifted);
}
