/* Reads a batch's field of text, such as the kernels' names. Most cells have been seen before. Their starts
 * are hashed and compared at one fixed length, since a branch on a cell's own length is often mispredicted.
 * The longer cells are then compared whole. */
#pragma once

#include "separators.h"

#include <countertop/io/csv/cells.h>

/* Each thread needs its own. A zeroed one is ready. */
typedef struct KnownTexts {
    uint16_t *slots; /* by hash, an index into `seen` */
    ARRAY(struct SeenText) seen;
} KnownTexts;

void known_texts_done(KnownTexts *texts);

/* Sets each row's code, as cell_read_text gives it. The batch's text needs SCAN_PADDING. */
void known_texts_read(KnownTexts *texts, ScanPath path, CellReader *cells, FieldType type, const Batch *batch,
                      size_t field, int64_t *codes);
