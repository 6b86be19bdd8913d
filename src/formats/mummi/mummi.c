/* The MuMMI format: makes a table of runs from the text of a results page, or from one of its tables. */
#include "mummi_page.h"

#include <countertop/io/format.h>
#include <countertop/model/sources.h>

#include <inttypes.h>

/* The table of runs, from the PAPI tables of a page. */

/* The first columns of the table, in their order. Other counters follow, then the unplaced values. */
static const char *const first_names[] = {"run",      "application", "system",       "processors",  "papiaid",
                                          "fk_apfid", "frequency",   "papi_tot_cyc", "papi_tot_ins"};

/* The kind, unit and meaning of a column that a header names. */
static Column mummi_column(const Engine *engine, const char *name)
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
                    (Column){standard_name(COLUMN_RUN), .type = COLUMN_TEXT, .searched = true,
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

/* The rows of the PAPI tables, in the page's order. */
static Table *mummi_runs_table(const Engine *engine, const MummiPage *page)
{
    ARRAY(Table *) parts = {0};
    for (size_t i = 0; i < page->tables.count; i++) {
        const MummiTable *table = &page->tables.items[i];
        if (!table->is_eamom && table->rows.count > 0) ARRAY_PUSH(&parts, build_part(engine, page, table));
    }
    Table *all = table_of_parts(parts.items, parts.count);
    Table *runs = in_order(all);
    table_release(all);
    for (size_t i = 0; i < parts.count; i++) table_release(parts.items[i]);
    free(parts.items);
    return runs;
}

/* Joins the E-AMOM rows to the runs on fk_apfid. Their counters are the PAPI row's divided by its cycles, so
 * only the columns that close them are new. */

static const char *const joined_names[] = {"nruntime", "power_sys", "power_cpu", "power_mem",
                                           "num_mpi",  "num_omppn", "eamomid"};

typedef enum Match { JOINED, UNMATCHED, REPEATED, SHIFTED, MATCH_COUNT } Match;

typedef struct Entry {
    const MummiTable *table;
    const MummiRow *row;
    Value id;
    Match match; /* of an E-AMOM row */
} Entry;

typedef ARRAY(Entry) Entries;

static Value value_of(const Entry *entry, const char *name)
{
    return mummi_placed(entry->table, entry->row, mummi_find_name(entry->table, span_of(name)));
}

static Entries list_entries(const MummiPage *page, bool of_eamom)
{
    Entries entries = {0};
    for (size_t i = 0; i < page->tables.count; i++) {
        const MummiTable *table = &page->tables.items[i];
        for (size_t row = 0; table->is_eamom == of_eamom && row < table->rows.count; row++) {
            Entry entry = {table, &table->rows.items[row], .match = UNMATCHED};
            entry.id = value_of(&entry, "fk_apfid");
            ARRAY_PUSH(&entries, entry);
        }
    }
    return entries;
}

static uint64_t hash_id(Value id)
{
    return hash_mix(0, (uint64_t)id.integer);
}

static uint32_t find_entry(const Entries *entries, const HashIndex *by_id, Value id)
{
    if (id.tag != VALUE_INTEGER) return NO_ROW;
    HashProbe probe = hash_probe(by_id, hash_id(id));
    for (uint32_t i = 0; hash_probe_next(&probe, &i);)
        if (entries->items[i].id.integer == id.integer) return i;
    return NO_ROW;
}

static HashIndex index_entries(Entries *entries)
{
    HashIndex by_id = {0};
    for (uint32_t i = 0; i < entries->count; i++) {
        Entry *entry = &entries->items[i];
        const uint32_t earlier = find_entry(entries, &by_id, entry->id);
        if (earlier != NO_ROW)
            entry->match = entries->items[earlier].match = REPEATED;
        else if (entry->id.tag == VALUE_INTEGER)
            hash_index_add(&by_id, hash_id(entry->id), i);
    }
    return by_id;
}

/* If a short row lost a closing cell too, such as power_mem, a counter has moved up into nruntime. */
static bool is_shifted(const Entry *eamom, const Entry *run)
{
    return mummi_is_short(eamom->table, eamom->row) &&
           mummi_unplaced_count(eamom->table, eamom->row) < mummi_unplaced_count(run->table, run->row);
}

/* For each run its E-AMOM row, or NO_ROW. The caller frees the map. */
static uint32_t *match_runs(const MummiPage *page, Entries *eamom)
{
    const Entries runs = list_entries(page, false);
    HashIndex by_id = index_entries(eamom);
    uint32_t *map = memory_new(runs.count, sizeof *map);
    for (size_t i = 0; i < runs.count; i++) {
        map[i] = find_entry(eamom, &by_id, runs.items[i].id);
        if (map[i] == NO_ROW) continue;
        Entry *entry = &eamom->items[map[i]];
        if (entry->match == UNMATCHED) entry->match = is_shifted(entry, &runs.items[i]) ? SHIFTED : JOINED;
        if (entry->match != JOINED) map[i] = NO_ROW;
    }
    hash_index_done(&by_id);
    free(runs.items);
    return map;
}

static void tell_of_unused(const Input *input, const Entries *eamom)
{
    static const char *const causes[] = {
        [UNMATCHED] = "no PAPI row has its fk_apfid",
        [REPEATED] = "another E-AMOM row has the same fk_apfid",
        [SHIFTED] = "it has fewer values than its PAPI row calls for, so runtime and power cannot be placed",
    };
    Tally tallies[MATCH_COUNT] = {{0}};
    for (size_t i = 0; i < eamom->count; i++) {
        const Entry *entry = &eamom->items[i];
        if (tallies[entry->match].count++ > 0) continue;
        tallies[entry->match] = (Tally){input->path, causes[entry->match], 0, 1, entry->row->line};
    }
    for (size_t match = UNMATCHED; match < MATCH_COUNT; match++)
        if (tallies[match].count > 0)
            notices_tally(input->notices, tallies[match], "the E-AMOM row is not used: %s", causes[match]);
}

static Table *eamom_table(const Engine *engine, const Entries *eamom)
{
    Table *table = table_new(eamom->count);
    for (size_t i = 0; i < COUNT_OF(joined_names); i++) {
        Block *values = block_new(eamom->count);
        for (size_t row = 0; row < eamom->count; row++)
            block_set(values, row, value_of(&eamom->items[row], joined_names[i]));
        if (block_is_all(values, VALUE_MISSING))
            block_release(values);
        else
            table_add_block(table, mummi_column(engine, joined_names[i]), values);
    }
    return table;
}

/* Takes over the map. */
static void add_gathered(Table *runs, const Table *other, uint32_t *map)
{
    ColumnSource *source = gathered_source_new(runs->row_count);
    const uint32_t *rows = gathered_source_adopt_map(source, map);
    for (size_t i = 0; i < other->columns.count; i++)
        table_add(runs, gathered_source_add(source, other->columns.items[i], rows));
    source_release(source);
}

static bool multiply(Task *task, void *context, size_t first_row, Block *const *inputs, Block *output)
{
    (void)task, (void)context, (void)first_row;
    for (size_t row = 0; row < output->rows; row++)
        block_set(output, row, value_multiply(block_get(inputs[0], row), block_get(inputs[1], row)));
    return true;
}

static void add_product(Table *runs, Column product, const char *left, const char *right)
{
    const Column *first = table_find(runs, left);
    const Column *second = table_find(runs, right);
    if (!first || !second) return;
    const Column factors[] = {*first, *second};
    table_add_computed(runs, product, &(Computation){factors, COUNT_OF(factors), multiply});
}

/* Adds what the E-AMOM tables say of the runs, if the page has any. */
static void mummi_join_eamom(const Input *input, const MummiPage *page, Table *runs)
{
    Entries eamom = list_entries(page, true);
    if (eamom.count == 0) return;
    Table *other = eamom_table(input->engine, &eamom);
    add_gathered(runs, other, match_runs(page, &eamom));
    tell_of_unused(input, &eamom);
    table_release(other);
    free(eamom.items);
    Column runtime = mummi_column(input->engine, standard_name(COLUMN_RUNTIME));
    runtime.meaning = "nruntime * papi_tot_cyc, in seconds";
    add_product(runs, runtime, "nruntime", "papi_tot_cyc");
    Column energy = mummi_column(input->engine, "energy_j");
    energy.meaning =
        "The energy of one node, and not of the job: power_sys * runtime_s, in joules if power is "
        "in watts";
    /* Rows do not name their node, so a sum would count a shared node's meter several times. */
    if (page->shares_nodes) energy.kind = KIND_LEVEL;
    add_product(runs, energy, "power_sys", standard_name(COLUMN_RUNTIME));
}

/* The first title of the runs, and how many others follow. NULL if there is none. */
static const char *describe(StringPool *strings, const MummiPage *page)
{
    MummiTitle first = {0};
    MummiTitle latest = {0};
    size_t titles = 0;
    for (size_t i = 0; i < page->tables.count; i++) {
        const MummiTable *table = &page->tables.items[i];
        if (table->is_eamom || table->rows.count == 0 || mummi_same_title(table->title, latest)) continue;
        latest = table->title;
        if (titles++ == 0) first = latest;
    }
    if (titles == 0) return NULL;
    const char *title = strings_printf(strings, "%s · %s · %" PRIu64 " %s", first.application, first.system,
                                       first.processors, first.processors == 1 ? "processor" : "processors");
    return titles == 1 ? title : strings_printf(strings, "%s, and %zu more", title, titles - 1);
}

static void publish(const Input *input, const MummiPage *page)
{
    StringPool *strings = input->engine->strings;
    Profile *profile = profile_new(input->name, input->path, input->notices);
    profile->description = describe(strings, page);
    profile->value_choices = mummi_value_choices(input, page);
    profile->rows_left_out = page->rows_left_out;
    profile->tables[SUBJECT_RUNS] = mummi_runs_table(input->engine, page);
    mummi_join_eamom(input, page, profile->tables[SUBJECT_RUNS]);
    input->publish(input, profile);
}

static bool read_page(const Input *input, Task *task)
{
    MummiPage page = {0};
    const bool done = mummi_find_tables(input, task, &page) && mummi_parse_rows(input, task, &page) &&
                      mummi_name_values(input, &task->error, &page);
    if (done) publish(input, &page);
    mummi_page_done(&page);
    return done;
}

/* Our own export has the same names, after a first column of text. */
static bool recognises(const Input *input)
{
    const bool is_export = span_starts_with(input->head, "run,") || span_starts_with(input->head, "run\t");
    return mummi_has_header(input->head) && !(is_export && span_contains(input->head, "#"));
}

const Format mummi_format = {"MuMMI page", recognises, read_page, .is_previewed = true};
