#include "rocpd_tables.h"

#include "rocprof_columns.h"

#include <countertop/model/reading.h>

/* A selection as one database spells it. */
typedef struct Spelled {
    SqlRows rows; /* without columns if the process lacks the table */
    SqlJoin joins[MOST_JOINS];
    SqlColumn columns[STANDARD_COLUMN_COUNT];
} Spelled;

static const char *table_name(const RocpdProcess *process, const char *name)
{
    return strings_printf(process->input->engine->strings, "rocpd_%s%s", name, process->suffix);
}

static void add_join(const RocpdProcess *process, SqlJoin join, Spelled *spelled)
{
    SqlRows *rows = &spelled->rows;
    for (size_t i = 0; i < rows->join_count; i++)
        if (strcmp(spelled->joins[i].letter, join.letter) == 0) return;
    join.table = table_name(process, join.table);
    spelled->joins[rows->join_count++] = join;
    const char *key = strings_printf(process->input->engine->strings, "%s.%s", join.letter, join.key);
    if (!database_accepts_column(process->database, rows, key)) rows->join_count--;
}

/* NULL if the database accepts none. */
static const char *first_accepted(const RocpdProcess *process, const SqlRows *rows,
                                  const char *const *spellings)
{
    for (size_t i = 0; i < MOST_SPELLINGS && spellings[i]; i++)
        if (database_accepts_column(process->database, rows, spellings[i])) return spellings[i];
    return NULL;
}

/* Fails if the database lacks a required column. */
static bool spell(const RocpdProcess *process, const Selection *selection, Spelled *spelled)
{
    *spelled = (Spelled){{table_name(process, selection->table), spelled->columns, .joins = spelled->joins}};
    SqlRows *rows = &spelled->rows;
    if (!database_accepts_column(process->database, rows, "1")) return true;
    for (size_t i = 0; i < selection->join_count; i++) add_join(process, selection->joins[i], spelled);
    for (size_t i = 0; i < selection->column_count; i++) {
        const SelectedColumn *column = &selection->columns[i];
        const char *sql = first_accepted(process, rows, column->spellings);
        if (!sql && column->required)
            return error_input(&database_task(process->database)->error, process->input->path, 0,
                               "a rocpd database of an unknown version: rocpd_%s gives no %s",
                               selection->table, strchr(column->spellings[0], '.') + 1);
        const bool has_exceptions =
            column->then && database_accepts_column(process->database, rows, column->then);
        spelled->columns[rows->column_count++] =
            (SqlColumn){sql,
                        column->type,
                        column->name,
                        .keeping = column->keeping,
                        .then = column->then,
                        .when = has_exceptions ? first_accepted(process, rows, column->when) : NULL};
    }
    return true;
}

/* Notices call a stored column by its own name. */
bool rocpd_table(const RocpdProcess *process, const Selection *selection, Table **table)
{
    Spelled spelled;
    *table = NULL;
    if (!spell(process, selection, &spelled)) return false;
    for (size_t i = 0; i < spelled.rows.column_count; i++) {
        SqlColumn *column = &spelled.columns[i];
        if (!column->sql) column->sql = "NULL";
        column->label = column->sql[1] == '.' ? column->sql + strlen("X.") : column->sql;
        if (!column->name) column->name = column->label;
    }
    return database_table(process->database, process->input, &spelled.rows, table);
}

typedef struct Visit {
    size_t width;
    void (*take)(void *context, const Value *row);
    void *context;
} Visit;

static bool visit_block(Task *task, void *context, size_t first_row, Block *const *blocks)
{
    (void)task, (void)first_row;
    const Visit *visit = context;
    Value values[STANDARD_COLUMN_COUNT];
    for (size_t row = 0; row < blocks[0]->rows; row++) {
        for (size_t i = 0; i < visit->width; i++) values[i] = block_get(blocks[i], row);
        visit->take(visit->context, values);
    }
    return true;
}

bool rocpd_visit(const RocpdProcess *process, const Selection *selection,
                 void (*take)(void *context, const Value *row), void *context)
{
    Table *table = NULL;
    const bool done =
        rocpd_table(process, selection, &table) &&
        (!table || columns_scan(database_task(process->database),
                                &(Scan){table->columns.items, table->columns.count, NULL, true,
                                        &(Visit){table->columns.count, take, context}, visit_block}));
    table_release(table);
    return done;
}

bool rocpd_add_activities(const RocpdProcess *process, const Selection *selection, ActivityKind kind,
                          Table **activities)
{
    Spelled spelled;
    if (!spell(process, selection, &spelled)) return false;
    if (!spelled.columns[COLUMN_KERNEL].sql) spelled.columns[COLUMN_KERNEL].sql = "NULL";
    return database_add_activities(process->database, process->input, &spelled.rows, kind, rocprof_domain,
                                   activities);
}
