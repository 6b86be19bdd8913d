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
void parameters_done(Parameters *parameters);
