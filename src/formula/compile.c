/* Compiling resolves a formula's names, checks its operations and spreads them over channels.
 *
 * A metric that lacks a counter does not compile. One that lacks only a fact about the machine does, to a
 * missing value that carries the reason, so that it can be listed and no later alternative stands in for it.
 */
#include "compiler.h"
#include "formula_units.h"
#include "one_pass.h"
#include "syntax.h"

/* Compiling and lifting recurse, and derived columns can stack formulas that are each shallow enough. */
enum { DEEPEST_EXPANSION = 1000 };

Compiler *compiler_new(StringPool *strings, const Scope *scope)
{
    const Compiler compiler = {strings,
                               *scope,
                               program_new(strings, scope->table->row_count),
                               memory_zeroed(scope->derived_count, sizeof(Expansion)),
                               memory_zeroed(scope->catalog->metrics.count, sizeof(Attempt)),
                               memory_zeroed(scope->catalog->metrics.count, sizeof(Lack)),
                               list_passes(scope->table)};
    return memory_copy(&compiler, 1, sizeof compiler);
}

void compiler_delete(Compiler *compiler)
{
    if (!compiler) return;
    for (size_t i = 0; i < compiler->lists.count; i++) free(compiler->lists.items[i]);
    free(compiler->lists.items);
    free(compiler->expansions);
    free(compiler->attempts);
    for (size_t i = 0; i < compiler->scope.catalog->metrics.count; i++) free(compiler->lacks[i].items);
    free(compiler->lacks);
    free(compiler->passes.items);
    free(compiler->bounds.items);
    program_release(compiler->program);
    free(compiler);
}

Program *compiler_program(const Compiler *compiler)
{
    return compiler->program;
}

uint32_t *compiler_list(Compiler *compiler, size_t count)
{
    uint32_t *list = memory_new(count, sizeof *list);
    ARRAY_PUSH(&compiler->lists, list);
    return list;
}

static Compiled compiled_single(Compiler *compiler, NodeId node)
{
    NodeId *nodes = compiler_list(compiler, 1);
    nodes[0] = node;
    return (Compiled){nodes, 1, NULL, compiler->program->nodes.items[node].type};
}

static NodeId withheld_node(Compiler *compiler, const char *reason)
{
    return program_add(compiler->program, (Node){OP_CONSTANT, .withheld = reason}, NULL, 0);
}

/* Makes every value of a number missing, for a reason that whatever is computed from it inherits. */
static void compiled_withhold(Compiler *compiler, Compiled *compiled, const char *reason)
{
    NodeId *nodes = compiler_list(compiler, compiled->count);
    for (size_t i = 0; i < compiled->count; i++)
        nodes[i] = program_add(compiler->program, (Node){OP_MULTIPLY},
                               (NodeId[]){withheld_node(compiler, reason), compiled->nodes[i]}, 2);
    compiled->nodes = nodes;
}

/* NULL where the machine lacks it. */
static const Constant *find_constant(const Compiler *compiler, const char *name)
{
    return compiler->scope.machine ? machine_find(compiler->scope.machine, name) : NULL;
}

/* Why nothing can be computed from a constant; NULL if something can. */
static const char *why_constant_is_missing(const Compiler *compiler, const char *name,
                                           const char *measured_in)
{
    const Constant *constant = find_constant(compiler, name);
    if (constant && constant->doubtful)
        return strings_printf(compiler->strings,
                              "needs $%s, which is in doubt; --machine or --set settles it", name);
    if (constant) return NULL;
    if (measured_in)
        return strings_printf(compiler->strings, "needs $%s, from %s or --set", name, measured_in);
    return strings_printf(compiler->strings, "needs $%s, from a machine description, --machine or --set",
                          name);
}

static bool resolve_constant(Compiler *compiler, const char *name, Compiled *compiled, Error *error)
{
    const ConstantDefinition *definition =
        constant_named(engine_machines(compiler->scope.engine), span_of(name), error);
    if (!definition) return false;
    const char *reason = why_constant_is_missing(compiler, definition->name, definition->measured_in);
    if (reason && !compiler->in_catalog) return error_usage(error, "this %s", reason);
    const Node node = {OP_CONSTANT,
                       .constant = reason ? value_missing() : find_constant(compiler, name)->value,
                       .withheld = reason};
    *compiled = compiled_single(compiler, program_add(compiler->program, node, NULL, 0));
    compiled->name = strings_printf(compiler->strings, "$%s", definition->name);
    compiled->meaning = definition->meaning;
    return true;
}

static bool has_any_column(const Compiler *compiler, const char *names)
{
    Span rest = span_of(names);
    for (Span name; span_next_word(&rest, &name);)
        if (table_find(compiler->scope.table, strings_intern(compiler->strings, name))) return true;
    return false;
}

static Attempt try_alternatives(Compiler *compiler, const Metric *metric, const Alternatives *alternatives,
                                Lack *lack)
{
    const char *unknown = why_constant_is_missing(compiler, "arch", NULL);
    const char *architecture = unknown ? NULL : machine_architecture(compiler->scope.machine);
    Attempt result = {.availability = METRIC_FOREIGN};
    if (architecture && metric->architectures && !architectures_include(metric->architectures, architecture))
        return result;
    if (metric->unless && has_any_column(compiler, metric->unless)) return result;
    for (size_t i = 0; i < alternatives->count; i++) {
        const Alternative *alternative = &alternatives->items[i];
        if (architecture && alternative->architectures &&
            !architectures_include(alternative->architectures, architecture))
            continue;
        Error error;
        Failure *failure = &compiler->failure;
        failure->lack.count = 0;
        failure->only_lacks = failure->foreign = false;
        if (compile_formula(compiler, alternative->formula, &result.compiled, &error)) {
            if (unknown && (alternative->architectures || metric->architectures))
                compiled_withhold(compiler, &result.compiled, unknown);
            result.reason = compiler->program->nodes.items[result.compiled.nodes[0]].withheld;
            result.availability = result.reason ? METRIC_WITHHELD : METRIC_READY;
            result.formula = alternative->formula;
            return result;
        }
        if (failure->foreign) continue;
        if (!failure->only_lacks)
            return (Attempt){METRIC_FAULTY, alternative->formula,
                             strings_intern_text(compiler->strings, error.message)};
        result.availability = METRIC_LACKS_COUNTER;
        lack_offer(lack, &failure->lack);
        if (!result.formula) result.formula = alternative->formula;
    }
    return result;
}

static Attempt attempt_in_catalog(Compiler *compiler, const Metric *metric, const Alternatives *alternatives,
                                  Lack *lack)
{
    const bool was_inside = compiler->in_catalog;
    const Failure outer = compiler->failure;
    const Catalog *catalog = compiler->scope.catalog;
    const bool was_built_in = compiler->in_built_in;
    compiler->in_built_in = (size_t)(metric - catalog->metrics.items) < catalog->built_in_count;
    compiler->in_catalog = true;
    compiler->failure = (Failure){0};
    Attempt result = try_alternatives(compiler, metric, alternatives, lack);
    free(compiler->failure.lack.items);
    compiler->failure = outer;
    compiler->in_catalog = was_inside;
    compiler->in_built_in = was_built_in;
    if (result.availability == METRIC_LACKS_COUNTER) {
        result.lacking = lack_describe(lack, compiler->strings);
        result.reason = strings_printf(compiler->strings, "needs %s", result.lacking);
    }
    if (result.availability == METRIC_FOREIGN) result.reason = "does not hold for this architecture";
    result.compiled.name = metric->name;
    result.compiled.meaning = result.formula;
    result.compiled.unit = metric->unit;
    result.compiled.derived = false;
    return result;
}

static Attempt *attempt_slot(const Compiler *compiler, const Metric *metric)
{
    return &compiler->attempts[metric - compiler->scope.catalog->metrics.items];
}

static Lack *lack_of(const Compiler *compiler, const Metric *metric)
{
    return &compiler->lacks[metric - compiler->scope.catalog->metrics.items];
}

static bool metric_is_compiling(const Compiler *compiler, const Metric *metric)
{
    return attempt_slot(compiler, metric)->availability == METRIC_COMPILING;
}

const Attempt *compile_metric(Compiler *compiler, const Metric *metric)
{
    Attempt *slot = attempt_slot(compiler, metric);
    if (slot->availability != METRIC_UNTRIED) return slot;
    *slot = (Attempt){METRIC_COMPILING, .reason = "depends on itself"};
    Attempt result = attempt_in_catalog(compiler, metric, &metric->formulas, lack_of(compiler, metric));
    if (result.availability == METRIC_READY) prefer_one_pass(compiler, &result.compiled);
    *slot = result;
    return slot;
}

Attempt attempt_peak(Compiler *compiler, const Metric *metric)
{
    Lack lack = {0};
    const Attempt result = attempt_in_catalog(compiler, metric, &metric->peaks, &lack);
    free(lack.items);
    return result;
}

static bool resolve_metric(Compiler *compiler, const Metric *metric, Compiled *compiled, Error *error)
{
    const Attempt *result = compile_metric(compiler, metric);
    *compiled = result->compiled;
    compiler->failure.only_lacks = compiler->in_catalog && result->availability == METRIC_LACKS_COUNTER;
    compiler->failure.foreign = result->availability == METRIC_FOREIGN;
    if (compiler->failure.only_lacks) lack_add(&compiler->failure.lack, lack_of(compiler, metric));
    if (result->availability == METRIC_READY ||
        (result->availability == METRIC_WITHHELD && compiler->in_catalog))
        return true;
    if (result->availability == METRIC_LACKS_COUNTER)
        return error_usage(error, "%s needs counters that this file lacks: %s", metric->name,
                           result->lacking);
    return error_usage(error, "%s%s %s", metric->name, result->availability == METRIC_FAULTY ? ":" : "",
                       result->reason);
}

static Unit unit_by_name(const char *name)
{
    return span_ends_with(span_of(name), "_ns") ? UNIT_NANOSECONDS : UNIT_NONE;
}

static Compiled from_column(Compiler *compiler, const Column *column, bool is_summary)
{
    const Node node = {OP_INPUT, .input = *column, .label = column->name, .uses_summary = is_summary};
    Compiled compiled = compiled_single(compiler, program_add(compiler->program, node, NULL, 0));
    if (column->absent && compiler->in_catalog && column->type == COLUMN_NUMBER)
        compiled_withhold(compiler, &compiled,
                          strings_printf(compiler->strings, "needs %s, but %s", column->name,
                                         column->meaning ? column->meaning : "the file has no such column"));
    compiled.name = column->name;
    compiled.meaning = column->meaning;
    compiled.unit = column->unit;
    return compiled;
}

static Compiled from_family(Compiler *compiler, const ChannelSet *family)
{
    const size_t count = family->channels.count;
    NodeId *nodes = compiler_list(compiler, count);
    uint32_t *channels = compiler_list(compiler, count);
    for (size_t i = 0; i < count; i++) {
        channels[i] = family->channels.items[i].number;
        nodes[i] = program_input(compiler->program,
                                 compiler->scope.table->columns.items[family->channels.items[i].column]);
    }
    return (Compiled){nodes, count, channels, COLUMN_NUMBER,
                      strings_intern_text(compiler->strings, family->name)};
}

static bool from_definition(Compiler *compiler, const Definition *definition, Compiled *compiled,
                            Error *error)
{
    Expansion *expansion = &compiler->expansions[definition - compiler->scope.derived];
    *compiled = expansion->compiled;
    if (expansion->started)
        return expansion->finished || error_usage(error, "%s depends on itself", definition->name);
    expansion->started = true;
    expansion->finished = compile_formula(compiler, definition->formula, compiled, error);
    expansion->started = expansion->finished;
    compiled->name = definition->name;
    compiled->meaning = definition->formula;
    compiled->derived = true;
    if (compiled->unit == UNIT_NONE) compiled->unit = unit_by_name(definition->name);
    expansion->compiled = *compiled;
    return expansion->finished;
}

static void offer_table(Suggestion *suggestion, const Table *table)
{
    for (size_t i = 0; table && i < table->channel_sets.count; i++)
        suggestion_offer(suggestion, table->channel_sets.items[i].name);
    for (size_t i = 0; table && i < table->columns.count; i++)
        suggestion_offer(suggestion, table->columns.items[i].name);
}

static bool refuse_unknown(Compiler *compiler, const char *name, bool all_channels, Error *error)
{
    if (compiler->in_catalog) {
        lack_add_counter(&compiler->failure.lack,
                         strings_printf(compiler->strings, "%s%s", name, all_channels ? "[*]" : ""));
        compiler->failure.only_lacks = true;
        return error_usage(error, "there is no column '%s'", name);
    }
    const Scope *scope = &compiler->scope;
    Suggestion suggestion = {.word = span_of(name)};
    for (size_t i = 0; i < scope->derived_count; i++) suggestion_offer(&suggestion, scope->derived[i].name);
    offer_table(&suggestion, scope->summary);
    offer_table(&suggestion, scope->table);
    for (size_t i = 0; i < scope->catalog->metrics.count; i++)
        suggestion_offer(&suggestion, scope->catalog->metrics.items[i].name);
    if (!suggestion.best) return error_usage(error, "there is no column '%s'", name);
    Text nearest = {0};
    formula_append_name(&nearest, suggestion.best);
    error_usage(error, "there is no column '%s'; did you mean %s?", name, text_string(&nearest));
    text_done(&nearest);
    return false;
}

static const Definition *find_definition(const Scope *scope, const char *name)
{
    for (size_t i = 0; i < scope->derived_count; i++)
        if (span_is(span_of(name), scope->derived[i].name)) return &scope->derived[i];
    return NULL;
}

static bool resolve_name(Compiler *compiler, const char *name, bool all_channels, Compiled *compiled,
                         Error *error);

/* One channel of a per-channel derived column or metric, as in rate[3]. */
static bool from_one_channel(Compiler *compiler, const char *name, Compiled *compiled)
{
    const char *bracket = strrchr(name, '[');
    Compiled all;
    Error ignored;
    if (!bracket) return false;
    /* The caller says which channel is lacking; the others are not wanted. */
    const Failure before = compiler->failure;
    compiler->failure = (Failure){0};
    const bool found = resolve_name(compiler, strings_intern(compiler->strings, span_between(name, bracket)),
                                    true, &all, &ignored);
    free(compiler->failure.lack.items);
    compiler->failure = before;
    if (!found) return false;
    for (size_t i = 0; i < all.count; i++) {
        const char *own = strings_printf(compiler->strings, "%s[%u]", all.name, all.channels[i]);
        if (!span_is(span_of(name), own)) continue;
        *compiled = (Compiled){all.nodes + i, 1, NULL, all.type, own, all.meaning, all.unit, all.derived};
        return true;
    }
    return false;
}

static bool resolve_any(Compiler *compiler, const char *name, bool prefers_channels, Compiled *compiled,
                        Error *error)
{
    const Scope *scope = &compiler->scope;
    if (name[0] == '$') return resolve_constant(compiler, name, compiled, error);
    /* No column changes what a metric means: the catalog takes its own names first, and no derived one. */
    const Metric *metric = catalog_find(scope->catalog, name);
    if (metric && metric->is_of_list && compiler->in_built_in) metric = NULL;
    if (metric && compiler->in_catalog && !metric_is_compiling(compiler, metric))
        return resolve_metric(compiler, metric, compiled, error);
    const Definition *definition = compiler->in_catalog ? NULL : find_definition(scope, name);
    if (definition) return from_definition(compiler, definition, compiled, error);
    const Column *summary = scope->summary ? table_find(scope->summary, name) : NULL;
    const Column *column = table_find(scope->table, name);
    const ChannelSet *family = table_find_channels(scope->table, name);
    if (column && column->yields && (family || metric)) column = NULL;
    if (family && (prefers_channels || !column)) {
        *compiled = from_family(compiler, family);
        return true;
    }
    if (summary || column) {
        *compiled = from_column(compiler, summary ? summary : column, summary != NULL);
        return true;
    }
    if (metric && !compiler->in_catalog) return resolve_metric(compiler, metric, compiled, error);
    return from_one_channel(compiler, name, compiled) ||
           refuse_unknown(compiler, name, prefers_channels, error);
}

/* Errors carry no column; `all_channels` is for NAME[*]. */
static bool resolve_name(Compiler *compiler, const char *name, bool all_channels, Compiled *compiled,
                         Error *error)
{
    if (!resolve_any(compiler, name, all_channels, compiled, error)) return false;
    if (!all_channels || compiled->channels) return true;
    return compiler->in_catalog ? refuse_unknown(compiler, name, true, error)
                                : error_usage(error, "%s has no channels", name);
}

static bool compile_capture(Compiler *compiler, Span pattern, Compiled *compiled, Error *error)
{
    Text formula = {0};
    text_add(&formula, "capture(kernel, ");
    formula_append_value(&formula, value_text(strings_intern(compiler->strings, pattern)));
    text_add_char(&formula, ')');
    const char *meaning = strings_intern(compiler->strings, text_span(&formula));
    text_done(&formula);
    const bool done = compile_formula(compiler, meaning, compiled, error);
    compiled->name = CAPTURE_COLUMN;
    compiled->meaning = meaning;
    error->column = 0;
    return done;
}

bool compile_name(Compiler *compiler, const char *name, Compiled *compiled, Error *error)
{
    if (strlen(name) > 2 && name[0] == '/' && span_ends_with(span_of(name), "/"))
        return compile_capture(compiler, (Span){name + 1, strlen(name) - 2}, compiled, error);
    Span bare = span_of(name);
    if (bare.length > 2 && name[0] == '`' && span_ends_with(bare, "`"))
        bare = (Span){name + 1, bare.length - 2};
    const bool all_channels = span_ends_with(bare, "[*]");
    if (all_channels) bare.length -= strlen("[*]");
    return resolve_name(compiler, strings_intern(compiler->strings, bare), all_channels, compiled, error);
}

static bool takes_regex(Operation operation)
{
    return operation == OP_MATCH || operation == OP_CAPTURE;
}

static bool refuse_text(const Syntax *operand, Error *error)
{
    return error_at_column(error, operand->column, "%.*s is text, where a number is needed",
                           (int)operand->text.length, operand->text.bytes);
}

static bool refuse_depth(const Syntax *syntax, Error *error)
{
    error_at_column(error, syntax->column,
                    "the formula, with the columns that it names, nests more than %d deep",
                    DEEPEST_EXPANSION);
    return false;
}

static bool check_types(const Syntax *syntax, const Compiled *operands, Error *error)
{
    const Operation operation = syntax->operation;
    if (operation == OP_IS_MISSING || takes_regex(operation)) return true;
    /* The last two operands of these may be text, if both are. */
    const bool takes_text = IS_COMPARISON(operation) || operation == OP_CHOOSE;
    const size_t numbers = syntax->operand_count - (takes_text ? 2 : 0);
    for (size_t i = 0; i < numbers; i++)
        if (operands[i].type == COLUMN_TEXT) return refuse_text(syntax->operands[i], error);
    return !takes_text || operands[numbers].type == operands[numbers + 1].type ||
           error_at_column(error, syntax->column, "one side is text and the other a number");
}

/* Gives the operand whose channels the result has, or a single-valued one; NULL if they disagree. */
static const Compiled *common_channels(const Compiled *operands, size_t count)
{
    const Compiled *shape = &operands[0];
    for (size_t i = 1; i < count; i++) {
        if (!operands[i].channels) continue;
        if (shape->channels &&
            (shape->count != operands[i].count ||
             memcmp(shape->channels, operands[i].channels, shape->count * sizeof(uint32_t)) != 0))
            return NULL;
        shape = &operands[i];
    }
    return shape;
}

static bool apply_by_channel(Compiler *compiler, const Syntax *syntax, Node node, const Compiled *operands,
                             Compiled *compiled, Error *error)
{
    const size_t count = takes_regex(node.operation) ? 1 : syntax->operand_count;
    const Compiled *shape = common_channels(operands, count);
    if (!shape) return error_at_column(error, syntax->column, "the two sides have different channels");
    NodeId *nodes = compiler_list(compiler, shape->count);
    for (size_t channel = 0; channel < shape->count; channel++) {
        NodeId chosen[MOST_OPERANDS];
        for (size_t i = 0; i < count; i++) chosen[i] = operands[i].nodes[operands[i].channels ? channel : 0];
        nodes[channel] = program_add(compiler->program, node, chosen, count);
    }
    const Node *first = &compiler->program->nodes.items[nodes[0]];
    *compiled = (Compiled){nodes, shape->count, shape->channels, first->type};
    return first->depth <= DEEPEST_EXPANSION || refuse_depth(syntax, error);
}

static bool refuse_pattern(const Syntax *pattern, Error *error)
{
    error_at_column(error, pattern->column, "~ needs a regex in quotes on its right");
    return false;
}

static Regex *compile_pattern(Compiler *compiler, const Syntax *pattern, Error *error)
{
    if (pattern->operation != OP_CONSTANT || pattern->value.tag != VALUE_TEXT) {
        refuse_pattern(pattern, error);
        return NULL;
    }
    Regex *regex = regex_new(pattern->value.text, REGEX_SMART_CASE, error);
    if (regex)
        ARRAY_PUSH(&compiler->program->regexes, regex);
    else
        error->column += pattern->column;
    return regex;
}

static bool apply(Compiler *compiler, const Syntax *syntax, const Compiled *operands, Compiled *compiled,
                  Error *error)
{
    Node node = {syntax->operation, .label = strings_intern(compiler->strings, syntax->text)};
    if (IS_REDUCTION(node.operation)) {
        if (!operands[0].channels)
            return error_at_column(
                error, syntax->column,
                "%s reduces over channels, as in %s(TCC_REQ[*]); total() and average() go over rows",
                syntax->value.text, syntax->value.text);
        *compiled = compiled_single(
            compiler, program_add(compiler->program, node, operands[0].nodes, operands[0].count));
        return true;
    }
    if ((node.operation == OP_TOTAL || node.operation == OP_AVERAGE) &&
        program_uses_summary(compiler->program, operands[0].nodes[0]))
        return error_at_column(error, syntax->column,
                               "%s goes over dispatches, so it cannot take a figure of the whole kernel",
                               syntax->value.text);
    if (takes_regex(node.operation)) {
        node.regex = compile_pattern(compiler, syntax->operands[1], error);
        if (!node.regex) return false;
    }
    return apply_by_channel(compiler, syntax, node, operands, compiled, error);
}

static bool compile_syntax(Compiler *compiler, const Syntax *syntax, Compiled *compiled, Error *error)
{
    compiler->failure.only_lacks = false;
    if (syntax->operation == OP_CONSTANT) {
        *compiled = compiled_single(compiler, program_constant(compiler->program, syntax->value));
        return true;
    }
    if (syntax->operation == OP_INPUT) {
        if (resolve_name(compiler, syntax->value.text, syntax->all_channels, compiled, error)) return true;
        error->column = syntax->column;
        return false;
    }
    if (takes_regex(syntax->operation) && syntax->operands[1]->value.tag == VALUE_TEXT &&
        syntax->operands[1]->operation != OP_CONSTANT)
        return refuse_pattern(syntax->operands[1], error);
    Compiled operands[MOST_OPERANDS] = {{0}};
    if (compiler->nesting == DEEPEST_EXPANSION) return refuse_depth(syntax, error);
    bool lacks = false;
    size_t count = 0;
    do {
        compiler->nesting++;
        const bool done = compile_syntax(compiler, syntax->operands[count], &operands[count], error);
        compiler->nesting--;
        if (!done && !compiler->failure.only_lacks) return false;
        lacks |= !done;
    } while (++count < syntax->operand_count);
    compiler->failure.only_lacks = lacks;
    if (lacks) return false;
    if (!check_types(syntax, operands, error) || !apply(compiler, syntax, operands, compiled, error))
        return false;
    compiled->unit = unit_of_operation(compiler->program, syntax, operands);
    return true;
}

bool compile_formula(Compiler *compiler, const char *text, Compiled *compiled, Error *error)
{
    Syntax *syntax = syntax_parse(compiler->strings, compiler->scope.table, text, error);
    const bool done = syntax && compile_syntax(compiler, syntax, compiled, error);
    syntax_delete(syntax);
    return done;
}

static void collect_names(StringPool *strings, const Syntax *syntax, NameArray *names)
{
    for (size_t i = 0; i < syntax->operand_count; i++) collect_names(strings, syntax->operands[i], names);
    if (syntax->operation != OP_INPUT) return;
    const char *name = strings_printf(strings, "%s%s", syntax->value.text, syntax->all_channels ? "[*]" : "");
    if (!names_have(names, name)) ARRAY_PUSH(names, name);
}

void formula_list_names(const Compiler *compiler, const char *text, NameArray *names)
{
    Error ignored;
    Syntax *syntax = syntax_parse(compiler->strings, compiler->scope.table, text, &ignored);
    if (syntax) collect_names(compiler->strings, syntax, names);
    syntax_delete(syntax);
}

/* `nodes` compute one formula for each of several channels. A ratio is applied to its operands' totals, as in
 * a group of rows. */
static NodeId merge_channels(Program *program, const NodeId *nodes, size_t count)
{
    size_t same = 1;
    while (same < count && nodes[same] == nodes[0]) same++;
    if (same == count) return nodes[0];
    const Node first = program->nodes.items[nodes[0]];
    if (first.kind != NODE_RATIO || first.operand_count > MOST_OPERANDS)
        return program_add(program, (Node){first.kind == NODE_COUNT ? OP_SUM : OP_MEAN}, nodes, count);
    NodeId merged[MOST_OPERANDS];
    NodeId *operands = memory_new(count, sizeof *operands);
    for (size_t place = 0; place < first.operand_count; place++) {
        for (size_t i = 0; i < count; i++)
            operands[i] = node_operands(program, &program->nodes.items[nodes[i]])[place];
        merged[place] = merge_channels(program, operands, count);
    }
    free(operands);
    return program_add(program, (Node){first.operation, .regex = first.regex, .label = first.label}, merged,
                       first.operand_count);
}

void compiled_group_channels(Compiler *compiler, Compiled *compiled, uint32_t size)
{
    NodeId *nodes = compiler_list(compiler, compiled->count);
    uint32_t *groups = compiler_list(compiler, compiled->count);
    size_t count = 0;
    for (size_t first = 0, end = 0; first < compiled->count; first = end) {
        groups[count] = compiled->channels[first] / size;
        while (end < compiled->count && compiled->channels[end] / size == groups[count]) end++;
        nodes[count++] = merge_channels(compiler->program, compiled->nodes + first, end - first);
    }
    compiled->nodes = nodes;
    compiled->channels = groups;
    compiled->count = count;
}
