/* A site is where a dispatch ran: its GPU and its process. GPUs and processes race, so the order of starts
 * only pairs the dispatches of passes within sites that correspond. Such sites have the same place. */
#pragma once

#include <countertop/model/key_table.h>
#include <countertop/model/table.h>

enum { SITE_GPU, SITE_PROCESS, SITE_WIDTH };

/* The sites of one pass. */
typedef struct Sites {
    KeyTable keys;
    uint32_t *places; /* by key */
    bool names_gpus;
    bool has_other_gpus; /* than the first pass */
} Sites;

typedef enum Placing {
    PLACE_BY_GPU,
    PLACE_BY_PROCESS /* in the order of their ids, within each GPU */
} Placing;

/* Sets the SITE_WIDTH columns whose values the caller is to assign to the keys. */
void sites_init(Sites *sites, const Table *dispatches, Column *columns);
/* Sets the places of all passes, and gives a number above all of them, which is 1 if they are all the same.
 */
size_t sites_place(Sites *passes, size_t count, Placing placing);
void sites_done(Sites *sites);
