/* Whether a total has changed beyond its noise. The measurements come in strata of like ones, such as the
 * calls of one kernel with one grid, whose scatter is the noise. docs/baseline.md gives the method. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

enum { NOW, BEFORE, SIDE_COUNT };

/* One side's measurements of one stratum. A zeroed one has none. */
typedef struct Sample {
    double calls;    /* also those without a value, which are taken to be like the others */
    double measured; /* those with one */
    double mean;
    double deviation;     /* NaN where it is not known */
    const double *values; /* in the order of the calls; NULL if only the figures are known */
} Sample;

/* NaN is a call without a value. Those are moved out, and the sample keeps the array. */
Sample sample_of(double *values, size_t count);

/* A sum over strata of one side. */
typedef struct Total {
    double calls;
    double sum;
    double squares;   /* of the values */
    double known_sum; /* these two are of the strata whose scatter is known */
    double known_squares;
    double variance; /* of `known_sum` */
    double freedom;  /* its degrees of freedom, added up */
    double welch;    /* each stratum's variance squared over its degrees of freedom */
} Total;

/* The time in pairs of calls, one from each side. */
typedef struct Pairs {
    double not_slower; /* of those that are not slower by the threshold */
    double not_faster;
    double squares;
} Pairs;

/* A rank-sum test within strata, each of which weighs as much as it takes. */
typedef struct Ranks {
    double excess; /* how much more often than half a call now is above one before */
    double variance;
} Ranks;

/* How whole runs scatter, which their calls do not show. A zeroed one is unknown. */
typedef struct RunNoise {
    double variance; /* of a side's mean run, as a share of its square */
    double freedom;
} RunNoise;

/* What some strata say together. A zeroed one says nothing. */
typedef struct Evidence {
    Total sides[SIDE_COUNT];
    Pairs pairs;
    Ranks ranks;
    RunNoise run_noise[SIDE_COUNT];
    double
        like[SIDE_COUNT]; /* the sums of the strata that both sides have, for the calls that there are now */
    double left_out[SIDE_COUNT]; /* the sums that have nothing to be compared with */
} Evidence;

typedef struct Method {
    bool by_call;     /* the baseline is scaled to the calls that there are now */
    double threshold; /* the least change that matters, in percent */
    bool has_order;   /* the values are calls of one run, of which the first may be a warm-up */
    double allowance; /* the rise that chance_of_rise will be asked about, in percent */
} Method;

/* For the strata of one part of a profile, such as a kernel. Each has a sample for either side. */
Evidence evidence_of(const Sample (*strata)[SIDE_COUNT], size_t count, Method method);
/* The share of the time that has nothing to be compared with, on the side where that is greater. */
double evidence_share_left_out(const Evidence *evidence);
void evidence_add(Evidence *evidence, const Evidence *more);

typedef struct Change {
    bool is_compared; /* both sides have measurements */
    double sums[SIDE_COUNT];
    double percent;      /* NaN from a baseline of 0 */
    double like_percent; /* NaN if the sides share no stratum */
    bool knows_noise;
    double variances[SIDE_COUNT]; /* of the sums; these three need `knows_noise` */
    double freedom;
    double call_noise;   /* the most that a call is taken to have, as a share of its time */
    double widest_error; /* of the logarithm of the ratio, if each call had that */
    double rank_z;       /* how far the typical call lies above the allowance, in deviations; may be NaN */
} Change;

/* `is_time` bounds the noise, so that a large change shows even in a few or very unlike calls. */
Change change_of(const Evidence *evidence, bool is_time);
/* The chance of a sum this high, if it had truly risen by no more than the method's allowance, `percent`. NaN
 * if nothing tells. */
double chance_of_rise(const Change *change, double percent);
/* The chance of a change this large in either direction, if nothing had changed. NaN like the last. */
double chance_of_change(const Change *change);
/* The changes that the measurements leave possible, at 99 %. NaN unless the noise is known. */
void change_bounds(const Change *change, double *least_percent, double *most_percent);

typedef enum Trend { TREND_UNSURE, TREND_SAME, TREND_HIGHER, TREND_LOWER } Trend;

/* The threshold is that of the evidence's method. */
Trend change_trend(const Change *change, const Evidence *evidence, double threshold);

/* For peers whose own noise is unknown: the chance that each rose so far, if it had truly risen
 * by no more than `percent` and the peers' changes scatter by noise alone. NaN for too few peers. */
void chances_among_peers(const Change *peers, size_t count, double percent, double *chances);

/* The chance that Student's t with these degrees of freedom exceeds `t`. */
double student_tail(double t, double freedom);
