#include <countertop/analysis/names/name_columns.h>

#include <countertop/analysis/names/abbreviations.h>
#include <countertop/base/regex.h>
#include <countertop/model/sources.h>

#include <pthread.h>

typedef struct Rule {
    const char *name;
    Regex *regex;
} Rule;

typedef struct NameMap {
    StringPool *strings;
    bool of_families;
    ARRAY(Rule) rules;
    pthread_mutex_t lock;
    NameArray by_id; /* NULL where it is not known yet */
} NameMap;

const char *built_in_category(size_t index)
{
    static const char *const rules[] = {
        CATEGORY_COMMUNICATION
        "=[nr]ccl|msccl|rocshmem|nvshmem|all_?reduce|all_?gather|reduce_?scatter|all_?to_?all|cross_device",
        "GEMM=gemm|gemv|^cijk_|mat_?mul|mul_mat|cutlass",
        CATEGORY_COPY "=copy|memcpy|memset|cpy_|(?<![a-z])fill",
    };
    return index < COUNT_OF(rules) ? rules[index] : NULL;
}

static const char *categorise(const NameMap *map, const char *name, Error *error)
{
    for (size_t i = 0; i < map->rules.count; i++) {
        bool matches = false;
        if (!regex_match_names(map->rules.items[i].regex, &name, 1, &matches, error)) return NULL;
        if (matches) return map->rules.items[i].name;
    }
    return strings_intern_text(map->strings, CATEGORY_OTHER);
}

static bool map_names(Task *task, void *context, size_t first_row, Block *const *inputs, Block *output)
{
    (void)first_row;
    NameMap *map = context;
    bool done = true;
    pthread_mutex_lock(&map->lock);
    for (size_t row = 0; done && row < output->rows; row++) {
        if (inputs[0]->tags[row] != VALUE_TEXT) continue;
        const char *name = inputs[0]->cells[row].text;
        while (map->by_id.count <= string_id(name)) ARRAY_PUSH(&map->by_id, NULL);
        const char **known = &map->by_id.items[string_id(name)];
        if (!*known)
            *known =
                map->of_families ? kernel_family(map->strings, name) : categorise(map, name, &task->error);
        block_set(output, row, value_text(*known));
        done = *known != NULL;
    }
    pthread_mutex_unlock(&map->lock);
    return done;
}

static void map_delete(void *context)
{
    NameMap *map = context;
    for (size_t i = 0; i < map->rules.count; i++) regex_delete(map->rules.items[i].regex);
    free(map->rules.items);
    free(map->by_id.items);
    pthread_mutex_destroy(&map->lock);
    free(map);
}

static NameMap *add_map(Table *table, StringPool *strings, ColumnId id)
{
    NameMap *map = memory_copy(&(NameMap){strings, .lock = PTHREAD_MUTEX_INITIALIZER}, 1, sizeof *map);
    table_add_computed(table, standard_column(id),
                       &(Computation){table_standard(table, COLUMN_KERNEL), 1, map_names, map, map_delete});
    return map;
}

void names_add_family(Table *table, StringPool *strings)
{
    add_map(table, strings, COLUMN_FAMILY)->of_families = true;
}

static bool add_rule(NameMap *map, const char *rule, Error *error)
{
    const char *equals = strchr(rule, '=');
    const Span name = span_trim(span_between(rule, equals ? equals : rule));
    if (!equals || name.length == 0)
        return error_at_column(error, 1, "write NAME=REGEX, such as attention=flash|attn");
    for (size_t i = 0; i < map->rules.count; i++)
        if (span_is(name, map->rules.items[i].name)) return true;
    const char *pattern = equals + 1 + strspn(equals + 1, " ");
    Regex *regex = regex_new(pattern, REGEX_SMART_CASE, error);
    if (regex)
        ARRAY_PUSH(&map->rules, (Rule){strings_intern_repaired(map->strings, name), regex});
    else
        error->column += (size_t)(pattern - rule);
    return regex != NULL;
}

bool names_add_category(Table *table, StringPool *strings, const TextList *rules, const char **faulty,
                        Error *error)
{
    NameMap *map = add_map(table, strings, COLUMN_CATEGORY);
    bool done = true;
    for (size_t i = 0; done && i < rules->count; i++) done = add_rule(map, *faulty = rules->items[i], error);
    for (size_t i = 0; done && built_in_category(i); i++) done = add_rule(map, built_in_category(i), error);
    return done;
}
