#include <countertop/analysis/names/name_columns.h>

#include <countertop/analysis/names/abbreviations.h>
#include <countertop/base/id_table.h>
#include <countertop/model/sources.h>

#include <pthread.h>

typedef struct NameMap {
    StringPool *strings;
    Categories *categories;    /* NULL for a map to families */
    const char *communication; /* NULL unless the second input names a row's collective */
    pthread_mutex_t lock;
    IdTable by_id; /* NULL where it is not known yet */
} NameMap;

static bool map_names(Task *task, void *context, size_t first_row, Block *const *inputs, Block *output)
{
    (void)first_row;
    NameMap *map = context;
    bool done = true;
    pthread_mutex_lock(&map->lock);
    for (size_t row = 0; done && row < output->rows; row++) {
        if (inputs[0]->tags[row] != VALUE_TEXT) continue;
        const char *name = inputs[0]->cells[row].text;
        const char **known = id_table_at(&map->by_id, string_id(name), sizeof *known);
        if (!*known)
            *known = map->categories ? category_of(map->categories, name, &task->error)
                                     : kernel_family(map->strings, name);
        const bool is_collective = map->communication && inputs[1]->tags[row] == VALUE_TEXT && *known &&
                                   !category_is_users(map->categories, *known);
        block_set(output, row, value_text(is_collective ? map->communication : *known));
        done = *known != NULL;
    }
    pthread_mutex_unlock(&map->lock);
    return done;
}

static void map_delete(void *context)
{
    NameMap *map = context;
    categories_delete(map->categories);
    id_table_done(&map->by_id);
    pthread_mutex_destroy(&map->lock);
    free(map);
}

static void add_map(Table *table, StringPool *strings, ColumnId id, Categories *categories)
{
    const Column *collective = categories ? table_standard(table, COLUMN_COLLECTIVE_NAME) : NULL;
    const Column inputs[] = {*table_standard(table, COLUMN_KERNEL), collective ? *collective : (Column){0}};
    NameMap *map =
        memory_copy(&(NameMap){strings, categories,
                               collective ? strings_intern_text(strings, CATEGORY_COMMUNICATION) : NULL,
                               PTHREAD_MUTEX_INITIALIZER},
                    1, sizeof *map);
    table_add_computed(table, standard_column(id),
                       &(Computation){inputs, collective ? 2 : 1, map_names, map, map_delete});
}

void names_add_family(Table *table, StringPool *strings)
{
    add_map(table, strings, COLUMN_FAMILY, NULL);
}

bool names_add_category(Table *table, StringPool *strings, const TextList *rules, const char **faulty,
                        Error *error)
{
    Categories *categories = categories_new(strings, rules, faulty, error);
    if (categories) add_map(table, strings, COLUMN_CATEGORY, categories);
    return categories != NULL;
}
