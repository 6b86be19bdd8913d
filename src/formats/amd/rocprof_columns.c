#include "rocprof_columns.h"

/* Spellings are in lower case without punctuation. The last of a row may be our own export's. */
static const char *const aliases[ROLE_COUNT] = {
    [ROLE_DISPATCH] = "dispatchid index dispatch",
    [ROLE_KERNEL] = "kernelname kernel",
    [ROLE_GPU] = "gpuid agentid gpu",
    [ROLE_QUEUE] = "queueid queue",
    [ROLE_START] = "starttimestamp beginns startns",
    [ROLE_END] = "endtimestamp stoptimestamp endns",
    [ROLE_DURATION] = "durationns",
    [ROLE_ENQUEUED] = "dispatchns",
    [ROLE_COMPLETED] = "completens",
    [ROLE_PROCESS] = "processid pid",
    [ROLE_THREAD] = "threadid tid",
    [ROLE_CORRELATION] = "correlationid",
    [ROLE_LDS] = "ldsperworkgroup ldsblocksize groupsegmentsize lds",
    [ROLE_SCRATCH] = "scratchperworkitem scratchsize privatesegmentsize scr",
    [ROLE_VGPRS] = "archvgpr vgprcount vgpr",
    [ROLE_AGPRS] = "accumvgpr accumvgprcount",
    [ROLE_SGPRS] = "sgprcount sgpr",
    [ROLE_WORKGROUP] = "workgroupsize wgr",
    [ROLE_WORKGROUP_X] = "workgroupsizex",
    [ROLE_WORKGROUP_Y] = "workgroupsizey",
    [ROLE_WORKGROUP_Z] = "workgroupsizez",
    [ROLE_GRID] = "gridsize grd",
    [ROLE_GRID_X] = "gridsizex",
    [ROLE_GRID_Y] = "gridsizey",
    [ROLE_GRID_Z] = "gridsizez",
    [ROLE_COUNTER_NAME] = "countername",
    [ROLE_COUNTER_VALUE] = "countervalue",
};

/* Beside those with a role. */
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

bool rocprof_has_role(Span name, Role role)
{
    return is_among(name, aliases[role]);
}

Role rocprof_role(Span name)
{
    if (span_ends_with(name, "]")) return ROLE_NONE; /* a channel, of which a header may have thousands */
    Role role = 0;
    while (role < ROLE_COUNT && !rocprof_has_role(name, role)) role++;
    return role;
}

/* Joining passes leaves copies such as Wave_Size_3. */
static Span without_copy_number(Span name)
{
    size_t end = name.length;
    while (end > 0 && is_digit(name.bytes[end - 1])) end--;
    return end > 0 && end < name.length && name.bytes[end - 1] == '_' ? (Span){name.bytes, end - 1} : name;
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
    const Role role = rocprof_role(name);
    const Role original = rocprof_role(without_copy_number(name));
    if (role == ROLE_ENQUEUED || role == ROLE_COMPLETED) {
        column->kind = KIND_INSTANT;
        column->unit = UNIT_LABEL;
    } else if (role == ROLE_DURATION) {
        column->kind = KIND_COUNT;
        column->unit = UNIT_NANOSECONDS;
    } else if (original <= ROLE_CORRELATION || is_among(without_copy_number(name), identifiers)) {
        column->unit = UNIT_LABEL;
    } else if (original == ROLE_NONE && !is_among(without_copy_number(name), "wavesize")) {
        if (entry) schema_apply(entry, column);
        if (!entry || entry->is_whole) column->kind = KIND_LEVEL;
    }
}
