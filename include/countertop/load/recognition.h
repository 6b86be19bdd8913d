/* Opens an input, and finds the format that reads it. */
#pragma once

#include <countertop/io/format.h>

/* NULL if no format recognises the input. */
const Format *format_for(const Input *input);

/* Opens `path` and fills in an input that has its engine set. Pair it with input_close, whatever it gives.
 * A pipe or a followed file is read only until its format can start on it live. */
bool input_open(Input *input, Task *task, const char *path);
/* As format_for, but text that no format takes is tried once more with tabs for the spaces between its
 * columns, and the input then stays so. It fails for a file that is known to be no profile. */
bool input_recognise(Input *input, const Format **format, Error *error);

typedef ARRAY(const Format *) FormatArray;

/* The format that input_recognise gives, and for a job's log every other whose output lies in it. Without
 * any, it fails with what the input is and what to do. */
bool input_list_formats(Input *input, Task *task, FormatArray *formats);
