#include "decoder.h"

#include "gzip.h"

#include <countertop/base/memory.h>
#include <countertop/base/utf8.h>

#include <errno.h>
#include <iconv.h>

#if COUNTERTOP_WITH_ZSTD
#include <zstd.h>
#include <zstd_errors.h>
#endif

#define SALVAGE(command) "; to read what is there, which may be wrong, run " command " FILE | countertop -"
#define GZIP_MEMBER "\x1F\x8B"
#define ZSTD_FRAME "\x28\xB5\x2F\xFD"
#define ZSTD_CUT "its zstd data ends early, so it cannot be verified" SALVAGE("zstdcat")
#define UTF16_CUT "it ends within a UTF-16 character" SALVAGE("iconv -c -f UTF-16")

/* Profiles shrink by tens of times, or hundreds where long names repeat. gzip cannot pass 1,032. */
enum { MOST_GZIP_EXPANSION = 500, MOST_EXPANSION = 5000 };

typedef struct Codec {
    const char *name;
    const char *magic;
    const char *cut; /* the error for input that ends too early */
    unsigned most_expansion;
    void *(*start)(void); /* NULL where the build leaves the codec out */
    const char *(*step)(Decoder *decoder, Decoding *step);
    void (*finish)(void *state);
} Codec;

struct Decoder {
    const Codec *codec;
    void *state;
    bool may_end; /* the input so far is whole */
};

#if COUNTERTOP_WITH_ZLIB
static const char *gzip_step(Decoder *decoder, Decoding *step)
{
    static const char damaged[] = "its gzip data is damaged" SALVAGE("zcat");
    /* Zeros may pad the last member. */
    while (decoder->may_end && step->consumed < step->input.length &&
           step->input.bytes[step->consumed] == '\0')
        step->consumed++;
    if (decoder->may_end && (step->input.length == 0 || step->consumed > 0)) return NULL;
    if (decoder->may_end && step->input.length > 1 && memcmp(step->input.bytes, GZIP_MEMBER, 2) != 0)
        return damaged;
    const GzipStatus status = gzip_inflate(decoder->state, step);
    decoder->may_end = status == GZIP_AFTER_MEMBER;
    /* A step that only ends a member would pass for the last. */
    if (decoder->may_end && step->consumed == 0 && step->produced == 0) return gzip_step(decoder, step);
    return status == GZIP_DAMAGED ? damaged : NULL;
}
#define GZIP_FUNCTIONS gzip_start, gzip_step, gzip_finish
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

static const char *zstd_step(Decoder *decoder, Decoding *step)
{
    enum { DESCRIPTOR = 4, HAS_CHECKSUM = 1 << 2 }; /* in a frame's header: RFC 8878, section 3.1.1.1.1 */
    if (decoder->may_end && step->input.length > DESCRIPTOR &&
        memcmp(step->input.bytes, ZSTD_FRAME, DESCRIPTOR) == 0 &&
        !(step->input.bytes[DESCRIPTOR] & HAS_CHECKSUM))
        step->notice =
            "its zstd data has no checksum, so damage to it would go unseen; the zstd command writes one";
    ZSTD_inBuffer input = {step->input.bytes, step->input.length, 0};
    ZSTD_outBuffer output = {step->output, step->capacity, 0};
    const size_t status = ZSTD_decompressStream(decoder->state, &output, &input);
    step->consumed = input.pos;
    step->produced = output.pos;
    if (input.pos > 0 || output.pos > 0) decoder->may_end = status == 0;
    if (ZSTD_getErrorCode(status) == ZSTD_error_memory_allocation) memory_exhausted();
    if (ZSTD_getErrorCode(status) == ZSTD_error_frameParameter_windowTooLarge)
        return "its zstd window is over the limit of 128 MiB; pipe it through zstd -dc --long=31";
    return ZSTD_isError(status) ? "its zstd data is damaged" SALVAGE("zstdcat") : NULL;
}

static void zstd_finish(void *state)
{
    ZSTD_freeDStream(state);
}
#define ZSTD_FUNCTIONS zstd_start, zstd_step, zstd_finish
#else
#define ZSTD_FUNCTIONS NULL, NULL, NULL
#endif

/* glibc has UCS-2 built in. It would load UTF-16 from a file, which the static program cannot count on. */
typedef struct Utf16 {
    iconv_t converter;
    size_t high_byte; /* of each two: 0 or 1 */
    bool has_begun;
} Utf16;

static void *utf16_start(const char *encoding, size_t high_byte)
{
    const Utf16 state = {iconv_open("UTF-8", encoding), high_byte};
    if ((intptr_t)state.converter == -1) memory_exhausted();
    return memory_copy(&state, 1, sizeof state);
}

static void *little_endian_start(void)
{
    return utf16_start("UCS-2LE", 1);
}

static void *big_endian_start(void)
{
    return utf16_start("UCS-2BE", 0);
}

/* UCS-2 is UTF-16 without surrogate pairs, so iconv stops at a character such as an emoji. */
static const char *take_surrogate_pair(const Utf16 *state, Decoding *step)
{
    enum { PAIR_BYTES = 4, HIGH = 0xD800, LOW = 0xDC00, EACH = 0x400 };
    const uint8_t *bytes = (const uint8_t *)step->input.bytes;
    if (step->input.length < PAIR_BYTES || step->capacity < PAIR_BYTES) return NULL;
    const uint32_t high = bytes[state->high_byte] * 256U + bytes[1 - state->high_byte] - HIGH;
    const uint32_t low = bytes[2 + state->high_byte] * 256U + bytes[3 - state->high_byte] - LOW;
    if (high >= EACH || low >= EACH) return "it starts as UTF-16 text, but does not go on so";
    Text character = {0};
    utf8_append(&character, 0x10000 + high * EACH + low);
    memcpy(step->output, character.bytes, character.length);
    text_done(&character);
    step->consumed = step->produced = PAIR_BYTES;
    return NULL;
}

static const char *utf16_step(Decoder *decoder, Decoding *step)
{
    Utf16 *state = decoder->state;
    if (!state->has_begun) {
        state->has_begun = true;
        step->consumed = strlen(decoder->codec->magic); /* the byte-order mark is no text */
        return NULL;
    }
    union {
        const char *bytes;
        char *cursor;
    } input = {step->input.bytes}; /* iconv takes no const */
    char *output = step->output;
    size_t unread = step->input.length;
    size_t room = step->capacity;
    const bool stopped =
        iconv(state->converter, &input.cursor, &unread, &output, &room) == (size_t)-1 && errno == EILSEQ;
    step->consumed = step->input.length - unread;
    step->produced = step->capacity - room;
    decoder->may_end = unread == 0;
    return stopped && step->consumed == 0 ? take_surrogate_pair(state, step) : NULL;
}

static void utf16_finish(void *state)
{
    iconv_close(((Utf16 *)state)->converter);
    free(state);
}

static const char *spacing_step(Decoder *decoder, Decoding *step)
{
    Span rest = step->input;
    step->produced = spacing_convert(decoder->state, &rest, step->output, step->capacity);
    step->consumed = step->input.length - rest.length;
    return NULL;
}

Decoder *decoder_for_spacing(SpacingRule rule)
{
    static const Codec codec = {.most_expansion = MOST_EXPANSION, .step = spacing_step, .finish = free};
    Spacing *spacing = memory_copy(&(Spacing){rule}, 1, sizeof *spacing);
    return memory_copy(&(Decoder){&codec, spacing, true}, 1, sizeof(Decoder));
}

static const Codec codecs[] = {
    {"gzip", GZIP_MEMBER, "its gzip data ends early, so it cannot be verified" SALVAGE("zcat"),
     MOST_GZIP_EXPANSION, GZIP_FUNCTIONS},
    {"zstd", ZSTD_FRAME, ZSTD_CUT, MOST_EXPANSION, ZSTD_FUNCTIONS},
    /* pzstd starts with a skippable frame. */
    {"zstd", "\x50\x2A\x4D\x18", ZSTD_CUT, MOST_EXPANSION, ZSTD_FUNCTIONS},
    {"UTF-16", "\xFF\xFE", UTF16_CUT, MOST_EXPANSION, little_endian_start, utf16_step, utf16_finish},
    {"UTF-16", "\xFE\xFF", UTF16_CUT, MOST_EXPANSION, big_endian_start, utf16_step, utf16_finish},
};

static Decoder *decoder_new(const Codec *codec)
{
    return memory_copy(&(Decoder){codec, codec->start(), true}, 1, sizeof(Decoder));
}

bool decoder_for(Span magic, const char *file, Decoder **decoder, Error *error)
{
    *decoder = NULL;
    for (const Codec *codec = codecs; codec < codecs + COUNT_OF(codecs); codec++) {
        const Span own = span_of(codec->magic);
        if (!span_equals((Span){magic.bytes, MIN(magic.length, own.length)}, own)) continue;
        if (!codec->start)
            return error_input(error, file, 0, "it is %s, which this build cannot read", codec->name);
        *decoder = decoder_new(codec);
        break;
    }
    return true;
}

Decoder *decoder_like(const Decoder *decoder)
{
    const Codec *codec = decoder->codec;
    return codec->start ? decoder_new(codec) : NULL;
}

unsigned decoder_most_expansion(const Decoder *decoder)
{
    return decoder->codec->most_expansion;
}

void decoder_delete(Decoder *decoder)
{
    if (decoder) decoder->codec->finish(decoder->state);
    free(decoder);
}

const char *decoder_step(Decoder *decoder, Decoding *step)
{
    const char *fault = decoder->codec->step(decoder, step);
    const bool has_ended = step->consumed == 0 && step->produced == 0;
    return !fault && has_ended && !decoder->may_end ? decoder->codec->cut : fault;
}
