/* The part of a JSON document that is in memory, and where it lies in its file. */
#pragma once

#include "json_chunks.h"

enum { LONGEST_VALUE_MIB = 16 };

typedef struct Window {
    const Input *input;
    Task *task;
    char *bytes; /* as in a Chunk */
    size_t length;
    Buffer buffer;      /* holds the bytes */
    Buffer spare;       /* for an exchange with another thread */
    size_t at;          /* what precedes this is used up */
    uint64_t offset;    /* of the bytes in the input */
    size_t counted;     /* how far lines were counted */
    uint64_t line;      /* there */
    uint64_t last_line; /* at the end of the bytes */
    bool has_end;       /* of the input */
    bool is_excerpt;    /* it has the whole document, and its offset is not known */
    Shapes *shapes;     /* NULL where no records are read */
    Ahead *ahead;       /* NULL unless other threads read on */
    Place place;        /* in which those should expect elements */
    Run run;            /* that one of them found in the latest chunk */
} Window;

/* `excerpt` may be NULL. */
Window window_open(const Input *input, Task *task, const JsonExcerpt *excerpt);
void window_done(Window *window);

/* What is not used up. */
static inline Span window_rest(const Window *window)
{
    return (Span){window->bytes + window->at, window->length - window->at};
}

/* Drops what is used up and reads on, so positions change. */
bool window_extend(Window *window);
/* Moves `at` to the next byte that is no space, or to the NUL at the input's end. */
bool window_skip_space(Window *window);
/* From within a damaged element of an array of objects, moves `at` to the comma before the next or to the
 * array's closing bracket, or else to the input's end. */
bool window_skip_element(Window *window);

uint64_t window_line(Window *window, size_t position);
/* Sets the task's error, and gives false. */
bool window_fail(Window *window, size_t position, const char *subject, const char *fault);
