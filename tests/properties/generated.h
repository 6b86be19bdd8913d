/* A profile made from a seed: its files, and the rows that they were written from. */
#pragma once

#include "support/support.h"

/* The channels of TCC_REQ follow these. A trace has no counters. */
enum { WAVES, HUGE_COUNT, REAL_COUNT, LEVEL, FIRST_CHANNEL };

typedef enum Form { FORM_WIDE, FORM_LONG, FORM_TRACE, FORM_COUNT } Form;

typedef struct Dispatch {
    size_t rank;
    int64_t id;
    size_t kernel;
    int gpu;
    int queue;
    bool timed;
    int64_t start;
    int64_t end;
    const char *note; /* a text column of the wide form; NULL for missing */
    Value *counters;
} Dispatch;

typedef struct Generated {
    Fixture *fixture;
    uint64_t random;
    Form form;
    size_t rank_count; /* 0 for one file */
    NameArray kernels;
    NameArray counters;
    ARRAY(Dispatch) rows;
    int64_t span; /* within which a rank's dispatches start */
    const char *path;
} Generated;

/* Writes the files to the fixture's folder. Six seeds in a row give each form with and without ranks. */
Generated generate(Fixture *fixture, uint64_t seed);
void generated_done(Generated *generated);

static inline size_t pick(Generated *generated, size_t limit)
{
    return random_below(&generated->random, limit);
}

/* Runs a property as one test for each seed: from 1 to `usual`, or those of COUNTERTOP_PROPERTY_SEEDS, which
 * is SEED or FIRST-LAST. Gives the number of failures. */
int run_seeds(const char *name, void (*property)(Generated *generated), size_t usual);
