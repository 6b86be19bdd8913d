#include "json_chunks.h"

#include <pthread.h>

/* The inner loop's fixed length lets compilers use vectors. */
uint64_t count_lines(Span text)
{
    enum { STRIDE = 128 };
    uint64_t count = 0;
    for (; text.length >= STRIDE; text = span_after(text, STRIDE)) {
        uint8_t own = 0;
        for (size_t i = 0; i < STRIDE; i++) own = (uint8_t)(own + (text.bytes[i] == '\n'));
        count += own;
    }
    for (size_t i = 0; i < text.length; i++) count += text.bytes[i] == '\n';
    return count;
}

/* A NUL would pass for the end, so it becomes ASCII's substitute character. */
void chunk_finish(Chunk *chunk)
{
    char *end = chunk->bytes + chunk->length;
    for (char *nul = chunk->bytes; (nul = memchr(nul, '\0', (size_t)(end - nul))) != NULL;) *nul = '\x1A';
    memset(end, 0, SCAN_PADDING);
    chunk->lines = count_lines((Span){chunk->bytes, chunk->length});
}

bool chunk_read(Chunk *chunk, const Input *input, Task *task, uint64_t offset)
{
    chunk->length = 0;
    for (size_t got = 1; got > 0 && chunk->length < CHUNK_BYTES; chunk->length += got)
        if (!bytes_read_once(input->bytes, task, offset + chunk->length, chunk->bytes + chunk->length,
                             CHUNK_BYTES - chunk->length, &got))
            return false;
    chunk_finish(chunk);
    return true;
}

#if COUNTERTOP_WITH_JSON
enum { SLOTS_PER_THREAD = 6 };

typedef struct Slot {
    Buffer buffer;
    Chunk chunk;
    Run run;
    Task task; /* has the error, if it could not be read */
    bool is_ready;
} Slot;

struct Ahead {
    const Input *input;
    uint64_t offset; /* of the first chunk */
    bool is_stream;  /* one chunk must be read after the other */
    ChunkReader read;
    void *context;
    bool is_done;        /* what `read` gave */
    TaskControl control; /* is cancelled once it has returned */
    size_t slot_count;

    pthread_mutex_t lock; /* guards all that follows, but for a slot between its claim and its readiness */
    pthread_cond_t changed;
    Slot *slots; /* a ring */
    size_t claimed;
    size_t taken;
    bool is_reading; /* the stream */
    bool has_end;    /* no more chunks are to be claimed */
    Place place;
};

static bool can_claim(const Ahead *ahead)
{
    return !ahead->has_end && !ahead->is_reading && ahead->claimed - ahead->taken < ahead->slot_count;
}

/* Reads and scans the next chunk. The caller holds the lock, which is given up meanwhile. */
static void fill_slot(Ahead *ahead, Shapes *shapes)
{
    const uint64_t offset = ahead->offset + (uint64_t)ahead->claimed * CHUNK_BYTES;
    Slot *slot = &ahead->slots[ahead->claimed++ % ahead->slot_count];
    ahead->is_reading = ahead->is_stream;
    pthread_mutex_unlock(&ahead->lock);
    slot->chunk.bytes = ARRAY_RESERVE(&slot->buffer, LEAD_BYTES + CHUNK_BYTES + SCAN_PADDING) + LEAD_BYTES;
    slot->task.control = &ahead->control;
    const bool done = chunk_read(&slot->chunk, ahead->input, &slot->task, offset);

    pthread_mutex_lock(&ahead->lock);
    ahead->has_end |= !done || slot->chunk.length < CHUNK_BYTES;
    ahead->is_reading = false;
    if (ahead->is_stream) pthread_cond_broadcast(&ahead->changed);
    slot->run = (Run){ahead->place, offset, .marks = slot->run.marks};
    pthread_mutex_unlock(&ahead->lock);
    if (done && slot->run.place.depth > 0)
        shapes_guess(shapes, (Span){slot->chunk.bytes, slot->chunk.length}, &slot->run);

    pthread_mutex_lock(&ahead->lock);
    slot->is_ready = true;
    if (slot == &ahead->slots[ahead->taken % ahead->slot_count]) pthread_cond_broadcast(&ahead->changed);
}

bool chunk_take(Chunk *chunk, Buffer *buffer, Ahead *ahead, Task *task, Shapes *shapes, Place place, Run *run)
{
    pthread_mutex_lock(&ahead->lock);
    ahead->place = place;
    Slot *slot = &ahead->slots[ahead->taken % ahead->slot_count];
    while (!slot->is_ready) {
        if (can_claim(ahead))
            fill_slot(ahead, shapes);
        else
            pthread_cond_wait(&ahead->changed, &ahead->lock);
    }
    pthread_mutex_unlock(&ahead->lock);
    if (slot->task.error.kind != ERROR_NONE) {
        task->error = slot->task.error;
        return false;
    }
    *chunk = slot->chunk;
    const Buffer used = *buffer;
    *buffer = slot->buffer;
    slot->buffer = used;
    const Run spare = *run;
    *run = slot->run;
    slot->run = spare;

    pthread_mutex_lock(&ahead->lock);
    slot->is_ready = false;
    /* Waking a thread for every free slot would cost nearly as much as filling it. */
    if (ahead->claimed - ++ahead->taken <= ahead->slot_count / 2) pthread_cond_broadcast(&ahead->changed);
    pthread_mutex_unlock(&ahead->lock);
    return true;
}

static void lead(Ahead *ahead)
{
    ahead->is_done = ahead->read(ahead->context, ahead);
    ahead->control.cancelled = true;
    pthread_mutex_lock(&ahead->lock);
    ahead->has_end = true;
    pthread_cond_broadcast(&ahead->changed);
    pthread_mutex_unlock(&ahead->lock);
}

static void help(Ahead *ahead)
{
    Shapes *shapes = shapes_new(ahead->input->engine->strings);
    pthread_mutex_lock(&ahead->lock);
    while (!ahead->has_end) {
        if (can_claim(ahead) && ahead->place.depth > 0)
            fill_slot(ahead, shapes);
        else
            pthread_cond_wait(&ahead->changed, &ahead->lock);
    }
    pthread_mutex_unlock(&ahead->lock);
    shapes_delete(shapes);
}

static bool take_part(Task *task, void *ahead, size_t step, void **product)
{
    (void)task, (void)product;
    (step == 0 ? lead : help)(ahead);
    return true;
}

bool chunks_read_beside(const Input *input, Task *task, uint64_t offset, ChunkReader read, void *context)
{
    const size_t threads = task->workers && !input->head_is_all ? 1 + task->workers->idle : 1;
    if (threads == 1) return read(context, NULL);
    Ahead ahead = {input,
                   offset,
                   !bytes_are_plain(input->bytes) || bytes_are_piped(input->bytes),
                   read,
                   context,
                   .control = {.whole = task->control},
                   .slot_count = threads * SLOTS_PER_THREAD,
                   .lock = PTHREAD_MUTEX_INITIALIZER,
                   .changed = PTHREAD_COND_INITIALIZER};
    ahead.slots = memory_zeroed(ahead.slot_count, sizeof *ahead.slots);
    /* These steps cannot be cancelled, since only the first, which minds the task, ends the others. */
    task_run(&(Task){task->workers}, &(Pipeline){threads, &ahead, .produce = take_part});
    for (size_t i = 0; i < ahead.slot_count; i++) {
        free(ahead.slots[i].buffer.items);
        free(ahead.slots[i].run.marks.items);
    }
    free(ahead.slots);
    pthread_cond_destroy(&ahead.changed);
    pthread_mutex_destroy(&ahead.lock);
    return ahead.is_done;
}
#endif
