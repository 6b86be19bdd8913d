/* A whole block of integers or of interned text, as each cell's distance from the least. It never changes. */
#pragma once

#include <countertop/base/strings.h>
#include <countertop/model/table_builder.h>

/* NULL if the block has other values, or they are too far apart. */
PackedBlock *packed_block_new(const Block *block, const StringPool *strings);
/* The same cells with `amount` added; NULL unless they are integers and all the sums fit 64 bits. */
PackedBlock *packed_block_shifted(const PackedBlock *packed, int64_t amount);
PackedBlock *packed_block_retain(PackedBlock *packed);
void packed_block_release(PackedBlock *packed);

Value packed_block_get(const PackedBlock *packed, size_t row);
Block *packed_block_unpack(const PackedBlock *packed);
