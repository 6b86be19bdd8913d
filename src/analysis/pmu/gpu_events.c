#include <countertop/analysis/pmu/gpu_events.h>

#include <countertop/base/number.h>
#include <countertop/model/catalog_text.h>
#include <countertop/model/table_builder.h>

enum { EVENTS_VERSION = 1 };

extern const char built_in_gpu_events[];

enum { EVENT, COUNTERS, CODES, GROUPS, BLOCK, LIMIT, SPELLING, TAKES, FIELD_COUNT };

typedef struct Reader {
    StringPool *strings;
    Span wanted; /* architectures, between spaces; empty until the catalog names them, if all are wanted */
    bool is_known;
    const char *block;
    TableBuilder rows;
} Reader;

static size_t count_among(Span words, const char *others)
{
    size_t count = 0;
    for (Span word; span_next_word(&words, &word);) count += span_is_among(word, others);
    return count;
}

static bool are_all_among(Span words, const char *others)
{
    for (Span word; span_next_word(&words, &word);)
        if (!span_is_among(word, others)) return false;
    return true;
}

/* `spelling` may be NULL. */
static void add_row(Reader *reader, const char *event, const char *spelling, const char *takes)
{
    const size_t row = reader->rows.row_count++;
    builder_set(&reader->rows, EVENT, row, value_text(event));
    builder_set(&reader->rows, BLOCK, row, value_text(reader->block));
    if (spelling) builder_set(&reader->rows, SPELLING, row, value_text(spelling));
    builder_set(&reader->rows, TAKES, row, value_text(takes));
}

static bool read_counters(Reader *reader, const CatalogEntry *entry, Error *error)
{
    Span rest = entry->text;
    for (Span word; span_next_word(&rest, &word);) {
        const char *name = strings_intern(reader->strings, word);
        if (entry_has(entry, "raw")) {
            add_row(reader, name, NULL, name);
        } else if (entry_has(entry, "summed")) {
            add_row(reader, strings_printf(reader->strings, "%s_sum", name), NULL, name);
        } else if (entry_has(entry, "channels")) {
            add_row(reader, strings_printf(reader->strings, "%s[*]", name), name, name);
        } else if (entry_has(entry, "derived")) {
            add_row(reader, name, NULL, strings_intern(reader->strings, span_trim(rest)));
            break;
        } else {
            return error_usage(error, "a block has no such line");
        }
    }
    return true;
}

static bool read_block(Reader *reader, CatalogEntry *entry, Error *error)
{
    reader->block = entry_text(entry);
    const size_t first_row = reader->rows.row_count;
    uint64_t least = UINT64_MAX;
    bool is_for_any = true;
    bool is_for_all = true;
    while (entry_next_line(entry)) {
        if (entry_has(entry, "on")) {
            is_for_any = count_among(reader->wanted, entry_text(entry)) > 0;
            is_for_all = are_all_among(reader->wanted, entry_text(entry));
        } else if (entry_has(entry, "limit")) {
            uint64_t limit = 0;
            if (!number_parse_in_base(entry->text, 10, &limit))
                return error_usage(error, "a limit is a number");
            if (is_for_any) least = MIN(least, limit);
        } else if (is_for_all && !read_counters(reader, entry, error)) {
            return false;
        }
    }
    for (size_t row = first_row; row < reader->rows.row_count; row++)
        builder_set(&reader->rows, LIMIT, row, value_integer(least));
    return true;
}

static bool read_entry(void *context, CatalogEntry *entry, Error *error)
{
    Reader *reader = context;
    if (entry_has(entry, "block")) return read_block(reader, entry, error);
    if (reader->wanted.length == 0) reader->wanted = span_of(entry_text(entry));
    reader->is_known = are_all_among(reader->wanted, entry_text(entry));
    return true;
}

Table *gpu_events_table(const Engine *engine, const char *architecture)
{
    static const CatalogForm form = {"events", EVENTS_VERSION, "architectures block", read_entry};
    Column columns[FIELD_COUNT] = {
        [EVENT] = standard_column(COLUMN_EVENT),       [COUNTERS] = standard_column(COLUMN_COUNTERS),
        [CODES] = {"codes", .type = COLUMN_TEXT},      [GROUPS] = standard_column(COLUMN_GROUPS),
        [BLOCK] = standard_column(COLUMN_EVENT_UNIT),  [LIMIT] = standard_column(COLUMN_UNIT_COUNTERS),
        [SPELLING] = standard_column(COLUMN_SPELLING), [TAKES] = standard_column(COLUMN_TAKES),
    };
    Reader reader = {engine->strings, span_of(architecture ? architecture : "")};
    for (size_t i = 0; i < FIELD_COUNT; i++)
        builder_add_column(&reader.rows, columns[i].name, columns[i].type);
    catalog_text_read(&form, &reader, engine->strings, (CatalogFile){"amd.txt", built_in_gpu_events}, NULL);
    Table *table = reader.is_known ? table_new(reader.rows.row_count) : NULL;
    ColumnSource *source = builder_share(&reader.rows, reader.rows.row_count);
    for (uint32_t i = 0; table && i < FIELD_COUNT; i++) {
        columns[i].source = source;
        columns[i].field = i;
        table_add(table, columns[i]);
    }
    source_release(source);
    builder_done(&reader.rows);
    return table;
}
