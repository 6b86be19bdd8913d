#include "counter_set.h"

#include "rocprof_columns.h"

enum { MOST_CHANNELS = 1024 };

struct Counter {
    const char *name;
    bool derived;
    bool placeable;      /* nothing so far speaks against taking positions for channels */
    size_t instances;    /* as the file describes it, or 0 */
    size_t most_values;  /* of any dispatch */
    size_t total;        /* the index of its column in `rows` */
    size_t value_count;  /* likewise; this column gets no name, and so is left out */
    IndexArray channels; /* by position */
    const char *block;
    size_t pass;      /* in which it last had a value */
    bool is_repeated; /* in that pass: an earlier one of its dispatch had it too */
};

void counter_set_describe(CounterSet *set, CounterDescription description)
{
    if (!description.name) return;
    id_map_set(&set->by_id, description.id, set->descriptions.count);
    ARRAY_PUSH(&set->descriptions, description);
    ARRAY_PUSH(&set->counter_of, NO_INDEX);
}

static Counter *find_counter(const CounterSet *set, const char *name)
{
    for (size_t i = 0; i < set->counters.count; i++)
        if (set->counters.items[i].name == name) return &set->counters.items[i];
    return NULL;
}

static bool belongs_to_l2(const Counter *counter)
{
    const Span name = span_of(counter->name);
    return !counter->derived && span_starts_with(name, "TCC_") && !span_ends_with(name, "]");
}

/* Each GPU and each process may describe the same counter under an id of its own. */
static uint32_t counter_for(CounterSet *set, const CounterDescription *description)
{
    Counter *counter = find_counter(set, description->name);
    if (!counter) {
        ARRAY_PUSH(&set->counters,
                   (Counter){description->name, description->derived, .instances = description->instances,
                             .block = description->block});
        counter = &set->counters.items[set->counters.count - 1];
        counter->placeable = belongs_to_l2(counter);
        counter->total = builder_add_column(set->rows, NULL, COLUMN_NUMBER);
        counter->value_count = builder_add_column(set->rows, NULL, COLUMN_NUMBER);
    }
    if (description->has_other_dimensions || description->instances != counter->instances)
        counter->placeable = false;
    return (uint32_t)(counter - set->counters.items);
}

static size_t count_values(const CounterSet *set, const Counter *counter, size_t row)
{
    const Value count = builder_get(set->rows, counter->value_count, row);
    return count.tag == VALUE_INTEGER ? (size_t)count.integer : 0;
}

void counter_set_begin_pass(CounterSet *set)
{
    set->pass++;
}

void counter_set_add(CounterSet *set, size_t row, Value id, Value value)
{
    const uint32_t described = id_map_get(&set->by_id, id);
    if (described == NO_INDEX) {
        notices_add(set->input->notices, set->input->path, 0,
                    "values of counters that the file does not name are left out");
        return;
    }
    if (!input_allows_column(set->input, set->rows->columns.count, "counters")) return;
    uint32_t *index = &set->counter_of.items[described];
    if (*index == NO_INDEX) *index = counter_for(set, &set->descriptions.items[described]);
    Counter *counter = &set->counters.items[*index];
    const size_t position = count_values(set, counter, row);
    if (counter->pass != set->pass) counter->is_repeated = position > 0;
    counter->pass = set->pass;
    if (counter->is_repeated) return;
    builder_set(set->rows, counter->value_count, row, value_integer(position + 1));
    builder_set(set->rows, counter->total, row,
                position == 0 ? value : value_add(builder_get(set->rows, counter->total, row), value));
    counter->most_values = MAX(counter->most_values, position + 1);
    if (position == MOST_CHANNELS) counter->placeable = false;
    if (!counter->placeable) return;
    if (position == counter->channels.count)
        ARRAY_PUSH(&counter->channels, (uint32_t)builder_add_column(set->rows, NULL, COLUMN_NUMBER));
    builder_set(set->rows, counter->channels.items[position], row, value);
}

void counter_set_end_process(CounterSet *set)
{
    set->descriptions.count = set->counter_of.count = 0;
    id_map_done(&set->by_id);
}

/* One lost value would shift all that follow it into the wrong channels. */
static bool has_every_channel(const CounterSet *set, const Counter *counter)
{
    if (!counter->placeable || (counter->instances > 0 && counter->instances != counter->most_values))
        return false;
    for (size_t row = 0; row < set->rows->row_count; row++) {
        const size_t count = count_values(set, counter, row);
        if (count > 0 && count != counter->most_values) return false;
    }
    return true;
}

static bool is_additive(const CounterSet *set, const Counter *counter)
{
    Column column = {counter->name};
    rocprof_classify(set->input->engine->schema, &column, true);
    return !counter->derived || column.kind == KIND_COUNT;
}

/* A block's raw counters have one value for each of its instances. A multiple of that comes from replay
 * passes that follow each other, which a database does not mark. */
static bool has_unmarked_passes(const CounterSet *set, const Counter *counter)
{
    for (size_t i = 0; counter->block && !counter->derived && i < set->counters.count; i++) {
        const Counter *other = &set->counters.items[i];
        if (other->block == counter->block && !other->derived && other->most_values < counter->most_values &&
            counter->most_values % other->most_values == 0)
            return true;
    }
    return false;
}

static void name_channels(CounterSet *set, const Counter *counter)
{
    StringPool *strings = set->input->engine->strings;
    BuiltColumn *columns = set->rows->columns.items;
    for (size_t i = 0; i < counter->channels.count; i++)
        columns[counter->channels.items[i]].name = strings_printf(strings, "%s[%zu]", counter->name, i);
    const char *sum = strings_printf(strings, "%s_sum", counter->name);
    columns[counter->total].name = find_counter(set, sum) ? counter->name : sum;
    notices_add(set->input->notices, set->input->path, 0,
                "the file does not label L2 channels, so they are numbered in the order in which rocprofv3 "
                "writes them: XCD by XCD, and within each by channel");
}

static void name_columns(CounterSet *set, const Counter *counter)
{
    const Input *input = set->input;
    const bool several = counter->most_values > 1;
    if (several && has_unmarked_passes(set, counter)) {
        notices_add(
            input->notices, input->path, 0,
            "%s is left out: it has more values for a dispatch than the other counters of its block, as if "
            "kernel replay had counted it in several passes; the JSON output tells those apart",
            counter->name);
    } else if (several && has_every_channel(set, counter)) {
        name_channels(set, counter);
    } else if (several && !is_additive(set, counter)) {
        notices_add(input->notices, input->path, 0,
                    "%s is left out: it has several values for a dispatch, and they cannot be added up",
                    counter->name);
    } else {
        set->rows->columns.items[counter->total].name = counter->name;
        if (several && belongs_to_l2(counter))
            notices_add(input->notices, input->path, 0,
                        "%s does not have one value for each channel in every dispatch, so only the total of "
                        "its values is shown",
                        counter->name);
    }
}

void counter_set_finish(CounterSet *set)
{
    for (size_t i = 0; i < set->counters.count; i++) name_columns(set, &set->counters.items[i]);
}

void counter_set_done(CounterSet *set)
{
    for (size_t i = 0; i < set->counters.count; i++) free(set->counters.items[i].channels.items);
    free(set->counters.items);
    free(set->descriptions.items);
    free(set->counter_of.items);
    id_map_done(&set->by_id);
}
