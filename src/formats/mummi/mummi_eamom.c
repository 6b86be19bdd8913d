/* Joins the E-AMOM rows to the runs on fk_apfid. Their counters are the PAPI row's divided by its cycles, so
 * only the columns that close them are new. */
#include "mummi.h"

#include <countertop/model/sources.h>

static const char *const joined_names[] = {"nruntime", "power_sys", "power_cpu", "power_mem",
                                           "num_mpi",  "num_omppn", "eamomid"};

typedef enum Outcome { JOINED, UNMATCHED, REPEATED, SHIFTED, OUTCOME_COUNT } Outcome;

typedef struct Entry {
    const MummiTable *table;
    const MummiRow *row;
    Value id;
    Outcome outcome; /* of an E-AMOM row */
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
            Entry entry = {table, &table->rows.items[row], .outcome = UNMATCHED};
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
            entry->outcome = entries->items[earlier].outcome = REPEATED;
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
        if (entry->outcome == UNMATCHED)
            entry->outcome = is_shifted(entry, &runs.items[i]) ? SHIFTED : JOINED;
        if (entry->outcome != JOINED) map[i] = NO_ROW;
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
    Tally tallies[OUTCOME_COUNT] = {{0}};
    for (size_t i = 0; i < eamom->count; i++) {
        const Entry *entry = &eamom->items[i];
        if (tallies[entry->outcome].count++ > 0) continue;
        tallies[entry->outcome] = (Tally){input->path, causes[entry->outcome], 0, 1, entry->row->line};
    }
    for (size_t outcome = UNMATCHED; outcome < OUTCOME_COUNT; outcome++)
        if (tallies[outcome].count > 0)
            notices_tally(input->notices, tallies[outcome], "the E-AMOM row is not used: %s",
                          causes[outcome]);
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

void mummi_join_eamom(const Input *input, const MummiPage *page, Table *runs)
{
    Entries eamom = list_entries(page, true);
    if (eamom.count == 0) return;
    Table *other = eamom_table(input->engine, &eamom);
    add_gathered(runs, other, match_runs(page, &eamom));
    tell_of_unused(input, &eamom);
    table_release(other);
    free(eamom.items);
    Column runtime = mummi_column(input->engine, "runtime_s");
    runtime.meaning = "nruntime * papi_tot_cyc, in seconds";
    add_product(runs, runtime, "nruntime", "papi_tot_cyc");
    Column energy = mummi_column(input->engine, "energy_j");
    energy.meaning =
        "The energy of one node, and not of the job: power_sys * runtime_s, in joules if power is "
        "in watts";
    /* Rows do not name their node, so a sum would count a shared node's meter several times. */
    if (page->shares_nodes) energy.kind = KIND_LEVEL;
    add_product(runs, energy, "power_sys", "runtime_s");
}
