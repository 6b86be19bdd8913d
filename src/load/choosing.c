#include <countertop/load/choosing.h>

#include "combination.h"

#include <countertop/base/regex.h>

bool profile_matches(const Profile *profile, StringPool *strings, const char *pattern, bool by_file,
                     bool *matches, Error *error)
{
    bool done = regex_test(pattern, strings, profile->name, matches, error);
    for (size_t i = 0; done && by_file && !*matches && i < profile->files.count; i++)
        done = regex_test(pattern, strings, path_tail(span_of(profile->files.items[i].path), 1).bytes,
                          matches, error);
    return done || error_quote(error, "--profile", pattern);
}

/* A time, a counter's value and an activity each count once. */
static double count_measurements(const Profile *profile)
{
    double count = 0;
    for (Subject subject = 0; subject < SUBJECT_COUNT; subject++) {
        const Table *table = profile->tables[subject];
        if (!table || !subject_is_measured(subject)) continue;
        const Column *duration = table_standard(table, COLUMN_DURATION);
        const size_t values = (!duration || !duration->absent) + table_count_counters(table);
        count += (double)values * (double)table->row_count;
    }
    return count;
}

bool profile_shows_more(const Profile *profile, const Profile *other)
{
    /* A kernel's calls say more than any number of its statistics, and API calls alone say least. */
    static const Subject subjects[] = {SUBJECT_DISPATCHES, SUBJECT_SUMMARIES, SUBJECT_RUNS,
                                       SUBJECT_ACTIVITIES};
    for (size_t i = 0; i < COUNT_OF(subjects); i++) {
        if (!profile->tables[subjects[i]] != !other->tables[subjects[i]]) return !other->tables[subjects[i]];
        if (profile->tables[subjects[i]]) break;
    }
    return count_measurements(profile) > count_measurements(other);
}

static Profile *choose(const LoadRequest *request, const ProfileArray *loaded, const char *pattern,
                       Error *error)
{
    Profile *chosen = NULL;
    size_t count = 0;
    Text names = {0};
    bool has_more = false; /* than kernel statistics; those then need a pattern to be chosen */
    for (size_t i = 0; !pattern && i < loaded->count; i++)
        has_more |= loaded->items[i]->tables[SUBJECT_DISPATCHES] || loaded->items[i]->tables[SUBJECT_RUNS];
    for (size_t i = 0; i < loaded->count; i++) {
        Profile *profile = loaded->items[i];
        bool matches = !pattern;
        if (pattern) profile_matches(profile, request->engine->strings, pattern, true, &matches, error);
        if (!matches || (!profile_has_kernels(profile) && !profile->tables[SUBJECT_RUNS])) continue;
        if (has_more && !profile->tables[SUBJECT_DISPATCHES] && !profile->tables[SUBJECT_RUNS]) continue;
        text_printf(&names, "%s%s", count++ > 0 ? ", " : "", profile->name);
        chosen = profile;
    }
    if (count == 0 && !pattern)
        error_input(error, request->paths[0], 0, "the baseline has no kernels or runs to compare with");
    if (count > 1 && !pattern)
        error_usage(error, "--baseline holds several profiles; add --stack, or name a file of one: %s",
                    text_string(&names));
    text_done(&names);
    return count == 1 ? profile_retain(chosen) : NULL;
}

Profile *load_baseline(const LoadRequest *request, const char *pattern, Task *task)
{
    ProfileArray loaded = {0};
    LoadRequest own = {request->engine,  request->paths,      request->path_count,
                       request->options, request->skipped,    profiles_keep,
                       &loaded,          .is_baseline = true, .output = request->output};
    own.options.progressive = own.options.follow = false;
    /* A baseline is one profile, so it is only taken apart where a pattern chooses among the parts. */
    if (!pattern) own.options.split_pattern = NULL;
    Profile *baseline = NULL;
    if (load_profiles(&own, task)) {
        if (pattern && loaded.count > 1) baseline = choose(request, &loaded, pattern, &(Error){0});
        if (!baseline) baseline = choose(request, &loaded, NULL, &task->error);
    }
    profiles_done(&loaded);
    return baseline;
}
