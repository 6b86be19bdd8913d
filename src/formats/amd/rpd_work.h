/* The GPU's work in an RPD trace: kernels, copies and fills, which share one table. */
#pragma once

#include <countertop/io/sqlite_rows.h>

#define STRING_OF(id) "(SELECT string FROM rocpd_string WHERE id = " id ")"

/* Whether the database has the tables and columns of schemas 2 and 3. */
bool rpd_has_work(Database *database);
/* Sets the profile's dispatches and activities, where there are any. */
bool rpd_read_work(Database *database, const Input *input, Profile *profile);
