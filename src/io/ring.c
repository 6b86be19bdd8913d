#include "ring.h"

#include "decoder.h"

#include <countertop/base/memory.h>

#include <pthread.h>

enum { PIECE_BYTES = 1024 * 1024, AHEAD_BYTES = 2 * PIECE_BYTES };

struct Ring {
    ByteSource *stream;
    StreamReader *read;
    char *bytes; /* with room for a decoder's last character after the capacity */
    size_t capacity;
    pthread_t helper;
    TaskControl control;  /* the helper's */
    pthread_mutex_t lock; /* guards all that follows */
    pthread_cond_t changed;
    uint64_t start; /* of what it holds, in the stream */
    uint64_t end;
    uint64_t wanted; /* the end of the furthest read */
    bool ended;
    Error failure;        /* that ended it; what came before is sound */
    size_t copiers;       /* readers that are copying, without the lock */
    uint64_t copied_from; /* at most the least offset of those */
};

static bool is_in_use(const Ring *ring)
{
    return ring->copiers > 0 && ring->copied_from < ring->start;
}

/* The caller holds the lock, which is given up meanwhile. */
static void add_piece(Ring *ring)
{
    const uint64_t end = ring->end;
    const size_t place = (size_t)(end % ring->capacity);
    const size_t room = MAX(MIN(PIECE_BYTES, ring->capacity - place), LEAST_ROOM_BYTES);
    ring->start = MAX(ring->start, end + room - MIN(end + room, ring->capacity));
    while (is_in_use(ring)) pthread_cond_wait(&ring->changed, &ring->lock);
    pthread_mutex_unlock(&ring->lock);
    Task task = {.control = &ring->control};
    size_t got = 0;
    if (!ring->read(ring->stream, &task, end, ring->bytes + place, room, &got)) got = 0;
    if (place + got > ring->capacity)
        memcpy(ring->bytes, ring->bytes + ring->capacity, place + got - ring->capacity);
    pthread_mutex_lock(&ring->lock);
    ring->end += got;
    ring->ended = got == 0;
    if (ring->ended) ring->failure = task.error;
    pthread_cond_broadcast(&ring->changed);
}

static void fill(void *context)
{
    Ring *ring = context;
    pthread_mutex_lock(&ring->lock);
    while (!ring->ended) {
        if (ring->end < ring->wanted + AHEAD_BYTES || ring->control.cancelled)
            add_piece(ring);
        else
            pthread_cond_wait(&ring->changed, &ring->lock);
    }
    pthread_mutex_unlock(&ring->lock);
}

static void ring_free(Ring *ring)
{
    pthread_cond_destroy(&ring->changed);
    pthread_mutex_destroy(&ring->lock);
    free(ring->bytes);
    free(ring);
}

Ring *ring_new(Workers *workers, ByteSource *stream, StreamReader *read, size_t reach)
{
    const size_t capacity = reach + AHEAD_BYTES + PIECE_BYTES;
    const Ring empty = {stream,
                        read,
                        memory_new(capacity + LEAST_ROOM_BYTES, 1),
                        capacity,
                        .lock = PTHREAD_MUTEX_INITIALIZER,
                        .changed = PTHREAD_COND_INITIALIZER};
    Ring *ring = memory_copy(&empty, 1, sizeof empty);
    if (workers_lend(workers, fill, ring, &ring->helper)) return ring;
    ring_free(ring);
    return NULL;
}

void ring_delete(Ring *ring)
{
    if (!ring) return;
    pthread_mutex_lock(&ring->lock);
    ring->control.cancelled = true;
    pthread_cond_broadcast(&ring->changed);
    pthread_mutex_unlock(&ring->lock);
    pthread_join(ring->helper, NULL);
    ring_free(ring);
}

/* The caller holds the lock, which is given up meanwhile. */
static void copy_out(Ring *ring, uint64_t offset, char *buffer, size_t length)
{
    ring->copied_from = ring->copiers++ > 0 ? MIN(ring->copied_from, offset) : offset;
    pthread_mutex_unlock(&ring->lock);
    const size_t place = (size_t)(offset % ring->capacity);
    const size_t first = MIN(length, ring->capacity - place);
    memcpy(buffer, ring->bytes + place, first);
    memcpy(buffer + first, ring->bytes, length - first);
    pthread_mutex_lock(&ring->lock);
    if (is_in_use(ring)) pthread_cond_broadcast(&ring->changed);
    ring->copiers--;
}

/* The caller holds the lock. */
static bool await(Ring *ring, Task *task, uint64_t end)
{
    if (ring->end >= ring->wanted + AHEAD_BYTES) pthread_cond_broadcast(&ring->changed);
    ring->wanted = MAX(ring->wanted, end);
    while (ring->end < end && !ring->ended) {
        if (!task_continues(task)) return false;
        pthread_cond_wait(&ring->changed, &ring->lock);
    }
    if (ring->end >= end || ring->failure.kind == ERROR_NONE) return true;
    task->error = ring->failure;
    return false;
}

RingAnswer ring_read(Ring *ring, Task *task, uint64_t offset, char *buffer, size_t length, size_t *got)
{
    pthread_mutex_lock(&ring->lock);
    const RingAnswer answer = !await(ring, task, offset + length) ? RING_FAILED
                              : offset < ring->start              ? RING_PASSED
                                                                  : RING_READ;
    if (answer == RING_READ) {
        *got = (size_t)MIN(length, ring->end - MIN(offset, ring->end));
        copy_out(ring, offset, buffer, *got);
    }
    pthread_mutex_unlock(&ring->lock);
    return answer;
}
