#include "syntax.h"

#include "apart.h"
#include "lexer.h"

#include <countertop/base/memory.h>

enum { DEEPEST_FORMULA = 400, UNARY_PRECEDENCE = 7 };

typedef struct Parser {
    Lexer lexer;
    Error *error;
    const char *consumed; /* the end of the last token that was taken */
    size_t nesting;
} Parser;

typedef struct Infix {
    const char *symbol;
    Operation operation;
    int precedence;
} Infix;

static const Infix infixes[] = {
    {"?", OP_CHOOSE, 1}, {"||", OP_OR, 2},        {"&&", OP_AND, 3},     {"==", OP_EQUAL, 4},
    {"=", OP_EQUAL, 4},  {"!=", OP_NOT_EQUAL, 4}, {"<", OP_BELOW, 4},    {"<=", OP_AT_MOST, 4},
    {">", OP_ABOVE, 4},  {">=", OP_AT_LEAST, 4},  {"~", OP_MATCH, 4},    {"!~", OP_MATCH, 4},
    {"+", OP_ADD, 5},    {"-", OP_SUBTRACT, 5},   {"*", OP_MULTIPLY, 6}, {"/", OP_DIVIDE, 6},
};

typedef struct Function {
    const char *name;
    size_t operands;
    Operation operation;
} Function;

static const Function functions[] = {
    {"capture", 2, OP_CAPTURE}, {"abs", 1, OP_ABS},       {"sqrt", 1, OP_SQRT},
    {"log2", 1, OP_LOG2},       {"log10", 1, OP_LOG10},   {"total", 1, OP_TOTAL},
    {"average", 1, OP_AVERAGE}, {"apart", 1, OP_APART},   {"missing", 1, OP_IS_MISSING},
    {"sum", 1, OP_SUM},         {"mean", 1, OP_MEAN},     {"min", 1, OP_MIN},
    {"max", 1, OP_MAX},         {"stddev", 1, OP_STDDEV}, {"median", 1, OP_MEDIAN},
    {"min", 2, OP_LESSER},      {"max", 2, OP_GREATER},
};

void syntax_delete(Syntax *syntax)
{
    if (!syntax) return;
    for (size_t i = 0; i < syntax->operand_count; i++) syntax_delete(syntax->operands[i]);
    free(syntax);
}

static size_t here(const Parser *parser)
{
    return formula_column(parser->lexer.formula, parser->lexer.token.text.bytes);
}

static bool advance(Parser *parser)
{
    parser->consumed = parser->lexer.token.text.bytes + parser->lexer.token.text.length;
    return lexer_advance(&parser->lexer, parser->error);
}

static bool at_symbol(const Parser *parser, const char *symbol)
{
    return parser->lexer.token.kind == TOKEN_SYMBOL && span_is(parser->lexer.token.text, symbol);
}

static bool expected(Parser *parser, const char *what)
{
    const Span found = parser->lexer.token.text;
    if (span_is(found, "and") || span_is(found, "or"))
        return error_at_column(parser->error, here(parser), "write %s for that",
                               span_is(found, "or") ? "||" : "&&");
    if (found.length == 0)
        return error_at_column(parser->error, here(parser), "expected %s, but the formula ends", what);
    return error_at_column(parser->error, here(parser), "expected %s, not '%.*s'", what, (int)found.length,
                           found.bytes);
}

static bool take_symbol(Parser *parser, const char *symbol)
{
    return at_symbol(parser, symbol)
               ? advance(parser)
               : expected(parser, strings_printf(parser->lexer.strings, "'%s'", symbol));
}

/* A node that starts at the token at hand. */
static Syntax *begin(const Parser *parser, Operation operation)
{
    const Syntax syntax = {operation, parser->lexer.token.value, .text = parser->lexer.token.text,
                           .column = here(parser)};
    return memory_copy(&syntax, 1, sizeof syntax);
}

static bool attach(Syntax *syntax, Syntax *operand)
{
    if (!operand) return false;
    syntax->operands[syntax->operand_count++] = operand;
    syntax->depth = MAX(syntax->depth, operand->depth + 1);
    syntax->text.bytes = MIN(syntax->text.bytes, operand->text.bytes);
    return true;
}

static bool refuse_depth(Parser *parser)
{
    return error_at_column(parser->error, here(parser), "the formula nests more than %d deep",
                           DEEPEST_FORMULA);
}

/* Gives the node, or deletes it and gives NULL if its parsing failed. */
static Syntax *finish(Parser *parser, Syntax *syntax, bool parsed)
{
    if (parsed && (syntax->depth <= DEEPEST_FORMULA || refuse_depth(parser))) {
        syntax->text = span_between(syntax->text.bytes, parser->consumed);
        return syntax;
    }
    syntax_delete(syntax);
    return NULL;
}

static Syntax *parse_expression(Parser *parser, int least_precedence);

static bool find_function(Parser *parser, Syntax *call)
{
    const Span name = span_of(call->value.text);
    Suggestion suggestion = {.word = name};
    for (size_t i = 0; i < COUNT_OF(functions); i++) {
        suggestion_offer(&suggestion, functions[i].name);
        call->operation = functions[i].operation;
        if (span_is(name, functions[i].name) && functions[i].operands == call->operand_count) return true;
    }
    if (!suggestion.best)
        return error_at_column(parser->error, call->column, "there is no function '%s'", name.bytes);
    if (suggestion.distance == 0)
        return error_at_column(parser->error, call->column, "%s does not take %zu arguments", name.bytes,
                               call->operand_count);
    return error_at_column(parser->error, call->column, "there is no function '%s'; did you mean %s?",
                           name.bytes, suggestion.best);
}

static bool parse_arguments(Parser *parser, Syntax *call)
{
    do {
        if (!advance(parser) || !attach(call, parse_expression(parser, 0))) return false;
    } while (call->operand_count < MOST_OPERANDS && at_symbol(parser, ","));
    if (!take_symbol(parser, ")") || !find_function(parser, call)) return false;
    if (call->operation == OP_APART)
        apart_pool_passes(parser->lexer.strings, parser->lexer.table, call->operands[0]);
    return true;
}

static bool parse_channel(Parser *parser, Syntax *input)
{
    if (!advance(parser)) return false;
    const Token index = parser->lexer.token;
    input->all_channels = at_symbol(parser, "*");
    if (!input->all_channels && (index.value.tag != VALUE_INTEGER || index.value.integer > UINT32_MAX))
        return expected(parser, "a channel number or '*'");
    if (!input->all_channels)
        input->value.text =
            strings_printf(parser->lexer.strings, "%s[%u]", input->value.text, (unsigned)index.value.integer);
    return advance(parser) && take_symbol(parser, "]");
}

static Syntax *parse_name(Parser *parser)
{
    Syntax *syntax = begin(parser, OP_INPUT);
    bool parsed = advance(parser);
    if (parsed && at_symbol(parser, "("))
        parsed = parse_arguments(parser, syntax);
    else if (parsed && at_symbol(parser, "["))
        parsed = parse_channel(parser, syntax);
    return finish(parser, syntax, parsed);
}

static Syntax *parse_operand(Parser *parser)
{
    if (parser->lexer.token.kind == TOKEN_NAME) return parse_name(parser);
    if (parser->lexer.token.kind == TOKEN_VALUE) {
        Syntax *constant = begin(parser, OP_CONSTANT);
        return finish(parser, constant, advance(parser));
    }
    if (at_symbol(parser, "-") || at_symbol(parser, "!")) {
        Syntax *unary = begin(parser, at_symbol(parser, "-") ? OP_NEGATE : OP_NOT);
        return finish(parser, unary,
                      advance(parser) && attach(unary, parse_expression(parser, UNARY_PRECEDENCE)));
    }
    const char *opening = parser->lexer.token.text.bytes;
    const bool opened =
        at_symbol(parser, "(") ? advance(parser) : expected(parser, "a number, a name or '('");
    Syntax *inner = opened ? parse_expression(parser, 0) : NULL;
    if (!inner) return NULL;
    inner->text.bytes = opening;
    return finish(parser, inner, take_symbol(parser, ")"));
}

static const Infix *infix_at_hand(const Parser *parser)
{
    for (size_t i = 0; i < COUNT_OF(infixes); i++)
        if (at_symbol(parser, infixes[i].symbol)) return &infixes[i];
    return NULL;
}

static Syntax *parse_infix(Parser *parser, Syntax *left, const Infix *infix)
{
    Syntax *syntax = begin(parser, infix->operation);
    bool parsed = attach(syntax, left) && advance(parser);
    if (infix->operation == OP_CHOOSE)
        parsed = parsed && attach(syntax, parse_expression(parser, 0)) && take_symbol(parser, ":") &&
                 attach(syntax, parse_expression(parser, 0));
    else
        parsed = parsed && attach(syntax, parse_expression(parser, infix->precedence + 1));
    /* 1 < x < 5 would compare a truth value with 5, which is never what is meant. */
    const Infix *next = infix_at_hand(parser);
    if (parsed && IS_COMPARISON(infix->operation) && next && IS_COMPARISON(next->operation))
        parsed = error_at_column(parser->error, here(parser), "comparisons do not chain; join them with &&");
    return finish(parser, syntax, parsed);
}

static Syntax *parse_mismatch(Parser *parser, Syntax *left, const Infix *infix)
{
    Syntax *negation = begin(parser, OP_NOT);
    return finish(parser, negation, attach(negation, parse_infix(parser, left, infix)));
}

static Syntax *parse_expression(Parser *parser, int least_precedence)
{
    Syntax *syntax =
        ++parser->nesting <= DEEPEST_FORMULA || refuse_depth(parser) ? parse_operand(parser) : NULL;
    for (const Infix *infix = NULL;
         syntax && (infix = infix_at_hand(parser)) && infix->precedence >= least_precedence;)
        syntax = (at_symbol(parser, "!~") ? parse_mismatch : parse_infix)(parser, syntax, infix);
    parser->nesting--;
    return syntax;
}

Syntax *syntax_parse(StringPool *strings, const Table *table, const char *formula, Error *error)
{
    Parser parser = {{strings, formula, {.text = {formula, 0}}, table}, error};
    Syntax *syntax = advance(&parser) ? parse_expression(&parser, 0) : NULL;
    if (!syntax) return NULL;
    return finish(&parser, syntax, parser.lexer.token.kind == TOKEN_END || expected(&parser, "an operator"));
}

bool syntax_check(StringPool *strings, const char *formula, Error *error)
{
    Table *no_columns = table_new(0);
    Syntax *syntax = syntax_parse(strings, no_columns, formula, error);
    const bool sound = syntax != NULL;
    syntax_delete(syntax);
    table_release(no_columns);
    return sound;
}
