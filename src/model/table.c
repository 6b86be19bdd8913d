#include <countertop/model/table.h>

#include <countertop/base/units.h>

enum { HIGHEST_CHANNEL = 999999 };

Table *table_new(size_t row_count)
{
    Table *table = memory_zeroed(1, sizeof *table);
    atomic_init(&table->references, 1);
    table->row_count = row_count;
    return table;
}

Table *table_copy(const Table *table)
{
    Table *copy = table_new(table->row_count);
    for (size_t i = 0; i < table->columns.count; i++) table_add(copy, table->columns.items[i]);
    return copy;
}

Table *table_retain(Table *table)
{
    references_add(&table->references);
    return table;
}

void table_release(Table *table)
{
    if (!table || !references_drop(&table->references)) return;
    for (size_t i = 0; i < table->columns.count; i++) {
        source_release(table->columns.items[i].source);
        source_release(table->columns.items[i].doubt.source);
    }
    for (size_t i = 0; i < table->channel_sets.count; i++) {
        free(table->channel_sets.items[i].name);
        free(table->channel_sets.items[i].channels.items);
    }
    free(table->columns.items);
    free(table->channel_sets.items);
    hash_index_done(&table->columns_by_name);
    hash_index_done(&table->channel_sets_by_name);
    free(table);
}

const Column *table_find(const Table *table, const char *name)
{
    const Span wanted = span_of(name);
    HashProbe probe = hash_probe(&table->columns_by_name, hash_span_ignoring_case(wanted));
    for (uint32_t i = 0; hash_probe_next(&probe, &i);)
        if (table->columns.items[i].name == name || span_is(wanted, table->columns.items[i].name))
            return &table->columns.items[i];
    return NULL;
}

const Column *table_standard(const Table *table, ColumnId id)
{
    return table_find(table, standard_name(id));
}

static ChannelSet *find_channels(const Table *table, Span name)
{
    HashProbe probe = hash_probe(&table->channel_sets_by_name, hash_span_ignoring_case(name));
    for (uint32_t i = 0; hash_probe_next(&probe, &i);)
        if (span_is(name, table->channel_sets.items[i].name)) return &table->channel_sets.items[i];
    return NULL;
}

const ChannelSet *table_find_channels(const Table *table, const char *name)
{
    return find_channels(table, span_of(name));
}

/* Splits "TCC_HIT[3]". False for a name of any other shape. */
static bool split_channel_name(const char *name, Span *counter, uint32_t *number)
{
    const char *bracket = strrchr(name, '[');
    if (!bracket || bracket == name) return false;
    const size_t digits = strspn(bracket + 1, "0123456789");
    if (digits == 0 || strcmp(bracket + 1 + digits, "]") != 0) return false;
    *counter = span_between(name, bracket);
    const unsigned long written = strtoul(bracket + 1, NULL, 10);
    *number = (uint32_t)MIN(written, UINT32_MAX);
    return true;
}

bool table_check_channels(const Table *table, const char *file, Error *error)
{
    for (size_t i = 0; i < table->columns.count; i++) {
        const Column *column = &table->columns.items[i];
        Span counter;
        uint32_t number = 0;
        if (column->type == COLUMN_NUMBER && split_channel_name(column->name, &counter, &number) &&
            number > HIGHEST_CHANNEL)
            return error_input(error, file, 0, "the channel of %.100s is past the limit of %s", column->name,
                               label_count(HIGHEST_CHANNEL).text);
    }
    return true;
}

static void add_channel(Table *table, Span name, Channel channel)
{
    ChannelSet *set = find_channels(table, name);
    if (!set) {
        Text copy = {0};
        text_append(&copy, name);
        hash_index_add(&table->channel_sets_by_name, hash_span_ignoring_case(name),
                       (uint32_t)table->channel_sets.count);
        ARRAY_PUSH(&table->channel_sets, (ChannelSet){.name = copy.bytes});
        set = &table->channel_sets.items[table->channel_sets.count - 1];
    }
    size_t place = set->channels.count;
    while (place > 0 && set->channels.items[place - 1].number > channel.number) place--;
    if (place > 0 && set->channels.items[place - 1].number == channel.number) return; /* as [07] after [7] */
    ARRAY_PUSH(&set->channels, channel);
    Channel *channels = set->channels.items;
    memmove(channels + place + 1, channels + place, (set->channels.count - 1 - place) * sizeof *channels);
    channels[place] = channel;
}

void table_add(Table *table, Column column)
{
    const uint32_t index = (uint32_t)table->columns.count;
    if (!table_find(table, column.name)) {
        hash_index_add(&table->columns_by_name, hash_span_ignoring_case(span_of(column.name)), index);
        Span counter;
        uint32_t number = 0;
        if (column.type == COLUMN_NUMBER && split_channel_name(column.name, &counter, &number) &&
            number <= HIGHEST_CHANNEL)
            add_channel(table, counter, (Channel){number, index});
    }
    source_retain(column.source);
    if (column.doubt.source) source_retain(column.doubt.source);
    ARRAY_PUSH(&table->columns, column);
}

void table_add_alias(Table *table, const char *alias, const char *name)
{
    if (table_find(table, alias)) return;
    Column column = *table_find(table, name);
    column.name = alias;
    column.hidden = true;
    column.searched = false;
    table_add(table, column);
}

size_t table_count_counters(const Table *table)
{
    size_t count = 0;
    for (const Column *column = table->columns.items; column < ARRAY_END(&table->columns); column++)
        count += column->is_counter && !column->hidden;
    for (const ChannelSet *set = table->channel_sets.items; set < ARRAY_END(&table->channel_sets); set++)
        for (size_t i = 1; i < set->channels.count; i++) {
            const Column *column = &table->columns.items[set->channels.items[i].column];
            count -= column->is_counter && !column->hidden;
        }
    return count;
}

bool table_names_kernels(const Table *table)
{
    for (size_t i = 0; i < table->columns.count; i++)
        if (column_names_kernels(&table->columns.items[i])) return true;
    return false;
}

bool table_has_axes(const Table *table)
{
    for (size_t i = 0; i < table->columns.count; i++)
        if (table->columns.items[i].axis != AXIS_NONE) return true;
    return false;
}

void table_list_axis(const Table *table, Axis axis, ColumnArray *columns)
{
    for (size_t i = 0; i < table->columns.count; i++)
        if (table->columns.items[i].axis == axis) ARRAY_PUSH(columns, table->columns.items[i]);
}
