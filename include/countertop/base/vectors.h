/* Vector instructions, for any processor. */
#pragma once

#include <string.h> /* which also tells whether the C library is glibc */

enum { VECTOR_BYTES = 16 };

typedef signed char Vector __attribute__((vector_size(VECTOR_BYTES)));

static inline Vector vector_at(const char *bytes)
{
    Vector vector;
    memcpy(&vector, bytes, sizeof vector);
    return vector;
}

/* For a function whose loops the compiler turns into vector instructions. On x86 it is compiled twice, and
 * glibc's loader picks the wider version where the processor has AVX2. */
#if defined(__x86_64__) && defined(__GLIBC__) && !defined(__clang__) && !defined(__SANITIZE_THREAD__)
#define VECTORISED __attribute__((target_clones("avx2", "default")))
#else
#define VECTORISED
#endif
