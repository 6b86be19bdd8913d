/* Walks the paths that the user gave. */
#include "files.h"

#include <countertop/load/formats.h>

#include <errno.h>
#include <fts.h>
#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct Walk {
    const LoadRequest *request;
    FileArray *files;
    HashIndex seen; /* by device and inode */
} Walk;

/* The identities of some folders. */
typedef struct FolderSet {
    ARRAY(struct stat) folders;
    HashIndex index;
} FolderSet;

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

static bool is_named(const FTSENT *entry, const char *pattern)
{
    return *pattern == '*' ? span_ends_with(span_of(entry->fts_name), pattern + 1)
                           : strcmp(entry->fts_name, pattern) == 0;
}

static bool is_leftover(const WorkloadFolder *folder, const FTSENT *entry)
{
    const char *const *pattern = folder->leftovers;
    while (pattern && *pattern && !is_named(entry, *pattern)) pattern++;
    if (!pattern || !*pattern) return false;
    Text marker = {0};
    text_printf(&marker, "%.*s%s", entry->fts_pathlen - entry->fts_namelen, entry->fts_path, folder->marker);
    const bool in_workload = access(text_string(&marker), F_OK) == 0;
    text_done(&marker);
    return in_workload;
}

/* Nobody expects these files to be opened, so they are skipped without a notice. */
static bool is_ignored(const FTSENT *entry)
{
    const Span name = span_of(entry->fts_name);
    for (size_t i = 0; all_formats[i]; i++)
        if (all_formats[i]->folder && is_leftover(all_formats[i]->folder, entry)) return true;
    return name.bytes[0] == '.' || span_starts_with(name, "readme") || span_starts_with(name, "licen");
}

static bool is_listed_first(const FTSENT *entry)
{
    for (size_t i = 0; all_formats[i]; i++) {
        const char *start = all_formats[i]->folder ? all_formats[i]->folder->listed_first : NULL;
        if (start && span_starts_with(span_of(entry->fts_name), start)) return true;
    }
    return false;
}

/* A folder's own workload comes before whatever else was left in it. */
static int compare_entries(const FTSENT **a, const FTSENT **b)
{
    const int order = is_listed_first(*b) - is_listed_first(*a);
    return order != 0 ? order : compare_naturally((*a)->fts_name, (*b)->fts_name);
}

/* Many links may lead to one folder, and fts would list it for each of them. */
static bool is_first_visit(FolderSet *listed, const struct stat *status)
{
    HashProbe probe = hash_probe(&listed->index, identity_of(status));
    for (uint32_t i = 0; hash_probe_next(&probe, &i);)
        if (listed->folders.items[i].st_dev == status->st_dev &&
            listed->folders.items[i].st_ino == status->st_ino)
            return false;
    hash_index_add(&listed->index, identity_of(status), (uint32_t)listed->folders.count);
    ARRAY_PUSH(&listed->folders, *status);
    return true;
}

/* fts only notices links back into the walk. One to a folder above it would open everything beside `root`. */
static bool is_above(const char *folder, const char *root)
{
    char outer[PATH_MAX];
    char inner[PATH_MAX];
    if (!realpath(folder, outer) || !realpath(root, inner)) return false;
    const size_t length = strlen(outer);
    return strncmp(outer, inner, length) == 0 && (inner[length] == '/' || length == 1);
}

static void note_skipped(const Walk *walk, const FTSENT *entry)
{
    Error cause = {0};
    struct stat status;
    errno = entry->fts_errno;
    if (entry->fts_info == FTS_DC || entry->fts_info == FTS_D)
        error_input(&cause, NULL, 0, "it leads back to a folder that holds it");
    else if (entry->fts_info == FTS_DNR || entry->fts_info == FTS_ERR)
        error_system(&cause, NULL, "list");
    else if (stat(entry->fts_path, &status) != 0)
        error_system(&cause, NULL, "open");
    else
        error_input(&cause, NULL, 0, "not a readable file or folder");
    notices_add(walk->request->skipped, entry->fts_path, 0, "skipped: %s", cause.message);
}

/* Gives false for a folder that is not to be entered. */
static bool add_entry(Walk *walk, FolderSet *listed, const char *root, const FTSENT *entry)
{
    const bool is_inner = entry->fts_level > FTS_ROOTLEVEL;
    if (entry->fts_info == FTS_DP || (is_inner && is_ignored(entry))) return false;
    if (entry->fts_info == FTS_D && !(is_inner && is_above(entry->fts_path, root)))
        return is_first_visit(listed, entry->fts_statp);
    if (entry->fts_info == FTS_F)
        add_file(walk, entry->fts_path, false, false, entry->fts_statp);
    else
        note_skipped(walk, entry);
    return false;
}

static bool add_folder(Walk *walk, const char *path, Task *task)
{
    char *root = memory_copy(path, strlen(path) + 1, 1);
    /* glibc's fts_open does not check one of its allocations, so any lack of memory has to show before it. */
    free(memory_new(4, PATH_MAX));
    FTS *tree = fts_open((char *[]){root, NULL}, FTS_LOGICAL | FTS_NOCHDIR, compare_entries);
    FolderSet listed = {0};
    FTSENT *entry = NULL;
    while (tree && task_continues(task) && (entry = fts_read(tree)) != NULL) {
        if (entry->fts_link && !tree->fts_array) memory_exhausted(); /* fts had no room to sort */
        errno = entry->fts_errno;
        if (entry->fts_level == FTS_ROOTLEVEL && errno != 0) break;
        if (!add_entry(walk, &listed, path, entry)) fts_set(tree, entry, FTS_SKIP);
    }
    /* After the last entry, fts_read clears errno. */
    const bool done = task_continues(task) && (errno == 0 || error_system(&task->error, path, "list"));
    if (tree) fts_close(tree);
    hash_index_done(&listed.index);
    free(listed.folders.items);
    free(root);
    return done;
}

static bool add_path(Walk *walk, const char *path, Task *task)
{
    struct stat status = {0};
    if (strcmp(path, "-") != 0 && stat(path, &status) != 0) return error_system(&task->error, path, "open");
    if (S_ISDIR(status.st_mode)) return add_folder(walk, path, task);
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
