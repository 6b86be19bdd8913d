#include <countertop/analysis/compare/baseline.h>

#include "kernel_matching.h"

#include <countertop/analysis/tables/tables.h>
#include <countertop/model/sources.h>
#include <countertop/query/aggregate.h>
#include <countertop/query/doubts.h>

bool has_baseline(const QueryContext *context)
{
    const Profile *baseline = context->profile->baseline;
    if (!baseline) return false;
    if (context->subject == SUBJECT_RUNS) return baseline->tables[SUBJECT_RUNS] != NULL;
    return (context->subject == SUBJECT_DISPATCHES || context->subject == SUBJECT_SUMMARIES) &&
           profile_has_kernels(baseline);
}

bool baseline_require(const QueryContext *context, Error *error)
{
    const Profile *baseline = context->profile->baseline;
    if (!baseline) return error_usage(error, "the compare view needs --baseline");
    return has_baseline(context) ||
           error_input(error, baseline->path, 0, "the baseline has no %s to compare with",
                       context->subject == SUBJECT_RUNS ? "runs" : "kernels");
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

bool baseline_select(Selection *selection, const QueryContext *context, Task *task)
{
    const Profile *profile = context->profile;
    Query query = {.criteria = context->query->criteria};
    const QueryContext theirs = {
        context->engine, profile->baseline, &query,
        context->subject == SUBJECT_RUNS
            ? SUBJECT_RUNS
            : first_subject(profile->baseline, SUBJECT_DISPATCHES, SUBJECTS(SUBJECT_SUMMARIES))};
    if (!machine_equals(&profile->baseline->machine, &profile->machine)) {
        query.criteria.machine = NULL;
        query.criteria.constants = (TextList){0};
    }
    if (profile->baseline_kernel)
        keep_to_kernel(&query.criteria, context->engine->strings, profile->baseline_kernel);
    if (select_rows(selection, &theirs, subject_table, task)) return true;
    /* It may lack the counters of a derived column or a kind, which then has no baseline. */
    if (task->error.kind == ERROR_USAGE) {
        selection_done(selection);
        query.criteria.derived = query.criteria.kinds = (TextList){0};
        if (select_rows(selection, &theirs, subject_table, task)) return true;
    }
    const Error cause = task->error;
    return cause.kind == ERROR_USAGE && error_usage(&task->error, "in the baseline, %s", cause.message);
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

/* One side of a comparison, with its doubts. */
static Table *doubted_side(const Listing *listing, const ColumnArray *columns, size_t first, bool as_change)
{
    Table *table = table_new(listing->own->row_count);
    for (size_t i = first; i < columns->count; i++) {
        Column column = columns->items[i];
        if (as_change) forget_partial_sum(&column);
        table_add(table, column);
    }
    table_add_doubts(table, listing);
    return table;
}

/* For NAME@baseline and NAME@change. Where the baseline lacks the name, they are missing. */
static bool resolve_compared(const Listing *listing, const char *name, ColumnArray *columns, Error *error)
{
    const char *suffix = strrchr(name, '@');
    const char *bare = strings_intern(listing->strings, span_between(name, suffix));
    const Listing *base = &listing->baseline->listing;
    const size_t first = columns->count;
    ColumnArray theirs = {0};
    Error lacking;
    const bool done = listing_resolve(listing, bare, columns, error);
    listing_resolve(base, bare, &theirs, &lacking);
    const bool as_change = span_is(span_of(suffix), "@change");
    Table *now = doubted_side(listing, columns, first, as_change);
    Table *before = doubted_side(base, &theirs, 0, as_change);
    for (size_t i = first; i < columns->count; i++) {
        const Column own = now->columns.items[i - first];
        const bool comparable =
            theirs.count == columns->count - first && theirs.items[i - first].type == own.type;
        Program *program = base->lifting.groups;
        columns->items[i] =
            baseline_column(listing, own,
                            comparable ? before->columns.items[i - first]
                                       : program_column(program, program_constant(program, value_missing())),
                            as_change);
        columns->items[i].name = strings_printf(listing->strings, "%s%s", own.name, suffix);
    }
    table_release(before);
    table_release(now);
    free(theirs.items);
    return done;
}

static void baseline_delete(Baseline *baseline)
{
    table_release(baseline->made);
    source_release(baseline->source);
    listing_done(&baseline->listing);
    selection_done(&baseline->selection);
    free(baseline);
}

static const BaselineClass baseline_class = {resolve_compared, baseline_delete};

bool listing_add_baseline(Listing *listing, const QueryContext *context, const char *by, Task *task)
{
    Baseline *baseline = listing->baseline = memory_zeroed(1, sizeof *baseline);
    listing->baseline_class = &baseline_class;
    baseline->owner = context->profile;
    baseline->one_kernel = context->profile->baseline_kernel != NULL;
    baseline->source = gathered_source_new(listing->grouping->count);
    baseline->made = table_new(listing->grouping->count);
    Value total;
    if (!baseline_select(&baseline->selection, context, task) ||
        !listing_init_grouped(&baseline->listing, &baseline->selection, baseline->one_kernel ? NULL : by,
                              task) ||
        !listing_add_statistics(&baseline->listing, task, &total))
        return false;
    baseline->matches = gathered_source_adopt_map(baseline->source, match_groups(listing, baseline));
    return true;
}
