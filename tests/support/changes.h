/* What may happen to a profile while it is open, and the kinds of file that it may happen to. */
#pragma once

#include "packing.h"

typedef enum Change {
    CHANGE_TRUNCATE,
    CHANGE_REWRITE,
    CHANGE_RENAME_OVER,
    CHANGE_REMOVE,
    CHANGE_COUNT
} Change;

typedef struct Storage {
    const char *name;
    Packer pack; /* NULL for plain text */
} Storage;

/* Those that this build reads; NULL past the last. */
const Storage *storage_at(size_t index);
/* Writes run/NAME in the scratch folder, an hour old: one call of `before`, with 111 SQ_WAVES. */
const char *storage_write(Fixture *fixture, const Storage *storage);
/* Where the change leaves a whole file, that has one call of `latest` with 222, and if it is not compressed,
 * the same size. */
void storage_change(Fixture *fixture, const Storage *storage, Change change);
