#include <countertop/io/sqlite_rows.h>

#include "sqlite_select.h"
#include "sqlite_values.h"

#include <countertop/base/order.h>

/* It is packed if its cells have one tag. */
typedef struct KeptBlock {
    Block *block; /* NULL if it is packed */
    Packed cells;
    uint8_t tag;
} KeptBlock;

typedef struct RowSource {
    ColumnSource base;
    SqlRows rows;
    SqlColumn *columns; /* of `rows`, each with its name and label. The last is the condition. */
    SqlJoin *joins;     /* likewise */
    Evaluator *evaluator;
    Column ids;    /* of the rows, if they are looked up */
    Rowids rowids; /* otherwise */
    BlockCache *cache;
    uint32_t owner;
    IndexArray keys;
    _Atomic(KeptBlock *) **kept; /* by column and then by block; NULL for a column that is only cached */
} RowSource;

static KeptBlock pack(Block *block)
{
    const uint8_t tag = block->tags[0];
    if (tag == CELL_WIDE || !block_is_all(block, tag)) return (KeptBlock){block_retain(block)};
    int64_t words[BLOCK_ROWS];
    memcpy(words, block->cells, block->rows * sizeof(Cell));
    return (KeptBlock){NULL, packed_from(words, tag == VALUE_MISSING ? 0 : block->rows), tag};
}

static Block *unpack(const KeptBlock *kept, size_t rows)
{
    if (kept->block) return block_retain(kept->block);
    Block *block = block_new(rows);
    int64_t words[BLOCK_ROWS];
    packed_read(&kept->cells, 0, rows, words);
    memcpy(block->cells, words, rows * sizeof(Cell));
    memset(block->tags, kept->tag, rows);
    return block;
}

static void kept_delete(KeptBlock *kept)
{
    if (!kept) return;
    block_release(kept->block);
    packed_done(&kept->cells);
    free(kept);
}

static void remember(RowSource *source, const Task *task, BlockKey key, Block *block)
{
    if (!source->kept[key.field]) {
        if (!task->streaming) cache_keep(source->cache, key, block);
        return;
    }
    KeptBlock *kept = memory_new(1, sizeof *kept);
    *kept = pack(block);
    KeptBlock *none = NULL;
    if (!atomic_compare_exchange_strong(&source->kept[key.field][key.first_row / BLOCK_ROWS], &none, kept))
        kept_delete(kept);
}

/* NULL if the block has to be read. */
static Block *remembered(const RowSource *source, BlockKey key, size_t rows)
{
    if (!source->kept[key.field]) return cache_find(source->cache, key);
    const KeptBlock *kept = source->kept[key.field][key.first_row / BLOCK_ROWS];
    return kept ? unpack(kept, rows) : NULL;
}

/* Sets the outputs that need no reading, and gives the fields to read in ascending order. */
static IndexArray take_remembered(const RowSource *source, const BlockRequest *request)
{
    IndexArray fields = {0};
    bool reads_keys = false;
    for (size_t i = 0; i < request->field_count; i++) {
        const uint32_t field = request->fields[i];
        request->outputs[i] =
            remembered(source, (BlockKey){source->owner, field, request->first_row}, request->rows);
        if (request->outputs[i]) continue;
        ARRAY_PUSH(&fields, field);
        reads_keys |= source->columns[field].keeping == KEY;
    }
    for (size_t i = 0; reads_keys && i < source->keys.count; i++) ARRAY_PUSH(&fields, source->keys.items[i]);
    if (reads_keys) indices_sort_distinct(&fields);
    return fields;
}

static bool read_rows(ColumnSource *base, Task *task, const BlockRequest *request)
{
    RowSource *source = (RowSource *)base;
    const IndexArray fields = take_remembered(source, request);
    if (fields.count == 0) return true;
    Block *ids = source->ids.source ? block_retain(request->inputs[0])
                                    : rowids_block(&source->rowids, request->first_row, request->rows);
    Block **blocks = memory_zeroed(fields.count, sizeof *blocks);
    const bool done =
        evaluator_read(source->evaluator, task, ids, request->first_row / BLOCK_ROWS, &fields, blocks);
    for (size_t i = 0, asked = 0; done && i < fields.count; i++) {
        remember(source, task, (BlockKey){source->owner, fields.items[i], request->first_row}, blocks[i]);
        while (asked < request->field_count && request->outputs[asked]) asked++;
        if (asked < request->field_count && request->fields[asked] == fields.items[i])
            request->outputs[asked] = block_retain(blocks[i]);
    }
    blocks_release(blocks, fields.count);
    free(blocks);
    block_release(ids);
    free(fields.items);
    return done;
}

static void list_ids(const ColumnSource *base, const uint32_t *fields, size_t count, ColumnArray *inputs)
{
    (void)fields, (void)count;
    const RowSource *source = (const RowSource *)base;
    if (source->ids.source) ARRAY_PUSH(inputs, source->ids);
}

static void rows_done(ColumnSource *base)
{
    RowSource *source = (RowSource *)base;
    for (size_t i = 0; i < source->rows.column_count; i++) {
        for (size_t k = 0; source->kept[i] && k < blocks_for(base->row_count); k++)
            kept_delete(source->kept[i][k]);
        free(source->kept[i]);
    }
    free(source->kept);
    free(source->keys.items);
    rowids_done(&source->rowids);
    evaluator_delete(source->evaluator);
    free(source->joins);
    free(source->columns);
}

static const SourceClass row_class = {read_rows, list_ids, rows_done};

bool database_accepts_column(Database *database, const SqlRows *rows, const char *sql)
{
    Text statement = {0};
    text_printf(&statement, "SELECT %s", sql);
    select_add_tables(&statement, rows);
    const bool is_accepted = database_accepts(database, "%s", text_string(&statement));
    text_done(&statement);
    return is_accepted;
}

static RowSource *row_source_new(Database *database, const Input *input, const SqlRows *rows, const char *key)
{
    RowSource *source = source_new(sizeof *source, &row_class, 0);
    source->cache = input->engine->cache;
    source->owner = cache_new_owner(source->cache);
    source->columns = memory_zeroed(rows->column_count + 1, sizeof *source->columns);
    source->kept = memory_zeroed(rows->column_count + 1, sizeof *source->kept);
    for (uint32_t i = 0; i < rows->column_count; i++) {
        SqlColumn column = rows->columns[i];
        if (!column.sql || !database_accepts_column(database, rows, column.sql) ||
            (column.when && !database_accepts_column(database, rows, column.when)))
            continue;
        if (!column.name) column.name = standard_name(i);
        if (!column.label) column.label = column.name;
        if (column.keeping == LANE_KEY && input->options->wants_lanes) column.keeping = KEY;
        if (column.keeping == KEY) ARRAY_PUSH(&source->keys, i);
        source->columns[i] = column;
    }
    if (rows->condition)
        source->columns[rows->column_count] =
            (SqlColumn){strings_printf(input->engine->strings, "CASE WHEN %s THEN 1 END", rows->condition),
                        FIELD_WHOLE, .label = "condition"};
    source->joins =
        rows->join_count > 0 ? memory_copy(rows->joins, rows->join_count, sizeof *rows->joins) : NULL;
    source->rows =
        (SqlRows){rows->table, source->columns, rows->column_count + 1, source->joins, rows->join_count};
    source->evaluator = evaluator_new(database, input, &source->rows, key);
    return source;
}

static void take_rowid(void *rowids, const Value *row)
{
    if (row[0].tag == VALUE_INTEGER) rowids_add(rowids, (int64_t)row[0].integer, 1);
}

static bool list_rows(RowSource *source, Database *database)
{
    const Tree *tree = evaluator_tree(source->evaluator);
    const size_t most = database_row_limit(database);
    bool done = tree && tree_list(tree, database_task(database), most, &source->rowids);
    if (!done) {
        rowids_done(&source->rowids);
        Text sql = {0};
        text_add(&sql, "SELECT X.rowid");
        select_add_tables(&sql, &source->rows);
        text_printf(&sql, " ORDER BY 1 LIMIT %zu", most);
        done = database_query(database, &(DatabaseQuery){text_string(&sql), (FieldType[]){FIELD_WHOLE}, 1,
                                                         take_rowid, &source->rowids});
        text_done(&sql);
    }
    rowids_finish(&source->rowids);
    return done;
}

typedef struct Filter {
    const RowSource *source;
    Rowids kept;
} Filter;

/* The product is the block's rowids, of which those that fail the condition are missing. */
static bool test_rows(Task *task, void *context, size_t block, void **product)
{
    const RowSource *source = ((const Filter *)context)->source;
    const size_t first_row = block * BLOCK_ROWS;
    Block *ids = rowids_block(&source->rowids, first_row, MIN(source->rowids.count - first_row, BLOCK_ROWS));
    uint32_t field = (uint32_t)source->rows.column_count - 1;
    Block *meets = NULL;
    const bool done = evaluator_read(source->evaluator, task, ids, block, &(IndexArray){&field, 1}, &meets);
    if (done) {
        memcpy(ids->tags, meets->tags, ids->rows);
        *product = block_retain(ids);
    }
    block_release(meets);
    block_release(ids);
    return done;
}

static bool keep_rows(Task *task, void *context, size_t block, void *product)
{
    (void)task, (void)block;
    const Block *ids = product;
    for (size_t row = 0, count = 1; row < ids->rows; row += count, count = 1) {
        if (ids->tags[row] == VALUE_MISSING) continue;
        while (row + count < ids->rows && ids->tags[row + count] != VALUE_MISSING &&
               ids->cells[row + count].integer - 1 == ids->cells[row + count - 1].integer)
            count++;
        rowids_add(&((Filter *)context)->kept, ids->cells[row].integer, count);
    }
    return true;
}

static void dispose_block(void *context, void *block)
{
    (void)context;
    block_release(block);
}

static bool apply_condition(RowSource *source, Task *task)
{
    Filter filter = {source};
    const bool done = task_run(
        task, &(Pipeline){blocks_for(source->rowids.count), &filter, test_rows, keep_rows, dispose_block});
    rowids_done(&source->rowids);
    rowids_finish(&filter.kept);
    source->rowids = filter.kept;
    return done;
}

/* Takes over the source. */
static Table *table_of(RowSource *source, size_t row_count)
{
    source->base.row_count = row_count;
    Table *table = table_new(row_count);
    for (uint32_t i = 0; i + 1 < source->rows.column_count; i++) {
        const SqlColumn *column = &source->columns[i];
        if (column->keeping != CACHED)
            source->kept[i] = memory_zeroed(blocks_for(row_count), sizeof **source->kept);
        if (column->sql)
            table_add(table, (Column){column->name, &source->base, i,
                                      field_is_text(column->type) ? COLUMN_TEXT : COLUMN_NUMBER});
    }
    source_release(&source->base);
    return table;
}

bool database_table(Database *database, const Input *input, const SqlRows *rows, Table **table)
{
    *table = NULL;
    if (!database_accepts_column(database, rows, "1")) return true;
    Task *task = database_task(database);
    RowSource *source = row_source_new(database, input, rows, NULL);
    const bool done = list_rows(source, database) && (!rows->condition || apply_condition(source, task));
    if (done && source->rowids.count > 0)
        *table = table_of(source, source->rowids.count);
    else
        source_release(&source->base);
    return done;
}

Table *database_look_up(Database *database, const Input *input, const SqlRows *rows, const char *key,
                        const Column *ids)
{
    RowSource *source = row_source_new(database, input, rows, key);
    source->ids = *ids;
    source_depend(&source->base, ids->source);
    return table_of(source, ids->source->row_count);
}

bool database_add_activities(Database *database, const Input *input, const SqlRows *rows, ActivityKind kind,
                             DomainMeaning domains, Table **activities)
{
    SqlColumn columns[STANDARD_COLUMN_COUNT] = {0};
    memcpy(columns, rows->columns, MIN(rows->column_count, COUNT_OF(columns)) * sizeof *columns);
    columns[COLUMN_KERNEL].if_missing = UNNAMED;
    static const ColumnId kept[] = {COLUMN_KERNEL,  COLUMN_ACTIVITY, COLUMN_START,      COLUMN_END,
                                    COLUMN_PROCESS, COLUMN_THREAD,   COLUMN_CORRELATION};
    for (size_t i = 0; i < COUNT_OF(kept); i++) columns[kept[i]].keeping = KEPT;
    SqlRows own = *rows;
    own.columns = columns;
    own.column_count = COUNT_OF(columns);
    Table *table = NULL;
    if (!database_table(database, input, &own, &table)) return false;
    if (!table) return true;
    ActivityParts parts = {input->engine->strings, kind, .origin = {input->path, input->notices},
                           .domains = domains};
    for (size_t i = 0; i < table->columns.count; i++)
        parts.standard[table->columns.items[i].field] = &table->columns.items[i];
    parts.domain = parts.standard[COLUMN_ACTIVITY];
    const bool is_complete =
        parts.standard[COLUMN_KERNEL] && parts.standard[COLUMN_START] && parts.standard[COLUMN_END];
    if (is_complete) activities_append(activities, activities_assemble(&parts));
    table_release(table);
    return is_complete || database_refuse_table(database, rows->table);
}
