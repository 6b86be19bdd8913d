/* A file set is the files that have one label, such as a workload's passes. Sets share nothing, so many can
 * be read at once. */
#pragma once

#include "piece.h"

/* A profile that is still to be named, and given its machine. */
typedef struct Assembled {
    Profile *profile;
    const File *file; /* its first */
    const Format *format;
    bool by_label;       /* it is named after the label, and not after that file */
    const char *process; /* that of its first piece */
    size_t part;         /* likewise */
    bool shares_log;     /* likewise */
} Assembled;

typedef struct FileSet {
    ARRAY(const File *) files;
    /* What reading gives: */
    ARRAY(Assembled) profiles;
    PieceArray machines;
    NoticeArray faults;  /* why files could not be read */
    Error *refusal;      /* the error if no other set gives a profile either; may be NULL */
    Error *side_refusal; /* the same, for side files */
    Error *failure;      /* the first fault of a file that was named, or already shown; may be NULL */
} FileSet;

typedef struct FileSetReader {
    const Engine *engine;
    ReadOptions options;
    const File *followed;     /* the only one that `options.follow` is for; may be NULL */
    ByteSource *shared_spool; /* for decompressed text; NULL if all files can stay open */
    /* The set is named like a rank of a job. Reading then goes on to its other files after a `failure`. */
    bool is_in_series;
    bool is_only_set; /* of all that is being loaded */
    /* Takes over a partial snapshot of the first file that has any. Needed under `options.progressive`. */
    void (*show)(void *listener, const Assembled *snapshot);
    /* Takes the profiles so far before a live file is read, since that may never end. */
    bool (*take_early)(void *listener, FileSet *set, Task *task);
    void *listener;
} FileSetReader;

/* A file that cannot be read does not make this fail: see `faults` and `failure`. */
bool file_set_read(FileSet *set, const FileSetReader *reader, Task *task);
/* Leaves it empty. */
void file_set_done(FileSet *set);
