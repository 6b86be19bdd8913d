/* Tells a file that grows from one that was cut, rewritten or replaced. */
#include "byte_source.h"

#include <countertop/base/hash.h>

#include <sys/stat.h>
#include <unistd.h>

enum { FINGERPRINT_BYTES = 4096 }; /* of each end of a file */

bool source_report_change(const ByteSource *source, Error *error)
{
    return error_input(error, source->name, 0, "the file changed while it was open; open it again");
}

uint64_t source_fingerprint(const ByteSource *source)
{
    char ends[2 * FINGERPRINT_BYTES] = {0};
    const uint64_t size = source->size;
    const size_t length = MIN(size, FINGERPRINT_BYTES);
    const bool done = pread(source->file, ends, length, 0) >= 0 &&
                      pread(source->file, ends + length, length, (off_t)(size - length)) >= 0;
    return done ? hash_span((Span){ends, 2 * length}) : 0;
}

/* A write sets the time before the size, so in a file that is being written a new time proves nothing. The
 * caller holds the lock. */
static bool check_file(const ByteSource *source, struct stat *status, Error *error)
{
    if (fstat(source->file, status) != 0) return error_system(error, source->name, "read");
    const bool untouched = status->st_mtim.tv_sec == source->modified.tv_sec &&
                           status->st_mtim.tv_nsec == source->modified.tv_nsec;
    const uint64_t size = (uint64_t)status->st_size;
    if (size == source->size && untouched) return true;
    const bool may_have_grown = size > source->size || (size == source->size && source->is_followed);
    return (may_have_grown && source_fingerprint(source) == source->fingerprint) ||
           source_report_change(source, error);
}

bool bytes_check_unchanged(ByteSource *source, Error *error)
{
    if (source->encoded || source->pipe >= 0) return true;
    if (!bytes_hold(source, error)) return false;
    struct stat status;
    pthread_mutex_lock(&source->lock);
    const bool unchanged = check_file(source, &status, error);
    pthread_mutex_unlock(&source->lock);
    bytes_let_go(source);
    return unchanged;
}

bool source_take_growth(ByteSource *source, Error *error)
{
    struct stat status;
    pthread_mutex_lock(&source->lock);
    source->is_followed = true;
    const bool unchanged = check_file(source, &status, error);
    if (unchanged) source->modified = status.st_mtim;
    if (unchanged && (uint64_t)status.st_size > source->size) {
        source->size = (uint64_t)status.st_size;
        source->fingerprint = source_fingerprint(source);
    }
    pthread_mutex_unlock(&source->lock);
    struct stat named;
    if (unchanged && source->has_path &&
        (stat(source->name, &named) != 0 || named.st_dev != status.st_dev || named.st_ino != status.st_ino))
        return error_input(error, source->name, 0, "the file was removed or replaced while it was followed");
    return unchanged;
}
