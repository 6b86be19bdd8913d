#include "gzip.h"

#include <countertop/base/memory.h>

#if COUNTERTOP_WITH_ISAL
#include <isa-l/igzip_lib.h>

/* isal_inflate could skip the header itself, but not one that arrives in two parts. */
typedef struct Member {
    struct inflate_state stream;
    struct isal_gzip_header header;
    bool is_past_header;
} Member;

static void begin_member(Member *member)
{
    isal_inflate_init(&member->stream);
    member->stream.crc_flag = ISAL_GZIP_NO_HDR_VER;
    member->header = (struct isal_gzip_header){0};
    member->is_past_header = false;
}

void *gzip_start(void)
{
    Member *member = memory_zeroed(1, sizeof *member);
    begin_member(member);
    return member;
}

GzipStatus gzip_inflate(void *state, Decoding *step)
{
    Member *member = state;
    struct inflate_state *stream = &member->stream;
    const union {
        const char *bytes;
        uint8_t *cursor;
    } input = {step->input.bytes}; /* ISA-L takes no const */
    stream->next_in = input.cursor;
    stream->avail_in = (uint32_t)step->input.length;
    stream->next_out = (uint8_t *)step->output;
    stream->avail_out = (uint32_t)step->capacity;
    int status = member->is_past_header ? ISAL_DECOMP_OK : isal_read_gzip_header(stream, &member->header);
    member->is_past_header = status == ISAL_DECOMP_OK;
    if (member->is_past_header) status = isal_inflate(stream);
    step->consumed = step->input.length - stream->avail_in;
    step->produced = step->capacity - stream->avail_out;
    if (status != ISAL_DECOMP_OK && status != ISAL_END_INPUT) return GZIP_DAMAGED;
    if (stream->block_state != ISAL_BLOCK_FINISH) return GZIP_WITHIN_MEMBER;
    begin_member(member);
    return GZIP_AFTER_MEMBER;
}

void gzip_finish(void *state)
{
    free(state);
}
#elif COUNTERTOP_WITH_ZLIB
#define ZLIB_CONST
#include <zlib.h>

void *gzip_start(void)
{
    enum { EXPECT_GZIP_HEADER = 16 };
    z_stream *stream = memory_zeroed(1, sizeof *stream);
    if (inflateInit2(stream, MAX_WBITS + EXPECT_GZIP_HEADER) != Z_OK) memory_exhausted();
    return stream;
}

GzipStatus gzip_inflate(void *state, Decoding *step)
{
    z_stream *stream = state;
    stream->next_in = (const Bytef *)step->input.bytes;
    stream->avail_in = (uInt)step->input.length;
    stream->next_out = (Bytef *)step->output;
    stream->avail_out = (uInt)step->capacity;
    const int status = inflate(stream, Z_NO_FLUSH);
    if (status == Z_MEM_ERROR) memory_exhausted();
    step->consumed = step->input.length - stream->avail_in;
    step->produced = step->capacity - stream->avail_out;
    if (status != Z_STREAM_END)
        return status == Z_OK || status == Z_BUF_ERROR ? GZIP_WITHIN_MEMBER : GZIP_DAMAGED;
    inflateReset(stream);
    return GZIP_AFTER_MEMBER;
}

void gzip_finish(void *state)
{
    inflateEnd(state);
    free(state);
}
#endif
