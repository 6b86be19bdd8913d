#include "rocpd_selection.h"

static void add_expanded(Text *sql, const RocpdRun *run, const char *pattern)
{
    for (const char *at = NULL; (at = strchr(pattern, '@')) != NULL;) {
        text_append(sql, span_between(pattern, at));
        for (pattern = at + 1; is_word(*pattern);) pattern++;
        Text name = {0};
        text_printf(&name, "rocpd_%.*s%s", (int)(pattern - at - 1), at + 1, run->suffix);
        sql_add_name(sql, text_string(&name));
        text_done(&name);
    }
    text_add(sql, pattern);
}

static void add_join(Text *tables, const RocpdRun *run, const char *const *spellings)
{
    const size_t length = tables->length;
    for (size_t i = 0; i < MOST_SPELLINGS && spellings[i]; i++) {
        text_add(tables, " LEFT JOIN ");
        add_expanded(tables, run, spellings[i]);
        if (database_accepts(run->database, "SELECT 1 FROM %s", text_string(tables))) return;
        text_splice(tables, length, tables->length - length, span_of(""));
    }
}

static bool add_column(Text *sql, const RocpdRun *run, const SelectedColumn *column, const char *tables)
{
    for (size_t i = 0; i < MOST_SPELLINGS && column->spellings[i]; i++) {
        if (!database_accepts(run->database, "SELECT %s FROM %s", column->spellings[i], tables)) continue;
        text_add(sql, column->spellings[i]);
        return true;
    }
    text_add(sql, "NULL");
    return !column->required;
}

/* Puts the values of a query's row at the indices of their columns. */
typedef struct Spreading {
    const Selection *selection;
    void *context;
    IndexArray columns;
    Value *row;
} Spreading;

static void spread_row(void *context, const Value *values)
{
    const Spreading *spreading = context;
    for (size_t i = 0; i < spreading->columns.count; i++)
        spreading->row[spreading->columns.items[i]] = values[i];
    spreading->selection->take(spreading->context, spreading->row);
}

static bool select_from(const RocpdRun *run, const Selection *selection, const char *tables, void *context)
{
    Text sql = {0};
    FieldType *types = memory_new(selection->column_count, sizeof *types);
    Spreading spreading = {selection, context, .row = memory_zeroed(selection->column_count, sizeof(Value))};
    bool done = true;
    for (uint32_t i = 0; done && i < selection->column_count; i++) {
        const SelectedColumn *column = &selection->columns[i];
        if (!column->spellings[0]) continue;
        types[spreading.columns.count] = column->type;
        text_add(&sql, spreading.columns.count == 0 ? "SELECT " : ", ");
        ARRAY_PUSH(&spreading.columns, i);
        done = add_column(&sql, run, column, tables) ||
               error_input(&run->task->error, run->input->path, 0,
                           "a rocpd database of an unknown version: rocpd_%s gives no %s",
                           selection->table + 1, strchr(column->spellings[0], '.') + 1);
    }
    text_printf(&sql, " FROM %s ORDER BY X.rowid", tables);
    done = done &&
           database_query(run->database, &(DatabaseQuery){text_string(&sql), types, spreading.columns.count,
                                                          spread_row, &spreading});
    free(spreading.columns.items);
    free(spreading.row);
    free(types);
    text_done(&sql);
    return done;
}

bool rocpd_select(const RocpdRun *run, const Selection *selection, void *context)
{
    Text tables = {0};
    add_expanded(&tables, run, selection->table);
    text_add(&tables, " X");
    bool done = true;
    if (database_accepts(run->database, "SELECT 1 FROM %s", text_string(&tables))) {
        for (size_t i = 0; i < selection->join_count; i++) add_join(&tables, run, selection->joins[i]);
        done = select_from(run, selection, text_string(&tables), context);
    }
    text_done(&tables);
    return done;
}
