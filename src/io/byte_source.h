/* The inside of a ByteSource. */
#pragma once

#include <countertop/base/memory.h>
#include <countertop/io/bytes.h>
#include <countertop/io/decoder.h>

#include <pthread.h>
#include <sys/types.h>

struct ByteSource {
    References references;
    const char *name;
    int file;              /* the input itself, or its spool */
    _Atomic uint64_t size; /* so far */
    atomic_bool complete;
    bool has_path; /* which is its name */
    ino_t inode;
    Error *_Atomic refusal; /* NULL unless bytes_refuse was called */

    ByteSource *shelf;       /* NULL unless it is to spare open files */
    pthread_mutex_t holding; /* over these, and over `file`, which only holders may use: */
    size_t holders;
    bool is_shelved; /* `file` is the shelf's */
    uint64_t start;  /* of its bytes in `file` */

    pthread_mutex_t lock;     /* over what follows */
    struct timespec modified; /* of a regular file, when its size was taken */
    uint64_t fingerprint;     /* likewise */
    bool is_followed;
    /* What feeds a spool: */
    int pipe;            /* a pipe, or -1 ... */
    ByteSource *encoded; /* ... or another source through a decoder */
    Decoder *decoder;
    unsigned most_expansion; /* of the file or pipe, through all the decoders up to this one */
    _Atomic uint64_t encoded_offset;
    uint64_t decoded_size; /* spooled or not */
    bool ended;
    Error failure; /* a decoder cannot go on after one */
};

/* Takes over the file, which may be -1. */
ByteSource *source_for(const char *name, int file);
/* An unlinked one, or -1. */
int temporary_file(const char *name, Error *error);

/* Of the first and last bytes that the file had at its known size. It tells a file that has grown from one
 * that a longer run has overwritten. */
uint64_t source_fingerprint(const ByteSource *source);
/* Makes a file's present size the known one. Fails if it has done anything but grow. */
bool source_take_growth(ByteSource *source, Error *error);
/* Gives false. */
bool source_report_change(const ByteSource *source, Error *error);
