#include <countertop/analysis/names/legend.h>

#include <countertop/analysis/names/abbreviations.h>
#include <countertop/analysis/names/name_columns.h>
#include <countertop/model/reading.h>

/* A family gets a colour from this share of the time outside communication. */
enum { LEAST_PERCENT = 1 };

typedef struct NamedTime {
    const char *name; /* NULL where the string is no kernel's or family's name */
    double time;
    bool is_collective; /* some call has a collective's arguments */
} NamedTime;

/* By string id. */
typedef ARRAY(NamedTime) NamedTimes;

static void add_time(NamedTimes *times, const char *name, double time)
{
    while (times->count <= string_id(name)) ARRAY_PUSH(times, (NamedTime){0});
    NamedTime *own = &times->items[string_id(name)];
    *own = (NamedTime){name, own->time + time, own->is_collective};
}

/* Without a duration a call counts for a nanosecond, so that a profile without times has colours too. */
static bool add_block(Task *task, void *times, size_t first_row, Block *const *blocks)
{
    (void)task, (void)first_row;
    for (size_t row = 0; row < blocks[0]->rows; row++)
        if (blocks[0]->tags[row] == VALUE_TEXT)
            add_time(times, blocks[0]->cells[row].text,
                     blocks[1]->tags[row] == VALUE_INTEGER ? (double)blocks[1]->cells[row].integer : 1);
    return true;
}

static bool mark_collectives(Task *task, void *context, size_t first_row, Block *const *blocks)
{
    (void)task, (void)first_row;
    const NamedTimes *times = context;
    for (size_t row = 0; row < blocks[0]->rows; row++)
        if (blocks[0]->tags[row] == VALUE_TEXT && blocks[1]->tags[row] == VALUE_TEXT)
            times->items[string_id(blocks[0]->cells[row].text)].is_collective = true;
    return true;
}

static void times_delete(void *times)
{
    free(((NamedTimes *)times)->items);
    free(times);
}

static void *time_kernels(Task *task, const void *context)
{
    const Profile *profile = context;
    const Table *dispatches = profile->tables[SUBJECT_DISPATCHES];
    const Table *table = dispatches ? dispatches : profile->tables[SUBJECT_SUMMARIES];
    NamedTimes *times = memory_zeroed(1, sizeof *times);
    if (!table) return times;
    const Column columns[] = {*table_standard(table, COLUMN_KERNEL),
                              *table_standard(table, dispatches ? COLUMN_DURATION : COLUMN_TOTAL)};
    const Column *collective = table_standard(table, COLUMN_COLLECTIVE_NAME);
    if (columns_scan(task, &(Scan){columns, COUNT_OF(columns), NULL, true, times, add_block}) &&
        (!collective || columns_scan(task, &(Scan){(Column[]){columns[0], *collective}, 2, NULL, true, times,
                                                   mark_collectives})))
        return times;
    times_delete(times);
    return NULL;
}

/* The entry of that name, which takes a free one if need be. LEGEND_OTHER if none is left. */
static LegendEntry entry_named(Legend *legend, const char *name)
{
    for (LegendEntry entry = 0; entry < LEGEND_HOST; entry++) {
        if (!legend->names[entry]) legend->names[entry] = name;
        if (strcmp(legend->names[entry], name) == 0) return entry;
    }
    return LEGEND_OTHER;
}

static const char *without_namespaces(const char *family)
{
    for (const char *colons = strstr(family, "::"); colons && colons[2]; colons = strstr(family, "::"))
        family = colons + 2;
    return family;
}

/* Gives the free entries to the longest families, and marks each with the negative of its entry. */
static void enter_families(Legend *legend, NamedTimes *families, double least_time)
{
    for (LegendEntry entry = LEGEND_FIRST_FREE; entry < LEGEND_HOST; entry++) {
        NamedTime *longest = NULL;
        for (NamedTime *own = families->items; own && own < ARRAY_END(families); own++)
            if (own->name && own->time >= least_time &&
                (!longest || own->time > longest->time ||
                 (own->time == longest->time && strcmp(own->name, longest->name) < 0)))
                longest = own;
        if (!longest || legend->names[entry]) continue;
        legend->names[entry] = longest->name;
        legend->is_family[entry] = true;
        longest->time = -(double)entry;
    }
}

static bool enter_kernels(Legend *legend, const NamedTimes *kernels, const Categories *categories,
                          StringPool *strings, Error *error)
{
    NamedTimes families = {0};
    const char **family_of = memory_zeroed(kernels->count, sizeof *family_of);
    double computing = 0;
    bool done = true;
    for (size_t id = 0; done && id < kernels->count; id++) {
        const NamedTime *kernel = &kernels->items[id];
        const char *category = kernel->name ? category_of(categories, kernel->name, error) : CATEGORY_OTHER;
        done = category != NULL;
        if (done && kernel->is_collective && !category_is_users(categories, category))
            category = CATEGORY_COMMUNICATION;
        const bool is_other = !category || strcmp(category, CATEGORY_OTHER) == 0;
        ARRAY_PUSH(&legend->entries, (uint8_t)(is_other ? LEGEND_OTHER : entry_named(legend, category)));
        if (legend->entries.items[id] != LEGEND_COMMUNICATION) computing += kernel->time;
        if (!is_other || !kernel->name) continue;
        family_of[id] =
            strings_intern_text(strings, without_namespaces(kernel_family(strings, kernel->name)));
        add_time(&families, family_of[id], kernel->time);
    }
    enter_families(legend, &families, computing * LEAST_PERCENT / 100);
    for (size_t id = 0; done && id < kernels->count; id++) {
        const double mark = family_of[id] ? families.items[string_id(family_of[id])].time : 0;
        if (mark < 0) legend->entries.items[id] = (uint8_t)-mark;
        legend->has_kernel[legend->entries.items[id]] |= kernels->items[id].name != NULL;
    }
    free(family_of);
    free(families.items);
    return done;
}

Legend *legend_new(const QueryContext *context, Task *task)
{
    const NamedTimes *kernels =
        once_get(&context->profile->kernel_times, task, time_kernels, context->profile, times_delete);
    Categories *categories =
        kernels ? categories_new(context->engine->strings, &context->query->criteria.categories,
                                 &(const char *){NULL}, &task->error)
                : NULL;
    if (!categories) return NULL;
    Legend *legend = memory_copy(&(Legend){{[LEGEND_COMMUNICATION] = CATEGORY_COMMUNICATION,
                                            [LEGEND_GEMM] = CATEGORY_GEMM,
                                            [LEGEND_COPY] = CATEGORY_COPY,
                                            [LEGEND_HOST] = "host",
                                            [LEGEND_OTHER] = CATEGORY_OTHER}},
                                 1, sizeof *legend);
    /* The user's categories take their entries in the order of the rules, and not in that of the names. */
    for (size_t i = 0; category_at(categories, i); i++)
        if (strcmp(category_at(categories, i), CATEGORY_OTHER) != 0)
            entry_named(legend, category_at(categories, i));
    const bool done = enter_kernels(legend, kernels, categories, context->engine->strings, &task->error);
    categories_delete(categories);
    if (done) return legend;
    legend_delete(legend);
    return NULL;
}

void legend_delete(Legend *legend)
{
    if (legend) free(legend->entries.items);
    free(legend);
}
