#include <countertop/analysis/names/legend.h>

#include "signatures.h"

#include <countertop/analysis/names/name_columns.h>
#include <countertop/base/id_table.h>
#include <countertop/model/reading.h>

/* A family gets a colour from this share of the time outside communication. */
enum { LEAST_PERCENT = 1 };

typedef struct NamedTime {
    const char *name;
    double time;
    bool is_collective; /* some call has a collective's arguments */
} NamedTime;

typedef struct NamedTimes {
    ARRAY(NamedTime) all; /* in the order in which they first came */
    IdTable places;       /* among those, plus 1 */
} NamedTimes;

/* Gives its place. */
static inline uint32_t add_time(NamedTimes *times, const char *name, double time)
{
    uint32_t *place = id_table_at(&times->places, string_id(name), sizeof *place);
    if (*place == 0 || !times->all.items) {
        ARRAY_PUSH(&times->all, (NamedTime){name});
        *place = (uint32_t)times->all.count;
    }
    times->all.items[*place - 1].time += time;
    return *place - 1;
}

static void times_done(NamedTimes *times)
{
    free(times->all.items);
    id_table_done(&times->places);
}

/* What a profile keeps. Every query that colours kernels needs a legend, and the rules seldom change. */
typedef struct Kept {
    NamedTimes kernels;
    pthread_mutex_t lock; /* guards the rest */
    Legend *legend;       /* the latest; may be NULL */
    TextList rules;       /* from which that was made */
} Kept;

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
    NamedTimes *times = context;
    for (size_t row = 0; row < blocks[0]->rows; row++) {
        if (blocks[0]->tags[row] != VALUE_TEXT || blocks[1]->tags[row] != VALUE_TEXT) continue;
        const uint32_t place = add_time(times, blocks[0]->cells[row].text, 0);
        times->all.items[place].is_collective = true;
    }
    return true;
}

static void kept_delete(void *value)
{
    Kept *kept = value;
    times_done(&kept->kernels);
    legend_delete(kept->legend);
    pthread_mutex_destroy(&kept->lock);
    free(kept);
}

static void *time_kernels(Task *task, const void *context)
{
    const Profile *profile = context;
    const Table *dispatches = profile->tables[SUBJECT_DISPATCHES];
    const Table *table = dispatches ? dispatches : profile->tables[SUBJECT_SUMMARIES];
    Kept *kept = memory_copy(&(Kept){.lock = PTHREAD_MUTEX_INITIALIZER}, 1, sizeof *kept);
    NamedTimes *times = &kept->kernels;
    if (!table) return kept;
    const Column columns[] = {*table_standard(table, COLUMN_KERNEL),
                              *table_standard(table, dispatches ? COLUMN_DURATION : COLUMN_TOTAL)};
    const Column *collective = table_standard(table, COLUMN_COLLECTIVE_NAME);
    if (columns_scan(task, &(Scan){columns, COUNT_OF(columns), NULL, true, times, add_block}) &&
        (!collective || columns_scan(task, &(Scan){(Column[]){columns[0], *collective}, 2, NULL, true, times,
                                                   mark_collectives})))
        return kept;
    kept_delete(kept);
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

static Span without_namespaces(Span family)
{
    for (size_t i = 0; i + strlen("::") < family.length;) {
        const bool ends_namespace = family.bytes[i] == ':' && family.bytes[i + 1] == ':';
        if (ends_namespace) family = span_after(family, i + strlen("::"));
        i = ends_namespace ? 0 : i + 1;
    }
    return family;
}

/* Gives the free entries to the longest families, and marks each with the negative of its entry. */
static void enter_families(Legend *legend, NamedTimes *families, double least_time)
{
    for (LegendEntry entry = LEGEND_FIRST_FREE; entry < LEGEND_HOST; entry++) {
        NamedTime *longest = NULL;
        for (NamedTime *own = families->all.items; own && own < ARRAY_END(&families->all); own++)
            if (own->time >= least_time &&
                (!longest || own->time > longest->time ||
                 (own->time == longest->time && strcmp(own->name, longest->name) < 0)))
                longest = own;
        if (!longest || legend->names[entry]) continue;
        legend->names[entry] = longest->name;
        legend->is_family[entry] = true;
        longest->time = -(double)entry;
    }
}

static bool enter_kernels(Legend *legend, const NamedTimes *kernels, Categories *categories,
                          StringPool *strings, Task *task)
{
    const size_t count = kernels->all.count;
    for (size_t i = 0; i < count; i++)
        legend->entries.count = MAX(legend->entries.count, string_id(kernels->all.items[i].name) + 1);
    memset(ARRAY_RESERVE(&legend->entries, legend->entries.count), LEGEND_OTHER, legend->entries.count);
    NamedTimes families = {0};
    uint32_t *family_places =
        memory_new(count, sizeof *family_places); /* NO_INDEX for a kernel in a category */
    Text room = {0};
    double computing = 0;
    bool done = true;
    for (size_t i = 0; i < count; i++) {
        const NamedTime *kernel = &kernels->all.items[i];
        const char *category =
            task_continues(task) ? category_of(categories, kernel->name, &task->error) : NULL;
        done = category != NULL;
        if (!done) break;
        if (kernel->is_collective && !category_is_users(categories, category))
            category = CATEGORY_COMMUNICATION;
        const bool is_other = strcmp(category, CATEGORY_OTHER) == 0;
        const LegendEntry entry = is_other ? LEGEND_OTHER : entry_named(legend, category);
        legend->entries.items[string_id(kernel->name)] = (uint8_t)entry;
        if (entry != LEGEND_COMMUNICATION) computing += kernel->time;
        family_places[i] =
            !is_other ? NO_INDEX
                      : add_time(&families,
                                 strings_intern(strings, without_namespaces(family_of(kernel->name, &room))),
                                 kernel->time);
    }
    enter_families(legend, &families, computing * LEAST_PERCENT / 100);
    for (size_t i = 0; done && i < count; i++) {
        uint8_t *entry = &legend->entries.items[string_id(kernels->all.items[i].name)];
        const double mark = family_places[i] == NO_INDEX ? 0 : families.all.items[family_places[i]].time;
        if (mark < 0) *entry = (uint8_t)-mark;
        legend->has_kernel[*entry] = true;
    }
    text_done(&room);
    free(family_places);
    times_done(&families);
    return done;
}

static Legend *make_legend(const NamedTimes *kernels, const QueryContext *context, Task *task)
{
    Categories *categories = categories_new(context->engine->strings, &context->query->criteria.categories,
                                            &(const char *){NULL}, &task->error);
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
    const bool done = enter_kernels(legend, kernels, categories, context->engine->strings, task);
    categories_delete(categories);
    if (done) return legend;
    legend_delete(legend);
    return NULL;
}

Legend *legend_new(const QueryContext *context, Task *task)
{
    Kept *kept = once_get(&context->profile->kernel_times, task, time_kernels, context->profile, kept_delete);
    if (!kept) return NULL;
    const TextList *rules = &context->query->criteria.categories;
    pthread_mutex_lock(&kept->lock);
    if (!kept->legend || memcmp(&kept->rules, rules, sizeof *rules) != 0) {
        legend_delete(kept->legend);
        kept->legend = make_legend(&kept->kernels, context, task);
        kept->rules = *rules;
    }
    Legend *legend = kept->legend ? memory_copy(kept->legend, 1, sizeof *legend) : NULL;
    if (legend) legend->entries.items = memory_copy(legend->entries.items, legend->entries.count, 1);
    pthread_mutex_unlock(&kept->lock);
    return legend;
}

void legend_delete(Legend *legend)
{
    if (legend) free(legend->entries.items);
    free(legend);
}
