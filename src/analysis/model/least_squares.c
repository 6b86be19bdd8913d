#include <countertop/analysis/model/least_squares.h>

#include <math.h>
#include <string.h>

/* The normal equations square the condition of the problem, so they are kept in extended precision, with
 * every column scaled to length 1. */
typedef long double Real;

#define NEGLIGIBLE 1e-14L

typedef struct Problem {
    size_t width;
    Real *products; /* of each two columns; a row has one more, with the target */
    Real *work;     /* as large, for the elimination */
    bool *is_free;  /* the coefficient may leave zero */
    Real *solution;
    Real *trial;
} Problem;

static Real *product_at(const Problem *problem, Real *matrix, size_t row, size_t column)
{
    return &matrix[row * (problem->width + 1) + column];
}

/* Sets the trial to the unconstrained solution in the free coefficients. False if their columns are
 * dependent. */
static bool solve_free(const Problem *problem)
{
    const size_t width = problem->width;
    memcpy(problem->work, problem->products, width * (width + 1) * sizeof(Real));
    for (size_t pivot = 0; pivot < width; pivot++) {
        if (!problem->is_free[pivot]) continue;
        const Real diagonal = *product_at(problem, problem->work, pivot, pivot);
        if (diagonal < NEGLIGIBLE) return false;
        for (size_t row = 0; row < width; row++) {
            const Real factor = *product_at(problem, problem->work, row, pivot) / diagonal;
            for (size_t column = 0; row != pivot && column <= width; column++)
                *product_at(problem, problem->work, row, column) -=
                    factor * *product_at(problem, problem->work, pivot, column);
        }
    }
    for (size_t i = 0; i < width; i++)
        problem->trial[i] = problem->is_free[i] ? *product_at(problem, problem->work, i, width) /
                                                      *product_at(problem, problem->work, i, i)
                                                : 0;
    return true;
}

/* The coefficient at zero whose rise would lower the error fastest; `width` if none would. */
static size_t steepest(const Problem *problem, const bool *is_barred, Real tolerance)
{
    size_t best = problem->width;
    for (size_t i = 0; i < problem->width; i++) {
        Real slope = *product_at(problem, problem->products, i, problem->width);
        for (size_t k = 0; k < problem->width; k++)
            slope -= *product_at(problem, problem->products, i, k) * problem->solution[k];
        if (problem->is_free[i] || is_barred[i] || slope <= tolerance) continue;
        tolerance = slope;
        best = i;
    }
    return best;
}

/* Moves towards the trial until a coefficient reaches zero, and fixes it there. Returns whether it got all
 * the way. */
static bool move_towards_trial(const Problem *problem)
{
    Real share = 1;
    size_t blocking = problem->width;
    for (size_t i = 0; i < problem->width; i++) {
        if (!problem->is_free[i] || problem->trial[i] > 0) continue;
        const Real own =
            problem->solution[i] > 0 ? problem->solution[i] / (problem->solution[i] - problem->trial[i]) : 0;
        if (blocking < problem->width && own >= share) continue;
        share = own;
        blocking = i;
    }
    for (size_t i = 0; i < problem->width; i++)
        problem->solution[i] += share * (problem->trial[i] - problem->solution[i]);
    if (blocking == problem->width) return true;
    problem->solution[blocking] = 0;
    problem->is_free[blocking] = false;
    return false;
}

static void solve(const Problem *problem, Real target_length)
{
    enum { ROUNDS_FOR_EACH = 5 };
    bool *is_barred = memory_zeroed(problem->width, sizeof *is_barred);
    for (size_t round = 0; round < ROUNDS_FOR_EACH * problem->width; round++) {
        const size_t next = steepest(problem, is_barred, NEGLIGIBLE * target_length);
        if (next == problem->width) break;
        problem->is_free[next] = true;
        /* A column that repeats the free ones has nothing to add to them. */
        if (!solve_free(problem) || problem->trial[next] <= 0) {
            problem->is_free[next] = false;
            is_barred[next] = true;
            continue;
        }
        while (!move_towards_trial(problem) && solve_free(problem)) continue;
        memset(is_barred, 0, problem->width * sizeof *is_barred);
    }
    free(is_barred);
}

static Real product_of(const double *a, const double *b, const uint32_t *rows, size_t count)
{
    Real sum = 0;
    for (size_t i = 0; i < count; i++) sum += (Real)(a ? a[rows[i]] : 1) * (b ? b[rows[i]] : 1);
    return sum;
}

void least_squares_non_negative(const double *const *columns, size_t width, const double *target,
                                const uint32_t *rows, size_t count, double *coefficients)
{
    const Problem problem = {width,
                             memory_new(width * (width + 1), sizeof(Real)),
                             memory_new(width * (width + 1), sizeof(Real)),
                             memory_zeroed(width, sizeof(bool)),
                             memory_zeroed(width, sizeof(Real)),
                             memory_new(width, sizeof(Real))};
    Real *lengths = memory_new(width, sizeof *lengths);
    for (size_t i = 0; i < width; i++) {
        lengths[i] = sqrtl(product_of(columns[i], columns[i], rows, count));
        if (lengths[i] == 0) lengths[i] = 1;
        *product_at(&problem, problem.products, i, width) =
            product_of(columns[i], target, rows, count) / lengths[i];
        for (size_t k = 0; k <= i; k++)
            *product_at(&problem, problem.products, i, k) = *product_at(&problem, problem.products, k, i) =
                product_of(columns[i], columns[k], rows, count) / (lengths[i] * lengths[k]);
    }
    solve(&problem, sqrtl(product_of(target, target, rows, count)));
    for (size_t i = 0; i < width; i++) coefficients[i] = (double)(problem.solution[i] / lengths[i]);
    free(lengths);
    free(problem.trial);
    free(problem.solution);
    free(problem.is_free);
    free(problem.work);
    free(problem.products);
}
