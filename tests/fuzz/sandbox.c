#include "sandbox.h"

#include <countertop/base/memory.h>

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <limits.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#if __has_include(<linux/landlock.h>)
#include <linux/landlock.h>
#endif

enum { OPEN_FOLDERS = 16 };

static struct {
    char folder[PATH_MAX];
    int outside; /* the folder to go back to */
    bool is_entered;
} sandbox;

static void require(bool done, const char *what)
{
    if (done) return;
    perror(what);
    abort();
}

void sandbox_create(void)
{
    const char *parent = getenv("TMPDIR");
    snprintf(sandbox.folder, sizeof sandbox.folder, "%s/countertop-fuzz-XXXXXX",
             parent && parent[0] == '/' ? parent : "/tmp");
    require(mkdtemp(sandbox.folder), sandbox.folder);
    static const char *const variables[] = {"HOME", "TMPDIR", "XDG_CONFIG_HOME", "XDG_STATE_HOME"};
    for (size_t i = 0; i < COUNT_OF(variables); i++) setenv(variables[i], sandbox.folder, true);
}

void sandbox_remove(void)
{
    rmdir(sandbox.folder);
}

bool sandbox_lock(void)
{
#ifdef LANDLOCK_ACCESS_FS_WRITE_FILE
    const uint64_t changes = LANDLOCK_ACCESS_FS_WRITE_FILE | LANDLOCK_ACCESS_FS_MAKE_REG |
                             LANDLOCK_ACCESS_FS_MAKE_DIR | LANDLOCK_ACCESS_FS_MAKE_SYM |
                             LANDLOCK_ACCESS_FS_REMOVE_FILE | LANDLOCK_ACCESS_FS_REMOVE_DIR;
    const struct landlock_ruleset_attr handled = {changes};
    const int rules = (int)syscall(SYS_landlock_create_ruleset, &handled, sizeof handled, 0);
    if (rules < 0) return false;
    const char *const folders[] = {sandbox.folder, "."};
    for (size_t i = 0; i < COUNT_OF(folders); i++) {
        const struct landlock_path_beneath_attr rule = {changes, open(folders[i], O_PATH | O_CLOEXEC)};
        require(syscall(SYS_landlock_add_rule, rules, LANDLOCK_RULE_PATH_BENEATH, &rule, 0) == 0, folders[i]);
        close(rule.parent_fd);
    }
    require(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 && syscall(SYS_landlock_restrict_self, rules, 0) == 0,
            "Landlock");
    close(rules);
    return true;
#else
    return false;
#endif
}

void sandbox_enter(void)
{
    sandbox.outside = open(".", O_PATH | O_CLOEXEC);
    require(sandbox.outside >= 0 && chdir(sandbox.folder) == 0, sandbox.folder);
    sandbox.is_entered = true;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place)
{
    return place->level > 0 ? remove(path) : 0;
}

void sandbox_leave(void)
{
    sandbox.is_entered = false;
    require(nftw(sandbox.folder, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS) == 0, sandbox.folder);
    require(fchdir(sandbox.outside) == 0, "leaving the sandbox");
    close(sandbox.outside);
}

void sandbox_write(const char *path, Span content)
{
    char *folder = memory_copy(path, strlen(path) + 1, 1);
    for (char *slash = strchr(folder, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        mkdir(folder, S_IRWXU);
        *slash = '/';
    }
    free(folder);
    const int file = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, S_IRUSR | S_IWUSR);
    if (file < 0) return;
    require(write(file, content.bytes, content.length) == (ssize_t)content.length, path);
    close(file);
}

/* Nothing makes links in the sandbox, so a path's text tells where it leads. */
static bool allows(const char *path)
{
    if (!sandbox.is_entered) return true;
    const size_t length = strlen(sandbox.folder);
    bool inside = path[0] != '/' ||
                  (strncmp(path, sandbox.folder, length) == 0 && (path[length] == '/' || !path[length]));
    inside &= strlen(path) < PATH_MAX / 2; /* or it could not be removed by its full path */
    Span rest = span_of(path);
    for (Span part; span_next_part(&rest, '/', &part);) inside &= !span_is(part, "..");
    if (!inside) errno = EACCES;
    return inside;
}

/* The linker fixes these names. */
/* NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming, bugprone-macro-parentheses) */
#define GUARD(type, name, parameters, arguments, allowed, refusal) \
    type __real_##name parameters;                                 \
    type __wrap_##name parameters                                  \
    {                                                              \
        return (allowed) ? __real_##name arguments : (refusal);    \
    }

GUARD(int, access, (const char *path, int mode), (path, mode), allows(path), -1)
GUARD(FILE *, fopen64, (const char *path, const char *mode), (path, mode), allows(path), NULL)
GUARD(void *, fts64_open, (char *const *paths, int options, void *order), (paths, options, order),
      allows(paths[0]), NULL)
GUARD(int, inotify_add_watch, (int file, const char *path, uint32_t mask), (file, path, mask), allows(path),
      -1)
GUARD(int, mkdir, (const char *path, mode_t mode), (path, mode), allows(path), -1)
GUARD(int, mkostemp64, (char *path, int flags), (path, flags), allows(path), -1)
GUARD(int, open64, (const char *path, int flags, mode_t mode), (path, flags, mode), allows(path), -1)
GUARD(char *, realpath, (const char *path, char *resolved), (path, resolved), allows(path), NULL)
GUARD(int, rename, (const char *from, const char *to), (from, to), allows(from) && allows(to), -1)
GUARD(int, scandir64, (const char *path, struct dirent ***entries, void *filter, void *order),
      (path, entries, filter, order), allows(path), -1)
GUARD(int, stat64, (const char *path, struct stat *status), (path, status), allows(path), -1)
GUARD(int, unlink, (const char *path), (path), allows(path), -1)
/* NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming, bugprone-macro-parentheses) */
