#include <countertop/formula/bounds.h>

#include "compiler.h"

#include <countertop/model/reading.h>
#include <countertop/model/sources.h>

static void replace_all(Text *text, const char *word, const char *replacement)
{
    for (size_t from = 0; replacement;) {
        const char *found = strstr(text_string(text) + from, word);
        if (!found) break;
        from = (size_t)(found - text_string(text));
        if (is_word(found[strlen(word)])) { /* a machine's constant, such as $peak_watts */
            from += strlen(word);
            continue;
        }
        text_splice(text, from, strlen(word), span_of(replacement));
        from += strlen(replacement);
    }
}

/* A replacement that is NULL leaves its placeholder. */
static const char *fill_in(StringPool *strings, const char *text, const char *value, const char *other,
                           const char *peak)
{
    Text filled = {0};
    text_add(&filled, text);
    replace_all(&filled, "$value", value);
    replace_all(&filled, "$other", other);
    replace_all(&filled, "$peak", peak ? strings_printf(strings, "(%s)", peak) : NULL);
    const char *interned = strings_intern(strings, text_span(&filled));
    text_done(&filled);
    return interned;
}

static bool compile_number(Compiler *compiler, const HardwareLimit *limit, const char *formula,
                           Compiled *compiled)
{
    Alternative only = {formula};
    const Attempt attempt = attempt_peak(
        compiler, &(Metric){formula, .architectures = limit->architectures, .peaks = {&only, 1}});
    *compiled = attempt.compiled;
    return attempt.availability == METRIC_READY && compiled->type == COLUMN_NUMBER;
}

/* A metric or part that only stands for a counter goes by the counter's name, which is the one that the user
 * sees. */
static const char *shown_name(const Compiler *compiler, const char *written, const Compiled *compiled)
{
    const Node *node = &compiler->program->nodes.items[compiled->nodes[0]];
    if (compiled->channels) return strings_intern(compiler->strings, (Span){written, strcspn(written, "[")});
    return node->operation == OP_INPUT ? strings_intern_text(compiler->strings, node->input.name) : written;
}

typedef struct ExceptionSearch {
    Column condition; /* not retained, since its program owns this search */
    Once has_exception;
} ExceptionSearch;

/* Looks for a row that makes the condition false. A sound file has one in its first block, so this is quick.
 */
static void *look_for_exception(Task *task, const void *context)
{
    const Column *condition = context;
    ReadPlan *plan = read_plan_new(condition, 1);
    bool found = false;
    bool done = true;
    for (size_t i = 0; done && !found && i < blocks_for(condition->source->row_count); i++) {
        Block *block = NULL;
        done = task_continues(task) && read_plan_run(plan, task, i, &block);
        for (size_t row = 0; done && row < block->rows; row++)
            found |= block->tags[row] != VALUE_MISSING && !value_is_true(block_get(block, row));
        block_release(block);
    }
    read_plan_delete(plan);
    return done ? memory_copy(&found, 1, sizeof found) : NULL;
}

static bool fill_search(Task *task, void *context, size_t first_row, Block *const *inputs, Block *output)
{
    (void)first_row, (void)inputs;
    ExceptionSearch *search = context;
    const bool *found = once_get(&search->has_exception, task, look_for_exception, &search->condition, free);
    for (size_t row = 0; found && row < output->rows; row++) block_set_integer(output, row, *found);
    return found != NULL;
}

static void search_delete(void *search)
{
    once_done(&((ExceptionSearch *)search)->has_exception);
    free(search);
}

/* True on all rows if none of them makes the condition false. */
static NodeId everywhere(Program *program, NodeId condition)
{
    ExceptionSearch *search = memory_zeroed(1, sizeof *search);
    search->condition = program_column(program, condition);
    once_init(&search->has_exception);
    Table *holder = table_new(program->base.row_count);
    table_add_computed(holder, (Column){"exception"},
                       &(Computation){NULL, 0, fill_search, search, search_delete});
    const NodeId has_exception = program_input(program, holder->columns.items[0]);
    table_release(holder);
    return program_not(program, has_exception);
}

static void add_bounds(Compiler *compiler, const HardwareLimit *limit, const LimitTest *test)
{
    StringPool *strings = compiler->strings;
    Compiled value;
    Compiled other = {0};
    Compiled broken;
    Compiled further = {0};
    if (!compile_number(compiler, limit, test->name, &value) ||
        (test->other && !compile_number(compiler, limit, test->other, &other)))
        return;
    const Metric *metric = catalog_find(compiler->scope.catalog, test->name);
    const char *peak = metric ? attempt_peak(compiler, metric).formula : NULL;
    const char *condition = fill_in(strings, test->condition, test->name, test->other, peak);
    if (!compile_number(compiler, limit, condition, &broken) ||
        (broken.channels && broken.count != value.count))
        return;
    if (test->everywhere &&
        (!compile_number(compiler, limit, fill_in(strings, test->everywhere, test->name, test->other, peak),
                         &further) ||
         further.channels))
        return;
    Bound bound = {limit, shown_name(compiler, test->name, &value),
                   fill_in(strings, test->says, NULL,
                           test->other ? shown_name(compiler, test->other, &other) : NULL, NULL),
                   broken.channels ? strings_printf(strings, "max(%s)", condition) : condition};
    bound.reason = strings_printf(strings, "%s %s", bound.name, bound.predicate);
    bound.everywhere = test->everywhere ? everywhere(compiler->program, further.nodes[0]) : NO_INDEX;
    bound.unit = metric ? metric->unit : UNIT_NONE;
    for (size_t i = 0; i < value.count; i++) {
        bound.value = value.nodes[i];
        bound.broken = broken.nodes[broken.channels ? i : 0];
        bound.is_attribute = compiler->program->nodes.items[bound.value].kind == NODE_ATTRIBUTE;
        ARRAY_PUSH(&compiler->bounds, bound);
    }
}

const BoundArray *compile_bounds(Compiler *compiler)
{
    const Catalog *catalog = compiler->scope.catalog;
    for (size_t i = 0; !compiler->has_bounds && i < catalog->limits.count; i++)
        for (size_t k = 0; k < catalog->limits.items[i].tests.count; k++)
            add_bounds(compiler, &catalog->limits.items[i], &catalog->limits.items[i].tests.items[k]);
    compiler->has_bounds = true;
    return &compiler->bounds;
}

/* The node and those that it is computed from, each after its operands. */
static void list_beneath(const Program *program, NodeId id, IndexArray *nodes, HashIndex *seen)
{
    HashProbe probe = hash_probe(seen, hash_mix(0, id));
    for (NodeId known = 0; hash_probe_next(&probe, &known);)
        if (known == id) return;
    hash_index_add(seen, hash_mix(0, id), id);
    const Node *node = &program->nodes.items[id];
    for (size_t i = 0; i < node->operand_count; i++)
        list_beneath(program, node_operands(program, node)[i], nodes, seen);
    ARRAY_PUSH(nodes, id);
}

void list_doubt_sources(Compiler *compiler, NodeId node, DoubtSources *sources)
{
    IndexArray nodes = {0};
    HashIndex seen = {0};
    list_beneath(compiler->program, node, &nodes, &seen);
    bool reads_file = false;
    for (size_t i = 0; i < nodes.count; i++) {
        const Node *own = &compiler->program->nodes.items[nodes.items[i]];
        if (own->operation != OP_INPUT || own->uses_summary || own->type == COLUMN_TEXT) continue;
        reads_file = true;
        if (is_hardware_count(&own->input)) ARRAY_PUSH(&sources->counts, own->input);
    }
    const BoundArray *bounds = reads_file ? compile_bounds(compiler) : &(BoundArray){0};
    for (size_t i = 0; i < bounds->count; i++)
        for (size_t k = 0; k < nodes.count; k++)
            if (bounds->items[i].value == nodes.items[k]) ARRAY_PUSH(&sources->bounds, bounds->items[i]);
    hash_index_done(&seen);
    free(nodes.items);
}

/* `replacement` stands for the attribute so far. It stays an attribute, whatever the bound is judged by. */
static NodeId drop_where_broken(Program *program, const Bound *bound, NodeId replacement)
{
    const NodeId broken =
        bound->everywhere == NO_INDEX
            ? bound->broken
            : program_add(program, (Node){OP_AND}, (NodeId[]){bound->broken, bound->everywhere}, 2);
    const NodeId unknown = program_add(program, (Node){OP_IS_MISSING}, &broken, 1);
    const NodeId sound =
        program_add(program, (Node){OP_OR}, (NodeId[]){unknown, program_not(program, broken)}, 2);
    const NodeId choice =
        program_add(program, (Node){OP_CHOOSE, .label = bound->name},
                    (NodeId[]){sound, replacement, program_constant(program, value_missing())}, 3);
    Node *node = &program->nodes.items[choice];
    node->kind = NODE_ATTRIBUTE;
    node->mixture = program->nodes.items[bound->value].mixture;
    node->needs_group = false;
    return choice;
}

/* The same formula, in which an attribute is missing on the rows where a limit doubts it. */
static NodeId without_doubted_attributes(Compiler *compiler, NodeId root)
{
    const BoundArray *bounds = compile_bounds(compiler);
    Program *program = compiler->program;
    IndexArray nodes = {0};
    IndexArray operands = {0};
    HashIndex seen = {0};
    list_beneath(program, root, &nodes, &seen);
    NodeId *replacements = memory_new((size_t)root + 1, sizeof *replacements);
    for (size_t i = 0; i < nodes.count; i++) {
        const NodeId id = nodes.items[i];
        const Node node = program->nodes.items[id];
        bool changes = false;
        operands.count = 0;
        for (size_t k = 0; k < node.operand_count; k++) {
            const NodeId operand = node_operands(program, &node)[k];
            ARRAY_PUSH(&operands, replacements[operand]);
            changes |= replacements[operand] != operand;
        }
        const Node copy = {node.operation, .regex = node.regex, .label = node.label};
        replacements[id] = changes ? program_add(program, copy, operands.items, operands.count) : id;
        for (size_t k = 0; k < bounds->count; k++)
            if (bounds->items[k].value == id && bounds->items[k].is_attribute)
                replacements[id] = drop_where_broken(program, &bounds->items[k], replacements[id]);
    }
    const NodeId result = replacements[root];
    hash_index_done(&seen);
    free(replacements);
    free(operands.items);
    free(nodes.items);
    return result;
}

Attempt compile_peak(Compiler *compiler, const Metric *metric)
{
    Attempt result = attempt_peak(compiler, metric);
    if (result.availability != METRIC_READY) return result;
    NodeId *nodes = compiler_list(compiler, result.compiled.count);
    for (size_t i = 0; i < result.compiled.count; i++)
        nodes[i] = without_doubted_attributes(compiler, result.compiled.nodes[i]);
    result.compiled.nodes = nodes;
    return result;
}
