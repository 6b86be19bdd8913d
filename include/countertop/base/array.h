/* Growable arrays of any type. A zeroed array is empty; free(array.items) disposes of it. */
#pragma once

#include <countertop/base/memory.h>

#include <stdint.h>

#define ARRAY(Type)      \
    struct {             \
        Type *items;     \
        size_t count;    \
        size_t capacity; \
    }

#define ARRAY_RESERVE(array, wanted) \
    ((array)->items = array_reserve((array)->items, &(array)->capacity, (wanted), sizeof *(array)->items))

#define ARRAY_PUSH(array, ...)                          \
    do {                                                \
        ARRAY_RESERVE(array, (array)->count + 1);       \
        (array)->items[(array)->count] = (__VA_ARGS__); \
        (array)->count++;                               \
    } while (false)

/* Past the last item. An empty array may have no items, and C allows no sum with a null pointer. */
#define ARRAY_END(array) ((array)->items ? (array)->items + (array)->count : NULL)

typedef ARRAY(uint32_t) IndexArray;
typedef ARRAY(const char *) NameArray;

static inline void *array_reserve(void *items, size_t *capacity, size_t wanted, size_t size)
{
    if (items && wanted <= *capacity) return items;
    *capacity = MAX(wanted, MAX(*capacity * 2, 8));
    return memory_resize(items, *capacity, size);
}

/* Compares pointers, so it is for interned names. */
static inline bool names_have(const NameArray *names, const char *name)
{
    for (size_t i = 0; i < names->count; i++)
        if (names->items[i] == name) return true;
    return false;
}
