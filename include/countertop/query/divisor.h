/* What --per divides counts by. */
#pragma once

#include <countertop/model/profile.h>
#include <countertop/query/selection.h>

/* Compiles what the query's `per` names. Without that, or per dispatch, the divisor has no nodes. */
bool divisor_compile(Selection *selection, Subject subject, const char *per, Compiled *divisor, Error *error);
