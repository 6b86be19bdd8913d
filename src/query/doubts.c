#include <countertop/formula/bounds.h>
#include <countertop/query/doubts.h>

#include <countertop/model/reading.h>
#include <countertop/model/sources.h>

typedef enum CheckKind {
    CHECK_CONDITION, /* the input is true where the value is in doubt */
    CHECK_COUNT,     /* the input is a count that the value comes from */
    CHECK_REASON,    /* the input gives reasons itself */
} CheckKind;

typedef enum Verdict { VERDICT_UNREAD, VERDICT_HOLDS, VERDICT_FAILS } Verdict;

typedef struct Check {
    CheckKind kind;
    Column input;
    const char *reason; /* for a condition, like the next */
    Column confirmation;
    _Atomic(Verdict) verdict; /* of that, once it has been read */
} Check;

typedef ARRAY(Check) CheckArray;

/* Each field gives the reason of the first of its checks that has one. */
typedef struct DoubtSource {
    ColumnSource base;
    StringPool *strings;
    ARRAY(CheckArray) fields;
} DoubtSource;

static void list_inputs(const ColumnSource *base, const uint32_t *fields, size_t count, ColumnArray *inputs)
{
    const DoubtSource *source = (const DoubtSource *)base;
    for (size_t i = 0; i < count; i++) {
        const CheckArray *checks = &source->fields.items[fields[i]];
        for (size_t k = 0; k < checks->count; k++) ARRAY_PUSH(inputs, checks->items[k].input);
    }
}

static const char *reason_at(StringPool *strings, const Check *check, Value value)
{
    if (check->kind == CHECK_REASON) return value.text;
    if (check->kind == CHECK_CONDITION) return value_is_true(value) ? check->reason : NULL;
    const CountFault fault = value_is_number(value) ? count_fault(value_to_real(value)) : COUNT_SOUND;
    if (fault == COUNT_SOUND) return NULL;
    return strings_printf(strings, "%s %s", check->input.name,
                          fault == COUNT_NEGATIVE ? "is negative, which no count can be"
                                                  : "is as large as a counter that has wrapped below zero");
}

Column bound_confirmation(const Bound *bound, Program *program)
{
    if (bound->everywhere == NO_INDEX) return (Column){0};
    return program_column(program, bound->everywhere);
}

bool read_confirmation(const Column *everywhere, Task *task, bool *holds)
{
    Block *block = NULL;
    if (everywhere->source && !columns_gather(task, everywhere, 1, (uint32_t[]){0}, 1, &block)) return false;
    *holds = !block || value_is_true(block_get(block, 0));
    block_release(block);
    return true;
}

static bool is_at_most(const Block *block, size_t row, uint64_t most)
{
    return block->tags[row] == VALUE_INTEGER && (uint64_t)block->cells[row].integer <= most;
}

/* `reasons` stays NULL while there are none. */
static bool apply_check(Task *task, StringPool *strings, Check *check, Block *input, Block **reasons)
{
    /* Nearly every cell is an integer from 0 to this. */
    const uint64_t harmless = check->kind == CHECK_COUNT ? SURELY_SOUND_COUNT : 0;
    if (check->kind == CHECK_REASON && block_is_all(input, VALUE_MISSING)) return true;
    if (check->verdict == VERDICT_FAILS || block_bits(input) <= harmless) return true;
    bool confirmed = check->verdict == VERDICT_HOLDS;
    for (size_t row = 0; row < input->rows; row++) {
        if (input->tags[row] == VALUE_MISSING || is_at_most(input, row, harmless)) continue;
        const char *reason = reason_at(strings, check, block_get(input, row));
        if (!reason) continue;
        if (!confirmed) {
            if (!read_confirmation(&check->confirmation, task, &confirmed)) return false;
            check->verdict = confirmed ? VERDICT_HOLDS : VERDICT_FAILS;
        }
        if (!confirmed) break;
        if (!*reasons) *reasons = block_new(input->rows);
        if ((*reasons)->tags[row] == VALUE_MISSING) block_set(*reasons, row, value_text(reason));
    }
    return true;
}

static bool read_doubts(ColumnSource *base, Task *task, const BlockRequest *request)
{
    bool done = true;
    const DoubtSource *source = (const DoubtSource *)base;
    Block *none = block_new(request->rows);
    Block *const *input = request->inputs;
    for (size_t i = 0; i < request->field_count; i++) {
        const CheckArray *checks = &source->fields.items[request->fields[i]];
        Block *reasons = NULL;
        for (size_t k = 0; done && k < checks->count; k++)
            done = apply_check(task, source->strings, &checks->items[k], *input++, &reasons);
        request->outputs[i] = reasons ? reasons : block_retain(none);
    }
    block_release(none);
    return done;
}

static void doubt_source_done(ColumnSource *base)
{
    DoubtSource *source = (DoubtSource *)base;
    for (size_t i = 0; i < source->fields.count; i++) free(source->fields.items[i].items);
    free(source->fields.items);
}

static const SourceClass doubt_class = {read_doubts, list_inputs, doubt_source_done};

/* Takes over the checks, and makes the source if it is NULL. */
static Doubt add_field(ColumnSource **base, StringPool *strings, CheckArray checks)
{
    if (checks.count == 0) return (Doubt){0};
    if (!*base)
        *base = source_new(sizeof(DoubtSource), &doubt_class, checks.items[0].input.source->row_count);
    DoubtSource *source = (DoubtSource *)*base;
    source->strings = strings;
    for (size_t i = 0; i < checks.count; i++) {
        source_depend(*base, checks.items[i].input.source);
        if (checks.items[i].confirmation.source) source_depend(*base, checks.items[i].confirmation.source);
    }
    ARRAY_PUSH(&source->fields, checks);
    return (Doubt){*base, (uint32_t)source->fields.count - 1};
}

void doubt_builder_done(DoubtBuilder *doubt_builder)
{
    source_release(doubt_builder->of_rows);
    source_release(doubt_builder->of_groups);
    free(doubt_builder->conditions.items);
    free(doubt_builder->shown.items);
}

static void doubt_sources_done(DoubtSources *sources)
{
    free(sources->bounds.items);
    free(sources->counts.items);
}

static bool reads_only(Program *program, NodeId node, const ColumnArray *known)
{
    ColumnArray inputs = {0};
    program_list_inputs(program, node, &inputs);
    bool is_known = true;
    for (size_t i = 0; is_known && i < inputs.count; i++) {
        is_known = !inputs.items[i].is_counter;
        for (size_t k = 0; !is_known && k < known->count; k++)
            is_known = known->items[k].source == inputs.items[i].source &&
                       known->items[k].field == inputs.items[i].field;
    }
    free(inputs.items);
    return is_known;
}

static void drop_costly_bounds(DoubtBuilder *doubt_builder, BoundArray *bounds)
{
    enum { MANY_ROWS = 10000 };
    const Selection *selection = doubt_builder->listing->selection;
    if (!doubt_builder->channels || selection->table->row_count <= MANY_ROWS) return;
    Program *program = compiler_program(selection->compiler);
    if (doubt_builder->shown.count == 0)
        for (size_t i = 0; i < doubt_builder->channels->count; i++)
            program_list_inputs(program, doubt_builder->channels->nodes[i], &doubt_builder->shown);
    size_t kept = 0;
    for (size_t i = 0; i < bounds->count; i++)
        if (reads_only(program, bounds->items[i].broken, &doubt_builder->shown))
            bounds->items[kept++] = bounds->items[i];
    bounds->count = kept;
}

/* The checks to make on each row. Without `all` it leaves out the limits that a group is judged by on its
 * totals. */
static CheckArray row_checks(const Listing *listing, const DoubtSources *sources, bool all)
{
    Program *program = compiler_program(listing->selection->compiler);
    CheckArray checks = {0};
    for (size_t i = 0; i < sources->counts.count; i++)
        ARRAY_PUSH(&checks, (Check){CHECK_COUNT, sources->counts.items[i]});
    for (size_t i = 0; i < sources->bounds.count; i++) {
        const Bound *bound = &sources->bounds.items[i];
        if (all || bound->is_attribute)
            ARRAY_PUSH(&checks, (Check){CHECK_CONDITION, program_column(program, bound->broken),
                                        bound->reason, bound_confirmation(bound, program)});
    }
    return checks;
}

static Column condition_on_groups(DoubtBuilder *doubt_builder, NodeId node)
{
    for (size_t i = 0; i < doubt_builder->conditions.count; i++)
        if (doubt_builder->conditions.items[i].node == node) return doubt_builder->conditions.items[i].column;
    const Column column = listing_column(doubt_builder->listing, node);
    ARRAY_PUSH(&doubt_builder->conditions, (LiftedCondition){node, column});
    return column;
}

/* A region's counts include those of the regions inside it, so a group of regions whose nesting is unknown
 * may have some twice. */
static void check_nesting(const Listing *listing, CheckArray *checks)
{
    const Column *regions = table_standard(listing->selection->table, COLUMN_UNPLACED_REGION);
    if (!regions) return;
    const Lifting *lifting = &listing->lifting;
    Column ends[2];
    lifting->fold(lifting->context, (Part[]){{*regions, FOLD_LEAST}, {*regions, FOLD_MOST}}, 2, ends);
    const NodeId first = program_input(lifting->groups, ends[0]);
    const NodeId are_several =
        program_differ(lifting->groups, first, program_input(lifting->groups, ends[1]));
    ARRAY_PUSH(checks, (Check){CHECK_CONDITION, program_column(lifting->groups, are_several),
                               "The file does not say which regions lie inside others, so some may count "
                               "twice; group by region"});
}

/* The checks to make on each group. One wrapped count or wrong attribute puts its group in doubt. Other
 * limits apply to the group's totals, because noise that takes one short dispatch past a limit does not harm
 * those. */
static CheckArray group_checks(DoubtBuilder *doubt_builder, const DoubtSources *sources)
{
    const Listing *listing = doubt_builder->listing;
    Program *program = compiler_program(listing->selection->compiler);
    CheckArray checks = {0};
    const Column of_rows = {
        .doubt = add_field(&doubt_builder->of_rows, listing->strings, row_checks(listing, sources, false))};
    if (of_rows.doubt.source) {
        Column any;
        listing->lifting.fold(listing->lifting.context, &(Part){column_doubts(&of_rows), FOLD_MOST}, 1, &any);
        ARRAY_PUSH(&checks, (Check){CHECK_REASON, any});
    }
    for (size_t i = 0; i < sources->bounds.count; i++) {
        const Bound *bound = &sources->bounds.items[i];
        if (!bound->is_attribute)
            ARRAY_PUSH(&checks, (Check){CHECK_CONDITION, condition_on_groups(doubt_builder, bound->broken),
                                        bound->reason, bound_confirmation(bound, program)});
    }
    return checks;
}

Doubt doubt_of_rows(DoubtBuilder *doubt_builder, NodeId node)
{
    const Listing *listing = doubt_builder->listing;
    DoubtSources sources = {0};
    list_doubt_sources(listing->selection->compiler, node, &sources);
    const CheckArray checks = row_checks(listing, &sources, true);
    doubt_sources_done(&sources);
    return add_field(&doubt_builder->of_rows, listing->strings, checks);
}

Doubt doubt_of_column(DoubtBuilder *doubt_builder, const Column *column, NodeId node)
{
    const Listing *listing = doubt_builder->listing;
    DoubtSources sources = {0};
    list_doubt_sources(listing->selection->compiler, node, &sources);
    drop_costly_bounds(doubt_builder, &sources.bounds);
    CheckArray checks =
        listing->grouping ? group_checks(doubt_builder, &sources) : row_checks(listing, &sources, true);
    if (listing->grouping && (sources.counts.count > 0 || column->is_time)) check_nesting(listing, &checks);
    doubt_sources_done(&sources);
    if (column->doubt.source) ARRAY_PUSH(&checks, (Check){CHECK_REASON, column_doubts(column)});
    return add_field(listing->grouping ? &doubt_builder->of_groups : &doubt_builder->of_rows,
                     listing->strings, checks);
}

/* Whether a formula can name the column. It cannot name a view's own figures, such as a kernel's share of the
 * time. */
static bool may_be_named(const Selection *selection, const Column *column)
{
    const char *bare = strings_intern(selection->strings, (Span){column->name, strcspn(column->name, "[")});
    return column->derived || table_find(selection->table, column->name) ||
           catalog_find(selection->catalog, bare);
}

void table_add_doubts(Table *table, const Listing *listing)
{
    DoubtBuilder doubt_builder = {listing};
    for (size_t i = 0; listing->selection && i < table->columns.count; i++) {
        Column *column = &table->columns.items[i];
        Compiled compiled;
        Error unnamed;
        if (column->type == COLUMN_TEXT || column->absent || !may_be_named(listing->selection, column) ||
            !compile_name(listing->selection->compiler, column->name, &compiled, &unnamed) ||
            compiled.channels)
            continue;
        const Doubt doubt = doubt_of_column(&doubt_builder, column, compiled.nodes[0]);
        if (doubt.source) source_retain(doubt.source);
        source_release(column->doubt.source);
        column->doubt = doubt;
    }
    doubt_builder_done(&doubt_builder);
}

void table_set_doubts(Table *table, size_t column, Block *reasons)
{
    Table *holder = table_new(table->row_count);
    table_add_block(holder, (Column){"doubt", .type = COLUMN_TEXT}, reasons);
    Doubt *doubt = &table->columns.items[column].doubt;
    source_release(doubt->source);
    *doubt = (Doubt){source_retain(holder->columns.items[0].source), holder->columns.items[0].field};
    table_release(holder);
}
