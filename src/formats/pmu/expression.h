/* Turns one of perf's expressions into a formula. perf's grammar is in tools/perf/util/expr.y. */
#pragma once

#include <countertop/base/strings.h>

/* How tightly the outermost operator of a formula binds. */
typedef enum Binding {
    BINDS_CHOICE,
    BINDS_OR,
    BINDS_AND,
    BINDS_TEST,
    BINDS_SUM,
    BINDS_PRODUCT,
    BINDS_ATOM
} Binding;

typedef struct Term {
    const char *formula; /* interned */
    Binding binding;
    /* The power of the run's length to which it is proportional: 1 for a count, 0 for a ratio. It is
     * NO_DEGREE if there is none. */
    int degree;
    size_t height;   /* of its tree, with those of the metrics that it names */
    bool has_counts; /* it is no constant */
    bool has_parts;  /* some ratios in it may come from different runs */
} Term;

enum { NO_DEGREE = 1 << 20 };

typedef struct Resolver {
    StringPool *strings;
    void *context;
    /* Each sets the term and gives NULL, or gives the reason why it cannot. A name comes without its escapes.
     */
    const char *(*name)(void *context, const char *name, Term *term);
    const char *(*source_count)(void *context, const char *name, Term *term);
} Resolver;

/* Gives NULL, or the reason why there is no formula. */
const char *expression_translate(const Resolver *resolver, const char *expression, Term *term);

/* `symbol` is * or /, and the factor is finite. */
Term term_scaled(StringPool *strings, Term term, char symbol, double factor);
