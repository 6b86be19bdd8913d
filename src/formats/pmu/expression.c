#include "expression.h"

#include <countertop/base/memory.h>
#include <countertop/base/value.h>

/* These keep a formula within what the compiler takes. */
enum { DEEPEST = 64, HIGHEST = 300, LONGEST = 16 * 1024 };

/* perf asks the machine for these. A formula gets them from constants that the user sets. */
static const struct {
    const char *names;
    const char *formula;
    Binding binding;
} literals[] = {
    {"smt_on", "$threads_per_core > 1", BINDS_TEST},
    {"core_wide", "$counted_threads >= $threads_per_core", BINDS_TEST},
    {"num_cpus num_cpus_online", "$cpu_cores * $threads_per_core", BINDS_PRODUCT},
    {"num_cores", "$cpu_cores", BINDS_ATOM},
    {"num_dies", "$cpu_dies", BINDS_ATOM},
    {"num_packages", "$cpu_packages", BINDS_ATOM},
    {"system_tsc_freq", "$tsc_mhz * 1e6", BINDS_PRODUCT},
    {"slots", "$slots_per_cycle", BINDS_ATOM},
};

static const struct {
    char symbol;
    Binding binding;
    const char *ours;
} operators[] = {{'|', BINDS_OR, "||"},     {'&', BINDS_AND, "&&"},   {'<', BINDS_TEST, "<"},
                 {'>', BINDS_TEST, ">"},    {'+', BINDS_SUM, "+"},    {'-', BINDS_SUM, "-"},
                 {'*', BINDS_PRODUCT, "*"}, {'/', BINDS_PRODUCT, "/"}};

typedef struct Parser {
    const Resolver *resolver;
    StringPool *strings;
    const char *at;
    size_t depth;
    const char *reason; /* the first; after it the terms mean nothing */
} Parser;

static Term fail(Parser *parser, const char *reason)
{
    if (!parser->reason) parser->reason = reason;
    parser->at = "";
    return (Term){"0", BINDS_ATOM};
}

static char peek(Parser *parser)
{
    parser->at += strspn(parser->at, " \t\r\n");
    return *parser->at;
}

static Term refuse_rest(Parser *parser)
{
    const char next = peek(parser);
    if (next == '%' || next == '^')
        return fail(parser, strings_printf(parser->strings, "formulas have no operator %c", next));
    if (next == '\0') return fail(parser, "its expression ends too soon");
    const char *rest = strings_intern_repaired(parser->strings, (Span){parser->at, strnlen(parser->at, 20)});
    return fail(parser, strings_printf(parser->strings, "its expression cannot be read at '%s'", rest));
}

static void expect(Parser *parser, char symbol)
{
    if (peek(parser) == symbol)
        parser->at++;
    else
        refuse_rest(parser);
}

static size_t name_length(const char *start)
{
    const char *end = start;
    for (;;) {
        if (*end == '\\' && end[1] && strchr("-,=", end[1]))
            end += 2;
        else if (is_word(*end) || (*end && strchr(".:@?", *end)))
            end++;
        else
            return (size_t)(end - start);
    }
}

static size_t number_length(const char *start)
{
    static const char digits[] = "0123456789";
    if (!is_digit(start[*start == '.'])) return 0;
    const char *end = start + strspn(start, digits);
    if (*end == '.') end += 1 + strspn(end + 1, digits);
    if (*end == 'e' || *end == 'E') {
        const char *exponent = end + 1 + (end[1] == '-' || end[1] == '+');
        if (is_digit(*exponent)) end = exponent + strspn(exponent, digits);
    }
    return (size_t)(end - start);
}

static bool take_word(Parser *parser, const char *word)
{
    peek(parser);
    if (!span_equals((Span){parser->at, name_length(parser->at)}, span_of(word))) return false;
    parser->at += strlen(word);
    return true;
}

static const char *take_name(Parser *parser)
{
    peek(parser);
    Text text = {0};
    for (const char *end = parser->at + name_length(parser->at); parser->at < end; parser->at++)
        if (*parser->at != '\\') text_add_char(&text, *parser->at);
    if (text.length == 0) refuse_rest(parser);
    const char *name = strings_intern_text(parser->strings, text_string(&text));
    text_done(&text);
    return name;
}

static const char *at_least(StringPool *strings, Term term, Binding binding)
{
    return term.binding >= binding ? term.formula : strings_printf(strings, "(%s)", term.formula);
}

static const char *spell_number(StringPool *strings, double number)
{
    Text text = {0};
    value_append_exact(&text, value_real(number));
    const char *spelled = strings_intern(strings, text_span(&text));
    text_done(&text);
    return spelled;
}

Term term_scaled(StringPool *strings, Term term, char symbol, double factor)
{
    if (factor == 1) return term;
    term.formula = strings_printf(strings, "%s %c %s", at_least(strings, term, BINDS_PRODUCT), symbol,
                                  spell_number(strings, factor));
    term.binding = BINDS_PRODUCT;
    term.height++;
    return term;
}

/* The degree is that of a sum, in which a constant beside a count leaves it a count. */
static Term combine(Parser *parser, const char *formula, Binding binding, Term a, Term b)
{
    const int degree = !a.has_counts                           ? b.degree
                       : !b.has_counts || a.degree == b.degree ? a.degree
                                                               : NO_DEGREE;
    const Term term = {formula,
                       binding,
                       degree,
                       MAX(a.height, b.height) + 1,
                       a.has_counts || b.has_counts,
                       a.has_parts || b.has_parts};
    return term.height > HIGHEST || strlen(formula) > LONGEST ? fail(parser, "its expression is too long")
                                                              : term;
}

static bool is_ratio(Term term)
{
    return term.has_counts && term.degree == 0;
}

/* A sum of ratios may need more events than one run can count. Each ratio then comes from its own runs. */
static Term set_apart(StringPool *strings, Term term)
{
    if (term.has_parts) return term;
    return (Term){
        strings_printf(strings, "apart(%s)", term.formula), BINDS_ATOM, 0, term.height + 1, true, true};
}

static Term apply(Parser *parser, const char *symbol, Binding binding, Term a, Term b)
{
    StringPool *strings = parser->strings;
    /* Versions of perf disagree on what these do to other numbers than 0 and 1. */
    if (binding < BINDS_TEST && (a.binding > BINDS_TEST || b.binding > BINDS_TEST))
        return fail(parser, "it has & or | between other things than comparisons");
    if (binding == BINDS_SUM && is_ratio(a) && is_ratio(b)) {
        a = set_apart(strings, a);
        b = set_apart(strings, b);
    }
    const char *formula =
        strings_printf(strings, "%s %s %s", at_least(strings, a, binding == BINDS_TEST ? BINDS_SUM : binding),
                       symbol, at_least(strings, b, binding + 1));
    Term term = combine(parser, formula, binding, a, b);
    if (binding == BINDS_PRODUCT)
        term.degree = abs(a.degree) >= NO_DEGREE || abs(b.degree) >= NO_DEGREE
                          ? NO_DEGREE
                          : a.degree + (*symbol == '*' ? b.degree : -b.degree);
    if (binding <= BINDS_TEST) term.degree = 0;
    return term;
}

static Term choose(Parser *parser, Term test, Term chosen, Term other)
{
    StringPool *strings = parser->strings;
    const Term sides = combine(parser, "", BINDS_ATOM, chosen, other);
    Term term = combine(parser,
                        strings_printf(strings, "%s ? %s : %s", at_least(strings, test, BINDS_OR),
                                       at_least(strings, chosen, BINDS_OR), other.formula),
                        BINDS_CHOICE, test, sides);
    term.degree = sides.degree;
    return term;
}

static Term parse_choice(Parser *parser);

static Term parse_call(Parser *parser, const char *name)
{
    const Term zero = {"0", BINDS_ATOM};
    expect(parser, '(');
    if (strcmp(name, "source_count") == 0) {
        Term term = zero;
        const char *event = take_name(parser);
        expect(parser, ')');
        const char *reason = parser->resolver->source_count(parser->resolver->context, event, &term);
        return reason ? fail(parser, reason) : term;
    }
    const bool is_quotient = strcmp(name, "d_ratio") == 0;
    if (!is_quotient && strcmp(name, "min") != 0 && strcmp(name, "max") != 0)
        return fail(parser, strings_printf(parser->strings, "formulas have no function %s", name));
    const Term a = parse_choice(parser);
    expect(parser, ',');
    const Term b = parse_choice(parser);
    expect(parser, ')');
    if (is_quotient)
        return choose(parser, apply(parser, "==", BINDS_TEST, b, zero), zero,
                      apply(parser, "/", BINDS_PRODUCT, a, b));
    return combine(parser, strings_printf(parser->strings, "%s(%s, %s)", name, a.formula, b.formula),
                   BINDS_ATOM, a, b);
}

static Term parse_literal(Parser *parser)
{
    parser->at++;
    const char *name = take_name(parser);
    for (size_t i = 0; i < COUNT_OF(literals); i++)
        if (span_is_among(span_of(name), literals[i].names))
            return (Term){literals[i].formula, literals[i].binding, .height = 1};
    return fail(parser,
                strings_printf(parser->strings, "it needs #%s, which only perf on that machine knows", name));
}

static Term parse_number(Parser *parser, size_t length)
{
    const double number = strtod(strings_intern(parser->strings, (Span){parser->at, length}), NULL);
    if (!isfinite(number)) return refuse_rest(parser);
    parser->at += length;
    return (Term){spell_number(parser->strings, number), BINDS_ATOM};
}

static Term parse_name(Parser *parser)
{
    const char *name = take_name(parser);
    if (peek(parser) == '(') return parse_call(parser, name);
    Term term = {0};
    const char *reason =
        parser->reason ? parser->reason : parser->resolver->name(parser->resolver->context, name, &term);
    return reason ? fail(parser, reason) : term;
}

static Term parse_operand(Parser *parser)
{
    const char next = peek(parser);
    if (next == '#') return parse_literal(parser);
    if (next == '(') {
        parser->at++;
        const Term term = parse_choice(parser);
        expect(parser, ')');
        return term;
    }
    const size_t digits = number_length(parser->at);
    return digits > 0 && digits >= name_length(parser->at) ? parse_number(parser, digits)
                                                           : parse_name(parser);
}

static Term parse_signed(Parser *parser)
{
    bool is_negative = false;
    for (; peek(parser) == '-'; parser->at++) is_negative = !is_negative;
    const Term term = parse_operand(parser);
    if (!is_negative) return term;
    return combine(parser,
                   strings_printf(parser->strings, "-%s", at_least(parser->strings, term, BINDS_ATOM)),
                   BINDS_PRODUCT, term, term);
}

static Term parse_operations(Parser *parser, Binding least)
{
    Term term = parse_signed(parser);
    for (;;) {
        size_t i = 0;
        while (i < COUNT_OF(operators) && operators[i].symbol != peek(parser)) i++;
        if (i == COUNT_OF(operators) || operators[i].binding < least) return term;
        parser->at++;
        const Term right = parse_operations(parser, operators[i].binding + 1);
        term = apply(parser, operators[i].ours, operators[i].binding, term, right);
    }
}

static Term parse_choice(Parser *parser)
{
    if (parser->depth == DEEPEST) return fail(parser, "its expression nests too deeply");
    parser->depth++;
    Term term = parse_operations(parser, BINDS_OR);
    if (take_word(parser, "if")) {
        const Term test = parse_operations(parser, BINDS_OR);
        const Term other = take_word(parser, "else") ? parse_choice(parser) : refuse_rest(parser);
        term = choose(parser, test, term, other);
    }
    parser->depth--;
    return term;
}

const char *expression_translate(const Resolver *resolver, const char *expression, Term *term)
{
    Parser parser = {resolver, resolver->strings, expression};
    *term = parse_choice(&parser);
    if (peek(&parser) != '\0') refuse_rest(&parser);
    return parser.reason;
}
