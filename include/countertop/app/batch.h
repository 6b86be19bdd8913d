/* Batch mode: load, run the query, write the view. */
#pragma once

#include <countertop/app/options.h>

/* Notices go to `messages`. */
bool batch_run(const Options *options, FILE *messages, Error *error);
