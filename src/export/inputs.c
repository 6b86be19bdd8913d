/* Keeps an export from overwriting what it was made from. */
#include <countertop/export/export.h>

#include <sys/stat.h>
#include <unistd.h>

/* `input` may be "-", or NULL. */
static bool spares_file(const char *path, const char *input, Error *error)
{
    struct stat target;
    struct stat source;
    if (!input || stat(path, &target) != 0 || !S_ISREG(target.st_mode)) return true;
    if ((strcmp(input, "-") == 0 ? fstat(STDIN_FILENO, &source) : stat(input, &source)) != 0) return true;
    return target.st_dev != source.st_dev || target.st_ino != source.st_ino ||
           error_input(error, path, 0, "that is an input, and inputs are never overwritten");
}

/* Its files, those of its baseline, and the events file beside its groups. */
static bool spares_profile(const char *path, const Profile *profile, Error *error)
{
    for (size_t i = 0; i < profile->files.count; i++)
        if (!spares_file(path, profile->files.items[i].path, error)) return false;
    if (profile->baseline && !spares_profile(path, profile->baseline, error)) return false;
    if (!profile->tables[SUBJECT_GROUPS]) return true;
    const char *slash = strrchr(profile->path, '/');
    Text events = {0};
    text_printf(&events, "%.*sevents", slash ? (int)(slash + 1 - profile->path) : 0, profile->path);
    const bool spared = spares_file(path, text_string(&events), error);
    text_done(&events);
    return spared;
}

bool output_spares(const char *path, const OutputSources *sources, Error *error)
{
    bool spared = spares_file(path, sources->events_path, error);
    for (size_t i = 0; spared && i < sources->path_count; i++)
        spared = spares_file(path, sources->paths[i], error);
    for (size_t i = 0; spared && i < sources->profile_count; i++)
        spared = spares_profile(path, sources->profiles[i], error);
    return spared;
}
