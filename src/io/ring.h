/* The latest bytes of a stream, in memory, for threads that read it nearly in order. A helper decodes them,
 * since that is slower than scanning and should never wait for a thread to wake. */
#pragma once

#include <countertop/io/bytes.h>

typedef struct Ring Ring;

/* As bytes_read_once. */
typedef bool StreamReader(ByteSource *stream, Task *task, uint64_t offset, char *buffer, size_t length,
                          size_t *got);

/* The stream must outlive it. No read misses that starts within `reach` of the end of the furthest one. NULL
 * if no helper is idle. */
Ring *ring_new(Workers *workers, ByteSource *stream, StreamReader *read, size_t reach);
void ring_delete(Ring *ring);

typedef enum RingAnswer {
    RING_READ,   /* as by bytes_read */
    RING_PASSED, /* the bytes are gone, or more than it can hold */
    RING_FAILED,
} RingAnswer;

RingAnswer ring_read(Ring *ring, Task *task, uint64_t offset, char *buffer, size_t length, size_t *got);
