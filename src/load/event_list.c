#include <countertop/load/event_list.h>

#include <countertop/load/formats.h>
#include <countertop/model/listed_names.h>

#include <sys/stat.h>

static void keep_list(const Input *input, Profile *profile)
{
    *(Profile **)input->listener = profile;
}

bool event_list_load(const Engine *engine, const char *path, Task *task, Profile **list)
{
    struct stat status;
    if (stat(path, &status) != 0) return true;
    Input input = {.engine = engine,
                   .path = path,
                   .name = path,
                   .notices = notices_new(engine->strings),
                   .publish = keep_list,
                   .listener = list};
    /* A look at a pipe would leave nothing for the reader of PAPI's events. */
    const bool is_file = S_ISREG(status.st_mode);
    bool done =
        !is_file || (input_open_bytes(&input, task, path) && input_read_head(&input, task, HEAD_BYTES));
    if (done && (is_file ? pmu_events_format.recognises(&input) : S_ISDIR(status.st_mode)))
        done = pmu_events_format.read(&input, task);
    input_close(&input);
    notices_release(input.notices);
    return done;
}

Profile *event_list_attach(const Engine *engine, const Profile *list, Profile *profile)
{
    if (!profile->tables[SUBJECT_RUNS] || profile->tables[SUBJECT_EVENTS]) return profile;
    Profile *copy = profile_against(profile, profile->baseline, profile->baseline_kernel);
    table_release(copy->tables[SUBJECT_RUNS]);
    copy->tables[SUBJECT_RUNS] =
        runs_with_listed_names(engine, profile->tables[SUBJECT_RUNS], list->tables[SUBJECT_EVENTS]);
    copy->tables[SUBJECT_EVENTS] = table_retain(list->tables[SUBJECT_EVENTS]);
    copy->listed_metrics = list->listed_metrics;
    copy->untranslated = list->untranslated;
    copy->list_path = list->list_path;
    profile_release(profile);
    return copy;
}
