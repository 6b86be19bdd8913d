#include "streaks.h"

#include <countertop/base/vectors.h>

/* The first byte that is not zero, or VECTOR_BYTES. */
static inline size_t first_set(Vector vector)
{
    const uint64_t low = load_word((const char *)&vector);
    const uint64_t high = load_word((const char *)&vector + 8);
    if (low) return (size_t)__builtin_ctzll(low) / 8;
    return high ? 8 + (size_t)__builtin_ctzll(high) / 8 : VECTOR_BYTES;
}

/* Moves `*at` past `expected`, if that is what stands there. */
static inline bool skip_expected(const char **at, const char *end, Span expected)
{
    static const Vector mask[2] = {{-1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1}};
    if (expected.length > (size_t)(end - *at)) return false;
    Vector difference = {0};
    size_t i = 0;
    for (; i + VECTOR_BYTES < expected.length; i += VECTOR_BYTES)
        difference |= vector_at(*at + i) ^ vector_at(expected.bytes + i);
    difference |= (vector_at(*at + i) ^ vector_at(expected.bytes + i)) &
                  vector_at((const char *)mask + VECTOR_BYTES - (expected.length - i));
    if (first_set(difference) < VECTOR_BYTES) return false;
    *at += expected.length;
    return true;
}

/* Moves `*at` past a field that holds no delimiter, quote or line end, and past any quotes around it. */
static inline bool skip_simple_field(const char **at, const char *end, char delimiter)
{
    const bool is_quoted = **at == '"';
    if (is_quoted) ++*at;
    for (size_t simple = VECTOR_BYTES; simple == VECTOR_BYTES && *at < end; *at += simple) {
        const Vector vector = vector_at(*at);
        simple = first_set((Vector)((vector == (signed char)delimiter) | (vector == '"') | (vector == '\n') |
                                    (vector == '\r')));
    }
    return *at < end && (!is_quoted || *(*at)++ == '"');
}

void streak_begin(Streak *streak, const Record *record, uint32_t field)
{
    Span extents[2];
    record_locate(record, (uint32_t[]){field, field + 1}, 2, extents);
    const Span all = record->separators->record;
    streak->before = span_between(all.bytes, extents[0].bytes);
    streak->after = span_between(extents[1].bytes + extents[1].length, all.bytes + all.length + 1);
    streak->count = 0;
}

/* Reads the name that starts `rest` by scanning. */
static inline bool guess_anew(NameGuess *guess, FieldType type, Separators *separators, CellReader *cells,
                              Span rest)
{
    if (!separators->find(separators, rest) || separators->field_count < 2) return false;
    const Record tail = {.separators = separators};
    Span extent = {0};
    record_locate(&tail, &(uint32_t){0}, 1, &extent);
    *guess = (NameGuess){{extent.bytes, extent.length + 1},
                         cell_read_text(cells, type, record_content(&tail, extent))->code};
    return true;
}

size_t streak_take(Streak *streak, RecordReader *reader, CellReader *cells, size_t limit, StreakRows rows)
{
    const Span before = streak->before;
    const Span after = streak->after;
    const char *text = reader->text.bytes;
    const char *end = text + reader->text.length;
    const char delimiter = reader->dialect.delimiter;
    size_t position = reader->position;
    size_t count = 0;
    for (; count < rows.room && position < limit; count++) {
        const char *at = text + position;
        if (before.length > (size_t)(end - at) || memcmp(at, before.bytes, before.length) != 0) break;
        at += before.length;
        NameGuess *guess = &streak->guesses[(streak->count + count) % GUESS_COUNT];
        if (guess->written.length == 0 || !skip_expected(&at, end, guess->written)) {
            if (!guess_anew(guess, streak->type, &reader->separators, cells, span_between(at, end))) break;
            at += guess->written.length;
        }
        if (!skip_simple_field(&at, end, delimiter) || !skip_expected(&at, end, after)) break;
        rows.starts[count] = (int64_t)position;
        rows.names[count] = guess->code;
        position = (size_t)(at - text);
    }
    reader->position = position;
    streak->count += count;
    return count;
}
