/* Allocation that does not return failure: without memory the program says so and exits with status 1. */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdlib.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))

/* Call it once, before any thread starts. */
void memory_tune_allocator(void);
_Noreturn void memory_exhausted(void);
/* For after a call of the C library has failed: ends the program if memory was the cause. */
void memory_check_errno(void);

/* Uninitialised room for `count` items. Never NULL, even for none. */
void *memory_new(size_t count, size_t size) __attribute__((returns_nonnull, malloc));
void *memory_zeroed(size_t count, size_t size) __attribute__((returns_nonnull, malloc));
void *memory_resize(void *items, size_t count, size_t size) __attribute__((returns_nonnull));
void *memory_copy(const void *items, size_t count, size_t size) __attribute__((returns_nonnull, malloc));

/* The owners of an object that threads share. It starts at 1. */
typedef atomic_size_t References;

static inline void references_add(References *references)
{
    atomic_fetch_add_explicit(references, 1, memory_order_relaxed);
}

/* True when the last owner has left, and the caller must destroy the object. */
static inline bool references_drop(References *references)
{
    return atomic_fetch_sub_explicit(references, 1, memory_order_acq_rel) == 1;
}
