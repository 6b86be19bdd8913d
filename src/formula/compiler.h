/* The inside of a compiler, shared by its two halves: names, and operations. */
#pragma once

#include "node.h"

#include <countertop/formula/compile.h>

/* A derived column or a metric, compiled once however often it is named. */
typedef struct Expansion {
    const char *name;
    bool finished; /* meeting it again before that is a cycle */
    Compiled compiled;
} Expansion;

struct Compiler {
    StringPool *strings;
    Scope scope;
    Program *program;
    ARRAY(Expansion) expansions;
    ARRAY(uint32_t *) lists; /* what the results point to */
    size_t nesting;
};

/* Room for nodes or channel numbers, which lives as long as the compiler. */
uint32_t *compiler_list(Compiler *compiler, size_t count);
Compiled compiled_single(Compiler *compiler, NodeId node);

/* Errors carry no column; `all_channels` is for NAME[*]. */
bool resolve_name(Compiler *compiler, const char *name, bool all_channels, Compiled *compiled, Error *error);
