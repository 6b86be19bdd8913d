/* Reads the lines of a `limit` entry, for the catalog. */
#pragma once

#include <countertop/base/strings.h>
#include <countertop/formula/limit.h>

/* Errors have no file or line. */
bool limit_read_line(HardwareLimit *limit, StringPool *strings, Span keyword, Span rest, Error *error);
/* Fails if the entry lacks a line that it needs. */
bool limit_finish(const HardwareLimit *limit, Error *error);
