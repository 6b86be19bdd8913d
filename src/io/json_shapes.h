/* A profiler writes millions of elements in a few dozen shapes. A shape is an object's text with holes in
 * place of its strings, numbers and lists. It is learned from the tokens of one element. Later elements are
 * only compared with it, and since any valid value may fill a hole, those that match are valid too. */
#pragma once

#include "json_paths.h"

/* Where the elements of an array lie in the document. */
typedef struct Place {
    const Node *element; /* NULL if they are skipped */
    size_t depth;        /* how many containers lie around them */
} Place;

static inline bool places_are_equal(Place a, Place b)
{
    return a.element == b.element && a.depth == b.depth;
}

typedef enum MarkKind {
    MARK_TEXT,
    MARK_ESCAPED, /* text that has escapes */
    MARK_LIST,    /* an array of the type JSON_LIST */
    MARK_INTEGER,
    MARK_REAL,
    MARK_SPELLED, /* any other number */
    MARK_RECORD,  /* the end of a record within an element */
    MARK_ELEMENT, /* the end of an element, with its text */
} MarkKind;

/* A field's value, or the end of a record. */
typedef struct Mark {
    uint16_t node; /* its number */
    uint16_t kind;
    uint32_t length;
    union {
        struct {
            uint32_t start; /* from that of the run */
            uint32_t list;  /* a string id */
        };
        int64_t integer;
        double real;
    };
} Mark;

static inline Span mark_text(const Mark *mark, const char *run)
{
    return (Span){run + mark->start, mark->length};
}

/* Consecutive elements that have matched. It ends where a further one starts. */
typedef struct Run {
    Place place;
    uint64_t offset; /* in the input */
    size_t length;
    ARRAY(Mark) marks;
} Run;

/* Those that one thread has learned. */
typedef struct Shapes Shapes;

Shapes *shapes_new(StringPool *strings);
void shapes_delete(Shapes *shapes);

/* Sets the length and the marks of a run that has its place, from the elements at the text's start that begin
 * before `limit`. SCAN_PADDING NULs must follow the text. */
void shapes_match(Shapes *shapes, Span text, size_t limit, Run *run);
/* The same for text that starts anywhere, at the run's offset. It moves the offset to what seems to be the
 * start of an element, which only the text before can confirm. */
void shapes_guess(Shapes *shapes, Span text, Run *run);
