/* Reads JSON text a chunk at a time. Where there are threads to spare, they read the coming chunks, and look
 * in each for a run of elements. */
#pragma once

#include "json_shapes.h"

enum { CHUNK_BYTES = 128 * 1024, LEAD_BYTES = 16 * 1024 };

typedef ARRAY(char) Buffer;

typedef struct Chunk {
    char *bytes;   /* with SCAN_PADDING NULs after them, and none among them */
    size_t length; /* CHUNK_BYTES, or fewer at the input's end */
    uint64_t lines;
} Chunk;

uint64_t count_lines(Span text);

/* Makes a chunk of the bytes that it has been given. */
void chunk_finish(Chunk *chunk);
/* The caller sets `bytes` to room for a whole chunk. */
bool chunk_read(Chunk *chunk, const Input *input, Task *task, uint64_t offset);

typedef struct Ahead Ahead;

/* Reads a document. `ahead` is NULL unless other threads read on meanwhile. */
typedef bool (*ChunkReader)(void *context, Ahead *ahead);

/* Calls `read`, which starts at `offset`, and gives its result. */
bool chunks_read_beside(const Input *input, Task *task, uint64_t offset, ChunkReader read, void *context);
/* Sets the next chunk; none follows the last. It exchanges the buffer for the one that holds the chunk after
 * LEAD_BYTES of room, and the run for the one that was found there. While it waits, it scans later chunks
 * with the caller's shapes. The other threads start once there is a place whose elements they can look for.
 */
bool chunk_take(Chunk *chunk, Buffer *buffer, Ahead *ahead, Task *task, Shapes *shapes, Place place,
                Run *run);
