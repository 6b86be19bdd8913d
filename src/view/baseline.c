#include "baseline.h"

#include "kernel_matching.h"
#include "views.h"

#include <countertop/model/sources.h>
#include <countertop/query/aggregate.h>

bool has_baseline(const Result *result)
{
    const Profile *baseline = result->profile->baseline;
    if (!baseline) return false;
    if (result->subject == SUBJECT_RUNS) return baseline->tables[SUBJECT_RUNS] != NULL;
    return (result->subject == SUBJECT_DISPATCHES || result->subject == SUBJECT_SUMMARIES) &&
           profile_has_kernels(baseline);
}

bool baseline_require(const Result *result, Error *error)
{
    const Profile *baseline = result->profile->baseline;
    if (!baseline) return error_usage(error, "the compare view needs --baseline");
    return has_baseline(result) ||
           error_input(error, baseline->path, 0, "the baseline has no %s to compare with",
                       result->subject == SUBJECT_RUNS ? "runs" : "kernels");
}

static void keep_to_kernel(Criteria *criteria, StringPool *strings, const char *kernel)
{
    Text condition = {0};
    text_add(&condition, "kernel == ");
    formula_append_value(&condition, value_text(kernel));
    criteria->patterns = (TextList){0};
    criteria->conditions = (TextList){1, {strings_intern(strings, text_span(&condition))}};
    text_done(&condition);
}

bool baseline_select(Selection *selection, const Result *result, Task *task)
{
    const Profile *profile = result->profile;
    Query query = {result->subject == SUBJECT_RUNS ? runs_view.name : kernels_view.name,
                   result->query.criteria};
    if (!machine_equals(&profile->baseline->machine, &profile->machine)) {
        query.criteria.machine = NULL;
        query.criteria.constants = (TextList){0};
    }
    if (profile->baseline_kernel)
        keep_to_kernel(&query.criteria, result->engine->strings, profile->baseline_kernel);
    if (view_select(selection, result->engine, profile->baseline, &query, task)) return true;
    /* It may lack the counters of a derived column or a kind, which then has no baseline. */
    if (task->error.kind == ERROR_USAGE) {
        selection_done(selection);
        query.criteria.derived = query.criteria.kinds = (TextList){0};
        if (view_select(selection, result->engine, profile->baseline, &query, task)) return true;
    }
    const Error cause = task->error;
    return cause.kind == ERROR_USAGE && error_usage(&task->error, "in the baseline, %s", cause.message);
}

bool listing_add_baseline(Listing *listing, const Result *result, const char *by, Task *task)
{
    Baseline *baseline = listing->baseline = memory_zeroed(1, sizeof *baseline);
    baseline->one_kernel = result->profile->baseline_kernel != NULL;
    baseline->source = gathered_source_new(listing->grouping->count);
    baseline->made = table_new(listing->grouping->count);
    Value total;
    if (!baseline_select(&baseline->selection, result, task) ||
        !listing_init_grouped(&baseline->listing, &baseline->selection, baseline->one_kernel ? NULL : by,
                              task) ||
        !listing_add_statistics(&baseline->listing, task, &total))
        return false;
    baseline->matches = gathered_source_adopt_map(baseline->source, match_groups(listing, baseline));
    return true;
}

void baseline_delete(Baseline *baseline)
{
    if (!baseline) return;
    table_release(baseline->made);
    source_release(baseline->source);
    listing_done(&baseline->listing);
    selection_done(&baseline->selection);
    free(baseline);
}

Value change_between(Value now, Value before, Unit unit)
{
    return unit == UNIT_PERCENT ? value_subtract(now, before) : value_change(now, before);
}

typedef struct Subtraction {
    Unit unit;
    bool per_call;
} Subtraction;

/* The inputs are the two values, and for a count their calls. */
static bool compute_change(Task *task, void *context, size_t first_row, Block *const *inputs, Block *output)
{
    (void)task, (void)first_row;
    const Subtraction *subtraction = context;
    for (size_t row = 0; row < output->rows; row++) {
        Value values[] = {block_get(inputs[0], row), block_get(inputs[1], row)};
        for (size_t i = 0; subtraction->per_call && i < 2; i++)
            values[i] = value_divide(values[i], block_get(inputs[2 + i], row));
        block_set(output, row, change_between(values[0], values[1], subtraction->unit));
    }
    return true;
}

static Column calls_counted(const Listing *listing, const Column *count)
{
    Folding folding;
    return aggregate_describe(count, &folding) ? folding.rows_used
                                               : *table_standard(listing->own, COLUMN_CALLS);
}

void forget_partial_sum(Column *column)
{
    Folding folding;
    if (column->kind == KIND_COUNT && aggregate_describe(column, &folding)) column->doubt = (Doubt){0};
}

const char *baseline_reason(StringPool *strings, const char *reason)
{
    return reason ? strings_printf(strings, "%s (in the baseline)", reason) : NULL;
}

/* The inputs are the baseline's reasons and the current ones. */
static bool compute_doubt(Task *task, void *strings, size_t first_row, Block *const *inputs, Block *output)
{
    (void)task, (void)first_row;
    for (size_t row = 0; row < output->rows; row++) {
        const char *own = doubt_at(inputs[1], row);
        block_set(output, row, value_text(own ? own : baseline_reason(strings, doubt_at(inputs[0], row))));
    }
    return true;
}

static Doubt doubt_of_either(const Listing *listing, Doubt own, Doubt seen)
{
    if (!seen.source) return own;
    Table *made = listing->baseline->made;
    Program *program = listing->lifting.groups;
    const Column inputs[] = {column_doubts(&(Column){.doubt = seen}),
                             own.source
                                 ? column_doubts(&(Column){.doubt = own})
                                 : program_column(program, program_constant(program, value_missing()))};
    table_add_computed(made, (Column){"", .type = COLUMN_TEXT},
                       &(Computation){inputs, COUNT_OF(inputs), compute_doubt, listing->strings});
    const Column *reasons = &made->columns.items[made->columns.count - 1];
    return (Doubt){reasons->source, reasons->field};
}

Column baseline_column(const Listing *listing, Column current, Column base, bool as_change)
{
    Baseline *baseline = listing->baseline;
    Column seen = gathered_source_add(baseline->source, base, baseline->matches);
    seen.doubt = doubt_of_either(listing, as_change ? current.doubt : (Doubt){0}, seen.doubt);
    if (!as_change) return seen;
    const Subtraction subtraction = {current.unit, current.kind == KIND_COUNT};
    const Column inputs[] = {
        current, seen, calls_counted(listing, &current),
        gathered_source_add(baseline->source, calls_counted(&baseline->listing, &base), baseline->matches)};
    const bool in_points = current.unit == UNIT_PERCENT;
    table_add_computed(
        baseline->made,
        (Column){"", .doubt = seen.doubt, .kind = KIND_LEVEL, .unit = in_points ? UNIT_POINTS : UNIT_CHANGE,
                 .meaning = in_points              ? "the change from the baseline, in percentage points"
                            : subtraction.per_call ? "the change from the baseline, per call that was counted"
                                                   : "the change from the baseline"},
        &(Computation){inputs, subtraction.per_call ? 4 : 2, compute_change,
                       memory_copy(&subtraction, 1, sizeof subtraction), free});
    return baseline->made->columns.items[baseline->made->columns.count - 1];
}
