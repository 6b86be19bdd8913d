/* The table of runs, from the PAPI tables of a page. */
#include "mummi.h"

#include <countertop/model/sources.h>

/* The first columns of the table, in their order. Other counters follow, then the unplaced values. */
static const char *const first_names[] = {"run",      "application", "system",       "processors",  "papiaid",
                                          "fk_apfid", "frequency",   "papi_tot_cyc", "papi_tot_ins"};

Column mummi_column(const Engine *engine, const char *name)
{
    Column column = {name, .kind = KIND_COUNT, .is_counter = true,
                     .meaning = preset_meaning(engine->schema, name)};
    schema_describe(engine->schema, VOCABULARY_CPU, &column);
    return column;
}

static void add_constant(Table *part, Column column, Value value)
{
    Block *block = block_new(part->row_count);
    for (size_t row = 0; row < part->row_count; row++) block_set(block, row, value);
    table_add_block(part, column, block);
}

static void add_identity(Table *part, StringPool *strings, MummiTitle title, size_t runs_before)
{
    Block *runs = block_new(part->row_count);
    for (size_t row = 0; row < part->row_count; row++) {
        const size_t number = runs_before + row + 1;
        block_set(runs, row,
                  value_text(title.application ? strings_printf(strings, "%s #%zu", title.application, number)
                                               : strings_printf(strings, "#%zu", number)));
    }
    table_add_block(part,
                    (Column){"run", .type = COLUMN_TEXT, .searched = true,
                             .meaning = "The number is the row's position in the file, and not a rank."},
                    runs);
    if (!title.application) return;
    add_constant(part, (Column){"application", .type = COLUMN_TEXT, .searched = true},
                 value_text(title.application));
    add_constant(part, (Column){"system", .type = COLUMN_TEXT, .searched = true}, value_text(title.system));
    add_constant(part, (Column){"processors", .unit = UNIT_LABEL}, value_integer(title.processors));
}

/* Takes over the block, and drops a column that is empty everywhere. */
static void add_values(Table *part, StringPool *strings, Column column, Block *values)
{
    if (block_is_all(values, VALUE_MISSING)) {
        block_release(values);
        return;
    }
    if (table_find(part, column.name)) column.name = strings_printf(strings, "%s_in_file", column.name);
    table_add_block(part, column, values);
}

static void add_named(Table *part, const Engine *engine, const MummiTable *table, size_t name)
{
    StringPool *strings = engine->strings;
    size_t position = 0;
    while (position < table->user_names.count && table->user_names.items[position] != name) position++;
    const bool by_user = position < table->user_names.count;
    Block *values = block_new(part->row_count);
    for (size_t i = 0; i < part->row_count; i++) {
        const MummiRow *row = &table->rows.items[i];
        const bool is_unplaced = by_user && mummi_is_short(table, row);
        block_set(values, i,
                  is_unplaced ? mummi_unplaced(table, row, position) : mummi_placed(table, row, name));
    }
    Column column = mummi_column(engine, table->names.items[name]);
    column.unconfirmed = by_user;
    if (by_user)
        column.meaning =
            strings_printf(strings,
                           "%s%sUnplaced value %zu, named by the user with --name-values. The file does not "
                           "confirm the name.",
                           column.meaning ? column.meaning : "", column.meaning ? " " : "", position + 1);
    add_values(part, strings, column, values);
}

static void add_unplaced(Table *part, StringPool *strings, const MummiTable *table, size_t position)
{
    Block *values = block_new(part->row_count);
    for (size_t i = 0; i < part->row_count; i++)
        block_set(values, i, mummi_unplaced(table, &table->rows.items[i], position));
    const Column column = {
        strings_printf(strings, "unplaced_%zu", position + 1), .kind = KIND_COUNT, .is_counter = true,
        .meaning =
            "The row lost its empty cells, so the file does not say which counter this is, nor that it "
            "is the same one in every row. --name-values names it."};
    add_values(part, strings, column, values);
}

/* Runs are numbered through all the tables of one application. */
static Table *build_part(const Engine *engine, const MummiPage *page, const MummiTable *table)
{
    StringPool *strings = engine->strings;
    size_t runs_before = 0;
    for (const MummiTable *earlier = page->tables.items; earlier < table; earlier++)
        if (!earlier->is_eamom && earlier->title.application == table->title.application)
            runs_before += earlier->rows.count;
    Table *part = table_new(table->rows.count);
    add_identity(part, strings, table->title, runs_before);
    for (size_t name = 0; name < table->names.count; name++) add_named(part, engine, table, name);
    for (size_t position = 0; position < table->user_names.count; position++)
        if (table->user_names.items[position] == NO_INDEX) add_unplaced(part, strings, table, position);
    return part;
}

static size_t place_of(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(first_names); i++)
        if (strcmp(name, first_names[i]) == 0) return i;
    return COUNT_OF(first_names) + span_starts_with(span_of(name), "unplaced_");
}

static Table *in_order(const Table *table)
{
    Table *ordered = table_new(table->row_count);
    for (size_t place = 0; ordered->columns.count < table->columns.count; place++)
        for (size_t i = 0; i < table->columns.count; i++)
            if (place_of(table->columns.items[i].name) == place) table_add(ordered, table->columns.items[i]);
    return ordered;
}

Table *mummi_runs_table(const Engine *engine, const MummiPage *page)
{
    ARRAY(Table *) parts = {0};
    for (size_t i = 0; i < page->tables.count; i++) {
        const MummiTable *table = &page->tables.items[i];
        if (!table->is_eamom && table->rows.count > 0) ARRAY_PUSH(&parts, build_part(engine, page, table));
    }
    Table *all =
        parts.count == 1 ? table_retain(parts.items[0]) : table_concatenate(parts.items, parts.count);
    Table *runs = in_order(all);
    table_release(all);
    for (size_t i = 0; i < parts.count; i++) table_release(parts.items[i]);
    free(parts.items);
    return runs;
}
