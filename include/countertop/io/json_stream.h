/* Reads JSON of any size in one pass, and hands over the records that a format asks for.
 *
 * A path is steps joined by dots: a key, "[]" for each element of an array, or a star with an optional ending
 * ("*_api") for any such key that no other path spells out. Whatever no path leads to is skipped. */
#pragma once

#include <countertop/io/format.h>

typedef enum JsonType {
    JSON_WHOLE, /* an integer that fits 64 bits */
    JSON_NUMBER,
    JSON_TEXT,
    JSON_ANY,  /* as text: a string's contents, or else the value as it is spelled */
    JSON_LIST, /* the same, but an array also gives what json_intern_list does, in place of a number */
} JsonType;

typedef struct JsonField {
    const char *path; /* from its record, without "[]"; "" for the record itself; NULL for none */
    JsonType type;    /* anything else but null is an error */
} JsonField;

/* Zeroed where a field is absent or null. */
typedef struct JsonValue {
    Value number;
    Span text; /* valid during the call, and padded for number_parse_digits */
} JsonValue;

typedef struct JsonRecord {
    const char *path; /* from the root */
    const JsonField *fields;
    size_t field_count;
    /* Called at the record's end, and so after that of any record within it, with a value for each field. */
    void (*take)(void *context, const JsonValue *values);
    /* In place of `take`, for the elements of an array that can do without some. One that is not valid JSON,
     * or that `sift` gives false for, is reported to `lose`. Only these may have arrays and objects as
     * JSON_ANY. */
    bool (*sift)(void *context, const JsonValue *values);
    void (*lose)(void *context, uint64_t line);
} JsonRecord;

/* Whether an object starts on one of the first lines, and has this key near its start. */
bool json_has_key(const Input *input, const char *key);
/* Whether the text starts like an array of objects. */
bool json_opens_array(Span text);
/* An array's text without the spaces between its values. NULL for any other text. */
const char *json_intern_list(StringPool *strings, Span list);
/* Uses up the input (see bytes_read_once). No two records or fields may have the same path. */
bool json_read(const Input *input, Task *task, const JsonRecord *records, size_t count, void *context);

/* A number or a string, as it is spelled. Valid during the call. */
typedef struct JsonScalar {
    const Span *keys; /* that lead to it from the root, with "[]" for an array */
    size_t depth;
    Span text;
    uint64_t line;
} JsonScalar;

/* Gives NULL, or what is wrong, in words that follow "the value". */
typedef const char *(*JsonVisitor)(void *context, const JsonScalar *scalar);

/* A document that was taken out of a log. */
typedef struct JsonExcerpt {
    Span text;
    uint64_t line; /* on which it starts */
} JsonExcerpt;

/* Like json_read, for a file whose keys are data. With an excerpt, it reads that in place of the input. */
bool json_read_scalars(const Input *input, Task *task, const JsonExcerpt *excerpt, JsonVisitor visit,
                       void *context);
