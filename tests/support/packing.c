#include "packing.h"

#include <stdio.h>

#if COUNTERTOP_WITH_ZLIB
#define ZLIB_CONST
#include <zlib.h>
#endif
#if COUNTERTOP_WITH_ZSTD
#include <zstd.h>
#endif
#if COUNTERTOP_WITH_SQLITE
#include <sqlite3.h>
#endif

void pack_gzip(Text *packed, Span plain)
{
    enum { USUAL_LEVEL = 6 };
    pack_gzip_at(packed, plain, USUAL_LEVEL);
}

void pack_gzip_at(Text *packed, Span plain, int level)
{
#if COUNTERTOP_WITH_ZLIB
    enum { WITH_GZIP_HEADER = 16, USUAL_MEMORY_LEVEL = 8 };
    z_stream stream = {.next_in = (const Bytef *)plain.bytes, .avail_in = (uInt)plain.length};
    assert_int_equal(deflateInit2(&stream, level, Z_DEFLATED, MAX_WBITS + WITH_GZIP_HEADER,
                                  USUAL_MEMORY_LEVEL, Z_DEFAULT_STRATEGY),
                     Z_OK);
    stream.avail_out = (uInt)deflateBound(&stream, plain.length);
    char *room = memory_new(stream.avail_out, 1);
    stream.next_out = (Bytef *)room;
    assert_int_equal(deflate(&stream, Z_FINISH), Z_STREAM_END);
    text_append(packed, (Span){room, stream.total_out});
    deflateEnd(&stream);
    free(room);
#else
    skip();
#endif
}

void pack_zstd(Text *packed, Span plain)
{
#if COUNTERTOP_WITH_ZSTD
    const size_t most = ZSTD_compressBound(plain.length);
    char *room = memory_new(most, 1);
    ZSTD_CCtx *context = ZSTD_createCCtx();
    ZSTD_CCtx_setParameter(context, ZSTD_c_compressionLevel, 1);
    ZSTD_CCtx_setParameter(context, ZSTD_c_checksumFlag, 1);
    const size_t length = ZSTD_compress2(context, room, most, plain.bytes, plain.length);
    ZSTD_freeCCtx(context);
    assert_false(ZSTD_isError(length));
    text_append(packed, (Span){room, length});
    free(room);
#else
    skip();
#endif
}

void pack_database(Text *packed, Span statements)
{
#if COUNTERTOP_WITH_SQLITE
    char path[] = "/tmp/countertop-test-XXXXXX";
    FILE *file = fdopen(mkstemp(path), "r");
    Text sql = {0};
    text_add(&sql, "PRAGMA synchronous = OFF;");
    text_append(&sql, statements);
    sqlite3 *database = NULL;
    assert_int_equal(sqlite3_open(path, &database), SQLITE_OK);
    if (sqlite3_exec(database, text_string(&sql), NULL, NULL, NULL)) fail_msg("%s", sqlite3_errmsg(database));
    sqlite3_close(database);
    text_done(&sql);
    for (int byte = 0; (byte = getc(file)) != EOF;) text_add_char(packed, (char)byte);
    fclose(file);
    remove(path);
#else
    skip();
#endif
}

const char *scratch_write_packed(Fixture *fixture, const char *name, Packer pack, const char *content)
{
    Text packed = {0};
    (pack ? pack : text_append)(&packed, span_of(content));
    const char *path = scratch_write_bytes(fixture, name, text_span(&packed));
    text_done(&packed);
    return path;
}
