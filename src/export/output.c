#include <countertop/export/output.h>

#include <countertop/base/drafts.h>

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <poll.h>
#include <sys/stat.h>
#include <termios.h>
#include <unistd.h>

enum { NAME_ATTEMPTS = 100, NEW_FILE_MODE = 0666, CANCEL_CHECK_MS = 50 };

static const char *propose_name(Output *output, int attempt)
{
    text_clear(&output->temporary);
    text_printf(&output->temporary, "%s.%ld-%d.part", text_string(&output->target), (long)getpid(), attempt);
    return text_string(&output->temporary);
}

/* The temporary file is made beside the target, since only a rename within one file system is atomic. */
static FILE *open_temporary(Output *output, const struct stat *existing)
{
    Text folder = {0};
    text_append(&folder, text_span(&output->target));
    int file = folder.length > 0 ? draft_create_unnamed(dirname(folder.bytes), NEW_FILE_MODE) : -1;
    text_done(&folder);
    for (int attempt = 0; file < 0 && attempt < NAME_ATTEMPTS; attempt++)
        file = draft_create(propose_name(output, attempt), NEW_FILE_MODE);
    if (file >= 0 && existing) fchmod(file, existing->st_mode & ACCESSPERMS);
    if (file < 0) return NULL;
    FILE *stream = fdopen(file, "w");
    if (!stream) memory_exhausted();
    return stream;
}

static bool open_stream(Output *output, const char *path, Error *error)
{
    *output = (Output){stdout, "standard output"};
    if (!path) return true;
    output->name = path;
    struct stat status;
    const bool exists = stat(path, &status) == 0;
    if (exists && (!S_ISREG(status.st_mode) || access(path, W_OK) != 0 ||
                   span_starts_with(span_of(path), "/dev/std"))) {
        output->stream = fopen(path, "we");
    } else {
        char *resolved = realpath(path, NULL); /* a symbolic link stays one */
        if (!resolved) memory_check_errno();
        text_add(&output->target, resolved ? resolved : path);
        free(resolved);
        output->stream = open_temporary(output, exists ? &status : NULL);
    }
    if (output->stream) return true;
    error_system(error, path, "write");
    text_done(&output->target);
    text_done(&output->temporary);
    return false;
}

/* The signals that a failed write raises in its thread. While they are blocked, the write returns its error
 * instead. */
static sigset_t write_signals(const Output *output)
{
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGXFSZ);
    if (output->stream != stdout) sigaddset(&signals, SIGPIPE);
    return signals;
}

static void hold_signals(Output *output)
{
    const sigset_t signals = write_signals(output);
    pthread_sigmask(SIG_BLOCK, &signals, &output->signals_held);
}

bool output_open(Output *output, const char *path, Error *error)
{
    if (!open_stream(output, path && strcmp(path, "/dev/stdout") == 0 ? NULL : path, error)) return false;
    output->is_shown = isatty(fileno(output->stream));
    if (output->stream == stdout && !output->is_shown)
        signal(SIGPIPE, SIG_DFL); /* the parent may ignore it */
    hold_signals(output);
    return true;
}

/* A pipe or a device that does not block, so that waiting for it can be cancelled. */
typedef struct CancellableFile {
    int file;
    Task *task;
} CancellableFile;

static ssize_t write_cancellable(void *cookie, const char *bytes, size_t length)
{
    const CancellableFile *cancellable = cookie;
    size_t sent = 0;
    while (sent < length && task_continues(cancellable->task)) {
        const ssize_t count = write(cancellable->file, bytes + sent, length - sent);
        if (count > 0)
            sent += (size_t)count;
        else if (count == 0 || errno == EAGAIN || errno == EINTR)
            poll(&(struct pollfd){cancellable->file, POLLOUT, 0}, 1, CANCEL_CHECK_MS);
        else
            break;
    }
    return (ssize_t)sent;
}

static int close_cancellable(void *cookie)
{
    const int status = close(((const CancellableFile *)cookie)->file);
    free(cookie);
    return status;
}

/* /dev/tty has a number of its own, so it is known by its session. */
static bool is_own_terminal(int file, const struct stat *status)
{
    struct stat screen;
    return isatty(file) && (tcgetsid(file) == getsid(0) ||
                            (fstat(STDOUT_FILENO, &screen) == 0 && screen.st_rdev == status->st_rdev));
}

bool output_open_for_explorer(Output *output, const char *path, Task *task)
{
    Error *error = &task->error;
    struct stat status;
    if (stat(path, &status) != 0 || S_ISREG(status.st_mode)) return output_open(output, path, error);
    const CancellableFile cancellable = {open(path, O_WRONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC), task};
    if (cancellable.file < 0)
        return errno == ENXIO && S_ISFIFO(status.st_mode)
                   ? error_input(error, path, 0, "nothing is reading that pipe")
                   : error_system(error, path, "write");
    if (is_own_terminal(cancellable.file, &status)) {
        close(cancellable.file);
        return error_input(error, path, 0, "that is this screen; name a file or a pipe");
    }
    CancellableFile *cookie = memory_copy(&cancellable, 1, sizeof cancellable);
    const cookie_io_functions_t functions = {.write = write_cancellable, .close = close_cancellable};
    *output = (Output){fopencookie(cookie, "w", functions), path, .is_shown = isatty(cancellable.file)};
    if (!output->stream) memory_exhausted();
    hold_signals(output);
    return true;
}

/* Gives the temporary file a name, which it needs in order to be renamed over the target. */
static bool name_temporary(Output *output)
{
    if (fflush(output->stream) != 0) return false;
    for (int attempt = 0; attempt < NAME_ATTEMPTS; attempt++)
        if (draft_name(fileno(output->stream), propose_name(output, attempt))) return true;
    text_clear(&output->temporary);
    return false;
}

bool output_close(Output *output, bool keep, Error *error)
{
    const sigset_t signals = write_signals(output);
    const bool is_unnamed = output->target.length > 0 && output->temporary.length == 0;
    bool done = !keep || !is_unnamed || name_temporary(output);
    const bool has_draft = output->temporary.length > 0;
    done &= (output->stream == stdout ? fflush(stdout) : fclose(output->stream)) == 0;
    if (done && keep && has_draft)
        done = rename(text_string(&output->temporary), text_string(&output->target)) == 0;
    if (keep && !done) error_system(error, output->name, "write");
    if (!(done && keep) && has_draft) unlink(text_string(&output->temporary));
    if (has_draft) draft_forget(text_string(&output->temporary));
    text_done(&output->target);
    text_done(&output->temporary);
    while (sigtimedwait(&signals, NULL, &(struct timespec){0}) > 0) continue;
    pthread_sigmask(SIG_SETMASK, &output->signals_held, NULL);
    return done && keep;
}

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
