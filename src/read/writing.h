/* Tells what people write from what profilers do. A script or a report may quote a profiler's lines. */
#pragma once

#include <countertop/base/text.h>

/* Whether the start of a file declares it to be source code or a document. */
bool is_code_or_prose(Span head);
