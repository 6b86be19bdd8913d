/* What the loading of single profiles and that of jobs share. */
#pragma once

#include "bundle.h"
#include "rank_names.h"
#include "short_names.h"

/* The descriptions of one folder, or of one execution, as a chain. */
typedef struct Described {
    Piece piece;
    uint32_t next; /* NO_INDEX after the last */
} Described;

typedef struct Loader {
    const LoadRequest *request;
    StringPool *strings;
    BundleReader reader;
    FileArray files;
    ShortNames names;
    ARRAY(Bundle) bundles;
    ARRAY(Described) machines;
    HashIndex machines_by_scope;
    size_t profile_count;
    Error excuse;
} Loader;

/* Takes over a bundle's machines, and its excuse. */
void loader_take_machines(Loader *loader, Bundle *bundle);
/* Gives a profile its machine and its origin of time. */
void loader_complete(const Loader *loader, const Assembled *assembled);
const char *loader_name(Loader *loader, const Assembled *assembled);
/* Takes over a snapshot. One that is partial will be replaced by the next. */
void loader_publish(Loader *loader, Profile *profile);
/* Fails with a bundle's failure, or else lists its faults as skipped files. */
bool loader_report(const Loader *loader, const Bundle *bundle, Error *error);

/* Reads a family's bundles in parallel, and publishes its jobs and whatever is in none. */
bool loader_load_family(Loader *loader, const Family *family, Task *task);
