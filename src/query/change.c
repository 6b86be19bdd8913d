#include <countertop/query/change.h>

#include <countertop/base/array.h>
#include <countertop/base/averages.h>

#include <math.h>

/* Two-sided, for a verdict of change. */
#define SIGNIFICANT 0.01
/* One-sided, for ruling a change out, and the normal deviate that goes with it. */
#define RULED_OUT 0.025
#define RULED_OUT_Z 1.959963984540054
/* Calls that scatter by more than this share of their time differ in their work, which is no noise,
 * unless those of the baseline scatter as much. */
#define MOST_NOISE 0.5

enum {
    LEAST_FREEDOM = 4, /* three calls a side */
    LEAST_PAIRS = 5,
    LEAST_PEERS = 5,
    MOST_RANKED = 1000, /* of each side of a stratum; more would add only time */
};

Sample sample_of(double *values, size_t count)
{
    size_t kept = 0;
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        if (!isnan(values[i])) sum += values[kept++] = values[i];
    return (Sample){(double)count, (double)kept, kept > 0 ? sum / (double)kept : 0,
                    deviation_of(values, kept), values};
}

/* `variance` is that of one call, or NaN. */
static Total total_of(const Sample *sample, double variance, double freedom)
{
    if (sample->measured == 0) return (Total){0};
    const double scale = sample->calls / sample->measured;
    const double scatter = isnan(sample->deviation) ? 0 : sample->deviation * sample->deviation;
    Total total = {sample->calls, sample->calls * sample->mean,
                   scale * scale *
                       (sample->measured * sample->mean * sample->mean + (sample->measured - 1) * scatter)};
    if (isnan(variance)) return total;
    total.known_sum = total.sum;
    total.known_squares = total.squares;
    total.variance = scale * sample->calls * variance;
    total.freedom = freedom;
    total.welch = total.variance * total.variance / freedom;
    return total;
}

static void total_add(Total *total, const Total *more, double scale)
{
    const double square = scale * scale;
    total->calls += more->calls;
    total->sum += scale * more->sum;
    total->squares += square * more->squares;
    total->known_sum += scale * more->known_sum;
    total->known_squares += square * more->known_squares;
    total->variance += square * more->variance;
    total->freedom += more->freedom;
    total->welch += square * square * more->welch;
}

/* The variance of one call now, from how the calls differ from those in the same place before. Each pair is
 * set against the ratio of all the others, so that one long call cannot vouch for itself. */
static double paired_variance(const Sample *samples, size_t count, double *ratio)
{
    const double *now = samples[NOW].values;
    const double *before = samples[BEFORE].values;
    double sums[SIDE_COUNT] = {0};
    for (size_t i = 0; i < count; i++) {
        sums[NOW] += now[i];
        sums[BEFORE] += before[i];
    }
    *ratio = sums[NOW] / sums[BEFORE];
    double squares = 0;
    for (size_t i = 0; i < count; i++) {
        const double residual = now[i] - before[i] * (sums[NOW] - now[i]) / (sums[BEFORE] - before[i]);
        squares += residual * residual;
    }
    return *ratio > 0 && isfinite(*ratio) && isfinite(squares) ? squares / (double)count / 2 : NAN;
}

/* Calls often follow one pattern in both runs, such as a warm-up or the layers of a model, and that is no
 * noise. `must_pair` is for calls that are alike only in pairs. */
static void total_both(const Sample *samples, Method method, bool must_pair, Total *totals)
{
    double variances[SIDE_COUNT];
    double freedoms[SIDE_COUNT];
    for (size_t side = 0; side < SIDE_COUNT; side++) {
        variances[side] = must_pair ? NAN : samples[side].deviation * samples[side].deviation;
        freedoms[side] = samples[side].measured - 1;
        /* Without the calls themselves, so wide a scatter cannot be told from a fixed mix of sizes. */
        if (!samples[side].values && samples[side].deviation > MOST_NOISE * fabs(samples[side].mean))
            variances[side] = NAN;
    }
    const bool has_values = samples[NOW].values && samples[BEFORE].values;
    const size_t count = has_values ? (size_t)MIN(samples[NOW].measured, samples[BEFORE].measured) : 0;
    if (count >= LEAST_PAIRS && (!method.by_call || samples[NOW].measured == samples[BEFORE].measured)) {
        double ratio = 0;
        const double paired = paired_variance(samples, count, &ratio);
        if (must_pair || 4 * paired < variances[NOW] + ratio * ratio * variances[BEFORE]) {
            variances[NOW] = paired;
            variances[BEFORE] = paired / (ratio * ratio);
            freedoms[NOW] = freedoms[BEFORE] = ((double)count - 1) / 2;
        }
    }
    for (size_t side = 0; side < SIDE_COUNT; side++)
        totals[side] = total_of(&samples[side], variances[side], freedoms[side]);
}

static void add_pairs(Pairs *pairs, const Sample *samples, double threshold)
{
    if (!samples[NOW].values || !samples[BEFORE].values || samples[NOW].measured != samples[BEFORE].measured)
        return;
    for (size_t i = 0; i < (size_t)samples[NOW].measured; i++) {
        const double now = samples[NOW].values[i];
        const double before = samples[BEFORE].values[i];
        const double weight = (now + before) / 2;
        pairs->not_slower += now < before * (1 + threshold / 100) ? weight : 0;
        pairs->not_faster += now > before * (1 - threshold / 100) ? weight : 0;
        pairs->squares += weight * weight;
    }
}

/* Takes evenly spaced values, times `scale`, in ascending order. */
static size_t take_sorted(const Sample *sample, double scale, double *sorted)
{
    const size_t count = (size_t)fmin(sample->measured, MOST_RANKED);
    for (size_t i = 0; i < count; i++)
        sorted[i] = scale * sample->values[i * (size_t)sample->measured / count];
    sort_reals(sorted, count);
    return count;
}

/* A warm-up or a mix of sizes makes the variance large, and leaves the ranks of the other calls as they are.
 */
static void add_ranks(Ranks *ranks, const Sample *samples, double allowance)
{
    if (!samples[NOW].values || !samples[BEFORE].values) return;
    double *now = memory_new(2 * (size_t)MOST_RANKED, sizeof *now);
    double *before = now + MOST_RANKED;
    const size_t counts[] = {take_sorted(&samples[NOW], 1, now),
                             take_sorted(&samples[BEFORE], 1 + allowance / 100, before)};
    double wins = 0;
    for (size_t i = 0, below = 0, up_to = 0; i < counts[NOW]; i++) {
        while (below < counts[BEFORE] && before[below] < now[i]) below++;
        while (up_to < counts[BEFORE] && before[up_to] <= now[i]) up_to++;
        wins += (double)(below + up_to) / 2;
    }
    free(now);
    const double pairs = (double)(counts[NOW] * counts[BEFORE]);
    const double weight = samples[NOW].calls * fabs(samples[NOW].mean + samples[BEFORE].mean);
    ranks->excess += weight * (wins / pairs - 0.5);
    ranks->variance += weight * weight * (double)(counts[NOW] + counts[BEFORE] + 1) / (12 * pairs);
}

static void add_like(Evidence *evidence, const Sample *samples, Method method, bool must_pair)
{
    Total totals[SIDE_COUNT];
    total_both(samples, method, must_pair, totals);
    const double scale = samples[NOW].calls / samples[BEFORE].calls;
    total_add(&evidence->sides[NOW], &totals[NOW], 1);
    total_add(&evidence->sides[BEFORE], &totals[BEFORE], method.by_call ? scale : 1);
    evidence->like[NOW] += totals[NOW].sum;
    evidence->like[BEFORE] += scale * totals[BEFORE].sum;
    add_pairs(&evidence->pairs, samples, method.threshold);
    if (!must_pair) add_ranks(&evidence->ranks, samples, method.allowance);
}

static bool has_warm_up(const Sample *sample)
{
    return sample->values && sample->measured > 2 &&
           sample->values[0] >
               2 * (sample->measured * sample->mean - sample->values[0]) / (sample->measured - 1);
}

/* A run warms up once however long it is, so by the call a slow first call is set against the other first. */
static void add_stratum(Evidence *evidence, const Sample *samples, Method method)
{
    if (!method.by_call || !method.has_order || samples[NOW].measured == samples[BEFORE].measured ||
        !samples[NOW].values || !samples[BEFORE].values ||
        MIN(samples[NOW].measured, samples[BEFORE].measured) < 2 ||
        !(has_warm_up(&samples[NOW]) || has_warm_up(&samples[BEFORE]))) {
        add_like(evidence, samples, method, false);
        return;
    }
    Sample rest[SIDE_COUNT];
    for (size_t side = 0; side < SIDE_COUNT; side++) {
        const Sample *all = &samples[side];
        const double first = all->values[0];
        const double count = all->measured - 1;
        rest[side] = (Sample){all->calls - 1, count, (all->measured * all->mean - first) / count,
                              deviation_of(all->values + 1, (size_t)count), all->values + 1};
        const Total total = total_of(&(Sample){1, 1, first, NAN}, pow(MOST_NOISE / 2 * first, 2), count);
        total_add(&evidence->sides[side], &total, 1);
        evidence->like[side] += first;
    }
    add_like(evidence, rest, method, false);
}

/* By the call, the strata that only one side has stand in for each other if they hold most of the time, as
 * after a change of grid. A few of them are only a change in the mix. */
static void add_unlike(Evidence *evidence, const Total *unlike, Method method)
{
    if (method.by_call && (unlike[NOW].calls == 0 || unlike[BEFORE].calls == 0 ||
                           fabs(unlike[NOW].sum) < fabs(evidence->like[NOW]))) {
        evidence->left_out[NOW] += unlike[NOW].sum;
        return;
    }
    total_add(&evidence->sides[NOW], &unlike[NOW], 1);
    total_add(&evidence->sides[BEFORE], &unlike[BEFORE],
              method.by_call ? unlike[NOW].calls / unlike[BEFORE].calls : 1);
}

Evidence evidence_of(const Sample (*strata)[SIDE_COUNT], size_t count, Method method)
{
    Evidence evidence = {0};
    Total unlike[SIDE_COUNT] = {{0}};
    ARRAY(double) singles[SIDE_COUNT] = {{0}};
    for (size_t i = 0; i < count; i++) {
        const Sample *samples = strata[i];
        if (samples[NOW].calls == 0 || samples[BEFORE].calls == 0) {
            Total totals[SIDE_COUNT];
            total_both(samples, method, false, totals);
            for (size_t side = 0; side < SIDE_COUNT; side++) total_add(&unlike[side], &totals[side], 1);
        } else if (samples[NOW].measured == 0 || samples[BEFORE].measured == 0) {
            for (size_t side = 0; side < SIDE_COUNT; side++)
                evidence.left_out[side] += samples[side].calls * samples[side].mean;
        } else if (samples[NOW].measured == 1 && samples[NOW].calls == 1 && samples[BEFORE].calls == 1) {
            for (size_t side = 0; side < SIDE_COUNT; side++) ARRAY_PUSH(&singles[side], samples[side].mean);
        } else {
            add_stratum(&evidence, samples, method);
        }
    }
    if (singles[NOW].count > 0)
        add_like(&evidence,
                 (Sample[]){sample_of(singles[NOW].items, singles[NOW].count),
                            sample_of(singles[BEFORE].items, singles[BEFORE].count)},
                 method, true);
    for (size_t side = 0; side < SIDE_COUNT; side++) free(singles[side].items);
    add_unlike(&evidence, unlike, method);
    return evidence;
}

void evidence_add(Evidence *evidence, const Evidence *more)
{
    for (size_t side = 0; side < SIDE_COUNT; side++) {
        total_add(&evidence->sides[side], &more->sides[side], 1);
        evidence->like[side] += more->like[side];
        evidence->left_out[side] += more->left_out[side];
        evidence->run_noise[side] = more->run_noise[side];
    }
    evidence->pairs.not_slower += more->pairs.not_slower;
    evidence->pairs.not_faster += more->pairs.not_faster;
    evidence->pairs.squares += more->pairs.squares;
    evidence->ranks.excess += more->ranks.excess;
    evidence->ranks.variance += more->ranks.variance;
}

double evidence_share_left_out(const Evidence *evidence)
{
    double share = 0;
    for (size_t side = 0; side < SIDE_COUNT; side++)
        share =
            fmax(share, evidence->left_out[side] / (evidence->left_out[side] + evidence->sides[side].sum));
    return share;
}

static double percent_above(double now, double before)
{
    return now == before ? 0 : before == 0 ? NAN : 100 * (now - before) / fabs(before);
}

static bool is_positive(const Change *change)
{
    return change->sums[NOW] > 0 && change->sums[BEFORE] > 0;
}

/* Calls whose own scatter is unknown are given that of the others, as a share of their values. */
static void estimate_noise(Change *change, const Total *sides)
{
    double variance = 0;
    double squares = 0;
    double welch = 0;
    double scales[SIDE_COUNT];
    for (size_t side = 0; side < SIDE_COUNT; side++) {
        scales[side] = is_positive(change) ? 1 / (sides[side].sum * sides[side].sum) : 1;
        variance += scales[side] * sides[side].variance;
        squares += scales[side] * sides[side].known_squares;
        welch += scales[side] * scales[side] * sides[side].welch;
        change->knows_noise |=
            sides[side].freedom > 0 && 2 * fabs(sides[side].known_sum) >= fabs(sides[side].sum);
    }
    const double freedom = sides[NOW].freedom + sides[BEFORE].freedom;
    change->knows_noise &= freedom >= LEAST_FREEDOM;
    change->freedom = welch > 0 ? variance * variance / welch : freedom;
    for (size_t side = 0; side < SIDE_COUNT; side++)
        change->variances[side] =
            sides[side].variance +
            (squares > 0 ? MAX(sides[side].squares - sides[side].known_squares, 0) * variance / squares : 0);
}

/* The scatter of whole runs includes that of their calls, but a few runs may understate it. */
static void add_run_noise(Change *change, const RunNoise *noise)
{
    const double variance = noise[NOW].variance + noise[BEFORE].variance;
    double own = 0;
    double welch = 0;
    for (size_t side = 0; side < SIDE_COUNT; side++) {
        own += change->knows_noise ? change->variances[side] / pow(change->sums[side], 2) : 0;
        welch += pow(noise[side].variance, 2) / noise[side].freedom;
    }
    change->widest_error = hypot(change->widest_error, sqrt(variance));
    change->rank_z = NAN;
    if (change->knows_noise && own >= variance) return;
    change->knows_noise = true;
    change->freedom = welch > 0 ? variance * variance / welch : noise[NOW].freedom + noise[BEFORE].freedom;
    for (size_t side = 0; side < SIDE_COUNT; side++)
        change->variances[side] = noise[side].variance * pow(change->sums[side], 2);
}

Change change_of(const Evidence *evidence, bool is_time)
{
    const Total *sides = evidence->sides;
    Change change = {sides[NOW].calls > 0 && sides[BEFORE].calls > 0,
                     {sides[NOW].sum, sides[BEFORE].sum},
                     .percent = NAN,
                     .like_percent = NAN,
                     .widest_error = NAN,
                     .rank_z = evidence->ranks.excess / sqrt(evidence->ranks.variance)};
    if (!change.is_compared) return change;
    change.percent = percent_above(sides[NOW].sum, sides[BEFORE].sum);
    if (evidence->like[NOW] != 0 || evidence->like[BEFORE] != 0 || change.percent == 0)
        change.like_percent = percent_above(evidence->like[NOW], evidence->like[BEFORE]);
    estimate_noise(&change, sides);
    /* A few calls often understate a wide scatter. No scatter exceeds the values themselves. */
    const double baseline_noise = 2 * sqrt(sides[BEFORE].variance / sides[BEFORE].known_squares);
    change.call_noise = fmin(fmax(MOST_NOISE, baseline_noise), 1);
    if (is_time && is_positive(&change))
        change.widest_error = change.call_noise * sqrt(sides[NOW].squares / pow(sides[NOW].sum, 2) +
                                                       sides[BEFORE].squares / pow(sides[BEFORE].sum, 2));
    const RunNoise *noise = evidence->run_noise;
    if (is_positive(&change) && MIN(noise[NOW].freedom, noise[BEFORE].freedom) > 0 &&
        noise[NOW].freedom + noise[BEFORE].freedom >= LEAST_FREEDOM)
        add_run_noise(&change, noise);
    return change;
}

/* The continued fraction of the incomplete beta function, evaluated from its tail. */
static double beta_fraction(double a, double b, double x)
{
    enum { TERMS = 200 };
    double tail = 1;
    for (int term = TERMS; term > 0; term--) {
        const double m = term;
        const double even = m * (b - m) * x / ((a + 2 * m - 1) * (a + 2 * m));
        const double odd = -(a + m - 1) * (a + b + m - 1) * x / ((a + 2 * m - 2) * (a + 2 * m - 1));
        tail = 1 + odd / (1 + even / tail);
    }
    return 1 / (a * tail);
}

double student_tail(double t, double freedom)
{
    enum { AS_NORMAL = 100000 };
    if (freedom > AS_NORMAL || isinf(t)) return erfc(t / sqrt(2)) / 2;
    const double a = freedom / 2;
    const double x = freedom / (freedom + t * t);
    const double rest = t * t / (freedom + t * t);
    int sign = 0;
    const double front = exp(lgamma_r(a + 0.5, &sign) - lgamma_r(a, &sign) + a * log(x)) * sqrt(rest / M_PI);
    const double both_tails =
        x < (a + 1) / (a + 2.5) ? front * beta_fraction(a, 0.5, x) : 1 - front * beta_fraction(0.5, a, rest);
    return t >= 0 ? both_tails / 2 : 1 - both_tails / 2;
}

/* Noise grows with a time, so the logarithm of the ratio is tested wherever there is one. */
static double standard_error(const Change *change)
{
    const double *sums = change->sums;
    const double *variances = change->variances;
    return is_positive(change)
               ? sqrt(variances[NOW] / pow(sums[NOW], 2) + variances[BEFORE] / pow(sums[BEFORE], 2))
               : sqrt(variances[NOW] + variances[BEFORE]);
}

static double distance_above(const Change *change, double percent)
{
    const double limit = change->sums[BEFORE] + fabs(change->sums[BEFORE]) * percent / 100;
    return is_positive(change) ? log(change->sums[NOW] / limit) : change->sums[NOW] - limit;
}

/* `rank_z` counts only in the direction of a change that the sums show. */
static double chance_of_distance(const Change *change, double distance, double rank_z)
{
    if (!change->is_compared) return NAN;
    const double by_scatter =
        change->knows_noise
            ? student_tail(distance == 0 ? 0 : distance / standard_error(change), change->freedom)
            : NAN;
    return fmin(by_scatter, student_tail(fmax(distance / change->widest_error,
                                              distance > 0 && change->knows_noise ? rank_z : NAN),
                                         INFINITY));
}

double chance_of_rise(const Change *change, double percent)
{
    return chance_of_distance(change, distance_above(change, percent), change->rank_z);
}

double chance_of_change(const Change *change)
{
    const double distance = distance_above(change, 0);
    return fmin(
        2 * chance_of_distance(change, fabs(distance), distance > 0 ? change->rank_z : -change->rank_z),
        change->is_compared && change->knows_noise ? 1 : NAN);
}

void chances_among_peers(const Change *peers, size_t count, double percent, double *chances)
{
    for (size_t i = 0; i < count; i++)
        chances[i] = is_positive(&peers[i]) ? distance_above(&peers[i], 0) : NAN;
    const double median = median_of(chances, count);
    size_t known = 0;
    for (size_t i = 0; i < count; i++) {
        chances[i] = fabs(chances[i] - median);
        if (!isnan(chances[i])) known++;
    }
    const double scatter = SCATTER_PER_DEVIATION * median_of(chances, count);
    /* A median deviation is as good as a standard one of about a third as many values. */
    const double freedom = MAX((double)known / 3, 2);
    for (size_t i = 0; i < count; i++)
        chances[i] = known < LEAST_PEERS || !is_positive(&peers[i])
                         ? NAN
                         : student_tail(distance_above(&peers[i], percent) / scatter, freedom);
}

/* `tail` is the chance of a change beyond each bound. */
static void find_bounds(const Change *change, double tail, double *least_percent, double *most_percent)
{
    enum { HALVINGS = 22, WIDEST_T = 64 };
    *least_percent = *most_percent = NAN;
    if (!change->knows_noise) return;
    double t = 0;
    for (int i = 1; i <= HALVINGS; i++)
        if (student_tail(t + ldexp(WIDEST_T, -i), change->freedom) > tail) t += ldexp(WIDEST_T, -i);
    const double margin = t * standard_error(change);
    const double now = change->sums[NOW];
    *least_percent =
        percent_above(is_positive(change) ? now * exp(-margin) : now - margin, change->sums[BEFORE]);
    *most_percent =
        percent_above(is_positive(change) ? now * exp(margin) : now + margin, change->sums[BEFORE]);
}

void change_bounds(const Change *change, double *least_percent, double *most_percent)
{
    find_bounds(change, SIGNIFICANT / 2, least_percent, most_percent);
}

/* A sign test in which each pair of calls weighs as much as it takes. */
static bool holds_for_most_time(const Change *change, const Pairs *pairs)
{
    const double half = (change->sums[NOW] + change->sums[BEFORE]) / 4;
    return pairs->squares > 0 &&
           MIN(pairs->not_slower, pairs->not_faster) - half > RULED_OUT_Z * sqrt(pairs->squares) / 2;
}

Trend change_trend(const Change *change, const Evidence *evidence, double threshold)
{
    if (!change->is_compared) return TREND_UNSURE;
    if (!(fabs(change->percent) < threshold)) {
        if (!(chance_of_change(change) < SIGNIFICANT)) return TREND_UNSURE;
        return change->sums[NOW] > change->sums[BEFORE] ? TREND_HIGHER : TREND_LOWER;
    }
    if (!change->knows_noise || evidence_share_left_out(evidence) > 0.5) return TREND_UNSURE;
    double least = 0;
    double most = 0;
    find_bounds(change, RULED_OUT, &least, &most);
    return (least > -threshold && most < threshold) ||
                   (evidence->run_noise[NOW].freedom == 0 && holds_for_most_time(change, &evidence->pairs))
               ? TREND_SAME
               : TREND_UNSURE;
}
