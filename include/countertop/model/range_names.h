/* What PyTorch's emit_nvtx appends to the name of a range, on NVIDIA and AMD alike:
 * "aten::mm, seq = 4, op_id = 9, sizes = [[2, 3], [3, 4]], input_op_ids = [(1,0), (2,0)]". */
#pragma once

#include <countertop/base/text.h>

/* The name without it, so that the calls of an operator share their name. */
Span range_name_alone(Span name);
/* The list after "sizes =", or an empty span. The name's spaces must have been removed. */
Span range_name_shapes(Span name);
