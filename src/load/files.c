/* Walks the paths that the user gave. */
#include "files.h"

#include <dirent.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct Walk {
    const LoadRequest *request;
    FileArray *files;
    HashIndex seen; /* by device and inode */
} Walk;

typedef enum FolderState { FOLDER_NEW, FOLDER_ABOVE /* the entry at hand */, FOLDER_LISTED } FolderState;

typedef struct Folder {
    dev_t device;
    ino_t inode;
    FolderState state;
} Folder;

/* The folders above and below one of the paths. */
typedef struct Tree {
    ARRAY(Folder) folders;
    HashIndex seen;
} Tree;

static uint64_t identity_of(const struct stat *status)
{
    return hash_mix(hash_mix(0, status->st_dev), status->st_ino);
}

static uint64_t stamp_of(const struct stat *status)
{
    if (!S_ISREG(status->st_mode)) return 0;
    const uint64_t identity = hash_mix(hash_mix(0, status->st_ino), (uint64_t)status->st_size);
    return hash_mix(hash_mix(identity, (uint64_t)status->st_mtim.tv_sec), (uint64_t)status->st_mtim.tv_nsec) |
           1;
}

bool profile_file_is_current(const ProfileFile *file)
{
    struct stat status;
    return file->stamp == 0 || (stat(file->path, &status) == 0 && stamp_of(&status) == file->stamp);
}

static void add_file(Walk *walk, const char *path, bool named, bool beside, const struct stat *status)
{
    const uint64_t hash = identity_of(status);
    HashProbe probe = hash_probe(&walk->seen, hash);
    for (uint32_t i = 0; hash_probe_next(&probe, &i);) {
        File *earlier = &walk->files->items[i];
        if (earlier->device != status->st_dev || earlier->inode != status->st_ino) continue;
        earlier->named |= named;
        return;
    }
    File file = file_describe(walk->request->engine->strings, path);
    file.named = named;
    file.beside = beside;
    file.is_regular = S_ISREG(status->st_mode);
    file.device = status->st_dev;
    file.inode = status->st_ino;
    file.stamp = stamp_of(status);
    hash_index_add(&walk->seen, hash, (uint32_t)walk->files->count);
    ARRAY_PUSH(walk->files, file);
}

/* rocprof-compute's settings and logs, and the tables that its analysis leaves behind. */
static bool is_workload_litter(const char *folder, const char *name)
{
    static const char *const names[] = {"perfmon",
                                        "log.txt",
                                        "profiling_config.yaml",
                                        "pmc_kernel_top.csv",
                                        "prev_analysis",
                                        "pmc_dispatch_info.csv"};
    bool listed = span_ends_with(span_of(name), "_error_log.csv");
    for (size_t i = 0; i < COUNT_OF(names); i++) listed |= strcmp(name, names[i]) == 0;
    if (!listed) return false;
    Text sysinfo = {0};
    text_printf(&sysinfo, "%s/sysinfo.csv", folder);
    const bool in_workload = access(text_string(&sysinfo), F_OK) == 0;
    text_done(&sysinfo);
    return in_workload;
}

/* Files that nobody expects to be opened. */
static bool is_paperwork(const char *folder, const char *entry)
{
    const Span name = span_of(entry);
    return name.bytes[0] == '.' || span_starts_with(name, "readme") || span_starts_with(name, "licen") ||
           is_workload_litter(folder, entry);
}

static bool holds_counters(const struct dirent *entry)
{
    return span_starts_with(span_of(entry->d_name), "pmc_perf");
}

/* A folder's own workload comes before whatever else was left in it. */
static int compare_entries(const struct dirent **a, const struct dirent **b)
{
    if (holds_counters(*a) != holds_counters(*b)) return holds_counters(*a) ? -1 : 1;
    return compare_naturally((*a)->d_name, (*b)->d_name);
}

/* Adds the folder if it is new, and gives its index. */
static uint32_t meet_folder(Tree *tree, const struct stat *status)
{
    HashProbe probe = hash_probe(&tree->seen, identity_of(status));
    for (uint32_t i = 0; hash_probe_next(&probe, &i);)
        if (tree->folders.items[i].device == status->st_dev && tree->folders.items[i].inode == status->st_ino)
            return i;
    hash_index_add(&tree->seen, identity_of(status), (uint32_t)tree->folders.count);
    ARRAY_PUSH(&tree->folders, (Folder){status->st_dev, status->st_ino, FOLDER_NEW});
    return (uint32_t)tree->folders.count - 1;
}

static bool add_entries(Walk *walk, Tree *tree, const char *path, uint32_t folder, Task *task);

/* Links are followed. The error is why the entry is left out. */
static bool add_entry(Walk *walk, Tree *tree, const char *path, Task *task)
{
    struct stat status;
    if (stat(path, &status) != 0) return error_system(&task->error, NULL, "open");
    if (S_ISREG(status.st_mode)) {
        add_file(walk, path, false, false, &status);
        return true;
    }
    if (!S_ISDIR(status.st_mode)) return error_input(&task->error, NULL, 0, "not a readable file or folder");
    const uint32_t folder = meet_folder(tree, &status);
    const FolderState state = tree->folders.items[folder].state;
    if (state == FOLDER_ABOVE)
        return error_input(&task->error, NULL, 0, "it leads back to a folder that holds it");
    return state == FOLDER_LISTED || add_entries(walk, tree, path, folder, task);
}

/* Not by fts, since glibc's crashes without memory. The error does not name the folder. */
static bool add_entries(Walk *walk, Tree *tree, const char *path, uint32_t folder, Task *task)
{
    struct dirent **entries = NULL;
    const int count = scandir(path, &entries, NULL, compare_entries);
    if (count < 0) return error_system(&task->error, NULL, "list");
    tree->folders.items[folder].state = FOLDER_ABOVE;
    Text inner = {0};
    for (int i = 0; i < count; free(entries[i++])) {
        if (!task_continues(task) || is_paperwork(path, entries[i]->d_name)) continue;
        text_clear(&inner);
        text_printf(&inner, "%s%s%s", path, span_ends_with(span_of(path), "/") ? "" : "/",
                    entries[i]->d_name);
        if (add_entry(walk, tree, text_string(&inner), task) || !task_continues(task)) continue;
        notices_add(walk->request->skipped, text_string(&inner), 0, "skipped: %s", task->error.message);
        task->error = (Error){0};
    }
    text_done(&inner);
    free(entries);
    tree->folders.items[folder].state = FOLDER_LISTED;
    return task_continues(task);
}

static bool add_folder(Walk *walk, const char *path, const struct stat *status, Task *task)
{
    Tree tree = {0};
    const uint32_t root = meet_folder(&tree, status);
    Text above = {0};
    text_printf(&above, "%s/..", path);
    for (struct stat parent; stat(text_string(&above), &parent) == 0; text_add(&above, "/..")) {
        const uint32_t folder = meet_folder(&tree, &parent);
        if (tree.folders.items[folder].state == FOLDER_ABOVE) break;
        tree.folders.items[folder].state = FOLDER_ABOVE;
    }
    text_done(&above);
    const bool done = add_entries(walk, &tree, path, root, task);
    hash_index_done(&tree.seen);
    free(tree.folders.items);
    if (done || task->error.kind != ERROR_INPUT) return done;
    const Error cause = task->error;
    return error_input(&task->error, path, 0, "%s", cause.message);
}

static bool add_path(Walk *walk, const char *path, Task *task)
{
    struct stat status = {0};
    if (strcmp(path, "-") != 0 && stat(path, &status) != 0) return error_system(&task->error, path, "open");
    if (S_ISDIR(status.st_mode)) return add_folder(walk, path, &status, task);
    add_file(walk, path, true, false, &status);
    return true;
}

static void add_machines_beside(Walk *walk)
{
    NameArray paths = {0};
    for (size_t i = 0; i < walk->files->count; i++) {
        const File *file = &walk->files->items[i];
        if (file->named && file->role != FILE_MACHINE && strcmp(file->path, "-") != 0)
            file_list_machine_paths(walk->request->engine->strings, file, &paths);
    }
    for (size_t i = 0; i < paths.count; i++) {
        struct stat status;
        if (stat(paths.items[i], &status) == 0 && S_ISREG(status.st_mode))
            add_file(walk, paths.items[i], false, true, &status);
    }
    free(paths.items);
}

bool files_list(const LoadRequest *request, Task *task, FileArray *files)
{
    Walk walk = {request, files};
    bool done = true;
    for (size_t i = 0; done && i < request->path_count; i++) done = add_path(&walk, request->paths[i], task);
    if (done && files->count > 0) add_machines_beside(&walk);
    hash_index_done(&walk.seen);
    return done;
}
