#include "rocprof_columns.h"

/* Spellings are in lower case without punctuation. The last of a row may be our own export's. */
static const char *const aliases[STANDARD_COLUMN_COUNT] = {
    [COLUMN_DISPATCH] = "dispatchid index dispatch",
    [COLUMN_KERNEL] = "kernelname kernel",
    [COLUMN_GPU] = "gpuid agentid gpu",
    [COLUMN_QUEUE] = "queueid queue",
    [COLUMN_START] = "starttimestamp beginns startns",
    [COLUMN_END] = "endtimestamp stoptimestamp endns",
    [COLUMN_DURATION] = "durationns",
    [COLUMN_ENQUEUED] = "dispatchns",
    [COLUMN_COMPLETED] = "completens",
    [COLUMN_PROCESS] = "processid pid",
    [COLUMN_THREAD] = "threadid tid",
    [COLUMN_CORRELATION] = "correlationid",
    [COLUMN_LDS] = "ldsperworkgroup ldsblocksize groupsegmentsize lds",
    [COLUMN_SCRATCH] = "scratchperworkitem scratchsize privatesegmentsize scr",
    [COLUMN_VGPRS] = "archvgpr vgprcount vgpr",
    [COLUMN_AGPRS] = "accumvgpr accumvgprcount",
    [COLUMN_SGPRS] = "sgprcount sgpr",
    [COLUMN_WORKGROUP] = "workgroupsize wgr",
    [COLUMN_WORKGROUP_X] = "workgroupsizex",
    [COLUMN_WORKGROUP_Y] = "workgroupsizey",
    [COLUMN_WORKGROUP_Z] = "workgroupsizez",
    [COLUMN_GRID] = "gridsize grd",
    [COLUMN_GRID_X] = "gridsizex",
    [COLUMN_GRID_Y] = "gridsizey",
    [COLUMN_GRID_Z] = "gridsizez",
    [COLUMN_COUNTER_NAME] = "countername",
    [COLUMN_COUNTER_VALUE] = "countervalue",
};

/* The ids that are no standard columns. */
static const char identifiers[] = "streamid kernelid queueindex xccindex guid fbar sig obj";

static bool is_punctuation(char c)
{
    return c == '_' || c == '-' || c == ' ';
}

static bool same_letters(Span name, Span spelling)
{
    size_t matched = 0;
    for (size_t i = 0; i < name.length; i++) {
        if (is_punctuation(name.bytes[i])) continue;
        if (matched == spelling.length || to_lower(name.bytes[i]) != spelling.bytes[matched++]) return false;
    }
    return matched == spelling.length;
}

static bool is_among(Span name, const char *spellings)
{
    while (name.length > 0 && is_punctuation(name.bytes[0])) name = span_after(name, 1);
    if (name.length == 0) return false;
    const char first = to_lower(name.bytes[0]);
    for (const char *word = spellings, *end = word; *end; word = end + 1) {
        end = strchrnul(word, ' ');
        if (*word == first && same_letters(name, span_between(word, end))) return true;
    }
    return false;
}

bool rocprof_name_means(Span name, ColumnId id)
{
    return aliases[id] && is_among(name, aliases[id]);
}

ColumnId rocprof_column_id(Span name)
{
    if (span_ends_with(name, "]")) return COLUMN_NONE; /* a channel, of which a header may have thousands */
    ColumnId id = 0;
    while (id < STANDARD_COLUMN_COUNT && !rocprof_name_means(name, id)) id++;
    return id;
}

Domain rocprof_domain(const char *name)
{
    return (Domain){span_contains(span_of(name), RANGE_DOMAIN) ? ACTIVITY_RANGE : ACTIVITY_API,
                    span_contains(span_of(name), "HSA_")};
}

/* Joining passes leaves copies such as Wave_Size_3. */
static Span without_copy_number(Span name)
{
    size_t end = name.length;
    while (end > 0 && is_digit(name.bytes[end - 1])) end--;
    return end > 0 && end < name.length && name.bytes[end - 1] == '_' ? (Span){name.bytes, end - 1} : name;
}

static bool is_id_or_time(ColumnId id)
{
    return id == COLUMN_KERNEL || id == COLUMN_DURATION ||
           (id != COLUMN_NONE && standard_column(id).unit == UNIT_LABEL);
}

void rocprof_classify(const Schema *schema, Column *column, bool is_whole)
{
    /* Only counters are written for each instance of a block, as NAME[n]. */
    static const SchemaEntry channel = {{.kind = KIND_COUNT, .is_counter = true}, .is_whole = true};
    const Span name = span_of(column->name);
    column->kind = KIND_ATTRIBUTE;
    if (column->type == COLUMN_TEXT) return;
    const SchemaEntry *entry = schema_find(schema, VOCABULARY_AMD, column->name);
    if (!entry && span_ends_with(name, "]")) entry = &channel;
    if (entry && entry->column.is_counter && (is_whole || !entry->is_whole)) {
        schema_apply(entry, column);
        return;
    }
    const ColumnId id = rocprof_column_id(name);
    const ColumnId original = rocprof_column_id(without_copy_number(name));
    if (id == COLUMN_ENQUEUED || id == COLUMN_COMPLETED) {
        column->kind = KIND_INSTANT;
        column->unit = UNIT_LABEL;
    } else if (id == COLUMN_DURATION) {
        column->kind = KIND_COUNT;
        column->unit = UNIT_NANOSECONDS;
    } else if (is_id_or_time(original) || is_among(without_copy_number(name), identifiers)) {
        column->unit = UNIT_LABEL;
    } else if (original == COLUMN_NONE && !is_among(without_copy_number(name), "wavesize")) {
        if (entry) schema_apply(entry, column);
        if (!entry || entry->is_whole) column->kind = KIND_LEVEL;
    }
}

static bool is_accumulator(const Column *column)
{
    return span_starts_with(span_of(column->name), "SQ_ACCUM_PREV_HIRES");
}

/* Only the SQ block's own levels can be accumulated. */
static bool is_level(const Column *column)
{
    const Span name = span_of(column->name);
    return span_starts_with(name, "SQ") && span_contains(name, "_LEVEL") && !span_ends_with(name, "_ACCUM");
}

/* SQ_ACCUM_PREV_HIRES sums whichever counter preceded it in the pass, so it gets the name that newer files
 * give it. Some writers sort their counters, so its place only decides among several levels. */
static void name_accumulators(DispatchParts *parts)
{
    const size_t count = parts->others.count;
    size_t last_level = 0;
    size_t levels = 0;
    size_t accumulators = 0;
    for (size_t i = 0; i < count; i++) {
        if (is_level(&parts->others.items[i])) last_level = i;
        levels += is_level(&parts->others.items[i]);
        accumulators += is_accumulator(&parts->others.items[i]);
    }
    for (size_t i = 0; accumulators > 0 && i < count; i++) {
        Column *columns = parts->others.items;
        if (!is_accumulator(&columns[i])) continue;
        Column alias = columns[i];
        columns[i].differs_by_pass = true;
        const Column *summed = levels == 1 && accumulators == 1 ? &columns[last_level]
                               : i > 0                          ? &columns[i - 1]
                                                                : NULL;
        if (!summed || !is_level(summed)) continue;
        alias.name = strings_printf(parts->strings, "%s_ACCUM", summed->name);
        alias.hidden = alias.shows_in_join = true;
        ARRAY_PUSH(&parts->others, alias);
    }
}

/* rocprofv3's newer CSV gives the memory that a kernel was compiled with. The sizes of the segments are the
 * launch's, so they include dynamic LDS and stack, and win wherever a joined file has them. */
static void prefer_launch_sizes(const DispatchParts *parts)
{
    for (size_t i = 0; i < parts->others.count; i++) {
        Column *column = &parts->others.items[i];
        if (span_is(span_of(column->name), "Group_Segment_Size"))
            column->overrides = standard_name(COLUMN_LDS);
        if (span_is(span_of(column->name), "Private_Segment_Size"))
            column->overrides = standard_name(COLUMN_SCRATCH);
    }
}

Table *rocprof_assemble(DispatchParts *parts)
{
    name_accumulators(parts);
    prefer_launch_sizes(parts);
    return dispatches_assemble(parts);
}
