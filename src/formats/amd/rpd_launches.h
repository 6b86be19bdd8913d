/* Which call launched each piece of an RPD trace's GPU work. The table that says so has no index, so it is
 * read at once. */
#pragma once

#include <countertop/io/sqlite_rows.h>

/* The columns that rpd_add_launches adds. */
enum {
    LAUNCH_ID,      /* of the first call that is tied to the work */
    SOLE_LAUNCH_ID, /* the same, if the call launched nothing else */
    NUMBERED_PID,   /* the process that the work's own id points to */
    LAUNCH_COLUMN_COUNT
};

/* `ids` are those of the work, and have as many rows as the table. */
bool rpd_add_launches(Database *database, const Input *input, const Column *ids, Table *table);
