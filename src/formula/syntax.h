/* The tree of a formula, before its names mean anything. */
#pragma once

#include "operation.h"

#include <countertop/base/strings.h>
#include <countertop/model/table.h>

enum { MOST_OPERANDS = 3 };

typedef struct Syntax {
    Operation operation;
    Value value;       /* of a constant; for an input, its name */
    bool all_channels; /* an input written NAME[*] */
    struct Syntax *operands[MOST_OPERANDS];
    size_t operand_count;
    size_t depth;
    Span text;     /* all of it, in the formula */
    size_t column; /* where an error about it points */
} Syntax;

/* The tree borrows from `formula`. */
Syntax *syntax_parse(StringPool *strings, const Table *table, const char *formula, Error *error);
void syntax_delete(Syntax *syntax);

/* What names mean depends on the profile, so without one only the grammar can be checked. */
bool syntax_check(StringPool *strings, const char *formula, Error *error);
