#include "command_line.h"

#include "explorer_state.h"
#include "export_job.h"

#include <countertop/base/shell.h>

#define NO_COMMAND "this view has no command line, since "

/* Appends nothing for NULL. */
static void append_option(Text *command, const char *name, const char *value)
{
    if (!value) return;
    text_printf(command, " --%s", name);
    shell_add_word(command, value);
}

static void append_query(Text *command, const Query *query, StringPool *strings)
{
    for (QueryOptionId id = 0; id < QUERY_OPTION_COUNT; id++) {
        const OptionHelp *help = &query_options[id].help;
        for (size_t i = 0; i < query_value_count(query, id); i++) {
            text_printf(command, " --%s", help->name);
            if (help->argument) shell_add_word(command, query_value(query, id, i, strings));
        }
    }
}

static void append_inputs(const Explorer *explorer, Text *command)
{
    const ExplorerSetup *setup = &explorer->setup;
    const ReadOptions *reading = &setup->reading;
    const Profile *profile = explorer_workspace(explorer)->profile;
    for (size_t i = 0; i < setup->path_count; i++) {
        const char *path = setup->paths[i];
        const bool looks_like_option = path[0] == '-' && path[1] != '\0';
        shell_add_word(command,
                       looks_like_option ? strings_printf(setup->engine->strings, "./%s", path) : path);
    }
    append_option(command, "join", reading->join_pattern);
    append_option(command, "split", reading->split_pattern);
    append_option(command, "ranks", reading->ranks_pattern);
    if (reading->stacks) text_add(command, " --stack");
    append_option(command, "events", reading->events_path);
    if (!reading->named_page || reading->named_page == profile->path)
        append_option(command, "name-values", reading->value_names);
    const bool may_have_others = explorer->workspaces.count > 1 || (explorer->loader && !profile->following);
    append_option(command, "profile", may_have_others ? profile->name : setup->profile_pattern);
}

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

static bool append_baseline(const Explorer *explorer, Text *command, Error *error)
{
    const Workspace *workspace = explorer_workspace(explorer);
    if (explorer->pager.shows_notices) { /* the notices include the baseline's only if --baseline named it */
        append_option(command, "baseline", explorer->setup.baseline);
        return true;
    }
    if (!workspace->baseline) return true;
    if (workspace->baseline_kernel)
        return error_usage(error, NO_COMMAND "no option makes a kernel the baseline");
    const char *path =
        explorer->setup.baseline ? explorer->setup.baseline : path_of_only(explorer, workspace->baseline);
    append_option(command, "baseline", path);
    return path || error_usage(error, NO_COMMAND "its baseline has no folder of its own");
}

bool command_line_append(const Explorer *explorer, Text *command, Error *error)
{
    const Query query = exported_rows_query(explorer);
    text_add(command, "countertop");
    append_inputs(explorer, command);
    append_query(command, &query, explorer->setup.engine->strings);
    return append_baseline(explorer, command, error);
}
