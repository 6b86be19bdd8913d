#include "command_line.h"

#include "explorer_state.h"

#include <countertop/ui/command.h>

#define NO_COMMAND "this view has no command line, since "

static bool is_other(const Profile *profile, const Profile *baseline)
{
    return profile->name != baseline->name &&
           (profile->tables[SUBJECT_DISPATCHES] || profile->tables[SUBJECT_RUNS]);
}

/* Whether another profile has the file too, as those of one folder share the description of their machine. */
static bool is_shared(const Explorer *explorer, const Profile *baseline, const char *path)
{
    for (size_t i = 0; i < explorer->workspaces.count; i++) {
        const Profile *profile = explorer->workspaces.items[i]->profile;
        for (size_t file = 0; is_other(profile, baseline) && file < profile->files.count; file++)
            if (strcmp(profile->files.items[file].path, path) == 0) return true;
    }
    return false;
}

/* The file or folder that holds one of the open profiles and no other; NULL if there is none. */
static const char *path_of_only(const Explorer *explorer, const Profile *baseline)
{
    size_t own_files = 0;
    size_t length = strlen(baseline->path); /* of the prefix that its own files' paths share */
    for (size_t i = 0; i < baseline->files.count; i++) {
        const char *path = baseline->files.items[i].path;
        if (is_shared(explorer, baseline, path)) continue;
        own_files++;
        while (strncmp(path, baseline->path, length) != 0) length--;
    }
    if (own_files <= 1) return baseline->path;
    while (length > 0 && baseline->path[length - 1] != '/') length--;
    if (length <= 1 || explorer->setup.reading.join_pattern || explorer->setup.reading.split_pattern ||
        explorer->setup.reading.ranks_pattern)
        return NULL;
    for (size_t i = 0; i < explorer->workspaces.count; i++) {
        const Profile *profile = explorer->workspaces.items[i]->profile;
        if (is_other(profile, baseline) && strncmp(profile->path, baseline->path, length) == 0) return NULL;
    }
    return explorer_intern(explorer, (Span){baseline->path, length - 1});
}

static bool find_baseline(const Explorer *explorer, const char **path, Error *error)
{
    const Workspace *workspace = explorer_workspace(explorer);
    if (!workspace->baseline) return true;
    if (workspace->baseline_kernel)
        return error_usage(error, NO_COMMAND "no option makes a kernel the baseline");
    *path = explorer->setup.baseline ? explorer->setup.baseline : path_of_only(explorer, workspace->baseline);
    return *path || error_usage(error, NO_COMMAND "its baseline has no folder of its own");
}

bool command_line_append(const Explorer *explorer, const Query *query, const char *format, Text *command,
                         Error *error)
{
    const ExplorerSetup *setup = &explorer->setup;
    const Profile *profile = explorer_workspace(explorer)->profile;
    ReadOptions reading = setup->reading;
    if (reading.named_page && reading.named_page != profile->path) reading.value_names = NULL;
    const bool may_have_others = explorer->workspaces.count > 1 || (explorer->loader && !profile->following);
    CommandInputs inputs = {setup->paths, setup->path_count, &reading,
                            may_have_others ? profile->name : setup->profile_pattern, .format = format};
    /* The notices include the baseline's only if --baseline named it. */
    if (query->view && view_find(query->view)->subject == SUBJECT_COUNT)
        inputs.baseline = setup->baseline;
    else if (!find_baseline(explorer, &inputs.baseline, error))
        return false;
    command_append(command, &inputs, query, setup->engine->strings);
    return true;
}
