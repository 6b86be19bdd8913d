/* Turns gzip, zstd, UTF-16 and columns between spaces into plain bytes, one buffer at a time. */
#pragma once

#include <countertop/io/spacing.h>

enum {
    MAGIC_BYTES = 4,
    LEAST_ROOM_BYTES = 16, /* for its output: one that cannot write a character would seem to have ended */
};

typedef struct Decoder Decoder;

/* Chooses by the input's first MAGIC_BYTES, and leaves `*decoder` NULL for plain input. Fails for an encoding
 * that this build cannot read. */
bool decoder_for(Span magic, const char *file, Decoder **decoder, Error *error);
Decoder *decoder_for_spacing(SpacingRule rule);
/* Another that starts from the beginning; NULL for that of spacing. */
Decoder *decoder_like(const Decoder *decoder);
void decoder_delete(Decoder *decoder);

/* How many times larger than its input the output of a sound file can be. */
unsigned decoder_most_expansion(const Decoder *decoder);

/* The caller sets the first three members, and the decoder the others. */
typedef struct Decoding {
    Span input;
    char *output;
    size_t capacity;
    size_t consumed;
    size_t produced;
    const char *notice; /* a reason to doubt the output; usually NULL */
} Decoding;

/* Gives NULL, or what is wrong with the input. A step that consumes and produces nothing is the last. */
const char *decoder_step(Decoder *decoder, Decoding *step);
