#include "json_margins.h"

#if COUNTERTOP_WITH_JSON
/* This first inclusion has the library's code. */
#define JSMN_PARENT_LINKS
#include <jsmn.h>

#include "json_tokens.h"

enum { FEW_TOKENS = 64, BATCH_TOKENS = 2048, MOST_TOKENS = 1 << 20 };

static const jsmntok_t *parent_of(const Batch *batch, const jsmntok_t *token)
{
    return token->parent == NONE ? NULL : &batch->tokens.items[token->parent];
}

static bool is_key(const Batch *batch, const jsmntok_t *token)
{
    return token->parent == NONE ? batch->is_of_object
                                 : batch->tokens.items[token->parent].type == JSMN_OBJECT;
}

/* C's printf and Python's json module write numbers that are not finite as words. */
static bool is_literal(Span word)
{
    if (word.bytes[0] == '-') word = span_after(word, 1);
    return word.length > 0 &&
           (is_digit(word.bytes[0]) || span_is_among(word, "true false null nan inf infinity"));
}

/* jsmn matches brackets and quotes, but takes colons and commas on trust. Gives what is wrong, or NULL. */
static const char *check_token(const Batch *batch, int index)
{
    const jsmntok_t *token = &batch->tokens.items[index];
    const jsmntok_t *parent = parent_of(batch, token);
    if (token->type != JSMN_STRING && is_key(batch, token)) return "a key lacks its quotes";
    if (token->type == JSMN_PRIMITIVE && !is_literal(text_of(batch, token))) return "a word lacks its quotes";
    if (index == 0) return NULL;
    const char *mark = batch->text + start_of(token) - 1;
    while (is_json_space(*mark)) mark--;
    /* After a stray colon, jsmn puts tokens into a container that has ended. */
    const jsmntok_t *around = parent && !is_container(parent) ? parent_of(batch, parent) : parent;
    if (around && around->end != NONE && around->end <= token->start) return "a colon is misplaced";
    if (token[-1].type == JSMN_STRING && is_key(batch, token - 1))
        return parent == token - 1 && *mark == ':' ? NULL : "a key lacks its colon or its value";
    const bool is_first = parent == token - 1;
    const bool has_mark = is_first ? mark == batch->text + parent->start : *mark == ',';
    return has_mark && (!parent || is_container(parent)) ? NULL
                                                         : "a comma is missing or a quote is misplaced";
}

static void check_tokens(Batch *batch, size_t depth)
{
    const jsmntok_t *tokens = batch->tokens.items;
    uint8_t *depths = batch->depths.items;
    int i = batch->sound;
    const char *fault = NULL;
    for (; i < batch->count; i++) {
        depths[i] = (uint8_t)((tokens[i].parent == NONE ? depth : depths[tokens[i].parent]) +
                              is_container(&tokens[i]));
        fault = depths[i] > DEEPEST ? "it nests deeper than 64 levels" : check_token(batch, i);
        if (fault) break;
    }
    batch->sound = i;
    batch->fault = fault;
    if (fault) batch->fault_at = (size_t)start_of(&tokens[i]);
}

void tokenise(Batch *batch, Span text, bool is_of_object, size_t depth, Extent extent)
{
    *batch = (Batch){text.bytes, is_of_object, batch->tokens, batch->depths};
    jsmn_parser parser;
    jsmn_init(&parser);
    int status = 0;
    unsigned room = 0;
    bool wants_more = true;
    while (wants_more) {
        room += extent == ONE_MEMBER ? MAX(room, FEW_TOKENS) : BATCH_TOKENS;
        ARRAY_RESERVE(&batch->tokens, room);
        ARRAY_RESERVE(&batch->depths, room);
        status = jsmn_parse(&parser, text.bytes, text.length, batch->tokens.items, room);
        batch->count = (int)parser.toknext;
        batch->is_full = status == JSMN_ERROR_NOMEM;
        const jsmntok_t *last = &batch->tokens.items[MAX(batch->count, 1) - 1];
        /* The text may end within a number. */
        if (batch->count > 0 && last->type == JSMN_PRIMITIVE && (size_t)last->end == text.length)
            batch->count--;
        check_tokens(batch, depth);
        wants_more = batch->is_full && !batch->fault && room < MOST_TOKENS && extent != SOME_TOKENS &&
                     batch->tokens.items[0].end == NONE;
    }
    if (!batch->fault && status == JSMN_ERROR_INVAL) {
        batch->fault =
            text.bytes[parser.pos] == '"' ? "a string has a lone backslash" : "a character is misplaced";
        batch->fault_at = parser.pos;
    }
}

void batch_done(Batch *batch)
{
    free(batch->tokens.items);
    free(batch->depths.items);
}
#endif
