#include <countertop/io/bytes.h>

#include "decoder.h"
#include "ring.h"

#include <countertop/base/hash.h>
#include <countertop/base/host.h>
#include <countertop/base/units.h>

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    BUFFER_BYTES = 256 * 1024,
    PIECE_BYTES = 1024 * 1024, /* the most that a thread decodes before it lets another go on */
    ENCODED_BUFFER_BYTES = 32 * 1024,
    FINGERPRINT_BYTES = 4096, /* of each end of a file */
    PIPE_WAIT_MS = 50,        /* between looks at the cancellation flag */
    ALWAYS_DECODED_MIB = 16,  /* up to this size, no expansion is refused */
    MOST_DECODERS = 3,        /* in a row, as for compressed UTF-16 */
};

/* A regular file is read where it lies. Any other source has a spool: a temporary file that is filled on
 * demand. */
struct ByteSource {
    References references;
    const char *name;
    int file;              /* the input itself, or its spool */
    _Atomic uint64_t size; /* so far */
    atomic_bool complete;
    bool has_path; /* `name` is the path of a regular file */
    ino_t inode;
    Error *_Atomic refusal; /* NULL unless bytes_refuse was called */

    ByteSource *shared_spool; /* NULL unless open files are rationed */
    pthread_mutex_t
        pin_lock; /* guards the next three, and `file`, which may only be used while it is pinned */
    size_t pins;
    bool is_in_shared_spool;
    uint64_t start; /* of its bytes in `file` */

    Ring *ring;           /* in place of a spool; usually NULL */
    ByteSource *original; /* answers for what has left the ring */

    pthread_mutex_t
        spool_lock;       /* is taken before `lock` is given up, so that pieces are written in their order */
    Error *spool_failure; /* guarded by that lock; NULL unless a piece could not be written */

    pthread_mutex_t lock;     /* guards all that follows */
    struct timespec modified; /* of a regular file, when its size was taken */
    uint64_t fingerprint;     /* of that file at that time */
    bool is_followed;
    int pipe;                /* that feeds the spool, or -1 */
    ByteSource *encoded;     /* that feeds the spool through the decoder, or NULL */
    Decoder *decoder;        /* NULL again once all is decoded */
    Notices *notices;        /* for the decoder's doubts; may be NULL */
    unsigned most_expansion; /* of the file or pipe, through all the decoders up to this one */
    _Atomic uint64_t encoded_offset;
    uint64_t pulled_size; /* spooled or not */
    bool ended;
    bool is_streamed; /* some of what was pulled is not in the spool */
    Error failure;    /* is kept, because a decoder cannot go on after an error */
};

/* Takes over the file, which may be -1. */
static ByteSource *source_new(const char *name, int file)
{
    ByteSource *source = memory_zeroed(1, sizeof *source);
    atomic_init(&source->references, 1);
    pthread_mutex_init(&source->lock, NULL);
    pthread_mutex_init(&source->pin_lock, NULL);
    pthread_mutex_init(&source->spool_lock, NULL);
    source->name = name;
    source->file = file;
    source->pipe = -1;
    return source;
}

ByteSource *bytes_retain(ByteSource *source)
{
    references_add(&source->references);
    return source;
}

void bytes_release(ByteSource *source)
{
    if (!source || !references_drop(&source->references)) return;
    ring_delete(source->ring);
    if (source->file >= 0 && !source->is_in_shared_spool) close(source->file);
    bytes_release(source->shared_spool);
    pthread_mutex_destroy(&source->pin_lock);
    if (source->pipe >= 0) close(source->pipe);
    decoder_delete(source->decoder);
    notices_release(source->notices);
    bytes_release(source->encoded);
    bytes_release(source->original);
    pthread_mutex_destroy(&source->lock);
    pthread_mutex_destroy(&source->spool_lock);
    free(source->spool_failure);
    free(source->refusal);
    free(source);
}

void bytes_refuse(ByteSource *source, const Error *error)
{
    Error *none = NULL;
    Error *copy = memory_copy(error, 1, sizeof *error);
    if (!atomic_compare_exchange_strong(&source->refusal, &none, copy)) free(copy);
}

bool bytes_check_accepted(const ByteSource *source, Error *error)
{
    const Error *refusal = source->refusal;
    if (refusal) *error = *refusal;
    return !refusal;
}

/* Gives an unlinked file, or -1. */
static int temporary_file(const char *name, Error *error)
{
    Text path = {0};
    text_printf(&path, "%s/countertop-XXXXXX", host_temporary_folder());
    const int file = mkostemp(path.bytes, O_CLOEXEC);
    if (file < 0)
        error_system(error, name, "make a temporary file in $TMPDIR or /tmp");
    else
        unlink(path.bytes);
    text_done(&path);
    return file;
}

static bool report_change(const ByteSource *source, Error *error)
{
    return error_input(error, source->name, 0, "the file changed while it was open; open it again");
}

/* A hash of the first and last bytes that the file had at its known size. It tells a file that has grown from
 * one that a longer profile has overwritten. */
static uint64_t fingerprint_of(const ByteSource *source)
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
    return (may_have_grown && fingerprint_of(source) == source->fingerprint) || report_change(source, error);
}

bool bytes_check_unchanged(ByteSource *source, Error *error)
{
    if (source->encoded || source->pipe >= 0) return true;
    if (!bytes_pin(source, error)) return false;
    struct stat status;
    pthread_mutex_lock(&source->lock);
    const bool unchanged = check_file(source, &status, error);
    pthread_mutex_unlock(&source->lock);
    bytes_unpin(source);
    return unchanged;
}

/* Makes a file's present size the known one. Fails if the file has done anything but grow. */
static bool take_growth(ByteSource *source, Error *error)
{
    struct stat status;
    pthread_mutex_lock(&source->lock);
    source->is_followed = true;
    const bool unchanged = check_file(source, &status, error);
    if (unchanged) source->modified = status.st_mtim;
    if (unchanged && (uint64_t)status.st_size > source->size) {
        source->size = (uint64_t)status.st_size;
        source->fingerprint = fingerprint_of(source);
    }
    pthread_mutex_unlock(&source->lock);
    struct stat named;
    if (unchanged && source->has_path &&
        (stat(source->name, &named) != 0 || named.st_dev != status.st_dev || named.st_ino != status.st_ino))
        return error_input(error, source->name, 0, "the file was removed or replaced while it was followed");
    return unchanged;
}

ByteSource *bytes_new_shared_spool(void)
{
    return source_new("", -1);
}

void bytes_ration_files(ByteSource *source, ByteSource *shared_spool)
{
    for (; source && source->pipe < 0; source = source->encoded) {
        source->shared_spool = bytes_retain(shared_spool);
        source->pins = 1;
    }
}

void bytes_close_files(ByteSource *source)
{
    if (source->references == 1) return; /* it is about to be closed for good */
    for (; source; source = source->encoded) bytes_unpin(source);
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
    return report_change(source, error);
}

bool bytes_pin(ByteSource *source, Error *error)
{
    if (!source->shared_spool) return true;
    pthread_mutex_lock(&source->pin_lock);
    const bool done = source->file >= 0 || reopen(source, error);
    source->pins += done;
    pthread_mutex_unlock(&source->pin_lock);
    return done;
}

static bool copy_to(const ByteSource *source, int file, uint64_t offset)
{
    char *buffer = memory_new(BUFFER_BYTES, 1);
    bool done = true;
    for (uint64_t copied = 0; done && copied < source->size;) {
        const ssize_t count = pread(source->file, buffer, BUFFER_BYTES, (off_t)copied);
        const ssize_t written =
            count > 0 ? pwrite(file, buffer, (size_t)count, (off_t)(offset + copied)) : count;
        done = written > 0 || (written < 0 && errno == EINTR);
        copied += (uint64_t)MAX(written, 0);
    }
    free(buffer);
    return done;
}

/* If the copy fails, the source keeps its own spool. */
static void move_to_shared_spool(ByteSource *source)
{
    ByteSource *shared_spool = source->shared_spool;
    pthread_mutex_lock(&shared_spool->lock);
    if (shared_spool->file < 0) shared_spool->file = temporary_file(source->name, &(Error){0});
    const int file = shared_spool->file;
    pthread_mutex_unlock(&shared_spool->lock);
    const uint64_t offset = atomic_fetch_add(&shared_spool->size, source->size);
    if (file < 0 || !copy_to(source, file, offset)) return;
    close(source->file);
    source->file = file;
    source->start = offset;
    source->is_in_shared_spool = true;
}

void bytes_unpin(ByteSource *source)
{
    if (!source->shared_spool) return;
    pthread_mutex_lock(&source->pin_lock);
    const bool is_idle = --source->pins == 0;
    if (is_idle && source->has_path) {
        close(source->file);
        source->file = -1;
    } else if (is_idle && source->encoded && source->complete && !source->is_in_shared_spool) {
        move_to_shared_spool(source);
    }
    pthread_mutex_unlock(&source->pin_lock);
}

static bool spool_append(ByteSource *source, Span bytes, Error *error)
{
    for (size_t done = 0; done < bytes.length;) {
        const ssize_t written = write(source->file, bytes.bytes + done, bytes.length - done);
        if (written < 0 && errno != EINTR)
            return error_system(error, source->name, "write its temporary copy");
        done += (size_t)MAX(written, 0);
    }
    source->size += bytes.length;
    return true;
}

static bool is_readable(int pipe, int patience_ms)
{
    return poll(&(struct pollfd){pipe, POLLIN, 0}, 1, patience_ms) > 0;
}

static bool pull_from_pipe(ByteSource *source, Task *task, char *buffer, size_t length, size_t *got)
{
    if (!is_readable(source->pipe, PIPE_WAIT_MS)) return true;
    const ssize_t count = read(source->pipe, buffer, length);
    if (count < 0)
        return errno == EINTR || errno == EAGAIN || error_system(&task->error, source->name, "read");
    *got = (size_t)count;
    source->pulled_size += *got;
    source->ended = count == 0;
    return true;
}

static bool check_expansion(const ByteSource *source, uint64_t size, Error *error)
{
    const ByteSource *first = source;
    while (first->encoded->encoded) first = first->encoded;
    return size >> 20 < ALWAYS_DECODED_MIB || size / source->most_expansion <= first->encoded_offset ||
           error_input(error, source->name, 0,
                       "it expands past the limit of %s times its size; if it is sound, decompress it first",
                       label_count(source->most_expansion).text);
}

// NOLINTNEXTLINE(readability-non-const-parameter): the decoder writes to `buffer`
static bool pull_from_decoder(ByteSource *source, Task *task, char *buffer, size_t length, size_t *got)
{
    char encoded[ENCODED_BUFFER_BYTES];
    Decoding step = {.input = {encoded, 0}, .output = buffer, .capacity = length};
    if (!bytes_read(source->encoded, task, source->encoded_offset, encoded, sizeof encoded,
                    &step.input.length) ||
        !bytes_check_unchanged(source->encoded, &task->error))
        return false;
    const char *fault = decoder_step(source->decoder, &step);
    if (fault) return error_input(&task->error, source->name, 0, "%s", fault);
    if (step.notice && source->notices) notices_add(source->notices, source->name, 0, "%s", step.notice);
    source->encoded_offset += step.consumed;
    source->ended = step.consumed == 0 && step.produced == 0;
    if (!check_expansion(source, source->pulled_size + step.produced, &task->error)) return false;
    source->pulled_size += step.produced;
    *got = step.produced;
    return true;
}

/* Takes the next bytes from what feeds a spool; there may be none yet. The caller holds the lock. */
static bool pull(ByteSource *source, Task *task, char *buffer, size_t length, size_t *got)
{
    *got = 0;
    return task_continues(task) &&
           (source->encoded ? pull_from_decoder : pull_from_pipe)(source, task, buffer, length, got);
}

/* Pulls what is still lacking before `end`, or a piece of that. What it got before a failure is sound. The
 * caller holds the lock. */
static bool pull_piece(ByteSource *source, Task *task, uint64_t end, Text *piece)
{
    if (source->pulled_size >= end && !source->is_streamed) return true;
    if (source->failure.kind != ERROR_NONE) {
        task->error = source->failure;
        return false;
    }
    /* The page cache takes pieces with round ends in fewer and larger pages. */
    const uint64_t least_end = MIN(end, source->pulled_size + PIECE_BYTES);
    const size_t wanted =
        (size_t)((least_end + BUFFER_BYTES - 1) / BUFFER_BYTES * BUFFER_BYTES - source->pulled_size);
    piece->bytes = array_reserve(piece->bytes, &piece->capacity, wanted + LEAST_ROOM_BYTES, 1);
    bool done = true;
    /* What a pipe has given is spooled at once, since more may be long in coming. */
    while (done && !source->ended && piece->length < (source->encoded ? wanted : 1)) {
        size_t got = 0;
        done = pull(source, task, piece->bytes + piece->length, MAX(wanted - piece->length, LEAST_ROOM_BYTES),
                    &got);
        piece->length += got;
    }
    if (source->ended) {
        decoder_delete(source->decoder); /* zstd holds megabytes, and thousands of sources may stay open */
        source->decoder = NULL;
    }
    if (!done && task->error.kind != ERROR_CANCELLED) source->failure = task->error;
    return done;
}

/* The caller holds the spool's lock. */
static bool write_piece(ByteSource *source, Span piece, bool is_last, Error *error)
{
    if (source->spool_failure)
        *error = *source->spool_failure;
    else if (!spool_append(source, piece, error))
        source->spool_failure = memory_copy(error, 1, sizeof *error);
    else if (is_last)
        source->complete = true;
    return !source->spool_failure;
}

/* Writing costs half as much as inflating, so one thread writes its piece while the next decodes another. */
static bool spool_until(ByteSource *source, Task *task, uint64_t end)
{
    Text piece = {0};
    bool done = true;
    while (done && !source->complete && source->size < end) {
        piece.length = 0;
        pthread_mutex_lock(&source->lock);
        done = pull_piece(source, task, end, &piece);
        const bool is_last = done && source->ended;
        pthread_mutex_lock(&source->spool_lock);
        pthread_mutex_unlock(&source->lock);
        done = write_piece(source, (Span){piece.bytes, piece.length}, is_last, &task->error) && done;
        pthread_mutex_unlock(&source->spool_lock);
    }
    text_done(&piece);
    return done;
}

static bool read_pinned(ByteSource *source, Task *task, uint64_t offset, char *buffer, size_t length,
                        size_t *got)
{
    if (!spool_until(source, task, offset + length)) return false;
    const uint64_t size = source->size;
    length = offset < size ? MIN(length, size - offset) : 0;
    for (*got = 0; *got < length;) {
        const ssize_t count =
            pread(source->file, buffer + *got, length - *got, (off_t)(source->start + offset + *got));
        if (count == 0) return report_change(source, &task->error);
        if (count < 0 && errno != EINTR) return error_system(&task->error, source->name, "read");
        *got += (size_t)MAX(count, 0);
    }
    return true;
}

bool bytes_read(ByteSource *source, Task *task, uint64_t offset, char *buffer, size_t length, size_t *got)
{
    if (source->ring) {
        const RingAnswer answer = ring_read(source->ring, task, offset, buffer, length, got);
        if (answer != RING_PASSED) return answer == RING_READ;
        source = source->original;
    }
    if (!bytes_check_accepted(source, &task->error) || !bytes_pin(source, &task->error)) return false;
    const bool done = read_pinned(source, task, offset, buffer, length, got);
    bytes_unpin(source);
    return done;
}

bool bytes_read_once(ByteSource *source, Task *task, uint64_t offset, char *buffer, size_t length,
                     size_t *got)
{
    const uint64_t size = source->size;
    if (source->complete || offset < size)
        return bytes_read(source, task, offset, buffer, MIN(length, size - MIN(offset, size)), got);
    pthread_mutex_lock(&source->lock);
    source->is_streamed = true;
    error_input(&source->failure, source->name, 0, "it was read as a stream, and cannot be read again");
    bool done = bytes_check_accepted(source, &task->error);
    for (*got = 0; done && *got == 0 && !source->ended;) done = pull(source, task, buffer, length, got);
    pthread_mutex_unlock(&source->lock);
    return done;
}

bool bytes_read_head(ByteSource *source, Task *task, size_t limit, Text *head)
{
    if (!spool_until(source, task, limit)) return false;
    const size_t length = MIN(limit, source->size);
    head->bytes = array_reserve(head->bytes, &head->capacity, head->length + length + SCAN_PADDING, 1);
    size_t got = 0;
    const bool done = bytes_read(source, task, 0, head->bytes + head->length, length, &got);
    head->length += done ? got : 0;
    memset(head->bytes + head->length, 0, SCAN_PADDING);
    return done;
}

int bytes_percent(const ByteSource *source, uint64_t offset)
{
    if (source->encoded) return bytes_percent(source->encoded, source->encoded_offset);
    return source->complete ? (int)(MIN(offset, source->size) * 100 / MAX(source->size, 1)) : -1;
}

bool bytes_are_plain(const ByteSource *source)
{
    return !source->encoded;
}

bool bytes_are_piped(const ByteSource *source)
{
    return source->pipe >= 0;
}

/* Files are polled, since inotify does not see what another node writes to NFS or Lustre. */
bool bytes_gather(ByteSource *source, Task *task, uint64_t wanted, int patience_ms, uint64_t *size,
                  bool *ended)
{
    enum { MILLISECOND_NS = 1000000 };
    const bool is_pipe = bytes_are_piped(source);
    const int64_t deadline = host_clock() + (int64_t)patience_ms * MILLISECOND_NS;
    bool done = task_continues(task) && bytes_check_accepted(source, &task->error);
    for (int left_ms = patience_ms;
         done && left_ms >= 0 && source->size < wanted && !(is_pipe && source->complete);) {
        const bool has_more = is_readable(source->pipe, left_ms); /* without a pipe, it only waits */
        if (!is_pipe) done = take_growth(source, &task->error);
        if (!has_more) break;
        done = spool_until(source, task, source->size + 1);
        left_ms = (int)((deadline - host_clock()) / MILLISECOND_NS);
    }
    *size = source->size;
    *ended = is_pipe && source->complete;
    return done;
}

static ByteSource *spool_new(const char *name, Error *error)
{
    const int file = temporary_file(name, error);
    return file < 0 ? NULL : source_new(name, file);
}

static ByteSource *open_plain(const char *path, const char *name, Error *error)
{
    const bool standard = strcmp(path, "-") == 0;
    const int file =
        standard ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0) : open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    struct stat status;
    ByteSource *source = NULL;
    if (file < 0 || fstat(file, &status) != 0) {
        error_system(error, name, "open");
    } else if (S_ISDIR(status.st_mode)) {
        error_input(error, name, 0, "is a folder, where a file is needed");
    } else if (standard && isatty(file)) {
        error_usage(error, "'-' reads a pipe or a file, but standard input is the terminal");
    } else if (S_ISREG(status.st_mode) && lseek(file, 0, SEEK_CUR) == 0) {
        source = source_new(name, file);
        source->size = (uint64_t)status.st_size;
        source->complete = true;
        source->has_path = !standard;
        source->inode = status.st_ino;
        source->modified = status.st_mtim;
        source->fingerprint = fingerprint_of(source);
    } else {
        source = spool_new(name, error);
        if (source) source->pipe = file;
    }
    if (!source && file >= 0) close(file);
    return source;
}

/* Takes over the source and the decoder. */
static ByteSource *decode(ByteSource *source, Decoder *decoder, Notices *notices, Error *error)
{
    ByteSource *decoded = spool_new(source->name, error);
    if (decoded) {
        decoded->encoded = source;
        decoded->decoder = decoder;
        decoded->most_expansion = MAX(decoder_most_expansion(decoder), source->most_expansion);
        if (notices) decoded->notices = notices_retain(notices);
        if (source->shared_spool) decoded->shared_spool = bytes_retain(source->shared_spool);
    } else {
        decoder_delete(decoder);
        bytes_release(source);
    }
    return decoded;
}

ByteSource *bytes_with_tabs(ByteSource *source, SpacingRule rule, Error *error)
{
    return decode(bytes_retain(source), decoder_for_spacing(rule), NULL, error);
}

ByteSource *bytes_in_passing(ByteSource *source, Workers *workers, size_t reach)
{
    pthread_mutex_lock(&source->lock);
    Decoder *decoder = source->decoder && !source->shared_spool ? decoder_like(source->decoder) : NULL;
    pthread_mutex_unlock(&source->lock);
    if (!decoder) return bytes_retain(source);
    ByteSource *passing = source_new(source->name, -1);
    passing->original = bytes_retain(source);
    passing->encoded = bytes_retain(source->encoded);
    passing->decoder = decoder;
    passing->most_expansion = source->most_expansion;
    if (source->notices) passing->notices = notices_retain(source->notices);
    passing->ring = ring_new(workers, passing, bytes_read_once, reach);
    if (passing->ring) return passing;
    bytes_release(passing);
    return bytes_retain(source);
}

ByteSource *bytes_open(Task *task, const char *path, const char *name, Notices *notices)
{
    ByteSource *source = open_plain(path, name, &task->error);
    for (size_t layer = 0; source && layer < MOST_DECODERS; layer++) {
        char magic[MAGIC_BYTES];
        size_t got = 0;
        Decoder *decoder = NULL;
        if (!bytes_read(source, task, 0, magic, sizeof magic, &got) ||
            !decoder_for((Span){magic, got}, name, &decoder, &task->error)) {
            bytes_release(source);
            return NULL;
        }
        if (!decoder) break;
        source = decode(source, decoder, notices, &task->error);
    }
    return source;
}
