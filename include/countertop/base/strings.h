/* Interned strings: equal strings are one pointer, which lives as long as the pool. Safe across threads. */
#pragma once

#include <countertop/base/text.h>

typedef struct StringPool StringPool;

StringPool *strings_new(void);
void strings_delete(StringPool *pool);

const char *strings_intern(StringPool *pool, Span span);
const char *strings_intern_text(StringPool *pool, const char *string);
/* `convert` is to_lower or to_upper. */
const char *strings_intern_in_case(StringPool *pool, Span text, char (*convert)(char));
const char *strings_printf(StringPool *pool, const char *format, ...) PRINTF_LIKE(2);
/* For text from a file: the result is UTF-8 without NUL bytes, whatever came in. */
const char *strings_intern_repaired(StringPool *pool, Span span);

/* The same, but NULL for no text. */
static inline const char *strings_intern_present(StringPool *pool, Span span)
{
    return span.length > 0 ? strings_intern_repaired(pool, span) : NULL;
}

/* Ids are small and dense, but follow thread timing: no result may depend on their order. */
static inline uint32_t string_id(const char *interned)
{
    uint32_t id;
    memcpy(&id, interned - sizeof id, sizeof id);
    return id;
}

/* The pool's strings by id, valid for every id that was handed out before this call. */
const char *const *strings_by_id(const StringPool *pool);
