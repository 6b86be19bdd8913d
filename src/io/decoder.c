#include <countertop/io/decoder.h>

#include <countertop/base/memory.h>
#include <countertop/base/utf8.h>
#include <countertop/io/spacing.h>

#if COUNTERTOP_WITH_ZLIB
#define ZLIB_CONST
#include <zlib.h>
#endif
#if COUNTERTOP_WITH_ZSTD
#include <zstd.h>
#include <zstd_errors.h>
#endif

#define SALVAGE(command) "; to read what is there, which may be wrong, run " command " FILE | countertop -"
#define UTF16_CUT "it ends within a UTF-16 character" SALVAGE("iconv -c -f UTF-16")

typedef struct Codec {
    const char *name;
    const char *magic;
    const char *cut;      /* what to say of input that ends where it may not */
    void *(*start)(void); /* NULL where the build leaves the codec out */
    const char *(*run)(Decoder *decoder, Decoding *step);
    void (*finish)(void *state);
} Codec;

struct Decoder {
    const Codec *codec;
    void *state;
    bool at_rest; /* the input may end here */
};

#if COUNTERTOP_WITH_ZLIB
static void *gzip_start(void)
{
    enum { EXPECT_GZIP_HEADER = 16 };
    z_stream *stream = memory_zeroed(1, sizeof *stream);
    if (inflateInit2(stream, MAX_WBITS + EXPECT_GZIP_HEADER) != Z_OK) memory_exhausted();
    return stream;
}

static const char *gzip_run(Decoder *decoder, Decoding *step)
{
    z_stream *stream = decoder->state;
    /* Zeros may pad the last member. */
    while (decoder->at_rest && step->consumed < step->input.length &&
           step->input.bytes[step->consumed] == '\0')
        step->consumed++;
    if (decoder->at_rest && (step->input.length == 0 || step->consumed > 0)) return NULL;
    stream->next_in = (const Bytef *)step->input.bytes;
    stream->avail_in = (uInt)step->input.length;
    stream->next_out = (Bytef *)step->output;
    stream->avail_out = (uInt)step->capacity;
    const int status = inflate(stream, Z_NO_FLUSH);
    if (status == Z_MEM_ERROR) memory_exhausted();
    step->consumed = step->input.length - stream->avail_in;
    step->produced = step->capacity - stream->avail_out;
    decoder->at_rest = status == Z_STREAM_END;
    if (decoder->at_rest) inflateReset(stream); /* another member may follow */
    return status == Z_OK || status == Z_STREAM_END || status == Z_BUF_ERROR
               ? NULL
               : "its gzip data is damaged" SALVAGE("zcat");
}

static void gzip_finish(void *state)
{
    inflateEnd(state);
    free(state);
}
#define GZIP_FUNCTIONS gzip_start, gzip_run, gzip_finish
#else
#define GZIP_FUNCTIONS NULL, NULL, NULL
#endif

#if COUNTERTOP_WITH_ZSTD
static void *zstd_start(void)
{
    ZSTD_DStream *stream = ZSTD_createDStream();
    if (!stream) memory_exhausted();
    return stream;
}

static const char *zstd_run(Decoder *decoder, Decoding *step)
{
    ZSTD_inBuffer input = {step->input.bytes, step->input.length, 0};
    ZSTD_outBuffer output = {step->output, step->capacity, 0};
    const size_t status = ZSTD_decompressStream(decoder->state, &output, &input);
    step->consumed = input.pos;
    step->produced = output.pos;
    if (input.pos > 0 || output.pos > 0) decoder->at_rest = status == 0;
    if (ZSTD_getErrorCode(status) == ZSTD_error_memory_allocation) memory_exhausted();
    if (ZSTD_getErrorCode(status) == ZSTD_error_frameParameter_windowTooLarge)
        return "its zstd window is over the limit of 128 MiB; pipe it through zstd -dc --long=31";
    return ZSTD_isError(status) ? "its zstd data is damaged" SALVAGE("zstdcat") : NULL;
}

static void zstd_finish(void *state)
{
    ZSTD_freeDStream(state);
}
#define ZSTD_FUNCTIONS zstd_start, zstd_run, zstd_finish
#else
#define ZSTD_FUNCTIONS NULL, NULL, NULL
#endif

/* iconv would load this conversion from a file, which a static program cannot count on. */
typedef struct Utf16 {
    size_t high_byte; /* of each unit: 0 or 1 */
    bool has_begun;
} Utf16;

static void *utf16_start(void)
{
    return memory_zeroed(1, sizeof(Utf16));
}

static uint32_t utf16_unit(const Utf16 *state, const char *bytes)
{
    return (uint32_t)(uint8_t)bytes[state->high_byte] << 8 | (uint8_t)bytes[1 - state->high_byte];
}

static const char *utf16_run(Decoder *decoder, Decoding *step)
{
    enum { HIGH = 0xD800, LOW = 0xDC00, KIND = 0xFC00, LONGEST = 4, MARK = 0xFEFF };
    Utf16 *state = decoder->state;
    if (!state->has_begun && step->input.length >= 2) {
        *state = (Utf16){step->input.bytes[0] == '\xFF' || step->input.bytes[1] == '\0', true};
        step->consumed = utf16_unit(state, step->input.bytes) == MARK ? 2 : 0;
    }
    Text text = {0};
    bool sound = true;
    while (sound && step->consumed + 2 <= step->input.length && text.length + LONGEST <= step->capacity) {
        const char *bytes = step->input.bytes + step->consumed;
        const uint32_t unit = utf16_unit(state, bytes);
        const bool is_pair = (unit & KIND) == HIGH;
        if (is_pair && step->consumed + 4 > step->input.length) break;
        const uint32_t last = is_pair ? utf16_unit(state, bytes + 2) : unit;
        sound = ((last & KIND) == LOW) == is_pair;
        if (sound) utf8_append(&text, is_pair ? 0x10000 + ((unit - HIGH) << 10) + (last - LOW) : unit);
        step->consumed += is_pair ? 4 : 2;
    }
    if (text.length > 0) memcpy(step->output, text.bytes, text.length);
    step->produced = text.length;
    text_done(&text);
    decoder->at_rest = step->consumed == step->input.length;
    return sound ? NULL : "it starts as UTF-16 text, but does not go on so";
}

static const char *tabs_run(Decoder *decoder, Decoding *step)
{
    spacing_run(decoder->state, step);
    return NULL;
}

Decoder *spacing_decoder_new(size_t least_gap)
{
    static const Codec codec = {.run = tabs_run, .finish = free};
    Spacing *spacing = memory_copy(&(Spacing){least_gap}, 1, sizeof *spacing);
    return memory_copy(&(Decoder){&codec, spacing, true}, 1, sizeof(Decoder));
}

static const Codec codecs[] = {
    {"gzip", "\x1F\x8B", "its gzip data ends early, so it cannot be verified" SALVAGE("zcat"),
     GZIP_FUNCTIONS},
    {"zstd", "\x28\xB5\x2F\xFD", "its zstd data ends early, so it cannot be verified" SALVAGE("zstdcat"),
     ZSTD_FUNCTIONS},
    {"UTF-16", "\xFF\xFE", UTF16_CUT, utf16_start, utf16_run, free},
    {"UTF-16", "\xFE\xFF", UTF16_CUT, utf16_start, utf16_run, free},
};

static bool is_ascii_text(char c)
{
    return (c >= ' ' && c <= '~') || c == '\n' || c == '\r' || c == '\t';
}

/* Two such characters, each beside a zero. */
static bool is_unmarked_utf16(Span magic)
{
    const size_t high = magic.length >= 4 && magic.bytes[1] == '\0';
    return magic.length >= 4 && magic.bytes[high] == '\0' && magic.bytes[2 + high] == '\0' &&
           is_ascii_text(magic.bytes[1 - high]) && is_ascii_text(magic.bytes[3 - high]);
}

bool decoder_for(Span magic, const char *file, Decoder **decoder, Error *error)
{
    *decoder = NULL;
    if (is_unmarked_utf16(magic)) magic = span_of("\xFF\xFE");
    for (const Codec *codec = codecs; codec < codecs + COUNT_OF(codecs); codec++) {
        if (!span_starts_with(magic, codec->magic)) continue;
        void *state = codec->start ? codec->start() : NULL;
        if (!state) return error_input(error, file, 0, "it is %s, which this build cannot read", codec->name);
        *decoder = memory_copy(&(Decoder){codec, state, false}, 1, sizeof **decoder);
        break;
    }
    return true;
}

void decoder_delete(Decoder *decoder)
{
    if (decoder) decoder->codec->finish(decoder->state);
    free(decoder);
}

const char *decoder_run(Decoder *decoder, Decoding *step)
{
    const char *fault = decoder->codec->run(decoder, step);
    const bool has_ended = step->consumed == 0 && step->produced == 0;
    return !fault && has_ended && !decoder->at_rest ? decoder->codec->cut : fault;
}
