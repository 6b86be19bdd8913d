/* Finds where a JSON string, number or list ends, sixteen bytes at a time. Each function gives NULL for a
 * value that is not valid, is unusual or is cut off. SCAN_PADDING NULs must follow the text. */
#pragma once

#include <countertop/base/number.h>
#include <countertop/base/vectors.h>

#include <ctype.h>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

/* A bit for each byte of a comparison's result. */
static inline uint32_t bits_of(Vector truths)
{
#ifdef __SSE2__
    return (uint32_t)_mm_movemask_epi8((__m128i)truths);
#else
    uint32_t bits = 0;
    for (size_t i = 0; i < VECTOR_BYTES; i += 8)
        bits |=
            (uint32_t)((load_word((const char *)&truths + i) & 0x8080808080808080U) * 0x0002040810204081U >>
                       56)
            << i;
    return bits;
#endif
}

/* From its backslash. */
static inline const char *skip_escape(const char *at)
{
    if (at[1] != 'u') return at[1] != '\0' && strchr("\"/\\bfnrt", at[1]) ? at + 2 : NULL;
    for (size_t i = 2; i < 6; i++)
        if (!isxdigit((unsigned char)at[i])) return NULL;
    return at + 6;
}

/* From after its opening quote, to its closing one. */
static inline const char *skip_string(const char *at, bool *has_escapes)
{
    while (at) {
        const Vector bytes = vector_at(at);
        const uint32_t stops = bits_of((bytes == '"') | (bytes == '\\') | (bytes == 0));
        if (stops == 0) {
            at += VECTOR_BYTES;
            continue;
        }
        at += (unsigned)__builtin_ctz(stops);
        if (*at == '"') break;
        *has_escapes = true;
        at = *at == '\\' ? skip_escape(at) : NULL;
    }
    return at;
}

/* Like jsmn, it only asks that a number start as one. */
static inline const char *skip_number(const char *at)
{
    if (!is_digit(at[0]) && (at[0] != '-' || !is_digit(at[1]))) return NULL;
    for (;;) {
        const Vector bytes = vector_at(at);
        const uint32_t stops = bits_of((bytes < '-') | (bytes > '9'));
        if (stops == 0) {
            at += VECTOR_BYTES;
            continue;
        }
        at += (unsigned)__builtin_ctz(stops);
        if (*at == ',' || ((*at | ' ') != 'e' && *at != '+')) return at;
        at++;
    }
}

/* From its opening bracket, to after the one that balances it. That is its end unless a string in it has a
 * lone bracket. */
static inline const char *guess_end_of_list(const char *at)
{
    for (int depth = 0;; at += VECTOR_BYTES) {
        const Vector bytes = vector_at(at);
        const uint32_t opening = bits_of(bytes == '[');
        for (uint32_t brackets = opening | bits_of(bytes == ']'); brackets != 0; brackets &= brackets - 1) {
            const int place = __builtin_ctz(brackets);
            depth += (int)(opening >> place & 1) * 2 - 1;
            if (depth == 0) return at + place + 1;
        }
        if (at[VECTOR_BYTES - 1] == '\0') return NULL;
    }
}
