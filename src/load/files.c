#include "files.h"

#include <countertop/load/formats.h>

#include <errno.h>
#include <fnmatch.h>
#include <fts.h>
#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>

static bool take_ending(Span *name, const char *ending)
{
    if (!span_ends_with(*name, ending)) return false;
    name->length -= strlen(ending);
    return true;
}

static Span without_extension(Span path)
{
    static const char *const extensions[] = {".gz",       ".zst",   ".csv",    ".tsv",     ".txt",
                                             ".md",       ".db",    ".json",   ".pftrace", ".otf2",
                                             ".nsys-rep", ".qdrep", ".sqlite", ".ncu-rep", ".data"};
    for (size_t i = 0; i < COUNT_OF(extensions); i++)
        if (path_tail(path, 1).length > strlen(extensions[i])) take_ending(&path, extensions[i]);
    return path;
}

static Span pass_name(const File *file)
{
    const Span name = path_tail(span_of(file->stem), 1);
    for (size_t i = 0; all_formats[i]; i++) {
        const char *start = all_formats[i]->folder ? all_formats[i]->folder->optional_start : NULL;
        if (start && span_starts_with(name, start)) return span_after(name, strlen(start));
    }
    return name;
}

const char *file_pass_name(StringPool *strings, const File *file)
{
    return file->pass ? file->pass : strings_intern_repaired(strings, pass_name(file));
}

/* Walks the rules of all formats. Zero it to start. */
typedef struct RuleWalk {
    size_t next_format;
    const NameRule *rule;
} RuleWalk;

static bool next_rule(RuleWalk *walk)
{
    if (walk->rule) walk->rule++;
    while (!walk->rule || !walk->rule->text) {
        if (!all_formats[walk->next_format]) return false;
        walk->rule = all_formats[walk->next_format++]->file_names;
    }
    return true;
}

static bool is_ending(const NameRule *rule)
{
    return rule->match == NAME_ENDING || rule->match == NAME_PREFIXED_ENDING;
}

/* The rule by which a name belongs with the others of its folder; NULL if there is none. */
static const NameRule *find_folder_rule(Span name)
{
    for (RuleWalk walk = {0}; next_rule(&walk);) {
        if (is_ending(walk.rule) || walk.rule->match == NAME_BEGINNING ||
            !span_starts_with(name, walk.rule->text))
            continue;
        const Span rest = span_after(name, strlen(walk.rule->text));
        const bool is_number = rest.length > 0 && strspn(rest.bytes, "0123456789") == rest.length;
        if (walk.rule->match == NAME_START || (walk.rule->match == NAME_WHOLE ? rest.length == 0 : is_number))
            return walk.rule;
    }
    return NULL;
}

/* Takes an ending off a stem if it is the whole name, or follows an underscore or a point. */
static bool take_set_off(Span *stem, const char *ending)
{
    Span prefix = *stem;
    if (!take_ending(&prefix, ending) ||
        !(path_tail(prefix, 1).length == 0 || take_ending(&prefix, "_") || take_ending(&prefix, ".")))
        return false;
    *stem = prefix;
    return true;
}

/* Sets the role by the longest ending that matches, and gives the execution's prefix. */
static Span apply_endings(File *file)
{
    const Span stem = span_of(file->stem);
    Span shortest = stem;
    for (RuleWalk walk = {0}; next_rule(&walk);) {
        const NameRule *rule = walk.rule;
        if (!is_ending(rule) || !span_ends_with(stem, rule->text)) continue;
        file->describes_label |= rule->role == FILE_MACHINE;
        if (rule->match == NAME_PREFIXED_ENDING && span_is(path_tail(stem, 1), rule->text)) continue;
        Span prefix = stem;
        if (!take_set_off(&prefix, rule->text) || prefix.length >= shortest.length) continue;
        shortest = prefix;
        file->role = rule->role;
        file->is_declared = true;
    }
    return shortest;
}

/* Sets the role and the label, if a rule for beginnings matches. */
static void apply_beginnings(StringPool *strings, File *file)
{
    const Span name = path_tail(span_of(file->stem), 1);
    for (RuleWalk walk = {0}; !file->is_declared && next_rule(&walk);) {
        const size_t length = strlen(walk.rule->text);
        if (walk.rule->match != NAME_BEGINNING || !span_starts_with(name, walk.rule->text) ||
            name.bytes[length] != '_')
            continue;
        file->label =
            strings_printf(strings, "%s%s%s", file->folder, walk.rule->lead_name, name.bytes + length);
        file->role = walk.rule->role;
        file->is_declared = true;
    }
}

const char *folder_label(StringPool *strings, const char *folder)
{
    Span label = span_of(folder);
    while (take_ending(&label, "/")) continue;
    const Span last = path_tail(label, 1);
    const bool is_unnamed = last.length == 0 || span_is(last, ".") || span_is(last, "..");
    char *real = is_unnamed ? realpath(*folder ? folder : ".", NULL) : NULL;
    if (is_unnamed && !real) memory_check_errno();
    const char *interned = strings_intern(strings, real ? span_of(real) : label);
    free(real);
    return interned;
}

File file_describe(StringPool *strings, const char *path)
{
    File file = {strings_intern_text(strings, path),
                 strings_intern(strings, span_between(path, path_tail(span_of(path), 1).bytes)),
                 strings_intern(strings, without_extension(span_of(path)))};
    const NameRule *rule = find_folder_rule(pass_name(&file));
    file.role = rule ? rule->role : FILE_TRACE;
    file.is_declared = rule != NULL;
    file.label = rule ? folder_label(strings, file.folder) : strings_intern(strings, apply_endings(&file));
    apply_beginnings(strings, &file);
    return file;
}

/* Appends the paths that would describe the machine of a file. */
static void file_list_machine_paths(StringPool *strings, const File *file, NameArray *paths)
{
    for (RuleWalk walk = {0}; next_rule(&walk);)
        if (walk.rule->role == FILE_MACHINE && !is_ending(walk.rule))
            ARRAY_PUSH(paths, strings_printf(strings, "%s%s%s", file->folder, walk.rule->text,
                                             walk.rule->extension));
    for (RuleWalk walk = {0}; next_rule(&walk);)
        if (walk.rule->role == FILE_MACHINE && is_ending(walk.rule))
            ARRAY_PUSH(paths, strings_printf(strings, "%s%s%s%s", file->label,
                                             file->label == file->folder ? "" : "_", walk.rule->text,
                                             walk.rule->extension));
}

const char *file_scope(const File *machine)
{
    const bool is_own = machine->choice == FILE_LEFT_TO_ITS_NAME && machine->describes_label;
    return is_own ? machine->label : machine->folder;
}

bool file_describes(const File *machine, const File *file)
{
    return machine->describes_label ? machine->label == file->label : machine->folder == file->folder;
}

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

static bool matches_any(const char *name, const char *patterns)
{
    Text pattern = {0};
    bool matches = false;
    Span rest = span_of(patterns);
    for (Span word; !matches && span_next_word(&rest, &word); text_clear(&pattern)) {
        text_append(&pattern, word);
        matches = fnmatch(text_string(&pattern), name, 0) == 0;
    }
    text_done(&pattern);
    return matches;
}

typedef bool PathTest(const Walk *walk, const char *path);

static bool exists(const Walk *walk, const char *path)
{
    (void)walk;
    return access(path, F_OK) == 0;
}

static bool is_named(const Walk *walk, const char *path)
{
    for (size_t i = 0; i < walk->request->path_count; i++)
        if (strcmp(walk->request->paths[i], path) == 0) return true;
    return false;
}

/* Whether a profiler leaves that name in a workload, and one of the workload's own files passes the test. */
static bool is_leftover(const Walk *walk, const char *path, PathTest *shows_workload)
{
    const char *name = path_tail(span_of(path), 1).bytes;
    Text marker = {0};
    bool in_workload = false;
    for (size_t i = 0; all_formats[i]; i++) {
        const WorkloadFolder *folder = all_formats[i]->folder;
        if (!folder || !matches_any(name, folder->leftovers)) continue;
        Span rest = span_of(folder->markers);
        for (Span word; !in_workload && span_next_word(&rest, &word); text_clear(&marker)) {
            text_append(&marker, span_between(path, name));
            text_append(&marker, word);
            in_workload = shows_workload(walk, text_string(&marker));
        }
    }
    text_done(&marker);
    return in_workload;
}

bool file_is_about_folder(const char *path)
{
    const Span name = path_tail(span_of(path), 1);
    return span_starts_with(name, "readme") || span_starts_with(name, "licen");
}

/* Nobody expects these files to be opened, so they are skipped without a notice. */
static bool is_ignored(const Walk *walk, const FTSENT *entry)
{
    return entry->fts_name[0] == '.' || file_is_about_folder(entry->fts_name) ||
           is_leftover(walk, entry->fts_path, exists);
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

/* Gives false unless some format reads the folder as one input. */
static bool add_whole_folder(Walk *walk, const FTSENT *entry)
{
    const Engine *engine = walk->request->engine;
    for (size_t i = 0; all_formats[i]; i++) {
        if (!all_formats[i]->fills_folder || !all_formats[i]->fills_folder(engine, entry->fts_path)) continue;
        const size_t place = walk->files->count;
        add_file(walk, folder_label(engine->strings, entry->fts_path), entry->fts_level == FTS_ROOTLEVEL,
                 false, entry->fts_statp);
        if (place < walk->files->count) walk->files->items[place].folder_format = all_formats[i];
        return true;
    }
    return false;
}

/* Gives false for a folder that is not to be entered. */
static bool add_entry(Walk *walk, FolderSet *listed, const char *root, const FTSENT *entry)
{
    const bool is_inner = entry->fts_level > FTS_ROOTLEVEL;
    if (entry->fts_info == FTS_DP || (is_inner && is_ignored(walk, entry))) return false;
    if (entry->fts_info == FTS_D && !(is_inner && is_above(entry->fts_path, root)))
        return is_first_visit(listed, entry->fts_statp) && !add_whole_folder(walk, entry);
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
    /* A tree that is closed before its first read leaks, so that read precedes any look at the task. */
    while (tree && (entry = fts_read(tree)) != NULL && task_continues(task)) {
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
    if (is_leftover(walk, path, is_named)) return true; /* a shell's pattern named it with its workload */
    if (S_ISDIR(status.st_mode)) return add_folder(walk, path, task);
    add_file(walk, path, true, false, &status);
    return true;
}

static void add_machines_beside(Walk *walk)
{
    NameArray paths = {0};
    for (size_t i = 0; i < walk->files->count; i++) {
        const File *file = &walk->files->items[i];
        if (file->named && !file->folder_format && file->role != FILE_MACHINE && strcmp(file->path, "-") != 0)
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
