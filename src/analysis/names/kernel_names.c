/* A snapshot's distinct kernel names, and their abbreviations at each width that was asked for. */
#include <countertop/analysis/names/abbreviations.h>
#include <countertop/model/key_table.h>
#include <countertop/model/reading.h>

typedef struct KernelNames {
    NameArray names;
    pthread_mutex_t lock;
    ARRAY(Abbreviations *) by_width;
} KernelNames;

static void names_delete(void *value)
{
    KernelNames *known = value;
    for (size_t i = 0; i < known->by_width.count; i++) abbreviations_delete(known->by_width.items[i]);
    free(known->by_width.items);
    free(known->names.items);
    pthread_mutex_destroy(&known->lock);
    free(known);
}

static bool collect_names(Task *task, void *keys, size_t first_row, Block *const *blocks)
{
    (void)task;
    uint32_t ids[BLOCK_ROWS];
    key_table_assign(keys, blocks, NULL, first_row, ids);
    return true;
}

static void *find_names(Task *task, const void *context)
{
    const Profile *profile = context;
    KeyTable keys = {.width = 1};
    KernelNames *known = NULL;
    bool done = true;
    for (Subject subject = 0; done && subject < SUBJECT_COUNT; subject++)
        if (subject_has_kernel_names(subject) && profile->tables[subject])
            done = columns_scan(task, &(Scan){table_standard(profile->tables[subject], COLUMN_KERNEL), 1,
                                              NULL, true, &keys, collect_names});
    if (done) {
        known = memory_zeroed(1, sizeof *known);
        pthread_mutex_init(&known->lock, NULL);
        for (size_t i = 0; i < keys.count; i++) ARRAY_PUSH(&known->names, key_table_value(&keys, i, 0).text);
    }
    key_table_done(&keys);
    return known;
}

const Abbreviations *profile_abbreviations(const Engine *engine, Profile *profile, Task *task, size_t width)
{

    KernelNames *known = once_get(&profile->names, task, find_names, profile, names_delete);
    if (!known) return NULL;
    pthread_mutex_lock(&known->lock);
    while (known->by_width.count <= width) ARRAY_PUSH(&known->by_width, NULL);
    if (!known->by_width.items[width])
        known->by_width.items[width] =
            abbreviations_new(engine->strings, known->names.items, known->names.count, width);
    const Abbreviations *abbreviations = known->by_width.items[width];
    pthread_mutex_unlock(&known->lock);
    return abbreviations;
}
