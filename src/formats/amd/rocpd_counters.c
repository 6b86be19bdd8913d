#include "rocpd_counters.h"

#include "counter_set.h"

#include <countertop/model/reading.h>

enum { COUNTER_ID, COUNTER_NAME, COUNTER_DERIVED, COUNTER_BLOCK };

static const SelectedColumn counter_columns[] = {
    [COUNTER_ID] = {{"X.id"}, FIELD_WHOLE, .required = true},
    [COUNTER_NAME] = {{"X.name"}, FIELD_TEXT, .required = true},
    [COUNTER_DERIVED] = {{"nullif(X.is_derived, 0)"}, FIELD_WHOLE},
    [COUNTER_BLOCK] = {{"nullif(X.block, '')"}, FIELD_TEXT},
};

enum { READING_EVENT, READING_COUNTER, READING_SAMPLE, READING_VALUE };

static const SelectedColumn reading_columns[] = {
    [READING_EVENT] = {{"X.event_id"}, FIELD_WHOLE, .required = true},
    [READING_COUNTER] = {{"X.pmc_id"}, FIELD_WHOLE, .required = true},
    [READING_SAMPLE] = {{"X.sample_id"}, FIELD_WHOLE},
    [READING_VALUE] = {{"X.value"}, FIELD_NUMBER, .required = true},
};

static const Selection descriptions = {"info_pmc", LIST(counter_columns)};
static const Selection readings = {"pmc_event", LIST(reading_columns)};

/* Consecutive readings of one event and counter. The database does not mark replay passes, but within a pass
 * a counter's instances follow each other, so a dispatch's first streak is that of its first pass. */
typedef struct Streak {
    uint32_t first_row;
    uint32_t length;
} Streak;

#define TOTAL UINT32_MAX

/* What a column has of each dispatch. */
typedef struct Place {
    uint32_t counter;
    uint32_t position; /* of one value in the streak, or TOTAL */
} Place;

typedef ARRAY(Place) PlaceArray;

/* The columns of one process. */
typedef struct CounterSource {
    ColumnSource base;
    Column readings[2];      /* their samples and their values */
    bool has_samples;        /* which are left out, even within a streak */
    ARRAY(Streak *) streaks; /* by counter: NULL, or one for each dispatch */
    Place *places;           /* by field */
} CounterSource;

static const Streak *streaks_of(const CounterSource *source, uint32_t counter, size_t first_row)
{
    const Streak *streaks = counter < source->streaks.count ? source->streaks.items[counter] : NULL;
    return streaks ? streaks + first_row : NULL;
}

/* The readings of the streaks start at `next` in the blocks. `samples` may be NULL. */
static void fill_column(const Streak *streaks, uint32_t wanted, const Block *samples, const Block *values,
                        size_t next, Block *output)
{
    for (size_t row = 0; row < output->rows; next += streaks[row++].length) {
        if (!samples && wanted != TOTAL) {
            if (wanted < streaks[row].length) block_copy_cell(output, row, values, next + wanted);
            continue;
        }
        Value result = value_missing();
        for (size_t i = next, position = 0; i < next + streaks[row].length; i++) {
            if (samples && samples->tags[i] != VALUE_MISSING) continue;
            if (wanted == TOTAL || wanted == position)
                result = wanted == TOTAL && position > 0 ? value_add(result, block_get(values, i))
                                                         : block_get(values, i);
            position++;
        }
        block_set(output, row, result);
    }
}

static bool read_counters(ColumnSource *base, Task *task, const BlockRequest *request)
{
    const CounterSource *source = (CounterSource *)base;
    IndexArray rows = {0};
    size_t *starts = memory_zeroed(source->streaks.count, sizeof *starts); /* in `rows`, plus 1 */
    for (size_t i = 0; i < request->field_count; i++) {
        request->outputs[i] = block_new(request->rows);
        const uint32_t counter = source->places[request->fields[i]].counter;
        const Streak *streaks = streaks_of(source, counter, request->first_row);
        if (!streaks || starts[counter] > 0) continue;
        starts[counter] = rows.count + 1;
        for (size_t row = 0; row < request->rows; row++)
            for (uint32_t k = 0; k < streaks[row].length; k++) ARRAY_PUSH(&rows, streaks[row].first_row + k);
    }
    Block *blocks[COUNT_OF(source->readings)] = {0};
    const size_t first = !source->has_samples;
    const bool done =
        rows.count == 0 || columns_gather(task, source->readings + first, COUNT_OF(blocks) - first,
                                          rows.items, rows.count, blocks + first);
    for (size_t i = 0; blocks[1] && i < request->field_count; i++) {
        const Place place = source->places[request->fields[i]];
        const Streak *streaks = streaks_of(source, place.counter, request->first_row);
        if (streaks)
            fill_column(streaks, place.position, blocks[0], blocks[1], starts[place.counter] - 1,
                        request->outputs[i]);
    }
    blocks_release(blocks, COUNT_OF(blocks));
    free(starts);
    free(rows.items);
    return done;
}

static void counters_done(ColumnSource *base)
{
    CounterSource *source = (CounterSource *)base;
    for (size_t i = 0; i < source->streaks.count; i++) free(source->streaks.items[i]);
    free(source->streaks.items);
    free(source->places);
}

static const SourceClass counter_class = {.read = read_counters, .done = counters_done};

typedef struct NamedCounter {
    const char *name;
    size_t most_values;
    size_t fullest_example;
} NamedCounter;

/* The columns depend only on how many values the counters have had for a dispatch. So the set that decides on
 * them gets one example of each counter and number, in which every value is 1. */
struct RocpdCounters {
    CounterSet set;
    TableBuilder examples;
    PlaceArray places; /* for each column of those */
    ARRAY(NamedCounter) counters;
    IdMap by_name; /* by its string's id */
    ARRAY(CounterSource *) processes;
};

RocpdCounters *rocpd_counters_new(const Input *input)
{
    RocpdCounters *counters = memory_zeroed(1, sizeof *counters);
    counters->set = (CounterSet){input, &counters->examples};
    return counters;
}

void rocpd_counters_delete(RocpdCounters *counters)
{
    counter_set_done(&counters->set);
    builder_done(&counters->examples);
    for (size_t i = 0; i < counters->processes.count; i++)
        source_release(&counters->processes.items[i]->base);
    id_map_done(&counters->by_name);
    free(counters->processes.items);
    free(counters->counters.items);
    free(counters->places.items);
    free(counters);
}

typedef struct Survey {
    RocpdCounters *counters;
    CounterSource *source;
    const uint32_t *dispatch_of;
    IdMap dispatches;      /* by event */
    IdMap described;       /* by a counter's id in this process, its place in the next */
    IndexArray counter_of; /* each description */
    IdMap examples;        /* by the description and the number of values */
    /* The streak at hand. */
    Streak streak;
    size_t value_count; /* without the samples */
    Value event;
    Value id;
    uint32_t dispatch;
} Survey;

static void take_description(void *context, const Value *row)
{
    Survey *survey = context;
    RocpdCounters *counters = survey->counters;
    if (row[COUNTER_NAME].tag != VALUE_TEXT) return;
    const char *name = row[COUNTER_NAME].text;
    counter_set_describe(
        &counters->set,
        (CounterDescription){row[COUNTER_ID], name, row[COUNTER_DERIVED].tag != VALUE_MISSING,
                             .block = row[COUNTER_BLOCK].tag == VALUE_TEXT ? row[COUNTER_BLOCK].text : NULL});
    const Value name_id = value_integer(string_id(name));
    if (id_map_get(&counters->by_name, name_id) == NO_INDEX) {
        id_map_set(&counters->by_name, name_id, counters->counters.count);
        ARRAY_PUSH(&counters->counters, (NamedCounter){name});
    }
    id_map_set(&survey->described, row[COUNTER_ID], survey->counter_of.count);
    ARRAY_PUSH(&survey->counter_of, id_map_get(&counters->by_name, name_id));
}

static bool take_events(Task *task, void *context, size_t first_row, Block *const *blocks)
{
    (void)task;
    Survey *survey = context;
    for (size_t row = 0; row < blocks[0]->rows; row++)
        id_map_set(&survey->dispatches, block_get(blocks[0], row),
                   survey->dispatch_of ? survey->dispatch_of[first_row + row] : first_row + row);
    return true;
}

static void add_example(RocpdCounters *counters, uint32_t counter, Value id, size_t value_count)
{
    const size_t row = counters->examples.row_count++;
    counter_set_begin_pass(&counters->set);
    for (uint32_t position = 0; position < value_count; position++) {
        counter_set_add(&counters->set, row, id, value_integer(1));
        while (counters->places.count < counters->examples.columns.count)
            ARRAY_PUSH(&counters->places, (Place){counter, position});
    }
    NamedCounter *named = &counters->counters.items[counter];
    if (value_count > named->most_values) *named = (NamedCounter){named->name, value_count, row};
}

static void end_streak(Survey *survey)
{
    CounterSource *source = survey->source;
    const Input *input = survey->counters->set.input;
    if (survey->value_count < survey->streak.length && !source->has_samples) {
        source->has_samples = true;
        notices_add(input->notices, input->path, 0,
                    "counter values that were sampled over time, or belong to no dispatch, are left out");
    }
    if (survey->value_count == 0) return;
    const uint32_t description = id_map_get(&survey->described, survey->id);
    if (description == NO_INDEX) {
        counter_set_add(&survey->counters->set, 0, survey->id, value_missing()); /* for its notice */
        return;
    }
    const uint32_t counter = survey->counter_of.items[description];
    while (source->streaks.count <= counter) ARRAY_PUSH(&source->streaks, NULL);
    Streak **streaks = &source->streaks.items[counter];
    if (!*streaks) *streaks = memory_zeroed(source->base.row_count, sizeof(Streak));
    if ((*streaks)[survey->dispatch].length > 0) return;
    (*streaks)[survey->dispatch] = survey->streak;
    const Value example = value_integer((int64_t)((uint64_t)description << 32 | survey->value_count));
    if (id_map_get(&survey->examples, example) != NO_INDEX) return;
    id_map_set(&survey->examples, example, 0);
    add_example(survey->counters, counter, survey->id, survey->value_count);
}

/* Ids are integers or missing. */
static bool has_id(const Block *ids, size_t row, const Value *id)
{
    return ids->tags[row] == id->tag && (id->tag == VALUE_MISSING || ids->cells[row].integer == id->integer);
}

/* Readings mostly come in the order of the dispatches, which spares the search. */
static uint32_t dispatch_of_event(const Survey *survey)
{
    const IdMap *map = &survey->dispatches;
    const size_t next = survey->dispatch == NO_INDEX ? 0 : (size_t)survey->dispatch + 1;
    const bool is_next = next < map->entries.count && survey->event.tag == VALUE_INTEGER &&
                         map->entries.items[next].id == survey->event.integer;
    return is_next ? map->entries.items[next].index : id_map_get(map, survey->event);
}

static bool take_readings(Task *task, void *context, size_t first_row, Block *const *blocks)
{
    (void)task;
    Survey *survey = context;
    for (size_t row = 0; row < blocks[0]->rows; row++) {
        const bool has_same_event = has_id(blocks[READING_EVENT], row, &survey->event);
        if (!has_same_event || !has_id(blocks[READING_COUNTER], row, &survey->id)) {
            end_streak(survey);
            survey->streak = (Streak){(uint32_t)(first_row + row)};
            survey->value_count = 0;
            survey->event = block_get(blocks[READING_EVENT], row);
            survey->id = block_get(blocks[READING_COUNTER], row);
            if (!has_same_event) survey->dispatch = dispatch_of_event(survey);
        }
        survey->streak.length++;
        survey->value_count +=
            survey->dispatch != NO_INDEX && blocks[READING_SAMPLE]->tags[row] == VALUE_MISSING;
    }
    return true;
}

bool rocpd_counters_read(RocpdCounters *counters, const RocpdProcess *process, const DispatchEvents *events)
{
    Task *task = database_task(process->database);
    CounterSource *source = source_new(sizeof *source, &counter_class, events->dispatch_count);
    ARRAY_PUSH(&counters->processes, source);
    Survey survey = {counters, source, events->dispatch_of, .dispatch = NO_INDEX};
    Table *table = NULL;
    bool done = rocpd_visit(process, &descriptions, take_description, &survey) &&
                rocpd_table(process, &readings, &table);
    if (table) {
        memcpy(source->readings, table->columns.items + READING_SAMPLE, sizeof source->readings);
        source_depend(&source->base, source->readings[0].source);
        done = (!events->events ||
                columns_scan(task, &(Scan){events->events, 1, NULL, true, &survey, take_events})) &&
               columns_scan(task,
                            &(Scan){table->columns.items, READING_VALUE, NULL, true, &survey, take_readings});
        /* Where only the first rows are read, the last streak may be cut. */
        if (done && table->row_count < database_row_limit(process->database)) end_streak(&survey);
    }
    table_release(table);
    counter_set_end_process(&counters->set);
    id_map_done(&survey.dispatches);
    id_map_done(&survey.described);
    id_map_done(&survey.examples);
    free(survey.counter_of.items);
    return done;
}

void rocpd_counters_finish(RocpdCounters *counters)
{
    counter_set_finish(&counters->set);
    for (size_t i = 0; i < counters->places.count; i++) {
        Place *place = &counters->places.items[i];
        const NamedCounter *counter = &counters->counters.items[place->counter];
        const Value value = builder_get(&counters->examples, i, counter->fullest_example);
        if (value_compare(value, value_integer(counter->most_values)) == 0) place->position = TOTAL;
    }
}

void rocpd_counters_add(const RocpdCounters *counters, size_t process, Table *dispatches)
{
    if (counters->places.count == 0) return;
    CounterSource *source = counters->processes.items[process];
    source->places = memory_copy(counters->places.items, counters->places.count, sizeof(Place));
    for (uint32_t i = 0; i < counters->places.count; i++) {
        const char *name = counters->examples.columns.items[i].name;
        if (name) table_add(dispatches, (Column){name, &source->base, i, COLUMN_NUMBER});
    }
}
