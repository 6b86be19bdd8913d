/* The inside of a compiler, which bounds.c shares because it compiles the catalog's limits with it. */
#pragma once

#include "lack.h"
#include "node.h"

#include <countertop/formula/bounds.h>

/* A derived column, compiled once however often it is named. */
typedef struct Expansion {
    bool started;
    bool finished; /* meeting it again between the two is a cycle */
    Compiled compiled;
} Expansion;

/* Why a formula of the catalog does not compile. Compiling goes on past a counter that the file lacks, to
 * find all the others. */
typedef struct Failure {
    Lack lack;
    bool only_lacks; /* the last failure was for want of counters, and for nothing else */
    bool foreign;
} Failure;

struct Compiler {
    StringPool *strings;
    Scope scope;
    Program *program;
    Expansion *expansions; /* by derived column */
    Attempt *attempts;     /* by metric, like the next */
    Lack *lacks;
    NameArray passes;        /* of the table */
    ARRAY(uint32_t *) lists; /* what the results point to */
    BoundArray bounds;
    bool has_bounds;
    size_t nesting;
    bool in_catalog;  /* the formula at hand is a metric's */
    bool in_built_in; /* the formula at hand is that of a built-in metric */
    Failure failure;  /* of that formula */
};

/* Room for nodes or channel numbers, which lives as long as the compiler. */
uint32_t *compiler_list(Compiler *compiler, size_t count);

/* compile_peak, with every attribute as the file has it. */
Attempt attempt_peak(Compiler *compiler, const Metric *metric);
