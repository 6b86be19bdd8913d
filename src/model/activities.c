#include <countertop/model/activities.h>

#include <countertop/model/sources.h>

static const char *const kind_names[ACTIVITY_KIND_COUNT] = {
    [ACTIVITY_COPY] = "copy",         [ACTIVITY_API] = "api",   [ACTIVITY_RANGE] = "range",
    [ACTIVITY_OPERATOR] = "operator", [ACTIVITY_FILL] = "fill", [ACTIVITY_GRAPH] = "graph"};

const char *activity_kind_name(ActivityKind kind)
{
    return kind_names[kind];
}

ActivityKind activity_kind_named(const char *name)
{
    ActivityKind kind = 0;
    while (kind < ACTIVITY_KIND_COUNT && strcmp(name, kind_names[kind]) != 0) kind++;
    return kind;
}

typedef enum CopyEnd { END_NEITHER, END_SOURCE, END_DESTINATION } CopyEnd;

static const struct {
    const char *name;
    const char *lane;
    CopyEnd gpu;
    const char *spellings[4]; /* one of which is in each profiler's name for it */
} directions[] = {
    {"copy host to device",
     "copy h2d",
     END_DESTINATION,
     {"HOST_TO_DEVICE", "HostToDevice", "HtoD", "Host-to-Device"}},
    {"copy device to host",
     "copy d2h",
     END_SOURCE,
     {"DEVICE_TO_HOST", "DeviceToHost", "DtoH", "Device-to-Host"}},
    {"copy device to device",
     "copy d2d",
     END_SOURCE,
     {"DEVICE_TO_DEVICE", "DeviceToDevice", "DtoD", "Device-to-Device"}},
    {"copy host to host", "copy h2h", END_NEITHER, {"HOST_TO_HOST", "HostToHost", "HtoH", "Host-to-Host"}},
    {"copy peer to peer", "copy p2p", END_SOURCE, {"PEER_TO_PEER", "PeerToPeer", "PtoP", "Peer-to-Peer"}},
};

/* Memory that makes a copy slow: the driver stages pageable memory, and unified memory moves on a fault. */
static const struct {
    const char *name;
    const char *spelling;
} slow_memories[] = {{"pageable", "Pageable"}, {"unified", "Unified"}};

/* COUNT_OF(directions) for a name that gives none. */
static size_t direction_of(Value name)
{
    for (size_t i = 0; name.tag == VALUE_TEXT && i < COUNT_OF(directions); i++) {
        if (strstr(name.text, directions[i].name)) return i;
        for (size_t k = 0; k < COUNT_OF(directions[i].spellings); k++)
            if (strstr(name.text, directions[i].spellings[k])) return i;
    }
    return COUNT_OF(directions);
}

Value copy_gpu(Value name, Value source, Value destination)
{
    const size_t direction = direction_of(name);
    const CopyEnd end = direction < COUNT_OF(directions) ? directions[direction].gpu : END_NEITHER;
    return end == END_SOURCE ? source : end == END_DESTINATION ? destination : value_missing();
}

/* Gives the interned text of a cell from the row's kind and one of its values. */
typedef const char *(*Labeller)(StringPool *strings, const char *kind, Value input);

static const char *label_of_kind(StringPool *strings, const char *kind, Value input)
{
    (void)input;
    return strings_intern_text(strings, kind);
}

static const char *name_of_copy(StringPool *strings, const char *kind, Value name)
{
    const size_t direction = direction_of(name);
    if (direction == COUNT_OF(directions))
        return name.tag == VALUE_TEXT ? name.text : strings_intern_text(strings, kind);
    for (size_t i = 0; i < COUNT_OF(slow_memories); i++)
        if (strstr(name.text, slow_memories[i].spelling) || strstr(name.text, slow_memories[i].name))
            return strings_printf(strings, "%s (%s)", directions[direction].name, slow_memories[i].name);
    return strings_intern_text(strings, directions[direction].name);
}

static const char *lane_of_copy(StringPool *strings, const char *kind, Value name)
{
    const size_t direction = direction_of(name);
    return strings_intern_text(strings, direction < COUNT_OF(directions) ? directions[direction].lane : kind);
}

/* A range that belongs to the whole process has thread 0. */
static const char *lane_of_thread(StringPool *strings, const char *kind, Value thread)
{
    if (!value_is_number(thread) || value_to_real(thread) <= 0) return strings_intern_text(strings, kind);
    return strings_printf(strings, "%s %s", kind, label_number(thread, UNIT_LABEL, EVERY_DIGIT).text);
}

typedef struct Labelling {
    StringPool *strings;
    ActivityKind kind;
    Labeller label;
    bool has_input;        /* the first of the computation's inputs */
    DomainMeaning domains; /* NULL unless the next input is the domain */
} Labelling;

/* A block has few distinct labels, so each is worked out once. */
typedef struct RecentLabel {
    size_t row;
    const char *label; /* NULL while unused */
} RecentLabel;

enum { RECENT_LABELS = 16 };

static inline bool rows_are_alike(Block *const *inputs, size_t count, size_t a, size_t b)
{
    for (size_t i = 0; i < count; i++) {
        const Block *block = inputs[i];
        if (block->tags[a] != block->tags[b] || block->tags[a] == CELL_WIDE ||
            (block->tags[a] != VALUE_MISSING && block->cells[a].integer != block->cells[b].integer))
            return false;
    }
    return true;
}

static const char *label_for(const Labelling *labelling, RecentLabel *recent, Block *const *inputs,
                             size_t count, size_t row)
{
    size_t i = 0;
    for (; i < RECENT_LABELS && recent[i].label; i++)
        if (rows_are_alike(inputs, count, recent[i].row, row)) return recent[i].label;
    const Value input = labelling->has_input ? block_get(inputs[0], row) : value_missing();
    const Value domain = labelling->domains ? block_get(inputs[count - 1], row) : value_missing();
    const ActivityKind kind =
        domain.tag == VALUE_TEXT ? labelling->domains(domain.text).kind : labelling->kind;
    const char *label = labelling->label(labelling->strings, kind_names[kind], input);
    recent[MIN(i, RECENT_LABELS - 1)] = (RecentLabel){row, label};
    return label;
}

static bool fill_labels(Task *task, void *context, size_t first_row, Block *const *inputs, Block *output)
{
    (void)task, (void)first_row;
    const Labelling *labelling = context;
    const size_t count = (size_t)labelling->has_input + (labelling->domains != NULL);
    RecentLabel recent[RECENT_LABELS] = {0};
    const char *label = NULL;
    for (size_t row = 0; row < output->rows; row++) {
        if (row == 0 || !rows_are_alike(inputs, count, row - 1, row))
            label = label_for(labelling, recent, inputs, count, row);
        output->cells[row].text = label;
    }
    memset(output->tags, VALUE_TEXT, output->rows);
    return true;
}

/* `input` may be NULL. */
static void add_labels(Table *table, ColumnId id, const ActivityParts *parts, const Column *input,
                       Labeller label)
{
    const Labelling labelling = {parts->strings, parts->kind, label, input != NULL,
                                 parts->domain ? parts->domains : NULL};
    Column inputs[2];
    size_t count = 0;
    if (input) inputs[count++] = *input;
    if (parts->domain) inputs[count++] = *parts->domain;
    table_add_computed(
        table, standard_column(id),
        &(Computation){inputs, count, fill_labels, memory_copy(&labelling, 1, sizeof labelling), free});
}

static bool fill_inner_calls(Task *task, void *context, size_t first_row, Block *const *inputs, Block *output)
{
    (void)task, (void)first_row;
    const DomainMeaning *domains = context;
    bool is_inner = false;
    for (size_t row = 0; row < output->rows; row++) {
        if (row == 0 || !rows_are_alike(inputs, 1, row - 1, row))
            is_inner = inputs[0]->tags[row] == VALUE_TEXT && (*domains)(inputs[0]->cells[row].text).is_inner;
        if (is_inner) block_set_integer(output, row, 1);
    }
    return true;
}

Table *activities_assemble(const ActivityParts *parts)
{
    static const ColumnId optional[] = {
        COLUMN_PROCESS, COLUMN_THREAD,     COLUMN_CORRELATION, COLUMN_BYTES,       COLUMN_GPU,
        COLUMN_QUEUE,   COLUMN_INNER_CALL, COLUMN_SHAPES,      COLUMN_INPUT_TYPES, COLUMN_ARGUMENTS};
    const Column *const *own = parts->standard;
    const bool copies = parts->kind == ACTIVITY_COPY;
    Table *table = table_new(own[COLUMN_KERNEL]->source->row_count);
    if (copies)
        add_labels(table, COLUMN_KERNEL, parts, own[COLUMN_KERNEL], name_of_copy);
    else
        table_add_standard(table, COLUMN_KERNEL, own[COLUMN_KERNEL]);
    add_labels(table, COLUMN_ACTIVITY, parts, NULL, label_of_kind);
    if (activity_is_gpu_work(parts->kind))
        add_labels(table, COLUMN_LANE, parts, copies ? own[COLUMN_KERNEL] : NULL,
                   copies ? lane_of_copy : label_of_kind);
    else
        add_labels(table, COLUMN_LANE, parts, own[COLUMN_THREAD], lane_of_thread);
    table_add_standard(table, COLUMN_START, own[COLUMN_START]);
    table_add_standard(table, COLUMN_END, own[COLUMN_END]);
    const Timing timing = {own[COLUMN_START], own[COLUMN_END],
                           .when_reversed = "the activity ends before it starts, so its duration is missing",
                           .is_rounded = parts->times_are_rounded};
    table_add_duration(table, &timing, &parts->origin);
    for (size_t i = 0; i < COUNT_OF(optional); i++)
        if (own[optional[i]]) table_add_standard(table, optional[i], own[optional[i]]);
    if (parts->domain)
        table_add_computed(table, standard_column(COLUMN_INNER_CALL),
                           &(Computation){parts->domain, 1, fill_inner_calls,
                                          memory_copy(&parts->domains, 1, sizeof parts->domains), free});
    return table;
}

void activities_append(Table **activities, Table *more)
{
    Table *const parts[] = {*activities, more};
    if (!more) return;
    *activities = parts[0] ? table_concatenate(parts, COUNT_OF(parts)) : table_retain(more);
    table_release(parts[0]);
    table_release(more);
}
