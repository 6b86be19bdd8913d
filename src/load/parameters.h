/* The columns that --parameter takes from the names of a stack's profiles. */
#pragma once

#include <countertop/load/load.h>

typedef struct Parameter {
    Column column; /* without a source */
    Value *values; /* by profile */
} Parameter;

typedef ARRAY(Parameter) Parameters;

/* Pair it with parameters_done, even after a failure. */
bool parameters_capture(Parameters *parameters, const LoadRequest *request, const ProfileArray *profiles,
                        Error *error);
/* One profile's values in a phrase, such as "threads=4 size=100". */
const char *parameters_setting(const Parameters *parameters, size_t profile, StringPool *strings);
void parameters_done(Parameters *parameters);
