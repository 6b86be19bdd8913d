/* Turns the members of a JSON array or object into checked tokens. The only user of jsmn, and so the judge of
 * what is valid. */
#pragma once

#include <countertop/base/array.h>
#include <countertop/base/text.h>

#define JSMN_HEADER
#define JSMN_PARENT_LINKS
#include <jsmn.h>

enum { DEEPEST = 64, NONE = -1 };

/* The tokens of some members. Those before `sound` have no fault. */
typedef struct Batch {
    const char *text; /* from which their positions count */
    bool is_of_object;
    ARRAY(jsmntok_t) tokens;
    ARRAY(uint8_t) depths; /* how many containers lie around each */
    int count;
    int sound;
    const char *fault; /* that ends the batch; NULL if the window, the tokens or the container did */
    size_t fault_at;
    bool is_full; /* there was no room for more tokens */
} Batch;

typedef enum Extent {
    SOME_TOKENS,  /* as many as stay in the processor's cache */
    FIRST_MEMBER, /* as many, and more if the first member needs them */
    ONE_MEMBER,   /* few more than the first member needs */
} Extent;

/* The text starts with a member of a container at that depth. */
void tokenise(Batch *batch, Span text, bool is_of_object, size_t depth, Extent extent);
void batch_done(Batch *batch);

static inline bool is_container(const jsmntok_t *token)
{
    return token->type == JSMN_OBJECT || token->type == JSMN_ARRAY;
}

/* With the quotes of a string, like the next. */
static inline int start_of(const jsmntok_t *token)
{
    return token->start - (token->type == JSMN_STRING);
}

static inline int end_of(const jsmntok_t *token)
{
    return token->end + (token->type == JSMN_STRING);
}

static inline Span text_of(const Batch *batch, const jsmntok_t *token)
{
    return (Span){batch->text + token->start, (size_t)(token->end - token->start)};
}

/* The token after a value and all that it holds. */
static inline const jsmntok_t *skip_value(const Batch *batch, const jsmntok_t *value)
{
    const jsmntok_t *next = value + 1;
    while (next < batch->tokens.items + batch->count && next->start < value->end) next++;
    return next;
}

static inline bool is_whole(const Batch *batch, const jsmntok_t *value)
{
    return value->end != NONE && skip_value(batch, value) <= batch->tokens.items + batch->sound;
}
