/* Turns gzip, zstd and UTF-16 into plain bytes, a piece at a time. */
#pragma once

#include <countertop/base/text.h>

typedef struct Decoder Decoder;

/* Chooses by the input's first bytes, and leaves `*decoder` NULL for plain input. Fails for an encoding that
 * this build cannot read. */
bool decoder_for(Span magic, const char *file, Decoder **decoder, Error *error);
/* Runs spacing_run. */
Decoder *spacing_decoder_new(size_t least_gap);
void decoder_delete(Decoder *decoder);

typedef struct Decoding {
    Span input;
    char *output;
    size_t capacity;
    size_t consumed;
    size_t produced;
} Decoding;

/* Gives NULL, or what is wrong with the input. A step that consumes and produces nothing is the last. */
const char *decoder_run(Decoder *decoder, Decoding *step);
