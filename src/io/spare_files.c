/* Lets thousands of inputs stay readable within the limit on open files. */
#include "byte_source.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

enum { COPIED_BYTES = 256 * 1024 };

ByteSource *bytes_new_shelf(void)
{
    return source_for("", -1);
}

void bytes_spare(ByteSource *source, ByteSource *shelf)
{
    for (; source && source->pipe < 0; source = source->encoded) {
        source->shelf = bytes_retain(shelf);
        source->holders = 1;
    }
}

void bytes_rest(ByteSource *source)
{
    if (source->references == 1) return; /* it is about to be closed for good */
    for (; source; source = source->encoded) bytes_let_go(source);
}

/* A new file may get the old one's inode, but then bytes_check_unchanged tells them apart. */
static bool reopen(ByteSource *source, Error *error)
{
    const int file = open(source->name, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file < 0) return error_system(error, source->name, "open it again");
    struct stat status;
    if (fstat(file, &status) == 0 && status.st_ino == source->inode) {
        source->file = file;
        return true;
    }
    close(file);
    return source_report_change(source, error);
}

bool bytes_hold(ByteSource *source, Error *error)
{
    if (!source->shelf) return true;
    pthread_mutex_lock(&source->holding);
    const bool done = source->file >= 0 || reopen(source, error);
    source->holders += done;
    pthread_mutex_unlock(&source->holding);
    return done;
}

static bool copy_to(const ByteSource *source, int file, uint64_t offset)
{
    char *piece = memory_new(COPIED_BYTES, 1);
    bool done = true;
    for (uint64_t copied = 0; done && copied < source->size;) {
        const ssize_t count = pread(source->file, piece, COPIED_BYTES, (off_t)copied);
        const ssize_t written =
            count > 0 ? pwrite(file, piece, (size_t)count, (off_t)(offset + copied)) : count;
        done = written > 0 || (written < 0 && errno == EINTR);
        copied += (uint64_t)MAX(written, 0);
    }
    free(piece);
    return done;
}

/* If that fails, the spool keeps its own file. */
static void shelve(ByteSource *source)
{
    ByteSource *shelf = source->shelf;
    pthread_mutex_lock(&shelf->lock);
    if (shelf->file < 0) shelf->file = temporary_file(source->name, &(Error){0});
    const int file = shelf->file;
    pthread_mutex_unlock(&shelf->lock);
    const uint64_t offset = atomic_fetch_add(&shelf->size, source->size);
    if (file < 0 || !copy_to(source, file, offset)) return;
    close(source->file);
    source->file = file;
    source->start = offset;
    source->is_shelved = true;
    decoder_delete(source->decoder);
    source->decoder = NULL;
}

void bytes_let_go(ByteSource *source)
{
    if (!source->shelf) return;
    pthread_mutex_lock(&source->holding);
    const bool is_idle = --source->holders == 0;
    if (is_idle && source->has_path) {
        close(source->file);
        source->file = -1;
    } else if (is_idle && source->encoded && source->complete && !source->is_shelved) {
        shelve(source);
    }
    pthread_mutex_unlock(&source->holding);
}
