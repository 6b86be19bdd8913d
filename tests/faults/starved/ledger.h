/* What the runs of the starved program share with their test, through a mapped file in their folder. */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define LEDGER_FILE ".ledger"
#define FAILED_SITE_FILE ".site" /* gets the backtrace of the allocation that failed */
#define SCREENS_FILE ".printed"  /* gets the explorer's screen each time that it comes to rest */
#define KEYS_FILE ".keys"        /* as for press() in the screen tests */

enum { LEDGER_SLOTS = 1 << 14 };

typedef struct Ledger {
    atomic_bool is_armed; /* until one allocation has failed */
    size_t own_sites;     /* calls of memory_new and its kin that have failed */
    size_t library_sites;
    _Atomic uint64_t failed[LEDGER_SLOTS]; /* a hash set of sites */
} Ledger;
