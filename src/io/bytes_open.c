/* Opens an input, and puts the decoders that it needs in front of it. */
#include "byte_source.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    MAGIC_BYTES = 4,
    MOST_LAYERS = 3,
    /* Profiles shrink by tens of times, or hundreds where long names repeat. gzip cannot pass 1,032. */
    MOST_GZIP_EXPANSION = 500,
    MOST_EXPANSION = 5000,
};

static ByteSource *spool_new(const char *name, Error *error)
{
    const int file = temporary_file(name, error);
    return file < 0 ? NULL : source_for(name, file);
}

static ByteSource *open_plain(const char *path, const char *name, Error *error)
{
    const bool standard = strcmp(path, "-") == 0;
    const int file =
        standard ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0) : open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    struct stat status;
    ByteSource *source = NULL;
    if (file < 0 || fstat(file, &status) != 0) {
        error_system(error, name, "open");
    } else if (S_ISDIR(status.st_mode)) {
        error_input(error, name, 0, "is a folder, where a file is needed");
    } else if (standard && isatty(file)) {
        error_usage(error, "'-' reads a pipe or a file, but standard input is the terminal");
    } else if (S_ISREG(status.st_mode) && lseek(file, 0, SEEK_CUR) == 0) {
        source = source_for(name, file);
        source->size = (uint64_t)status.st_size;
        source->complete = true;
        source->has_path = !standard;
        source->inode = status.st_ino;
        source->modified = status.st_mtim;
        source->fingerprint = source_fingerprint(source);
    } else {
        source = spool_new(name, error);
        if (source) source->pipe = file;
    }
    if (!source && file >= 0) close(file);
    return source;
}

/* Takes over the source and the decoder. */
static ByteSource *decode(ByteSource *source, Decoder *decoder, unsigned most_expansion, Error *error)
{
    ByteSource *decoded = spool_new(source->name, error);
    if (decoded) {
        decoded->encoded = source;
        decoded->decoder = decoder;
        decoded->most_expansion = MAX(most_expansion, source->most_expansion);
        if (source->shelf) decoded->shelf = bytes_retain(source->shelf);
    } else {
        decoder_delete(decoder);
        bytes_release(source);
    }
    return decoded;
}

ByteSource *bytes_with_tabs(ByteSource *source, size_t least_gap, Error *error)
{
    return decode(bytes_retain(source), spacing_decoder_new(least_gap), MOST_EXPANSION, error);
}

ByteSource *bytes_open(Task *task, const char *path, const char *name)
{
    ByteSource *source = open_plain(path, name, &task->error);
    for (size_t layer = 0; source && layer < MOST_LAYERS; layer++) {
        char magic[MAGIC_BYTES];
        size_t got = 0;
        Decoder *decoder = NULL;
        if (!bytes_read(source, task, 0, magic, sizeof magic, &got) ||
            !decoder_for((Span){magic, got}, name, &decoder, &task->error)) {
            bytes_release(source);
            return NULL;
        }
        if (!decoder) break;
        const bool is_gzip = span_starts_with((Span){magic, got}, "\x1F\x8B");
        source = decode(source, decoder, is_gzip ? MOST_GZIP_EXPANSION : MOST_EXPANSION, &task->error);
    }
    return source;
}
