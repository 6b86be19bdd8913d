#include "sqlite_select.h"

#include <countertop/base/hash.h>
#include <countertop/model/id_map.h>

#include <inttypes.h>

static bool find_table(const SqlRows *rows, char letter, size_t *table)
{
    for (*table = rows->join_count; *table > 0; --*table)
        if (rows->joins[*table - 1].letter[0] == letter) return true;
    return letter == 'X';
}

/* A backtick within a quoted name is doubled. */
static const char *end_of_name(const char *name)
{
    const char *end = name;
    while (*end == '`') {
        end = strchrnul(end + 1, '`');
        end += *end != '\0';
    }
    while (*name != '`' && is_word(*end)) end++;
    return end;
}

bool mention_next(const SqlRows *rows, const char **sql, Mention *mention)
{
    static const char presence[] = " NOT NULL";
    for (const char *at = *sql; *at; at = MAX(end_of_name(at), at + 1)) {
        if (at[1] != '.' || !find_table(rows, *at, &mention->table)) continue;
        const char *name = at + 2;
        *sql = end_of_name(name);
        mention->name = *name == '`' ? span_between(name + 1, *sql - 1) : span_between(name, *sql);
        mention->only_presence = strncmp(*sql, presence, strlen(presence)) == 0;
        return true;
    }
    return false;
}

static void mark_tables(const SqlRows *rows, const char *sql, bool *is_needed)
{
    for (Mention mention; mention_next(rows, &sql, &mention);) is_needed[mention.table] = true;
}

/* Also marks the tables through which those of the statement are reached. */
static void mark_joins(const SqlRows *rows, const char *sql, bool *is_needed)
{
    mark_tables(rows, sql, is_needed);
    for (size_t i = rows->join_count; i > 0; i--)
        if (is_needed[i]) mark_tables(rows, rows->joins[i - 1].value, is_needed);
}

void select_add_tables(Text *sql, const SqlRows *rows)
{
    bool is_needed[MOST_JOINS + 1] = {0};
    mark_joins(rows, text_string(sql), is_needed);
    text_add(sql, " FROM ");
    sql_add_name(sql, rows->table);
    text_add(sql, " X");
    for (size_t i = 0; i < rows->join_count; i++) {
        const SqlJoin *join = &rows->joins[i];
        if (!is_needed[i + 1]) continue;
        text_add(sql, " LEFT JOIN ");
        sql_add_name(sql, join->table);
        text_printf(sql, " %s ON %s.%s = %s", join->letter, join->letter, join->key, join->value);
    }
}

static void add_column(Text *sql, const SqlColumn *column)
{
    text_add(sql, ", ");
    if (column->when) text_printf(sql, "CASE WHEN %s THEN %s ELSE ", column->when, column->then);
    text_printf(sql, column->zero_is_missing ? "nullif(%s, 0)" : "(%s)", column->sql);
    if (column->offset != 0) text_printf(sql, " + %" PRId64, column->offset);
    text_add(sql, column->when ? " END AS " : " AS ");
    sql_add_name(sql, column->label);
}

static void add_ids(Text *sql, const Block *ids)
{
    bool are_consecutive = block_is_all(ids, VALUE_INTEGER);
    for (size_t row = 1; are_consecutive && row < ids->rows; row++)
        are_consecutive = (Integer)ids->cells[row].integer - ids->cells[row - 1].integer == 1;
    if (are_consecutive) {
        text_printf(sql, " BETWEEN %" PRId64 " AND %" PRId64, ids->cells[0].integer,
                    ids->cells[ids->rows - 1].integer);
        return;
    }
    text_add(sql, " IN (NULL");
    for (size_t row = 0; row < ids->rows; row++)
        if (ids->tags[row] == VALUE_INTEGER) text_printf(sql, ",%" PRId64, ids->cells[row].integer);
    text_add(sql, ")");
}

typedef struct Filling {
    const Select *select;
    IdMap rows; /* for each id, one of the rows that have it */
    size_t found;
} Filling;

static void fill_row(void *context, const Value *values)
{
    Filling *filling = context;
    const uint32_t row = id_map_get(&filling->rows, values[0]);
    filling->found++;
    for (size_t i = 0; row != NO_INDEX && i < filling->select->column_count; i++)
        block_set(filling->select->outputs[i], row, values[i + 1]);
}

static bool query(Database *database, Filling *filling)
{
    const Select *select = filling->select;
    ARRAY(FieldType) types = {0};
    TextPart *parts = memory_zeroed(2 * select->column_count + MOST_JOINS + 1, sizeof *parts);
    Text sql = {0};
    text_printf(&sql, "SELECT X.%s", select->key);
    ARRAY_PUSH(&types, FIELD_WHOLE);
    for (size_t i = 0; i < select->column_count; i++) {
        add_column(&sql, &select->columns[i]);
        ARRAY_PUSH(&types, select->columns[i].type);
        parts[i + 1] = select->columns[i].part;
    }
    for (size_t i = 0; i < select->column_count; i++) {
        if (!select->columns[i].id) continue;
        add_column(&sql, &(SqlColumn){select->columns[i].id, .label = select->columns[i].label});
        ARRAY_PUSH(&types, FIELD_WHOLE);
    }
    /* A join by an id that is no number finds nothing, so the id is read for its notice. */
    bool is_needed[MOST_JOINS + 1] = {0};
    mark_joins(select->rows, text_string(&sql), is_needed);
    for (size_t i = 0; i < select->rows->join_count; i++) {
        if (!is_needed[i + 1]) continue;
        const char *id = select->rows->joins[i].value;
        add_column(&sql, &(SqlColumn){id, .label = id + strlen("X.")});
        ARRAY_PUSH(&types, FIELD_WHOLE);
    }
    select_add_tables(&sql, select->rows);
    text_printf(&sql, " WHERE X.%s", select->key);
    add_ids(&sql, select->ids);
    const bool done = database_query(database, &(DatabaseQuery){text_string(&sql), types.items, types.count,
                                                                fill_row, filling, parts, select->block,
                                                                hash_span(span_of(select->rows->table)),
                                                                select->has_misfits});
    text_done(&sql);
    free(parts);
    free(types.items);
    return done;
}

bool select_run(Database *database, const Select *select)
{
    const Block *ids = select->ids;
    Filling filling = {select};
    for (size_t row = 0; row < ids->rows; row++) id_map_set(&filling.rows, block_get(ids, row), row);
    const size_t distinct = filling.rows.entries.count;
    const bool done = query(database, &filling) &&
                      (filling.found == distinct || (select->may_lack && filling.found < distinct) ||
                       database_refuse_ids(database, select->rows->table));
    for (size_t row = 0; done && distinct < ids->rows && row < ids->rows; row++) {
        const uint32_t filled = id_map_get(&filling.rows, block_get(ids, row));
        for (size_t i = 0; filled != NO_INDEX && i < select->column_count; i++)
            block_copy_cell(select->outputs[i], row, select->outputs[i], filled);
    }
    id_map_done(&filling.rows);
    return done;
}
