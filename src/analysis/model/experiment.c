#include <countertop/analysis/model/experiment.h>

#include <countertop/base/regex.h>
#include <countertop/query/divisor.h>
#include <countertop/query/numbers.h>

#include <math.h>

/* A regex that matches at most FEW_TERMS columns gives the terms, and otherwise the candidates. */
enum { FEW_TERMS = 8, MOST_TERMS = 64, MOST_CELLS = 4000000, MOST_ROWS = 20000, FEWEST_SAMPLED = 2000 };

/* Time goes with the length of a cycle, and power with the cube of the frequency. */
static const Factor frequency_terms[] = {[OUTCOME_TIME] = {"1/" FREQUENCY, FREQUENCY, -1, true},
                                         [OUTCOME_POWER] = {FREQUENCY "^3", FREQUENCY, 3, true}};

typedef struct Reader {
    Experiment *experiment;
    const QueryContext *context;
    Selection *selection;
    Program *program;
    NodeId target;
    Compiled divisor;
    ColumnArray columns; /* by factor */
} Reader;

const char *experiment_usual_target(const Selection *selection)
{
    if (selection_durations(selection)) return standard_name(COLUMN_DURATION);
    if (table_standard(selection->table, COLUMN_RUNTIME)) return standard_name(COLUMN_RUNTIME);
    for (size_t i = 0; i < selection->table->columns.count; i++) {
        const Column *column = &selection->table->columns.items[i];
        if (column->is_time && !column->is_counter && column->outcome == OUTCOME_NONE) return column->name;
    }
    return NULL;
}

static bool has_factor(const Experiment *experiment, const char *name)
{
    for (size_t i = 0; i < experiment->factors.count; i++)
        if (span_is(span_of(name), experiment->factors.items[i].input)) return true;
    return false;
}

static void add_factor(Reader *reader, const char *name, NodeId node, bool is_required)
{
    if (reader->divisor.nodes && program_column(reader->program, node).kind == KIND_COUNT)
        node = program_divide(reader->program, node, reader->divisor.nodes[0]);
    ARRAY_PUSH(&reader->experiment->factors, (Factor){name, name, 1, is_required});
    ARRAY_PUSH(&reader->columns, program_column(reader->program, node));
}

static bool add_frequency_term(Reader *reader, const Factor *term, Error *error)
{
    Compiled compiled;
    if (!selection_compile_number(reader->selection, FREQUENCY, &compiled, error)) return false;
    ARRAY_PUSH(&reader->experiment->factors, *term);
    ARRAY_PUSH(&reader->columns, program_column(reader->program, compiled.nodes[0]));
    return true;
}

static const Factor *find_frequency_term(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(frequency_terms); i++)
        if (frequency_terms[i].name && strcmp(frequency_terms[i].name, name) == 0) return &frequency_terms[i];
    return NULL;
}

static bool compile_named(Reader *reader, const char *name, const char *option, Compiled *compiled,
                          Error *error)
{
    if (!selection_compile_number(reader->selection, name, compiled, error))
        return error_quote(error, option, name);
    if (!compiled->name) compiled->name = name;
    return compiled->nodes[0] != reader->target ||
           error_usage(error, "%s is what the model explains, so %s cannot name it", name, option);
}

static bool add_term(Reader *reader, const char *name, Error *error)
{
    if (find_frequency_term(name))
        return add_frequency_term(reader, find_frequency_term(name), error) ||
               error_quote(error, "--terms", name);
    Compiled compiled;
    if (!compile_named(reader, name, "--terms", &compiled, error)) return false;
    for (size_t i = 0; i < reader->experiment->factors.count; i++)
        if (strcmp(reader->experiment->factors.items[i].name, compiled.name) == 0) return true;
    add_factor(reader, compiled.name, compiled.nodes[0], true);
    return true;
}

static bool reads_column(const Reader *reader, const Column *formula, const Column *column)
{
    if (program_of(formula) != reader->program) return false;
    ColumnArray inputs = {0};
    program_list_inputs(reader->program, (NodeId)formula->field, &inputs);
    bool reads = false;
    for (size_t i = 0; i < inputs.count; i++)
        reads |= inputs.items[i].source == column->source && inputs.items[i].field == column->field;
    free(inputs.items);
    return reads;
}

/* A term that is computed from the changed column would follow it only by correlation, which is wrong where
 * a formula says how. */
static bool add_changed(Reader *reader, const char *name, Error *error)
{
    const Experiment *experiment = reader->experiment;
    if (find_frequency_term(name))
        return error_usage(error, "--change '%s': name " FREQUENCY " itself", name);
    Compiled compiled;
    if (!compile_named(reader, name, "--change", &compiled, error)) return false;
    const Column changed = program_column(reader->program, compiled.nodes[0]);
    for (size_t i = 0; i < experiment->factors.count; i++) {
        const Factor *factor = &experiment->factors.items[i];
        if (factor->is_aside || span_is(span_of(compiled.name), factor->input) ||
            !reads_column(reader, &reader->columns.items[i], &changed))
            continue;
        return error_usage(error, "--change '%s': the term %s is computed from it, so name that term instead",
                           name, factor->name);
    }
    if (has_factor(experiment, compiled.name)) return true;
    add_factor(reader, compiled.name, compiled.nodes[0], false);
    experiment->factors.items[experiment->factors.count - 1].is_aside = true;
    return true;
}

/* What a run achieved or cost explains nothing, however well it follows the target. */
static bool may_explain(const Reader *reader, const Column *column)
{
    const Column target = program_column(reader->program, reader->target);
    return column->type == COLUMN_NUMBER && !column->hidden && !column->absent && !column->is_annotation &&
           column->unit != UNIT_LABEL && column->outcome == OUTCOME_NONE && !column->is_time &&
           !column_is(column, COLUMN_DURATION) &&
           !(column->source == target.source && column->field == target.field) &&
           !span_is(span_of(reader->experiment->target), column->name);
}

static bool is_channel(const Table *table, size_t column)
{
    for (size_t i = 0; i < table->channel_sets.count; i++)
        for (size_t k = 0; k < table->channel_sets.items[i].channels.count; k++)
            if (table->channel_sets.items[i].channels.items[k].column == column) return true;
    return false;
}

/* The file's counts, or with a regex its numbers whose names match. */
static bool add_candidates(Reader *reader, Regex *regex, Error *error)
{
    const Table *table = reader->selection->table;
    const bool of_dispatches = reader->context->subject == SUBJECT_DISPATCHES;
    for (size_t i = 0; i < table->columns.count; i++) {
        const Column *column = &table->columns.items[i];
        const char *name = strings_intern_text(reader->selection->strings, column->name);
        bool wanted =
            column->kind == KIND_COUNT && (!of_dispatches || (column->is_counter && !is_channel(table, i)));
        if (regex && !regex_match_names(regex, &name, 1, &wanted, error)) return false;
        Compiled compiled;
        if (!wanted || !may_explain(reader, column) ||
            !compile_name(reader->selection->compiler, name, &compiled, error) || compiled.channels)
            continue;
        if (!reader->divisor.nodes || compiled.nodes[0] != reader->divisor.nodes[0])
            add_factor(reader, name, compiled.nodes[0], false);
    }
    return true;
}

static bool add_terms(Reader *reader, const char *terms, Error *error)
{
    Experiment *experiment = reader->experiment;
    StringPool *strings = reader->selection->strings;
    const size_t length = strlen(terms);
    if (length > 2 && terms[0] == '/' && terms[length - 1] == '/') {
        Regex *regex =
            regex_new(strings_intern(strings, (Span){terms + 1, length - 2}), REGEX_SMART_CASE, error);
        const bool done =
            regex && add_candidates(reader, regex, error) &&
            (experiment->factors.count > 0 ||
             error_usage(error, "it matches no number other than a time, a power or another outcome"));
        regex_delete(regex);
        for (size_t i = 0; i < experiment->factors.count; i++)
            experiment->factors.items[i].is_required = experiment->factors.count <= FEW_TERMS;
        return done || error_quote(error, "--terms", terms);
    }
    NameArray names = {0};
    formula_split_list(strings, terms, &names);
    bool done = names.count <= MOST_TERMS || error_usage(error, "--terms takes at most %d", MOST_TERMS);
    for (size_t i = 0; done && i < names.count; i++) done = add_term(reader, names.items[i], error);
    free(names.items);
    return done;
}

const char *experiment_input_of(const char *term)
{
    return find_frequency_term(term) ? FREQUENCY : strcmp(term, CONSTANT_TERM) == 0 ? NULL : term;
}

static bool choose_factors(Reader *reader, Error *error)
{
    Experiment *experiment = reader->experiment;
    const Query *query = reader->context->query;
    const char *per = query->per || query->terms ? query->per : "cycle";
    Error lacking;
    const bool divides = divisor_compile(reader->selection, reader->context->subject, per, &reader->divisor,
                                         query->per ? error : &lacking);
    if (!divides && query->per) return false;
    if (!divides) reader->divisor = (Compiled){0};
    experiment->per = reader->divisor.nodes ? per : NULL;
    if (query->terms) return add_terms(reader, query->terms, error);
    if (!add_candidates(reader, NULL, error)) return false;
    if (experiment->factors.count == 0)
        experiment->lack = "There are no counters to explain it with. --terms names other columns.";
    else if (!divides)
        experiment->lack = "There is no count of cycles to divide the counters by. Collect one, or use --per "
                           "second, or take the counts as they are with --terms /REGEX/.";
    if (experiment->outcome == OUTCOME_TIME || experiment->outcome == OUTCOME_POWER)
        add_frequency_term(reader, &frequency_terms[experiment->outcome], &lacking);
    return true;
}

static RowSet *sample_rows(const RowSet *rows, size_t most)
{
    uint32_t *all = row_set_list(rows);
    RowSet *sample = row_set_none(rows->row_count);
    const size_t count = MIN(rows->count, most);
    /* One from each stretch, at a scattered place, since the rows may repeat with a period. */
    for (size_t i = 0; i < count; i++) {
        const size_t first = i * rows->count / count;
        row_set_add(sample, all[first + hash_mix(1, i) % ((i + 1) * rows->count / count - first)]);
    }
    row_set_recount(sample);
    free(all);
    return sample;
}

static bool read_folds(Reader *reader, const RowSet *rows, Task *task)
{
    const char *name = reader->context->query->hold_out;
    Compiled compiled;
    if (!name) return true;
    if (!compile_name(reader->selection->compiler, name, &compiled, &task->error))
        return error_quote(&task->error, "--hold-out", name);
    const Column column = program_column(reader->program, compiled.nodes[0]);
    KeyTable keys = {.width = 1};
    reader->experiment->folds = numbers_of_keys(task, &column, rows, &keys);
    key_table_done(&keys);
    return reader->experiment->folds != NULL;
}

static bool read_values(Reader *reader, Task *task)
{
    Experiment *experiment = reader->experiment;
    const size_t width = experiment->factors.count;
    RowSet *rows =
        sample_rows(reader->selection->rows, MAX(MIN(MOST_CELLS / (width + 1), MOST_ROWS), FEWEST_SAMPLED));
    experiment->count = rows->count;
    ARRAY_PUSH(&reader->columns, program_column(reader->program, reader->target));
    double *values = numbers_read(task, reader->columns.items, width + 1, rows);
    const bool done = values && read_folds(reader, rows, task);
    for (size_t i = 0; values && i <= width; i++) {
        double *own = memory_copy(values + i * rows->count, rows->count, sizeof *own);
        *(i < width ? &experiment->factors.items[i].values : &experiment->measured) = own;
        for (size_t row = 0; i < width && experiment->factors.items[i].power != 1 && row < rows->count; row++)
            own[row] = own[row] > 0 ? pow(own[row], experiment->factors.items[i].power) : NAN;
    }
    experiment->group_of = row_set_list(rows);
    for (size_t i = 0; i < rows->count; i++)
        experiment->group_of[i] = grouping_id(experiment->groups.grouping, experiment->group_of[i]);
    free(values);
    row_set_release(rows);
    return done;
}

bool experiment_read(Experiment *experiment, const QueryContext *context, Selection *selection,
                     const char *target, const NameArray *extra, Task *task)
{
    *experiment = (Experiment){target, .available = selection->rows->count};
    if (!listing_init_grouped(&experiment->groups, selection, context->query->by, task)) return false;
    if (!target) {
        experiment->lack = "These rows have no runtime. Name what to explain with --metric.";
        return true;
    }
    Compiled compiled;
    if (!selection_compile_number(selection, target, &compiled, &task->error))
        return error_quote(&task->error, "--metric", target);
    const Column *own = compiled.name ? table_find(selection->table, compiled.name) : NULL;
    experiment->unit = compiled.unit;
    experiment->outcome = !own                               ? OUTCOME_NONE
                          : own->is_time && !own->is_counter ? OUTCOME_TIME
                                                             : own->outcome;
    Reader reader = {experiment, context, selection, compiler_program(selection->compiler),
                     compiled.nodes[0]};
    bool done = choose_factors(&reader, &task->error);
    for (size_t i = 0; done && !experiment->lack && extra && i < extra->count; i++)
        done = add_changed(&reader, extra->items[i], &task->error);
    done = done && (experiment->lack || read_values(&reader, task));
    free(reader.columns.items);
    return done;
}

void experiment_done(Experiment *experiment)
{
    for (size_t i = 0; i < experiment->factors.count; i++) free(experiment->factors.items[i].values);
    free(experiment->factors.items);
    free(experiment->measured);
    free(experiment->folds);
    free(experiment->group_of);
    listing_done(&experiment->groups);
}
