#include <countertop/model/profile.h>

#include <countertop/model/reading.h>

const ColumnId operator_list_columns[LISTED_COUNT] = {
    COLUMN_CALLS,      COLUMN_GPU_TIME,  COLUMN_COMMUNICATION_TIME,
    COLUMN_DISPATCHES, COLUMN_FLOP_RATE, COLUMN_SHARE_OF_PEAK};

const ColumnId summary_columns[SUMMARY_COLUMN_COUNT] = {COLUMN_KERNEL, COLUMN_CALLS, COLUMN_TOTAL,
                                                        COLUMN_MIN,    COLUMN_MAX,   COLUMN_STDDEV};

Profile *profile_new(const char *name, const char *path, Notices *notices)
{
    Profile *profile = memory_zeroed(1, sizeof *profile);
    atomic_init(&profile->references, 1);
    profile->name = name;
    profile->path = path;
    profile->notices = notices_retain(notices);
    once_init(&profile->subjects);
    once_init(&profile->names);
    once_init(&profile->kernel_times);
    once_init(&profile->timeline);
    once_init(&profile->links);
    once_init(&profile->comparison);
    once_init(&profile->selection);
    return profile;
}

Profile *profile_retain(Profile *profile)
{
    references_add(&profile->references);
    return profile;
}

Profile *profile_against(const Profile *profile, Profile *baseline, const char *kernel)
{
    Profile *copy = profile_new(profile->name, profile->path, profile->notices);
    memcpy(&copy->name, &profile->name, offsetof(Profile, subjects) - offsetof(Profile, name));
    copy->files.items = memory_copy(profile->files.items, profile->files.count, sizeof(ProfileFile));
    copy->files.capacity = copy->files.count;
    for (size_t i = 0; i < SUBJECT_COUNT; i++)
        if (copy->tables[i]) table_retain(copy->tables[i]);
    copy->baseline = baseline ? profile_retain(baseline) : NULL;
    copy->baseline_kernel = kernel;
    return copy;
}

void profile_release(Profile *profile)
{
    if (!profile || !references_drop(&profile->references)) return;
    free(profile->files.items);
    profile_release(profile->baseline);
    once_done(&profile->subjects);
    once_done(&profile->names);
    once_done(&profile->kernel_times);
    once_done(&profile->timeline);
    once_done(&profile->links);
    once_done(&profile->comparison);
    once_done(&profile->selection);
    for (size_t i = 0; i < SUBJECT_COUNT; i++) table_release(profile->tables[i]);
    notices_release(profile->notices);
    free(profile);
}

static bool ignore_blocks(Task *task, void *context, size_t first_row, Block *const *blocks)
{
    (void)task, (void)context, (void)first_row, (void)blocks;
    return true;
}

bool profile_check(Profile *profile, Task *task)
{
    bool done = true;
    for (size_t i = 0; done && i < SUBJECT_COUNT; i++) {
        const Table *table = profile->tables[i];
        /* Counting occurrences is dear, and says nothing new of the file. */
        const Column *skipped = table ? table_standard(table, COLUMN_OCCURRENCE) : NULL;
        ColumnArray columns = {0};
        for (size_t k = 0; table && k < table->columns.count; k++)
            if (!table->columns.items[k].hidden || &table->columns.items[k] != skipped)
                ARRAY_PUSH(&columns, table->columns.items[k]);
        done = columns.count == 0 ||
               columns_scan(task, &(Scan){columns.items, columns.count, .visit = ignore_blocks});
        free(columns.items);
    }
    return done;
}

const SubjectWords *subject_words(Subject subject)
{
    static const SubjectWords words[] = {
        [SUBJECT_DISPATCHES] = {"dispatch", "dispatches",
                                "a file with a row for each dispatch, such as a kernel trace"},
        [SUBJECT_ACTIVITIES] = {"activity", "activities", "a trace of copies or API calls"},
        [SUBJECT_SUMMARIES] = {"kernel summary", "kernel summaries", "a file of kernel statistics"},
        [SUBJECT_OPERATORS] = {"operator summary", "operator summaries", "the CSV of the operators view"},
        [SUBJECT_RUNS] = {"run", "runs", "CPU counters from PAPI, MuMMI, perf stat or likwid"},
        [SUBJECT_GROUPS] = {"group", "groups", "a POWER groups file"},
        [SUBJECT_EVENTS] = {"event", "events", "a POWER groups file"},
    };
    return &words[subject];
}

const char *runs_metric_at(size_t index)
{
    static const char *const names[] = {"ipc",           "ipc_core",         "ipc_atom",
                                        "l1_mpki",       "l2_mpki",          "llc_mpki",
                                        "tlb_mpki",      "branch_miss_rate", "stall_share",
                                        "cpu_flop_rate", "cpu_power_share",  "memory_power_share",
                                        "energy_delay"};
    return index < COUNT_OF(names) ? names[index] : NULL;
}
