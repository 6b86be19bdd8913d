#include <countertop/formula/program.h>

#include "evaluate.h"

#define KEPT NO_INDEX

/* For each node, the last that needs it: 0 if none does, and KEPT for one of `fields`. The caller frees them.
 */
static NodeId *find_last_uses(const Program *program, const uint32_t *fields, size_t count)
{
    const NodeId last = fields[count - 1];
    NodeId *uses = memory_zeroed(last + 1, sizeof *uses);
    for (size_t i = 0; i < count; i++) uses[fields[i]] = KEPT;
    for (NodeId id = last + 1; id-- > 0;) {
        const Node *node = &program->nodes.items[id];
        for (size_t i = 0; uses[id] && i < node->operand_count; i++) {
            NodeId *use = &uses[node_operands(program, node)[i]];
            *use = MAX(*use, id);
        }
    }
    return uses;
}

static void list_inputs(const ColumnSource *source, const uint32_t *fields, size_t count, ColumnArray *inputs)
{
    const Program *program = (const Program *)source;
    NodeId *uses = find_last_uses(program, fields, count);
    for (NodeId id = 0; id <= fields[count - 1]; id++)
        if (uses[id] && program->nodes.items[id].operation == OP_INPUT)
            ARRAY_PUSH(inputs, program->nodes.items[id].input);
    free(uses);
}

/* A wide file has hundreds of limits, which hardly any row breaks. One block can stand for all of those. */
static void share_if_false(Block **truths, Block **falses)
{
    if (block_bits(*truths) != 0) return;
    if (!*falses) *falses = block_retain(*truths);
    block_release(*truths);
    *truths = block_retain(*falses);
}

static bool read_program(ColumnSource *source, Task *task, const BlockRequest *request)
{
    Program *program = (Program *)source;
    const size_t node_count = request->fields[request->field_count - 1] + 1;
    NodeId *uses = find_last_uses(program, request->fields, request->field_count);
    Block **values = memory_zeroed(node_count, sizeof *values);
    ARRAY(Block *) operands = {0};
    Block *const *next_input = request->inputs;
    Block *falses = NULL;
    bool done = true;
    for (NodeId id = 0; done && id < node_count; id++) {
        const Node *node = &program->nodes.items[id];
        if (!uses[id]) continue;
        values[id] = node->operation == OP_INPUT ? block_retain(*next_input++) : block_new(request->rows);
        operands.count = 0;
        for (size_t i = 0; i < node->operand_count; i++)
            ARRAY_PUSH(&operands, values[node_operands(program, node)[i]]);
        done = node->operation == OP_INPUT ||
               node_evaluate(program, node, operands.items, values[id], &task->error);
        if (done && IS_LOGICAL(node->operation)) share_if_false(&values[id], &falses);
        /* The next block then takes memory that is still in the processor's cache. */
        for (size_t i = 0; i < node->operand_count; i++)
            if (uses[node_operands(program, node)[i]] == id)
                blocks_release(&values[node_operands(program, node)[i]], 1);
    }
    for (size_t i = 0; done && i < request->field_count; i++)
        request->outputs[i] = block_retain(values[request->fields[i]]);
    block_release(falses);
    blocks_release(values, node_count);
    free(values);
    free(operands.items);
    free(uses);
    return done;
}

static void program_done(ColumnSource *source)
{
    Program *program = (Program *)source;
    for (size_t i = 0; i < program->regexes.count; i++) regex_delete(program->regexes.items[i]);
    free(program->regexes.items);
    free(program->nodes.items);
    free(program->operands.items);
    hash_index_done(&program->index);
}

static const SourceClass program_class = {read_program, list_inputs, program_done};

Program *program_new(StringPool *strings, size_t row_count)
{
    Program *program = source_new(sizeof *program, &program_class, row_count);
    program->strings = strings;
    ARRAY_RESERVE(&program->operands, 1);
    return program;
}

void program_release(Program *program)
{
    if (program) source_release(&program->base);
}

/* A set of kinds. */
#define ANY_OF(a, b) (1U << (a) | 1U << (b))
#define ONLY(kind) (1U << (kind))
#define STEADY ANY_OF(NODE_CONSTANT, NODE_ATTRIBUTE)

static bool all_within(unsigned found, unsigned allowed)
{
    return (found & ~allowed) == 0;
}

/* Whether adding the node's value over rows means something. `kinds` are its operands'. */
static bool is_additive(Operation operation, const unsigned *kinds, unsigned all)
{
    const unsigned count = ONLY(NODE_COUNT);
    switch (operation) {
    case OP_TOTAL: return true;
    case OP_SUBTRACT: return all == count || all == ONLY(NODE_INSTANT);
    case OP_ADD:
    case OP_NEGATE:
    case OP_SUM: return all == count;
    case OP_MULTIPLY: return (all & count) && (all & STEADY);
    case OP_DIVIDE: return kinds[0] == count && kinds[1] == ONLY(NODE_CONSTANT);
    case OP_LESSER:
    case OP_GREATER: return (all & count) && all_within(all, ANY_OF(NODE_COUNT, NODE_CONSTANT));
    case OP_CHOOSE:
        return ((kinds[1] | kinds[2]) & count) &&
               all_within(kinds[1] | kinds[2], ANY_OF(NODE_COUNT, NODE_CONSTANT));
    default: return false;
    }
}

static NodeKind kind_of_input(const Column *column)
{
    static const NodeKind kinds[] = {[KIND_ATTRIBUTE] = NODE_ATTRIBUTE,
                                     [KIND_COUNT] = NODE_COUNT,
                                     [KIND_LEVEL] = NODE_LEVEL,
                                     [KIND_INSTANT] = NODE_INSTANT};
    return kinds[column->kind];
}

static NodeKind kind_of_operation(Operation operation, const unsigned *kinds, unsigned all)
{
    if (operation == OP_AVERAGE) return NODE_LEVEL;
    if (is_additive(operation, kinds, all)) return NODE_COUNT;
    if (all_within(all, ONLY(NODE_CONSTANT))) return NODE_CONSTANT;
    if (operation == OP_APART) return NODE_RATIO;
    if ((operation == OP_ADD || operation == OP_SUBTRACT) && all == ANY_OF(NODE_INSTANT, NODE_CONSTANT))
        return NODE_INSTANT;
    return all_within(all, STEADY | ONLY(NODE_INSTANT)) || operation == OP_IS_MISSING ? NODE_ATTRIBUTE
                                                                                      : NODE_RATIO;
}

/* Whether the value is that of a single row, which a count of that row can be multiplied by. */
static bool is_factor(const Node *node)
{
    return node->kind != NODE_INSTANT && !node->needs_group;
}

/* Σ(count × level) is exact, where the product of their sum and mean would not be. */
static bool scales_a_count(const Program *program, const Node *node, const NodeId *operands)
{
    if (node->operation != OP_MULTIPLY) return false;
    const Node *left = &program->nodes.items[operands[0]];
    const Node *right = &program->nodes.items[operands[1]];
    return (left->kind == NODE_COUNT && is_factor(right)) || (right->kind == NODE_COUNT && is_factor(left));
}

/* A count keeps the scope on which its operands agree, so that twice the elapsed time is still shared. */
static ColumnScope scope_of(const Program *program, const Node *node, const NodeId *operands)
{
    if (node->kind != NODE_COUNT || node->operation == OP_TOTAL) return SCOPE_OWN;
    const Node *first = NULL;
    for (size_t i = node->operation == OP_CHOOSE; i < node->operand_count; i++) {
        const Node *operand = &program->nodes.items[operands[i]];
        if (operand->kind == NODE_CONSTANT) continue;
        if (first && first->scope != operand->scope) return SCOPE_OWN;
        first = operand;
    }
    return first ? first->scope : SCOPE_OWN;
}

static Mixture mixture_of_input(const Node *node)
{
    if (node->uses_summary &&
        (column_is(&node->input, COLUMN_CALLS) || column_is(&node->input, COLUMN_TOTAL) ||
         column_is(&node->input, COLUMN_PERCENT)))
        return (Mixture){.degree = 1, .has_figures = true};
    if (node->kind == NODE_COUNT)
        return (Mixture){1, 1, .has_counts = true, .has_counters = node->input.is_counter};
    return (Mixture){.has_means = true};
}

static Mixture mixture_of_operation(const Program *program, const Node *node, const NodeId *operands)
{
    Mixture mixture = {0};
    for (size_t i = 0; i < node->operand_count; i++) {
        const Node *operand = &program->nodes.items[operands[i]];
        /* An answer of 1 or 0 does not grow, whatever it is about. */
        if (!IS_LOGICAL(operand->operation)) mixture_add(&mixture, node->operation, i, &operand->mixture);
    }
    if (node->kind == NODE_COUNT)
        return (Mixture){1, 1, .has_counts = true, .has_counters = mixture.has_counters,
                         .has_total = node->operation == OP_TOTAL || mixture.has_total};
    return node->kind == NODE_RATIO || node->kind == NODE_CONSTANT ? mixture : (Mixture){.has_means = true};
}

static void describe(const Program *program, Node *node, const NodeId *operands)
{
    unsigned kinds[3] = {0};
    unsigned all = 0;
    for (size_t i = 0; i < node->operand_count; i++) {
        const Node *operand = &program->nodes.items[operands[i]];
        all |= ONLY(operand->kind);
        if (i < COUNT_OF(kinds)) kinds[i] = ONLY(operand->kind);
        node->uses_summary |= operand->uses_summary;
        node->needs_group |= operand->needs_group;
        if (!node->withheld) node->withheld = operand->withheld;
        node->depth = MAX(node->depth, operand->depth + 1);
    }
    if (node->operation == OP_INPUT) {
        node->type = node->input.type;
        node->kind = kind_of_input(&node->input);
        node->needs_group = node->kind == NODE_COUNT;
        node->scope = node->input.scope;
        node->mixture = mixture_of_input(node);
        return;
    }
    node->type = node->operation == OP_CAPTURE      ? COLUMN_TEXT
                 : node->operation == OP_CHOOSE     ? program->nodes.items[operands[1]].type
                 : node->constant.tag == VALUE_TEXT ? COLUMN_TEXT
                                                    : COLUMN_NUMBER;
    node->kind = node->uses_summary                        ? NODE_RATIO
                 : scales_a_count(program, node, operands) ? NODE_COUNT
                                                           : kind_of_operation(node->operation, kinds, all);
    node->needs_group |=
        node->kind == NODE_COUNT || node->operation == OP_AVERAGE || node->operation == OP_APART;
    node->scope = scope_of(program, node, operands);
    node->mixture = mixture_of_operation(program, node, operands);
}

static bool same_node(const Program *program, const Node *known, const Node *node, const NodeId *operands)
{
    return known->operation == node->operation && known->operand_count == node->operand_count &&
           known->regex == node->regex && known->input.source == node->input.source &&
           known->input.field == node->input.field && known->input.kind == node->input.kind &&
           known->input.scope == node->input.scope && value_compare(known->constant, node->constant) == 0 &&
           (node->operation != OP_CONSTANT || known->withheld == node->withheld) &&
           (node->operand_count == 0 ||
            memcmp(node_operands(program, known), operands, node->operand_count * sizeof *operands) == 0);
}

NodeId program_add(Program *program, Node node, const NodeId *operands, size_t count)
{
    node.operand_count = count;
    uint64_t hash = hash_mix(hash_mix(node.operation, (uintptr_t)node.input.source), node.input.field);
    for (size_t i = 0; i < count; i++) hash = hash_mix(hash, operands[i]);
    HashProbe probe = hash_probe(&program->index, hash);
    for (NodeId id = 0; hash_probe_next(&probe, &id);)
        if (same_node(program, &program->nodes.items[id], &node, operands)) return id;

    describe(program, &node, operands);
    node.first_operand = program->operands.count;
    for (size_t i = 0; i < count; i++) ARRAY_PUSH(&program->operands, operands[i]);
    if (node.operation == OP_INPUT) source_depend(&program->base, node.input.source);
    hash_index_add(&program->index, hash, (NodeId)program->nodes.count);
    ARRAY_PUSH(&program->nodes, node);
    return (NodeId)program->nodes.count - 1;
}

NodeId program_constant(Program *program, Value value)
{
    return program_add(program, (Node){OP_CONSTANT, .constant = value}, NULL, 0);
}

NodeId program_input(Program *program, Column column)
{
    return program_add(program, (Node){OP_INPUT, .input = column, .label = column.name}, NULL, 0);
}

NodeId program_match_any(Program *program, const NodeId *subjects, size_t count, Regex *regex)
{
    ARRAY_PUSH(&program->regexes, regex);
    return program_add(program, (Node){OP_MATCH, .regex = regex}, subjects, count);
}

NodeId program_not(Program *program, NodeId operand)
{
    return program_add(program, (Node){OP_NOT}, &operand, 1);
}

NodeId program_divide(Program *program, NodeId dividend, NodeId divisor)
{
    return program_add(program, (Node){OP_DIVIDE}, (NodeId[]){dividend, divisor}, 2);
}

NodeId program_differ(Program *program, NodeId left, NodeId right)
{
    return program_add(program, (Node){OP_NOT_EQUAL}, (NodeId[]){left, right}, 2);
}

Column program_column(Program *program, NodeId id)
{
    static const ColumnKind kinds[] = {
        [NODE_CONSTANT] = KIND_ATTRIBUTE, [NODE_ATTRIBUTE] = KIND_ATTRIBUTE, [NODE_INSTANT] = KIND_INSTANT,
        [NODE_COUNT] = KIND_COUNT,        [NODE_LEVEL] = KIND_LEVEL,         [NODE_RATIO] = KIND_LEVEL};
    const Node *node = &program->nodes.items[id];
    if (node->operation == OP_INPUT) return node->input;
    return (Column){node->label ? node->label : "",
                    &program->base,
                    id,
                    node->type,
                    kinds[node->kind],
                    .scope = node->scope,
                    .is_counter = node->mixture.has_counters};
}

void program_list_inputs(Program *program, NodeId node, ColumnArray *inputs)
{
    const Column column = program_column(program, node);
    if (program_of(&column) == program)
        column.source->class->list_inputs(column.source, &column.field, 1, inputs);
    else
        ARRAY_PUSH(inputs, column);
}

static bool reads_counter(Program *program, NodeId node, ColumnArray *inputs)
{
    const size_t first = inputs->count;
    program_list_inputs(program, node, inputs);
    for (size_t i = first; i < inputs->count; i++)
        if (inputs->items[i].is_counter) return true;
    return false;
}

void program_visit_ratios(Program *program, NodeId node, RatioVisitor *visit, void *context)
{
    const Node *own = &program->nodes.items[node];
    const NodeId *operands = own->operand_count > 0 ? node_operands(program, own) : NULL;
    ColumnArray inputs = {0};
    const bool is_taken = operands && (own->operation == OP_DIVIDE || own->operation == OP_SUBTRACT) &&
                          reads_counter(program, operands[0], &inputs) &&
                          reads_counter(program, operands[1], &inputs) && visit(context, &inputs);
    free(inputs.items);
    for (size_t i = 0; !is_taken && i < own->operand_count; i++)
        program_visit_ratios(program, operands[i], visit, context);
}

bool program_uses_summary(const Program *program, NodeId node)
{
    return program->nodes.items[node].uses_summary;
}

const Program *program_of(const Column *column)
{
    return column->source->class == &program_class ? (const Program *)column->source : NULL;
}
