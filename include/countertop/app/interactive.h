/* Joins the explorer to the terminal. */
#pragma once

#include <countertop/app/options.h>

/* How long a frame waits for a result before it shows that one is pending. */
enum { FRAME_PATIENCE_MS = 6 };

bool interactive_run(const Options *options, Error *error);
