/* Reads the files that have one label. Bundles share nothing, so many can be read at once. */
#pragma once

#include "assembly.h"

/* A profile that is still to be named, and given its machine. */
typedef struct Assembled {
    Profile *profile;
    const File *file; /* that leads it */
    const Format *format;
    bool by_label;       /* it stands for the whole label, and not for that file alone */
    const char *process; /* as in the piece that leads it */
} Assembled;

typedef struct Bundle {
    ARRAY(const File *) files;
    /* What reading gives: */
    ARRAY(Assembled) profiles;
    PieceArray machines;
    NoticeArray faults; /* why files could not be read */
    Error *excuse;      /* what to say if nothing at all opens; may be NULL */
    Error *failure;     /* the first fault of a file that was named, or already shown; may be NULL */
} Bundle;

typedef struct BundleReader {
    const Engine *engine;
    ReadOptions options;
    const File *followed; /* the only one that `options.follow` is for; may be NULL */
    ByteSource *shelf;    /* NULL if there are few enough files to keep them open */
    bool goes_on;         /* to the bundle's other files after a `failure` */
    /* Takes over a partial snapshot of the first file that has any. Needed under `options.progressive`. */
    void (*show)(void *listener, const Assembled *snapshot);
    /* Takes the profiles so far, ahead of a live file, which may never end. */
    void (*take_early)(void *listener, Bundle *bundle);
    void *listener;
} BundleReader;

/* A file that cannot be read does not make this fail: see `faults` and `failure`. */
bool bundle_read(Bundle *bundle, const BundleReader *reader, Task *task);
/* Leaves it empty. */
void bundle_done(Bundle *bundle);
