/* Splits a formula into tokens. */
#pragma once

#include <countertop/base/strings.h>
#include <countertop/model/table.h>

typedef enum TokenKind { TOKEN_END, TOKEN_VALUE, TOKEN_NAME, TOKEN_SYMBOL } TokenKind;

typedef struct Token {
    TokenKind kind;
    Span text;   /* as written */
    Value value; /* a number, a string, or a name as text */
} Token;

typedef struct Lexer {
    StringPool *strings;
    const char *formula;
    Token token;        /* start with an empty one at the start of the formula */
    const Table *table; /* whose names may have hyphens */
} Lexer;

bool lexer_advance(Lexer *lexer, Error *error);
/* Counts characters, from 1. */
size_t formula_column(const char *formula, const char *position);
bool is_plain_name(const char *name);
