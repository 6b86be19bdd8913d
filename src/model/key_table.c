#include <countertop/model/key_table.h>

#include <countertop/base/strings.h>

enum { MOST_QUICK_WIDTH = 4 };

void key_table_done(KeyTable *table)
{
    free(table->cells.items);
    free(table->tags.items);
    free(table->wides.items);
    free(table->by_name.items);
    hash_index_done(&table->index);
    *table = (KeyTable){.width = table->width};
}

static inline uint64_t cell_bits(const Block *block, size_t row)
{
    return block->tags[row] == VALUE_MISSING ? 0 : (uint64_t)block->cells[row].integer;
}

Value key_table_value(const KeyTable *table, size_t key, size_t column)
{
    const size_t place = key * table->width + column;
    const Cell cell = table->cells.items[place];
    return table->tags.items[place] == CELL_WIDE ? value_integer(table->wides.items[cell.integer])
                                                 : cell_value(table->tags.items[place], cell);
}

static inline bool cell_is(const KeyTable *table, size_t place, const Block *block, size_t row)
{
    const int64_t bits = table->cells.items[place].integer;
    if (table->tags.items[place] != block->tags[row]) return false;
    return block->tags[row] == CELL_WIDE ? table->wides.items[bits] == block_get_wide(block, row).integer
                                         : (uint64_t)bits == cell_bits(block, row);
}

static void add_cell(KeyTable *table, const Block *block, size_t row)
{
    const bool wide = block->tags[row] == CELL_WIDE;
    ARRAY_PUSH(&table->tags, block->tags[row]);
    ARRAY_PUSH(&table->cells,
               (Cell){.integer = (int64_t)(wide ? table->wides.count : cell_bits(block, row))});
    if (wide) ARRAY_PUSH(&table->wides, block_get_wide(block, row).integer);
}

static inline bool key_is(const KeyTable *table, size_t key, Block *const *blocks, size_t width, size_t row)
{
    size_t same = 0;
    while (same < width && cell_is(table, key * width + same, blocks[same], row)) same++;
    return same == width;
}

static uint32_t add_key(KeyTable *table, Block *const *blocks, size_t row)
{
    for (size_t i = 0; i < table->width; i++) add_cell(table, blocks[i], row);
    return (uint32_t)table->count++;
}

static inline size_t end_of_indexed(const KeyTable *table)
{
    return table->first_indexed + table->index.count;
}

static void index_new_keys(KeyTable *table)
{
    for (size_t key = end_of_indexed(table); key < table->count; key++) {
        uint64_t hash = 0;
        for (size_t place = key * table->width; place < (key + 1) * table->width; place++) {
            const int64_t bits = table->cells.items[place].integer;
            hash = hash_mix(
                hash, (uint64_t)(table->tags.items[place] == CELL_WIDE ? table->wides.items[bits] : bits));
        }
        hash_index_add(&table->index, hash, (uint32_t)key);
    }
}

/* Keys that ascend, as dispatch ids do, are known to be new, so the index is built only once one does not. */
static inline uint32_t assign(KeyTable *table, Block *const *blocks, size_t width, size_t row)
{
    if (blocks[0]->tags[row] == VALUE_INTEGER && blocks[0]->cells[row].integer > table->greatest) {
        table->greatest = blocks[0]->cells[row].integer;
        return add_key(table, blocks, row);
    }
    if (end_of_indexed(table) < table->count) {
        if (key_is(table, table->count - 1, blocks, width, row)) return (uint32_t)table->count - 1;
        index_new_keys(table);
    }
    uint64_t hash = 0;
    for (size_t i = 0; i < width; i++) hash = hash_mix(hash, cell_bits(blocks[i], row));
    HashProbe probe = hash_probe(&table->index, hash);
    for (uint32_t key = 0; hash_probe_next(&probe, &key);)
        if (key_is(table, key, blocks, width, row)) return key;
    return add_key(table, blocks, row);
}

/* Among thousands of small profiles the ids are high, and a list by id would outweigh the rows so far. */
static uint32_t assign_new_name(KeyTable *table, Block *const *blocks, size_t first_row, size_t row)
{
    enum { IDS_PER_ROW = 64 };
    const uint32_t id = string_id(blocks[0]->cells[row].text);
    if (id / IDS_PER_ROW > first_row + blocks[0]->rows) return assign(table, blocks, 1, row);
    while (table->by_name.count <= id) ARRAY_PUSH(&table->by_name, NO_INDEX);
    return table->by_name.items[id] = assign(table, blocks, 1, row);
}

/* The usual key, a name, is looked up by its string id and needs no hashing. */
static void assign_names(KeyTable *table, Block *const *blocks, const RowSet *selection, size_t first_row,
                         uint32_t *ids)
{
    const Cell *names = blocks[0]->cells;
    const size_t rows = blocks[0]->rows;
    const IndexArray known = table->by_name;
    size_t row = 0;
    for (; !selection && row < rows; row++) {
        const uint32_t id = string_id(names[row].text);
        if (id >= known.count || known.items[id] == NO_INDEX) break;
        ids[row] = known.items[id];
    }
    for (; row < rows; row++) {
        const uint32_t id = string_id(names[row].text);
        const uint32_t key = id < table->by_name.count ? table->by_name.items[id] : NO_INDEX;
        const uint32_t unselected = selection ? (uint32_t)row_set_has(selection, first_row + row) - 1 : 0;
        ids[row] = (key & ~unselected) == NO_INDEX ? assign_new_name(table, blocks, first_row, row)
                                                   : key | unselected;
    }
}

/* Marks rows that have the same key as the one before. It only looks at blocks with one kind of cell. */
static void find_repeats(Block *const *blocks, size_t width, uint8_t *repeats)
{
    const size_t rows = blocks[0]->rows;
    memset(repeats, true, rows);
    repeats[0] = false;
    for (size_t i = 0; i < width; i++) {
        const Block *block = blocks[i];
        if (block_is_all(block, VALUE_INTEGER) || block_is_all(block, VALUE_TEXT)) {
            if (memcmp(block->cells, block->cells + 1, (rows - 1) * sizeof(Cell)) == 0) continue;
            for (size_t row = 1; row < rows; row++)
                repeats[row] &= block->cells[row].integer == block->cells[row - 1].integer;
        } else if (!block_is_all(block, VALUE_MISSING)) {
            memset(repeats, false, rows);
        }
    }
}

/* Keys that have been seen before, in blocks that each hold one kind of cell. Leaving out `assign`'s
 * shortcuts spares its branches, which rows in no order would mispredict. */
static inline __attribute__((always_inline)) void assign_known(KeyTable *table, Block *const *blocks,
                                                               size_t width, const RowSet *selection,
                                                               size_t first_row, uint32_t *ids)
{
    const size_t rows = blocks[0]->rows;
    const Cell *cells[MOST_QUICK_WIDTH];
    uint8_t tags[MOST_QUICK_WIDTH];
    for (size_t i = 0; i < width; i++) {
        cells[i] = blocks[i]->cells;
        tags[i] = blocks[i]->tags[0];
    }
    for (size_t row = 0; row < rows; row++) {
        if (selection && !row_set_has(selection, first_row + row)) {
            ids[row] = NO_INDEX;
            continue;
        }
        uint64_t hash = 0;
        for (size_t i = 0; i < width; i++) hash = hash_mix(hash, (uint64_t)cells[i][row].integer);
        HashProbe probe = hash_probe(&table->index, hash);
        uint32_t key = 0;
        uint64_t differs = !hash_probe_next(&probe, &key);
        for (size_t i = 0, place = key * width; i < width; i++, place++)
            differs |= (uint64_t)(table->cells.items[place].integer ^ cells[i][row].integer) |
                       (table->tags.items[place] ^ tags[i]);
        ids[row] = differs ? assign(table, blocks, width, row) : key;
    }
}

static bool suits_assign_known(const KeyTable *table, Block *const *blocks)
{
    bool suits = table->width <= MOST_QUICK_WIDTH && blocks[0]->rows > 0 && blocks[0]->rows <= BLOCK_ROWS &&
                 table->count > 0 && end_of_indexed(table) == table->count;
    for (size_t i = 0; suits && i < table->width; i++)
        suits = block_is_all(blocks[i], VALUE_INTEGER) || block_is_all(blocks[i], VALUE_TEXT);
    return suits;
}

/* While the last column only ascends, as a job's ranks do, keys with its earlier values cannot come again.
 * The index then drops them, so that it fits the cache. `last` is that column's next block. */
static void drop_past_keys(KeyTable *table, const Block *last)
{
    enum { LEAST_DROPPED = 1024 };
    const Cell *cells = last->cells;
    bool ascends =
        block_is_all(last, VALUE_INTEGER) && (table->count == 0 || cells[0].integer >= table->latest);
    for (size_t row = 1; ascends && row < last->rows; row++)
        ascends = cells[row].integer >= cells[row - 1].integer;
    size_t first = 0;
    if (ascends) {
        table->latest = cells[last->rows - 1].integer;
        first = table->first_indexed;
        while (first < table->count &&
               table->cells.items[(first + 1) * table->width - 1].integer < cells[0].integer)
            first++;
    }
    table->has_descended = !ascends;
    if (ascends ? first - table->first_indexed < LEAST_DROPPED : table->first_indexed == 0) return;
    table->first_indexed = first;
    hash_index_done(&table->index);
}

void key_table_assign(KeyTable *table, Block *const *blocks, const RowSet *selection, size_t first_row,
                      uint32_t *ids)
{
    const size_t rows = blocks[0]->rows;
    if (table->width == 1 && block_is_all(blocks[0], VALUE_TEXT)) {
        assign_names(table, blocks, selection, first_row, ids);
        return;
    }
    if (table->width > 1 && rows > 0 && !table->has_descended)
        drop_past_keys(table, blocks[table->width - 1]);
    if (suits_assign_known(table, blocks)) {
        switch (table->width) { /* each width is compiled on its own */
        case 1: assign_known(table, blocks, 1, selection, first_row, ids); break;
        case 2: assign_known(table, blocks, 2, selection, first_row, ids); break;
        case 3: assign_known(table, blocks, 3, selection, first_row, ids); break;
        default: assign_known(table, blocks, MOST_QUICK_WIDTH, selection, first_row, ids);
        }
        return;
    }
    uint8_t repeats[BLOCK_ROWS];
    const bool looks_for_runs = table->width > 1 && rows > 0 && rows <= BLOCK_ROWS;
    if (looks_for_runs) find_repeats(blocks, table->width, repeats);
    for (size_t row = 0; row < rows; row++) {
        if (selection && !row_set_has(selection, first_row + row))
            ids[row] = NO_INDEX;
        else if (looks_for_runs && repeats[row] && ids[row - 1] != NO_INDEX)
            ids[row] = ids[row - 1];
        else
            ids[row] = assign(table, blocks, table->width, row);
    }
}
