#include "rank_files.h"

#include <errno.h>
#include <sys/stat.h>

const char *write_in_folders(Fixture *fixture, const char *name, const char *content)
{
    for (const char *slash = strchr(name, '/'); slash; slash = strchr(slash + 1, '/')) {
        const char *folder = strings_intern(fixture->engine->strings, span_between(name, slash));
        assert_true(mkdir(scratch_path(fixture, folder), 0700) == 0 || errno == EEXIST);
    }
    return scratch_write(fixture, name, content);
}

const char *files_per_profile(Fixture *fixture)
{
    load(fixture, fixture->folder);
    const char *counts = "";
    for (size_t i = 0; i < fixture->profiles.count; i++)
        counts = strings_printf(fixture->engine->strings, "%s %zu", counts,
                                fixture->profiles.items[i]->files.count);
    return counts + 1;
}
