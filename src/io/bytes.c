#include "byte_source.h"

#include <countertop/base/array.h>
#include <countertop/base/host.h>
#include <countertop/base/units.h>
#include <countertop/io/csv/separators.h>

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

enum {
    PIECE_BYTES = 256 * 1024,
    ENCODED_PIECE_BYTES = 32 * 1024,
    PIPE_WAIT_MS = 50, /* between looks at the cancellation flag */
    ALWAYS_DECODED_MIB = 16,
};

ByteSource *source_for(const char *name, int file)
{
    ByteSource *source = memory_zeroed(1, sizeof *source);
    atomic_init(&source->references, 1);
    pthread_mutex_init(&source->lock, NULL);
    pthread_mutex_init(&source->holding, NULL);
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
    if (source->file >= 0 && !source->is_shelved) close(source->file);
    bytes_release(source->shelf);
    pthread_mutex_destroy(&source->holding);
    if (source->pipe >= 0) close(source->pipe);
    decoder_delete(source->decoder);
    bytes_release(source->encoded);
    pthread_mutex_destroy(&source->lock);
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

int temporary_file(const char *name, Error *error)
{
    const char *folder = getenv("TMPDIR");
    Text path = {0};
    text_printf(&path, "%s/countertop-XXXXXX", folder && folder[0] ? folder : "/tmp");
    const int file = mkostemp(path.bytes, O_CLOEXEC);
    if (file < 0)
        error_system(error, name, "make a temporary file in $TMPDIR or /tmp");
    else
        unlink(path.bytes);
    text_done(&path);
    return file;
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
    source->ended = count == 0;
    return true;
}

static bool check_expansion(const ByteSource *source, Error *error)
{
    const ByteSource *first = source;
    while (first->encoded->encoded) first = first->encoded;
    return source->decoded_size >> 20 < ALWAYS_DECODED_MIB ||
           source->decoded_size / source->most_expansion <= first->encoded_offset ||
           error_input(error, source->name, 0,
                       "it expands past the limit of %s times its size; if it is sound, decompress it first",
                       label_count(source->most_expansion).text);
}

// NOLINTNEXTLINE(readability-non-const-parameter): the decoder writes to `buffer`
static bool pull_from_decoder(ByteSource *source, Task *task, char *buffer, size_t length, size_t *got)
{
    char encoded[ENCODED_PIECE_BYTES];
    Decoding step = {.input = {encoded, 0}, .output = buffer, .capacity = length};
    if (!bytes_read(source->encoded, task, source->encoded_offset, encoded, sizeof encoded,
                    &step.input.length) ||
        !bytes_check_unchanged(source->encoded, &task->error))
        return false;
    const char *fault = decoder_run(source->decoder, &step);
    if (fault) return error_input(&task->error, source->name, 0, "%s", fault);
    source->encoded_offset += step.consumed;
    source->ended = step.consumed == 0 && step.produced == 0;
    source->decoded_size += step.produced;
    *got = step.produced;
    return check_expansion(source, &task->error);
}

/* Takes the next bytes from what feeds a spool; there may be none yet. The caller holds the lock. */
static bool pull(ByteSource *source, Task *task, char *buffer, size_t length, size_t *got)
{
    *got = 0;
    return task_continues(task) &&
           (source->decoder ? pull_from_decoder : pull_from_pipe)(source, task, buffer, length, got);
}

static bool spool_until(ByteSource *source, Task *task, uint64_t end)
{
    if (source->complete || source->size >= end) return true;
    char *piece = memory_new(PIECE_BYTES, 1);
    pthread_mutex_lock(&source->lock);
    bool done = source->failure.kind == ERROR_NONE;
    if (!done) task->error = source->failure;
    while (done && !source->complete && source->size < end) {
        size_t got = 0;
        done = pull(source, task, piece, PIECE_BYTES, &got) &&
               spool_append(source, (Span){piece, got}, &task->error);
        source->complete = done && source->ended;
    }
    if (!done && task->error.kind != ERROR_CANCELLED) source->failure = task->error;
    pthread_mutex_unlock(&source->lock);
    free(piece);
    return done;
}

static bool read_held(ByteSource *source, Task *task, uint64_t offset, char *buffer, size_t length,
                      size_t *got)
{
    if (!spool_until(source, task, offset + length)) return false;
    const uint64_t size = source->size;
    length = offset < size ? MIN(length, size - offset) : 0;
    for (*got = 0; *got < length;) {
        const ssize_t count =
            pread(source->file, buffer + *got, length - *got, (off_t)(source->start + offset + *got));
        if (count == 0) return source_report_change(source, &task->error);
        if (count < 0 && errno != EINTR) return error_system(&task->error, source->name, "read");
        *got += (size_t)MAX(count, 0);
    }
    return true;
}

bool bytes_read(ByteSource *source, Task *task, uint64_t offset, char *buffer, size_t length, size_t *got)
{
    if (!bytes_check_accepted(source, &task->error) || !bytes_hold(source, &task->error)) return false;
    const bool done = read_held(source, task, offset, buffer, length, got);
    bytes_let_go(source);
    return done;
}

bool bytes_read_once(ByteSource *source, Task *task, uint64_t offset, char *buffer, size_t length,
                     size_t *got)
{
    const uint64_t size = source->size;
    if (source->complete || offset < size)
        return bytes_read(source, task, offset, buffer, MIN(length, size - MIN(offset, size)), got);
    pthread_mutex_lock(&source->lock);
    error_input(&source->failure, source->name, 0, "it was read as a stream, and cannot be read again");
    bool done = bytes_check_accepted(source, &task->error);
    for (*got = 0; done && *got == 0 && !source->ended;) done = pull(source, task, buffer, length, got);
    pthread_mutex_unlock(&source->lock);
    return done;
}

bool bytes_measure(ByteSource *source, Task *task, uint64_t *size)
{
    const bool done = spool_until(source, task, UINT64_MAX);
    *size = source->size;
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
        if (!is_pipe) done = source_take_growth(source, &task->error);
        if (!has_more) break;
        done = spool_until(source, task, source->size + 1);
        left_ms = (int)((deadline - host_clock()) / MILLISECOND_NS);
    }
    *size = source->size;
    *ended = is_pipe && source->complete;
    return done;
}
