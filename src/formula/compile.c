/* Checks a formula's operations, and spreads them over channels. */
#include "compiler.h"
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
                               memory_zeroed(scope->catalog->metrics.count, sizeof(Lack))};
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

Compiled compiled_single(Compiler *compiler, NodeId node)
{
    NodeId *nodes = compiler_list(compiler, 1);
    nodes[0] = node;
    return (Compiled){nodes, 1, NULL, compiler->program->nodes.items[node].type};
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
    return check_types(syntax, operands, error) && apply(compiler, syntax, operands, compiled, error);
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
