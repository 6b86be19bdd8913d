/* Kernels under the machine's ceilings. */
#pragma once

#include <countertop/query/listing.h>

typedef enum MemoryLevel { LEVEL_HBM, LEVEL_L2, LEVEL_L1, LEVEL_COUNT } MemoryLevel;
enum { PIPE_COUNT = 9 };

typedef struct Ceiling {
    const char *name; /* "HBM", "vector FP64" */
    double rate;      /* in GB/s or GFLOP/s; 0 where it is not known */
    bool measured;
    bool is_matrix;
} Ceiling;

typedef struct RooflinePoint {
    double gflops; /* per second; 0 without floating-point work, and negative where it is not known */
    double intensities[LEVEL_COUNT]; /* FLOP per byte; negative where not known, or no byte moved */
    size_t pipe; /* the unit and precision that did most of the work; PIPE_COUNT if there was none */
    /* Packed instructions are counted as plain ones, so the true rate and intensities may be this many times
     * higher: up to 2, and exactly 1 where packing cannot matter. */
    double packing;
    const char *doubt; /* why its rate or an intensity is in doubt; NULL if none is */
} RooflinePoint;

static inline bool point_may_be_packed(const RooflinePoint *point)
{
    return point->packing > 1;
}

typedef struct Roofline {
    Ceiling memories[LEVEL_COUNT];
    Ceiling pipes[PIPE_COUNT];
    RooflinePoint *points; /* by row of the listing's table */
    size_t without_work; /* kernels; a picture's sheet leaves these out, and those whose rate is not known */
    size_t without_rate;
    size_t maybe_packed;
    const char *note;  /* why a rate or a ceiling is not known; may be NULL */
    const char *doubt; /* in a picture, a sentence on the points that are in doubt; NULL if none is */
} Roofline;

/* A point for each group of a listing that has its statistics. NULL after a failure. */
Roofline *roofline_measure(Listing *listing, Task *task);
/* The same, and the listing gains columns for the rates, the intensities and the bounds. */
Roofline *roofline_measure_with_columns(Listing *listing, Task *task);
void roofline_delete(Roofline *roofline);

/* Where a point stands against one level of memory. */
typedef struct RooflineVerdict {
    const char *bound; /* "memory" or "compute"; NULL where a ceiling is not known */
    double percent;    /* of the roof above it */
    const Ceiling *roof;
    double packed_percent; /* the same if all that can be packed is */
    bool is_compute_bound;
} RooflineVerdict;

RooflineVerdict roofline_verdict(const Roofline *roofline, const RooflinePoint *point, MemoryLevel level);

/* Appends the names of the metrics that place a point. */
void roofline_list_metrics(NameArray *names);
