#include "streaks.h"

enum { LANE_COUNT = 16 };

/* The compiler maps these to any processor's vectors. */
typedef signed char Lanes __attribute__((vector_size(LANE_COUNT)));

static inline Lanes load_lanes(const char *bytes)
{
    Lanes lanes;
    memcpy(&lanes, bytes, sizeof lanes);
    return lanes;
}

/* The first lane that is not zero, or LANE_COUNT. */
static inline size_t first_lane(Lanes lanes)
{
    const uint64_t low = load_word((const char *)&lanes);
    const uint64_t high = load_word((const char *)&lanes + 8);
    if (low) return (size_t)__builtin_ctzll(low) / 8;
    return high ? 8 + (size_t)__builtin_ctzll(high) / 8 : LANE_COUNT;
}

/* Moves `*at` past `expected`, if that is what stands there. */
static inline bool skip_expected(const char **at, const char *end, Span expected)
{
    static const Lanes mask[2] = {{-1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1}};
    if (expected.length > (size_t)(end - *at)) return false;
    Lanes difference = {0};
    size_t i = 0;
    for (; i + LANE_COUNT < expected.length; i += LANE_COUNT)
        difference |= load_lanes(*at + i) ^ load_lanes(expected.bytes + i);
    difference |= (load_lanes(*at + i) ^ load_lanes(expected.bytes + i)) &
                  load_lanes((const char *)mask + LANE_COUNT - (expected.length - i));
    if (first_lane(difference) < LANE_COUNT) return false;
    *at += expected.length;
    return true;
}

/* Moves `*at` past a field that holds no delimiter, quote or line end, and past any quotes around it. */
static inline bool skip_simple_field(const char **at, const char *end, char delimiter)
{
    const bool is_quoted = **at == '"';
    if (is_quoted) ++*at;
    for (size_t simple = LANE_COUNT; simple == LANE_COUNT && *at < end; *at += simple) {
        const Lanes lanes = load_lanes(*at);
        simple = first_lane(
            (Lanes)((lanes == (signed char)delimiter) | (lanes == '"') | (lanes == '\n') | (lanes == '\r')));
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
