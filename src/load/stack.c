#include "stack.h"

#include "combination.h"
#include "parameters.h"

#include <countertop/model/dispatches.h>
#include <countertop/model/reading.h>
#include <countertop/model/sources.h>

/* One profile as the stack shows it. */
typedef struct Layer {
    StringPool *strings;
    const char *name;
    const char *column;      /* the name of the column that holds `name` */
    int64_t first_recording; /* a job has one for each rank */
    const Parameters *parameters;
    size_t index; /* among their values */
    Value origin; /* of its clock, unless it is a job */
} Layer;

static bool fill_constant(Task *task, void *value, size_t first_row, Block *const *inputs, Block *output)
{
    (void)task, (void)first_row, (void)inputs;
    for (size_t row = 0; row < output->rows; row++) block_set(output, row, *(const Value *)value);
    return true;
}

static void add_constant(Table *table, Column column, Value value)
{
    table_add_computed(table, column,
                       &(Computation){NULL, 0, fill_constant, memory_copy(&value, 1, sizeof value), free});
}

static bool number_recordings(Task *task, void *context, size_t first_row, Block *const *inputs,
                              Block *output)
{
    (void)task, (void)first_row;
    const Layer *layer = context;
    for (size_t row = 0; row < output->rows; row++)
        block_set_integer(output, row, layer->first_recording + inputs[0]->cells[row].integer);
    return true;
}

/* Puts the profile's name before a lane's or a run's, or before a rank's number. */
static bool prefix_names(Task *task, void *context, size_t first_row, Block *const *inputs, Block *output)
{
    (void)task, (void)first_row;
    const Layer *layer = context;
    Value before = value_missing();
    Value name = value_missing();
    for (size_t row = 0; row < output->rows; row++) {
        const Value own = block_get(inputs[0], row);
        if (own.tag == VALUE_MISSING) continue;
        if (value_compare(own, before) != 0)
            name = value_text(
                own.tag == VALUE_TEXT
                    ? strings_printf(layer->strings, "%s %s", layer->name, own.text)
                    : strings_printf(layer->strings, "%s r%lld", layer->name, (long long)own.integer));
        before = own;
        block_set(output, row, name);
    }
    return true;
}

static void add_from(Table *table, Column column, const Column *input, BlockFunction function,
                     const Layer *layer)
{
    table_add_computed(table, column,
                       &(Computation){input, 1, function, memory_copy(layer, 1, sizeof *layer), free});
}

/* A recording is one profile of the stack, or one rank of a profile that is a job. The timeline needs these
 * columns, since each recording has its own clock, ids and GPUs. */
static void add_recording(Table *table, const Profile *profile, Subject subject, const Layer *layer)
{
    const Column number = standard_column(COLUMN_RECORDING);
    const Column name = standard_column(COLUMN_RECORDING_NAME);
    if (profile->rank_count > 0) {
        const Column *rank = table_standard(profile->tables[subject], COLUMN_RANK);
        add_from(table, number, rank, number_recordings, layer);
        add_from(table, name, rank, prefix_names, layer);
        return;
    }
    add_constant(table, number, value_integer(layer->first_recording));
    add_constant(table, name, value_text(layer->name));
    Column origin = standard_column(COLUMN_CLOCK_ORIGIN);
    origin.meaning = "the profile's first start";
    add_constant(table, origin, layer->origin);
}

static Table *layer_table(const Profile *profile, Subject subject, const Layer *layer)
{
    const Table *own = profile->tables[subject];
    Table *table = table_new(own->row_count);
    const Column *last = table_last_leading(own, subject);
    for (size_t i = 0; i < own->columns.count; i++) {
        const Column *column = &own->columns.items[i];
        if (column_names_lane_or_run(column, subject))
            add_from(table, *column, column, prefix_names, layer);
        else
            table_add(table, *column);
        if (column != last) continue;
        /* In a table of runs without axes, each row already counts as an execution of its own. */
        const Axis axis = subject != SUBJECT_RUNS || table_has_axes(own) ? AXIS_RUN : AXIS_NONE;
        add_constant(table,
                     (Column){layer->column, .type = COLUMN_TEXT, .axis = axis,
                              .meaning = "the name of the profile that the row is from"},
                     value_text(layer->name));
        for (size_t k = 0; k < layer->parameters->count; k++)
            add_constant(table, layer->parameters->items[k].column,
                         layer->parameters->items[k].values[layer->index]);
        if (layer->parameters->count > 0)
            add_constant(table, standard_column(COLUMN_SETTING),
                         value_text(parameters_setting(layer->parameters, layer->index, layer->strings)));
        if (subject_has_times(subject)) add_recording(table, profile, subject, layer);
    }
    return table;
}

/* Sets the layer's origin, and how many numbers its recordings take. */
static bool measure_layer(const Profile *profile, Task *task, Layer *layer, int64_t *recordings)
{
    *recordings = 1;
    for (Subject subject = 0; profile->rank_count > 0 && subject < SUBJECT_COUNT; subject++) {
        const Table *table = profile->tables[subject];
        Block *last = NULL;
        if (!table || !subject_has_times(subject)) continue;
        const uint32_t row = (uint32_t)table->row_count - 1;
        if (!columns_gather(task, table_standard(table, COLUMN_RANK), 1, &row, 1, &last)) return false;
        *recordings = MAX(*recordings, last->cells[0].integer + 1);
        block_release(last);
    }
    TimeSpan span;
    if (!profile_span(profile, task, &span)) return false;
    layer->origin = span.start == INT64_MAX ? value_missing() : value_integer(span.start);
    return true;
}

/* The name for the column of the profiles' names. If a file has a column `profile`, that one keeps the name.
 */
static const char *name_column(const ProfileArray *profiles)
{
    for (size_t i = 0; i < profiles->count; i++)
        for (Subject subject = 0; subject < SUBJECT_COUNT; subject++)
            if (profiles->items[i]->tables[subject] &&
                table_standard(profiles->items[i]->tables[subject], COLUMN_PROFILE))
                return "stacked_profile";
    return standard_name(COLUMN_PROFILE);
}

static bool stack_tables(const ProfileArray *profiles, const LoadRequest *request, Task *task, Profile *stack)
{
    StringPool *strings = request->engine->strings;
    Parameters parameters = {0};
    ARRAY(Table *) parts[SUBJECT_COUNT] = {{0}};
    Layer layer = {strings, .column = name_column(profiles), .parameters = &parameters};
    stack->stack_column = layer.column;
    bool done = parameters_capture(&parameters, request, profiles, &task->error);
    for (size_t i = parameters.count; i-- > 0;)
        if (parameters.items[i].column.type == COLUMN_NUMBER)
            stack->first_parameter = parameters.items[i].column.name;
    for (size_t i = 0; done && i < profiles->count; i++) {
        const Profile *profile = profiles->items[i];
        int64_t recordings = 0;
        layer.index = i;
        layer.name = strings_intern_text(strings, profile->name);
        done = measure_layer(profile, task, &layer, &recordings);
        for (Subject subject = 0; done && subject < SUBJECT_COUNT; subject++)
            if (profile->tables[subject] && subject_is_measured(subject))
                ARRAY_PUSH(&parts[subject], layer_table(profile, subject, &layer));
        layer.first_recording += recordings;
    }
    for (Subject subject = 0; subject < SUBJECT_COUNT; subject++) {
        if (parts[subject].count > 0)
            stack->tables[subject] = table_concatenate(parts[subject].items, parts[subject].count);
        for (size_t i = 0; i < parts[subject].count; i++) table_release(parts[subject].items[i]);
        free(parts[subject].items);
    }
    parameters_done(&parameters);
    return done;
}

static bool add_stack(const ProfileArray *profiles, const char *name, const LoadRequest *request, Task *task,
                      ProfileArray *stacked)
{
    StringPool *strings = request->engine->strings;
    if (profiles->count == 0) return true;
    Member *members = memory_new(profiles->count, sizeof *members);
    for (size_t i = 0; i < profiles->count; i++)
        members[i] = (Member){profiles->items[i], profiles->items[i]->name};
    Profile *stack = combination_begin(members, profiles->count, strings);
    ARRAY_PUSH(stacked, stack);
    stack->name = name;
    stack->is_stack = true;
    stack->merged =
        strings_printf(strings, "%s stacked", label_plural(profiles->count, "profile", "profiles").text);
    stack->assumption =
        request->options.stacks
            ? "Stacked, since --stack says so. Each profile keeps its own clock, ids and GPUs."
            : "Stacked as repeats for the comparison, since their names differ only in numbers. --profile "
              "keeps them apart.";
    const bool done = stack_tables(profiles, request, task, stack) &&
                      combination_check(stack, members, profiles->count, "profile", &task->error);
    free(members);
    return done;
}

bool stack_profiles(const ProfileArray *profiles, const char *name, const LoadRequest *request, Task *task,
                    ProfileArray *stacked)
{
    StringPool *strings = request->engine->strings;
    bool has_dispatches = false;
    for (size_t i = 0; i < profiles->count; i++)
        has_dispatches |= profiles->items[i]->tables[SUBJECT_DISPATCHES] != NULL;
    ProfileArray layers = {0};
    ProfileArray lists = {0};
    for (size_t i = 0; i < profiles->count; i++) {
        Profile *profile = profiles->items[i];
        ProfileArray *stack = has_dispatches && profile->tables[SUBJECT_SUMMARIES] ? &lists : &layers;
        if (can_be_combined(profile)) ARRAY_PUSH(stack, profile);
    }
    const bool done =
        add_stack(&layers, name, request, task, stacked) &&
        add_stack(&lists, strings_printf(strings, "%s statistics", name), request, task, stacked);
    for (size_t i = 0; i < profiles->count; i++)
        if (!can_be_combined(profiles->items[i])) ARRAY_PUSH(stacked, profile_retain(profiles->items[i]));
    free(layers.items);
    free(lists.items);
    return done;
}
