#include <countertop/analysis/tables/tables.h>

#include <countertop/analysis/host/host_columns.h>
#include <countertop/analysis/names/abbreviations.h>
#include <countertop/analysis/names/name_columns.h>
#include <countertop/analysis/time/lane_columns.h>
#include <countertop/analysis/time/lanes.h>
#include <countertop/model/sources.h>

typedef struct Tables {
    Table *by_subject[SUBJECT_COUNT]; /* NULL for a subject that gains no columns */
    Table *timeline;
} Tables;

/* A profile keeps the tables for the categories and steps that were last asked for, because exposed_ns
 * depends on those and is slow to compute. */
typedef struct TableCache {
    pthread_mutex_t lock;
    TextList categories;
    const char *steps;
    bool filled;
    Tables tables;
} TableCache;

static void tables_done(Tables *tables)
{
    for (Subject subject = 0; subject < SUBJECT_COUNT; subject++) table_release(tables->by_subject[subject]);
    table_release(tables->timeline);
    *tables = (Tables){0};
}

static bool tables_init(Tables *tables, const QueryContext *context, const char **faulty, Error *error)
{
    const LaneOwner owner = {context->engine, context->profile};
    StringPool *strings = context->engine->strings;
    bool done = true;
    for (Subject subject = 0; done && subject < SUBJECT_COUNT; subject++) {
        if (!subject_has_kernel_names(subject) || !context->profile->tables[subject]) continue;
        Table *table = tables->by_subject[subject] = table_copy(context->profile->tables[subject]);
        names_add_family(table, strings);
        done = subject == SUBJECT_ACTIVITIES ||
               names_add_category(table, strings, &context->query->criteria.categories, faulty, error);
        if (subject != SUBJECT_SUMMARIES) lanes_add_columns(table, owner, subject);
        if (subject != SUBJECT_SUMMARIES && !context->profile->tables[SUBJECT_RUNS])
            host_add_columns(table, owner, subject, context->query->criteria.steps);
        if (done && subject == SUBJECT_DISPATCHES) lanes_add_exposure(table, owner);
    }
    if (!done) return false;
    Table *timed[] = {tables->by_subject[SUBJECT_DISPATCHES], tables->by_subject[SUBJECT_ACTIVITIES]};
    if (timed[0] && timed[1])
        tables->timeline = table_concatenate(timed, COUNT_OF(timed));
    else if (timed[0] || timed[1])
        tables->timeline = table_retain(timed[0] ? timed[0] : timed[1]);
    return true;
}

static void *table_cache_new(Task *task, const void *context)
{
    (void)task, (void)context;
    return memory_copy(&(TableCache){PTHREAD_MUTEX_INITIALIZER}, 1, sizeof(TableCache));
}

static void table_cache_delete(void *value)
{
    TableCache *cache = value;
    tables_done(&cache->tables);
    pthread_mutex_destroy(&cache->lock);
    free(cache);
}

static Table *cached_table(const QueryContext *context, bool of_timeline, const char **faulty, Error *error)
{
    const TextList *categories = &context->query->criteria.categories;
    TableCache *cache =
        once_get(&context->profile->subjects, &(Task){0}, table_cache_new, NULL, table_cache_delete);
    Tables *tables = &cache->tables;
    pthread_mutex_lock(&cache->lock);
    if (!cache->filled || cache->steps != context->query->criteria.steps ||
        memcmp(&cache->categories, categories, sizeof *categories) != 0) {
        tables_done(tables);
        cache->categories = *categories;
        cache->steps = context->query->criteria.steps;
        cache->filled = tables_init(tables, context, faulty, error);
    }
    Table *table = cache->filled
                       ? table_retain(of_timeline ? tables->timeline : tables->by_subject[context->subject])
                       : NULL;
    pthread_mutex_unlock(&cache->lock);
    return table;
}

Table *subject_table(const QueryContext *context, const char **faulty, Error *error)
{
    return subject_has_kernel_names(context->subject)
               ? cached_table(context, false, faulty, error)
               : table_retain(context->profile->tables[context->subject]);
}

Table *timeline_table(const QueryContext *context, const char **faulty, Error *error)
{
    return cached_table(context, true, faulty, error);
}

bool open_selection(Selection *selection, const QueryContext *context, TableGetter *get_table, Error *error)
{
    const char *steps = context->query->criteria.steps;
    *selection = (Selection){.faulty_option = "--steps", .faulty_text = steps};
    if (steps && !steps_check_pattern(steps, error)) return false;
    *selection = (Selection){.faulty_option = "--category"};
    Table *table = get_table(context, &selection->faulty_text, error);
    if (!table) return false;
    const bool done = selection_open(selection, context->engine, table, &context->profile->machine,
                                     &context->query->criteria, error);
    table_release(table);
    return done;
}

static void *make_memory(Task *task, const void *context)
{
    (void)task, (void)context;
    return selection_memory_new();
}

static void delete_memory(void *memory)
{
    selection_memory_delete(memory);
}

bool select_rows(Selection *selection, const QueryContext *context, TableGetter *get_table, Task *task)
{
    if (!open_selection(selection, context, get_table, &task->error))
        return selection->faulty_text &&
               error_quote(&task->error, selection->faulty_option, selection->faulty_text);
    /* The profile remembers rows of its dispatches only, and a timeline's table may have more than those. */
    const Table *dispatches = context->profile->tables[SUBJECT_DISPATCHES];
    if (context->subject == SUBJECT_DISPATCHES && dispatches &&
        dispatches->row_count == selection->table->row_count)
        selection->memory = once_get(&context->profile->selection, task, make_memory, NULL, delete_memory);
    return selection_run(selection, task);
}
