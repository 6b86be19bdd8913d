/* Inflates gzip's members, with the library that the build has chosen: ISA-L is several times faster than
 * zlib, but Debian has no archive of it for the static program. */
#pragma once

#include "decoder.h"

typedef enum GzipStatus {
    GZIP_WITHIN_MEMBER,
    GZIP_AFTER_MEMBER, /* its checksum is right, and another may follow */
    GZIP_DAMAGED,
} GzipStatus;

/* The state is opaque. */
void *gzip_start(void);
GzipStatus gzip_inflate(void *state, Decoding *step);
void gzip_finish(void *state);
