/* Reads one field of a batch, where it holds plain digits. */
#pragma once

#include "separators.h"

/* Sets numbers[row] from `first` on, up to the first cell that is anything else, and gives that row. Their
 * bits are added to `*bits`. */
size_t digits_read(ScanPath path, const Batch *batch, size_t field, size_t first, int64_t *numbers,
                   uint64_t *bits);
