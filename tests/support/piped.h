/* Loading bytes that arrive through a pipe, and under a control of the test's own. */
#pragma once

#include "support/support.h"

/* The test fails unless the bytes are taken whole. */
Profile *load_through_pipe(Fixture *fixture, Span bytes);
/* The whole of a file that may hold NUL bytes. */
void read_file_bytes(Fixture *fixture, const char *path, Text *bytes);
/* Opens the file, and cancels before its format reads it. The test fails unless that stops the reader. */
void check_cancellation(Fixture *fixture, const char *path);
