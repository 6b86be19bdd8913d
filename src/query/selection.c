#include <countertop/query/selection.h>

#include <countertop/base/utf8.h>
#include <countertop/model/reading.h>
#include <countertop/query/statistics.h>

#include <pthread.h>

/* Records which criterion an error is about. `skipped` is how much of its text the column left out. */
static bool blame(Selection *selection, const char *option, const char *text, size_t skipped, Error *error)
{
    selection->faulty_option = option;
    selection->faulty_text = text;
    if (error->column > 0) error->column += skipped;
    return false;
}

/* The user's --kind replaces all that the schema says of how the column folds. */
static void set_kind(Column *column, ColumnKind kind)
{
    column->kind = kind;
    column->scope = SCOPE_OWN;
    column->group_formula = NULL;
}

static bool change_kind(Table *table, StringPool *strings, const char *text, Error *error)
{
    const char *equals = strrchr(text, '=');
    ColumnKind kind = KIND_ATTRIBUTE;
    if (!equals || !kind_parse(span_trim(span_of(equals + 1)), &kind))
        return error_usage(error, "write NAME=count, NAME=level or NAME=attribute");
    const char *name = strings_intern(strings, span_trim(span_between(text, equals)));
    const ChannelSet *family = table_find_channels(table, name);
    for (size_t i = 0; family && i < family->channels.count; i++)
        set_kind(&table->columns.items[family->channels.items[i].column], kind);
    const Column *column = table_find(table, name);
    if (!column) return family || error_usage(error, "the file has no column '%s'", name);
    if (column->type == COLUMN_TEXT)
        return error_usage(error, "%s is text, which is always an attribute", name);
    set_kind(&table->columns.items[column - table->columns.items], kind);
    return true;
}

static bool apply_kinds(Selection *selection, Table *table, const TextList *kinds, Error *error)
{
    selection->table = kinds->count == 0 ? table_retain(table) : table_copy(table);
    for (size_t i = 0; i < kinds->count; i++)
        if (!change_kind(selection->table, selection->strings, kinds->items[i], error))
            return blame(selection, "--kind", kinds->items[i], 0, error);
    return true;
}

static bool is_taken(const Selection *selection, const char *name)
{
    for (size_t i = 0; i < selection->derived.count; i++)
        if (span_is(span_of(name), selection->derived.items[i].name)) return true;
    const Column *column = table_find(selection->table, name);
    return (column && !column->yields) || table_find_channels(selection->table, name) ||
           (selection->summary && table_find(selection->summary, name));
}

static bool read_definitions(Selection *selection, const TextList *derived, Error *error)
{
    for (size_t i = 0; i < derived->count; i++) {
        Definition definition;
        if (!definition_parse(selection->strings, derived->items[i], &definition, error) ||
            (is_taken(selection, definition.name) &&
             !error_at_column(error, 1, "there is a column %s already", definition.name)))
            return blame(selection, "--derive", derived->items[i], 0, error);
        ARRAY_PUSH(&selection->derived, definition);
    }
    return true;
}

static bool check_definitions(Selection *selection, const TextList *derived, Error *error)
{
    for (size_t i = 0; i < derived->count; i++) {
        const char *formula = selection->derived.items[i].formula;
        Compiled compiled;
        if (!compile_formula(selection->compiler, formula, &compiled, error))
            return blame(selection, "--derive", derived->items[i],
                         utf8_width(span_of(derived->items[i])) - utf8_width(span_of(formula)), error);
    }
    return true;
}

static bool add_pattern(Selection *selection, const char *pattern, Error *error)
{
    if (filter_is_blank(pattern)) return true;
    bool inverted = false;
    Regex *regex = regex_new_filter(pattern, &inverted, error);
    if (!regex) return blame(selection, "--filter", pattern, 0, error);
    Program *program = compiler_program(selection->compiler);
    IndexArray subjects = {0};
    for (size_t i = 0; i < selection->table->columns.count; i++)
        if (selection->table->columns.items[i].searched)
            ARRAY_PUSH(&subjects, program_input(program, selection->table->columns.items[i]));
    const NodeId match = program_match_any(program, subjects.items, subjects.count, regex);
    ARRAY_PUSH(&selection->tests, inverted ? program_not(program, match) : match);
    free(subjects.items);
    return true;
}

static bool add_condition(Selection *selection, const char *condition, Error *error)
{
    Compiled compiled;
    bool done = compile_formula(selection->compiler, condition, &compiled, error);
    if (done && compiled.type == COLUMN_TEXT)
        done = error_at_column(error, 1, "this is text; compare it with == or ~");
    if (done && compiled.channels)
        done =
            error_at_column(error, 1, "this has a value per channel; reduce it with sum, mean, min or max");
    if (!done) return blame(selection, "--where", condition, 0, error);
    ARRAY_PUSH(&selection->tests, compiled.nodes[0]);
    return true;
}

bool selection_compile_number(Selection *selection, const char *text, Compiled *compiled, Error *error)
{
    const bool done = table_find(selection->table, text)
                          ? compile_name(selection->compiler, text, compiled, error)
                          : compile_formula(selection->compiler, text, compiled, error);
    return done && ((!compiled->channels && compiled->type == COLUMN_NUMBER) ||
                    error_at_column(error, 1, "this needs one number for each row"));
}

const Column *selection_durations(const Selection *selection)
{
    return table_standard(selection->table, COLUMN_KERNEL) ? table_standard(selection->table, COLUMN_DURATION)
                                                           : NULL;
}

static bool settle_machine(Selection *selection, const Engine *engine, const Criteria *criteria, Error *error)
{
    const char *faulty = NULL;
    return criteria_apply_machine(criteria, engine, &selection->machine, &faulty, error) ||
           blame(selection, faulty == criteria->machine ? "--machine" : "--set", faulty, 0, error);
}

bool selection_open(Selection *selection, const Engine *engine, Table *table, const Machine *machine,
                    const Criteria *criteria, Error *error)
{
    *selection = (Selection){.strings = engine->strings,
                             .criteria = *criteria,
                             .machine = *machine,
                             .catalog = engine_catalog(engine),
                             .schema = engine->schema};
    if (!settle_machine(selection, engine, criteria, error) ||
        !apply_kinds(selection, table, &criteria->kinds, error))
        return false;
    const Column *durations = selection_durations(selection);
    if (durations)
        selection->summary =
            kernel_statistics_new(table_standard(selection->table, COLUMN_KERNEL), durations);
    if (!read_definitions(selection, &criteria->derived, error)) return false;
    const Scope scope = {selection->derived.items,
                         selection->derived.count,
                         selection->summary,
                         selection->table,
                         selection->catalog,
                         &selection->machine,
                         engine};
    selection->compiler = compiler_new(engine->strings, &scope);
    bool done = check_definitions(selection, &criteria->derived, error);
    for (size_t i = 0; done && i < criteria->patterns.count; i++)
        done = add_pattern(selection, criteria->patterns.items[i], error);
    for (size_t i = 0; done && i < criteria->conditions.count; i++)
        done = add_condition(selection, criteria->conditions.items[i], error);
    return done;
}

typedef struct Filtering {
    const RowSet *before;
    RowSet *after;
    size_t test_count;
} Filtering;

static void keep_true(uint64_t *words, const Block *test)
{
    const bool plain = block_is_all(test, VALUE_INTEGER);
    for (size_t start = 0; start < test->rows; start += 64) {
        uint64_t passed = 0;
        for (size_t row = MIN(start + 64, test->rows); row-- > start;)
            passed =
                passed * 2 + (plain ? test->cells[row].integer != 0 : value_is_true(block_get(test, row)));
        *words++ &= passed;
    }
}

static bool filter_block(Task *task, void *context, size_t first_row, Block *const *tests)
{
    (void)task;
    const Filtering *filtering = context;
    for (size_t word = first_row / 64; word * 64 < first_row + tests[0]->rows; word++)
        filtering->after->bits[word] = filtering->before->bits ? filtering->before->bits[word] : UINT64_MAX;
    for (size_t i = 0; i < filtering->test_count; i++)
        keep_true(filtering->after->bits + first_row / 64, tests[i]);
    return true;
}

/* Narrows the rows by the tests that use a kernel's figures, or by those that do not. */
static bool filter_rows(Selection *selection, Task *task, bool using_summary)
{
    Program *program = compiler_program(selection->compiler);
    ColumnArray tests = {0};
    for (size_t i = 0; i < selection->tests.count; i++)
        if (program_uses_summary(program, selection->tests.items[i]) == using_summary)
            ARRAY_PUSH(&tests, program_column(program, selection->tests.items[i]));
    if (tests.count == 0) return true;
    Filtering filtering = {selection->rows, row_set_none(selection->table->row_count), tests.count};
    const bool done = columns_scan(
        task, &(Scan){tests.items, tests.count, selection->rows, false, &filtering, filter_block});
    row_set_recount(filtering.after);
    row_set_release(selection->rows);
    selection->rows = filtering.after;
    free(tests.items);
    return done;
}

/* The rows that some criteria chose, before and after the tests that use a kernel's figures. */
struct SelectionMemory {
    pthread_mutex_t lock;
    Criteria criteria;
    RowSet *covered; /* NULL while nothing is remembered */
    RowSet *rows;
    KernelFigures kernels; /* of those rows, once a listing has worked them out */
};

static void forget_kernels(SelectionMemory *memory)
{
    grouping_release(memory->kernels.grouping);
    table_release(memory->kernels.figures);
    memory->kernels = (KernelFigures){0};
}

SelectionMemory *selection_memory_new(void)
{
    return memory_copy(&(SelectionMemory){PTHREAD_MUTEX_INITIALIZER}, 1, sizeof(SelectionMemory));
}

void selection_memory_delete(SelectionMemory *memory)
{
    row_set_release(memory->covered);
    row_set_release(memory->rows);
    forget_kernels(memory);
    pthread_mutex_destroy(&memory->lock);
    free(memory);
}

static bool recall(Selection *selection, SelectionMemory *memory)
{
    pthread_mutex_lock(&memory->lock);
    const bool known =
        memory->covered && memcmp(&memory->criteria, &selection->criteria, sizeof(Criteria)) == 0;
    if (known && selection->summary) kernel_statistics_cover(selection->summary, memory->covered);
    if (known) selection->rows = row_set_retain(memory->rows);
    pthread_mutex_unlock(&memory->lock);
    return known;
}

static void remember(const Selection *selection, RowSet *covered, SelectionMemory *memory)
{
    pthread_mutex_lock(&memory->lock);
    row_set_release(memory->covered);
    row_set_release(memory->rows);
    forget_kernels(memory);
    memory->criteria = selection->criteria;
    memory->covered = row_set_retain(covered);
    memory->rows = row_set_retain(selection->rows);
    pthread_mutex_unlock(&memory->lock);
}

KernelFigures selection_recall_kernels(const Selection *selection)
{
    SelectionMemory *memory = selection->memory;
    KernelFigures known = {0};
    if (!memory) return known;
    pthread_mutex_lock(&memory->lock);
    if (memory->kernels.grouping && memory->rows == selection->rows)
        known = (KernelFigures){grouping_retain(memory->kernels.grouping),
                                table_retain(memory->kernels.figures), memory->kernels.total};
    pthread_mutex_unlock(&memory->lock);
    return known;
}

void selection_remember_kernels(const Selection *selection, KernelFigures kernels)
{
    SelectionMemory *memory = selection->memory;
    if (!memory) return;
    pthread_mutex_lock(&memory->lock);
    if (!memory->kernels.grouping && memory->rows == selection->rows)
        memory->kernels =
            (KernelFigures){grouping_retain(kernels.grouping), table_retain(kernels.figures), kernels.total};
    pthread_mutex_unlock(&memory->lock);
}

bool selection_run(Selection *selection, Task *task)
{
    if (selection->memory && recall(selection, selection->memory)) return true;
    selection->rows = row_set_all(selection->table->row_count);
    if (!filter_rows(selection, task, false)) return false;
    RowSet *covered = row_set_retain(selection->rows);
    if (selection->summary) kernel_statistics_cover(selection->summary, covered);
    const bool done = filter_rows(selection, task, true);
    if (done && selection->memory) remember(selection, covered, selection->memory);
    row_set_release(covered);
    return done;
}

void selection_done(Selection *selection)
{
    row_set_release(selection->rows);
    free(selection->tests.items);
    compiler_delete(selection->compiler);
    free(selection->derived.items);

    table_release(selection->summary);
    table_release(selection->table);
    *selection = (Selection){0};
}

static void offer_name(Selection *selection, const char *name, bool per_channel, NameArray *names)
{
    Compiled compiled;
    Error ignored;
    if (compile_name(selection->compiler, name, &compiled, &ignored) && (compiled.channels || !per_channel))
        ARRAY_PUSH(names, name);
}

static void list_columns(const Table *table, NameArray *names)
{
    for (size_t i = 0; table && i < table->columns.count; i++)
        if (!table->columns.items[i].absent && !strpbrk(table->columns.items[i].name, "[@"))
            ARRAY_PUSH(names, table->columns.items[i].name);
}

void selection_list_names(Selection *selection, bool per_channel, NameArray *names)
{
    for (size_t i = 0; i < selection->table->channel_sets.count; i++)
        if (!strchr(selection->table->channel_sets.items[i].name, '@'))
            ARRAY_PUSH(names, strings_printf(selection->strings, "%s[*]",
                                             selection->table->channel_sets.items[i].name));
    for (size_t i = 0; i < selection->catalog->metrics.count; i++)
        if (!selection->catalog->metrics.items[i].is_part)
            offer_name(selection, selection->catalog->metrics.items[i].name, per_channel, names);
    for (size_t i = 0; i < selection->derived.count; i++)
        offer_name(selection, selection->derived.items[i].name, per_channel, names);
    list_columns(per_channel ? NULL : selection->summary, names);
    list_columns(per_channel ? NULL : selection->table, names);
}
