#include <countertop/base/memory.h>

#include <countertop/base/drafts.h>

#include <errno.h>
#include <malloc.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

void memory_exhausted(void)
{
    drafts_abandon();
    fputs("countertop: out of memory (--memory and --threads lower what it takes)\n", stderr);
    quick_exit(EXIT_FAILURE);
}

void memory_check_errno(void)
{
    if (errno == ENOMEM) memory_exhausted();
}

void *memory_resize(void *items, size_t count, size_t size)
{
    size_t bytes = 0;
    if (__builtin_mul_overflow(count, size, &bytes)) memory_exhausted();
    void *resized = realloc(items, MAX(bytes, 1));
    if (!resized) memory_exhausted();
    return resized;
}

void *memory_new(size_t count, size_t size)
{
    return memory_resize(NULL, count, size);
}

void *memory_zeroed(size_t count, size_t size)
{
    void *items = calloc(MAX(count, 1), MAX(size, 1));
    if (!items) memory_exhausted();
    return items;
}

void *memory_copy(const void *items, size_t count, size_t size)
{
    void *copy = memory_new(count, size);
    if (count > 0) memcpy(copy, items, count * size);
    return copy;
}

/* Blocks are freed and allocated again at a great rate. Left to itself, glibc would hand their pages back to
 * the kernel each time, and fault them in again. */
void memory_tune_allocator(void)
{
#ifdef __GLIBC__
    mallopt(M_TRIM_THRESHOLD, 32 << 20);
    mallopt(M_MMAP_THRESHOLD, 4 << 20);
    mallopt(M_TOP_PAD, 1 << 20);
#endif
}
