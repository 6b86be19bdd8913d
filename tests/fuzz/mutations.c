#include "mutations.h"

#include <countertop/base/hash.h>
#include <countertop/base/memory.h>

#if COUNTERTOP_WITH_SQLITE
#include <sqlite3.h>
#endif

static const char *const extremes[] = {"0",
                                       "1",
                                       "2",
                                       "-1",
                                       "0.5",
                                       "63",
                                       "64",
                                       "255",
                                       "1023",
                                       "1024",
                                       "4095",
                                       "65535",
                                       "65536",
                                       "2147483647",
                                       "2147483648",
                                       "4294967295",
                                       "4294967296",
                                       "4611686018427387904",
                                       "9223372036854775807",
                                       "-9223372036854775807",
                                       "-9223372036854775808",
                                       "18446744073709551615",
                                       "9e18",
                                       "-9e18",
                                       "1e30",
                                       "1e308",
                                       "-1e308",
                                       "1e-320",
                                       "1e999",
                                       "null",
                                       "''"};

static size_t draw(uint64_t *seed, size_t limit)
{
    *seed = hash_mix(*seed, 1);
    return (*seed >> 16) % limit;
}

#if COUNTERTOP_WITH_SQLITE
/* The caller frees it with sqlite3_free. */
static char *choose_change(sqlite3 *database, uint64_t *seed)
{
    static const char list[] = "SELECT t.name, c.name FROM sqlite_master t, pragma_table_info(t.name) c"
                               " WHERE t.type = 'table'";
    sqlite3_stmt *columns = NULL;
    sqlite3_prepare_v2(database, list, -1, &columns, NULL);
    const size_t kind = draw(seed, 8);
    const char *value = extremes[draw(seed, COUNT_OF(extremes))];
    char *change = NULL;
    for (size_t seen = 1; sqlite3_step(columns) == SQLITE_ROW; seen++) {
        if (draw(seed, seen) > 0) continue;
        const unsigned char *table = sqlite3_column_text(columns, 0);
        const unsigned char *column = sqlite3_column_text(columns, 1);
        sqlite3_free(change);
        change = kind == 0 ? sqlite3_mprintf("DELETE FROM \"%w\"", table)
                 : kind == 1
                     ? sqlite3_mprintf("INSERT INTO \"%w\" (\"%w\") VALUES (%s)", table, column, value)
                     : sqlite3_mprintf("UPDATE \"%w\" SET \"%w\" = %s WHERE rowid %% 3 != %d", table, column,
                                       value, (int)kind % 3);
    }
    sqlite3_finalize(columns);
    return change;
}

static bool mutate_database(Text *input, uint64_t seed)
{
    sqlite3 *database = NULL;
    sqlite3_open(":memory:", &database);
    sqlite3_int64 size = (sqlite3_int64)input->length;
    unsigned char *bytes = memcpy(sqlite3_malloc64(input->length), input->bytes, input->length);
    sqlite3_deserialize(database, "main", bytes, size, size,
                        SQLITE_DESERIALIZE_FREEONCLOSE | SQLITE_DESERIALIZE_RESIZEABLE);
    char *change = choose_change(database, &seed);
    const bool changed = change && sqlite3_exec(database, change, NULL, NULL, NULL) == SQLITE_OK;
    bytes = changed ? sqlite3_serialize(database, "main", &size, SQLITE_SERIALIZE_NOCOPY) : NULL;
    if (bytes) text_splice(input, 0, input->length, (Span){(const char *)bytes, (size_t)size});
    sqlite3_free(change);
    sqlite3_close(database);
    return bytes;
}
#endif

/* The run around `place` that has none of the `ends`. */
static Span run_at(const Text *input, size_t place, const char *ends)
{
    size_t end = place;
    while (place > 0 && !strchr(ends, input->bytes[place - 1])) place--;
    while (end < input->length && !strchr(ends, input->bytes[end])) end++;
    return (Span){input->bytes + place, end - place};
}

bool mutate(Text *input, uint64_t seed)
{
    static const char field_ends[] = " \t\r\n,;:|\"[](){}<>=#";
    if (input->length == 0) return false;
#if COUNTERTOP_WITH_SQLITE
    if (span_starts_with(text_span(input), "SQLite format")) return mutate_database(input, seed);
#endif
    size_t place = draw(&seed, input->length);
    const size_t kind = draw(&seed, 8);
    const char *ends = kind < 2 ? "\n" : field_ends;
    while (kind >= 4 && place < input->length && !is_digit(input->bytes[place])) place++;
    const Span old = run_at(input, place, ends);
    Text new = {0};
    if (kind == 0) text_printf(&new, "%.*s\n", (int)old.length, old.bytes);
    if (kind == 0 || kind == 2) text_append(&new, run_at(input, draw(&seed, input->length), ends));
    if (kind >= 4) text_add(&new, extremes[draw(&seed, COUNT_OF(extremes))]);
    const size_t start = (size_t)(old.bytes - input->bytes);
    text_splice(input, start, MIN(old.length + (kind == 1), input->length - start), text_span(&new));
    text_done(&new);
    return true;
}
