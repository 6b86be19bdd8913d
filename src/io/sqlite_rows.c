#include <countertop/io/sqlite_rows.h>

#include <countertop/model/id_map.h>

#include <inttypes.h>
#include <pthread.h>

/* The texts of the ids that a column has had so far. */
typedef struct Dictionary {
    IdMap by_id;
    ARRAY(Value) texts;
} Dictionary;

typedef struct RowSource {
    ColumnSource base;
    DatabaseFile *file;
    const char *path;
    const char *unnamed;
    SqlRows rows;
    SqlColumn *columns;          /* of `rows`, each with its name */
    ARRAY(int64_t) first_rowids; /* of each block */
    int64_t last_rowid;
    pthread_mutex_t lock;     /* of the next two */
    Block ***blocks;          /* by column and then by block; NULL until they are read */
    Dictionary *dictionaries; /* by column */
} RowSource;

/* The fields of one block that have yet to be read. */
typedef struct Filling {
    IndexArray fields;
    ARRAY(Block *) blocks; /* the request owns them */
    size_t row_count;
} Filling;

static void fill_row(void *context, const Value *values)
{
    Filling *filling = context;
    const size_t row = filling->row_count++;
    for (size_t i = 0; i < filling->blocks.count && row < filling->blocks.items[i]->rows; i++)
        block_set(filling->blocks.items[i], row, values[i]);
}

static bool select_block(const RowSource *source, Database *database, size_t block, Filling *filling)
{
    const size_t count = filling->fields.count;
    FieldType *types = memory_new(count, sizeof *types);
    TextPart *parts = memory_new(count, sizeof *parts);
    Text sql = {0};
    for (size_t i = 0; i < count; i++) {
        const SqlColumn *column = &source->columns[filling->fields.items[i]];
        types[i] = column->lookup ? FIELD_WHOLE : column->type;
        parts[i] = column->part;
        text_printf(&sql, "%s %s AS `%s`", i == 0 ? "SELECT" : ",", column->sql, column->name);
    }
    const int64_t *firsts = source->first_rowids.items;
    text_printf(&sql,
                " FROM %s X %s WHERE X.rowid BETWEEN %" PRId64 " AND %" PRId64 " AND (%s) ORDER BY X.rowid",
                source->rows.table, source->rows.joins, firsts[block],
                block + 1 < source->first_rowids.count ? firsts[block + 1] - 1 : source->last_rowid,
                source->rows.condition ? source->rows.condition : "1");
    const bool done = database_query(
        database, &(DatabaseQuery){text_string(&sql), types, count, fill_row, filling, parts, block + 1});
    text_done(&sql);
    free(parts);
    free(types);
    return done;
}

static void take_text(void *text, const Value *row)
{
    *(Value *)text = row[0];
}

/* Replaces the block's ids with their texts. The caller holds the lock. */
static bool look_up(const SqlColumn *column, Dictionary *dictionary, Database *database, Block *block)
{
    Text sql = {0};
    bool done = true;
    for (size_t row = 0; done && row < block->rows; row++) {
        if (block->tags[row] == VALUE_MISSING) continue;
        const Value id = value_integer(block->cells[row].integer);
        uint32_t index = id_map_get(&dictionary->by_id, id);
        if (index == NO_INDEX) {
            Value text = value_missing();
            text_clear(&sql);
            text_printf(&sql, "%s%" PRId64, column->lookup, (int64_t)id.integer);
            done = database_query(database, &(DatabaseQuery){text_string(&sql), &column->type, 1, take_text,
                                                             &text, &column->part});
            if (!done) break;
            index = (uint32_t)dictionary->texts.count;
            id_map_set(&dictionary->by_id, id, index);
            ARRAY_PUSH(&dictionary->texts, text);
        }
        block_set(block, row, dictionary->texts.items[index]);
    }
    text_done(&sql);
    return done;
}

static bool keep_block(RowSource *source, Database *database, uint32_t field, size_t index, Block *block)
{
    const SqlColumn *column = &source->columns[field];
    pthread_mutex_lock(&source->lock);
    const bool done = !column->lookup || look_up(column, &source->dictionaries[field], database, block);
    for (size_t row = 0; done && field == COLUMN_KERNEL && row < block->rows; row++)
        if (block->tags[row] == VALUE_MISSING) block_set(block, row, value_text(source->unnamed));
    if (!source->blocks[field])
        source->blocks[field] = memory_zeroed(source->first_rowids.count, sizeof(Block *));
    if (done && !source->blocks[field][index]) source->blocks[field][index] = block_retain(block);
    pthread_mutex_unlock(&source->lock);
    return done;
}

static bool fill_blocks(RowSource *source, Task *task, size_t block, Filling *filling)
{
    Database *database = database_borrow(source->file, task);
    if (!database) return false;
    bool done =
        select_block(source, database, block, filling) &&
        (filling->row_count == filling->blocks.items[0]->rows ||
         error_input(&task->error, source->path, 0,
                     "the database is damaged (the ids that %s uses are not unique)", source->rows.table));
    for (size_t i = 0; done && i < filling->fields.count; i++)
        done = keep_block(source, database, filling->fields.items[i], block, filling->blocks.items[i]);
    database_give_back(database);
    return done;
}

static bool read_rows(ColumnSource *base, Task *task, const BlockRequest *request)
{
    RowSource *source = (RowSource *)base;
    const size_t block = request->first_row / BLOCK_ROWS;
    Filling filling = {0};
    pthread_mutex_lock(&source->lock);
    for (size_t i = 0; i < request->field_count; i++) {
        Block *const *kept = source->blocks[request->fields[i]];
        const bool is_kept = kept && kept[block];
        request->outputs[i] = is_kept ? block_retain(kept[block]) : block_new(request->rows);
        if (is_kept) continue;
        ARRAY_PUSH(&filling.fields, request->fields[i]);
        ARRAY_PUSH(&filling.blocks, request->outputs[i]);
    }
    pthread_mutex_unlock(&source->lock);
    const bool done = filling.fields.count == 0 || fill_blocks(source, task, block, &filling);
    free(filling.fields.items);
    free(filling.blocks.items);
    return done;
}

static void rows_done(ColumnSource *base)
{
    RowSource *source = (RowSource *)base;
    for (size_t i = 0; i < source->rows.column_count; i++) {
        if (source->blocks[i]) blocks_release(source->blocks[i], source->first_rowids.count);
        free(source->blocks[i]);
        id_map_done(&source->dictionaries[i].by_id);
        free(source->dictionaries[i].texts.items);
    }
    free(source->blocks);
    free(source->dictionaries);
    free(source->columns);
    free(source->first_rowids.items);
    pthread_mutex_destroy(&source->lock);
    database_file_release(source->file);
}

static const SourceClass row_class = {.read = read_rows, .done = rows_done};

/* In a damaged table the rowids may not ascend. */
static void take_rowid(void *context, const Value *row)
{
    RowSource *source = context;
    if (row[0].tag != VALUE_INTEGER || (source->base.row_count > 0 && row[0].integer <= source->last_rowid))
        return;
    source->last_rowid = (int64_t)row[0].integer;
    if (source->base.row_count++ % BLOCK_ROWS == 0) ARRAY_PUSH(&source->first_rowids, source->last_rowid);
}

/* SQLite counts a whole table without decoding its rows, and rowids without gaps need no list. */
static bool count_rows(RowSource *source, Database *database, StringPool *strings)
{
    enum { COUNT, FIRST, LAST, WIDTH };
    static const FieldType types[WIDTH] = {FIELD_WHOLE, FIELD_WHOLE, FIELD_WHOLE};
    const char *table = source->rows.table;
    const char *condition = source->rows.condition;
    Value whole[WIDTH] = {0};
    if (!condition &&
        !database_get(database,
                      strings_printf(strings,
                                     "SELECT (SELECT count(*) FROM %s), (SELECT min(rowid) FROM %s),"
                                     " (SELECT max(rowid) FROM %s)",
                                     table, table, table),
                      types, WIDTH, whole))
        return false;
    if (whole[FIRST].tag != VALUE_INTEGER || whole[LAST].tag != VALUE_INTEGER ||
        whole[LAST].integer - whole[FIRST].integer + 1 != whole[COUNT].integer)
        return database_query(
            database, &(DatabaseQuery){strings_printf(strings, "SELECT X.rowid FROM %s X WHERE %s ORDER BY 1",
                                                      table, condition ? condition : "1"),
                                       types, 1, take_rowid, source});
    source->base.row_count = (size_t)whole[COUNT].integer;
    source->last_rowid = (int64_t)whole[LAST].integer;
    for (Integer first = whole[FIRST].integer; first <= whole[LAST].integer; first += BLOCK_ROWS)
        ARRAY_PUSH(&source->first_rowids, (int64_t)first);
    return true;
}

static RowSource *row_source_new(Database *database, const Input *input, const SqlRows *rows)
{
    RowSource *source = source_new(sizeof *source, &row_class, 0);
    source->file = database_file_retain(database);
    source->path = input->path;
    source->unnamed = strings_intern_text(input->engine->strings, UNNAMED);
    source->rows = *rows;
    if (!rows->joins) source->rows.joins = "";
    source->rows.columns = source->columns =
        memory_copy(rows->columns, rows->column_count, sizeof *rows->columns);
    for (ColumnId id = 0; id < MIN(rows->column_count, STANDARD_COLUMN_COUNT); id++)
        if (!source->columns[id].name) source->columns[id].name = standard_name(id);
    pthread_mutex_init(&source->lock, NULL);
    source->blocks = memory_zeroed(rows->column_count, sizeof *source->blocks);
    source->dictionaries = memory_zeroed(rows->column_count, sizeof *source->dictionaries);
    return source;
}

bool database_table(Database *database, const Input *input, const SqlRows *rows, Table **table)
{
    *table = NULL;
    if (!database_accepts(database, "SELECT 1 FROM %s", rows->table)) return true;
    RowSource *source = row_source_new(database, input, rows);
    const bool done = count_rows(source, database, input->engine->strings);
    if (done && source->base.row_count > 0) *table = table_new(source->base.row_count);
    for (uint32_t i = 0; *table && i < rows->column_count; i++) {
        const SqlColumn *column = &source->columns[i];
        if (column->sql && database_accepts(database, "SELECT %s FROM %s X %s", column->sql, rows->table,
                                            source->rows.joins))
            table_add(*table, (Column){column->name, &source->base, i,
                                       field_is_text(column->type) ? COLUMN_TEXT : COLUMN_NUMBER});
    }
    source_release(&source->base);
    return done;
}

bool database_add_activities(Database *database, const Input *input, const SqlRows *rows, ActivityKind kind,
                             DomainMeaning domains, Table **activities)
{
    Table *table = NULL;
    if (!database_table(database, input, rows, &table)) return false;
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
