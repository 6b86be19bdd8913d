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
/* Ready-made by rocprof, and additive although they need not be whole. */
static const char ready_made_totals[] = "fetchsize writesize wavefronts memwrites32b";
static const char hardware_blocks[] =
    "sq sqc tcc tcp ta td tca spi grbm cpc cpf cpg gds gl1c gl2c gl1a gl2a ea sx rdc mc";
static const char words_of_ratios[] = "avr avg mean min max per pct percent rate ratio util utilization";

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

static bool names_a_raw_counter(Span name)
{
    const bool per_channel = span_ends_with(name, "]");
    Span part;
    span_next_part(&name, '[', &part);
    Span words = part;
    span_next_part(&words, '_', &part);
    if (!per_channel && (!words.bytes || !is_among(part, hardware_blocks))) return false;
    while (span_next_part(&words, '_', &part))
        if (is_among(part, words_of_ratios)) return false;
    return true;
}

void rocprof_classify(Column *column, bool looks_counted)
{
    const Span name = span_of(column->name);
    column->kind = KIND_ATTRIBUTE;
    if (column->type == COLUMN_TEXT) return;
    if (looks_counted && names_a_raw_counter(name)) {
        column->kind = KIND_COUNT;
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
        column->kind = is_among(name, ready_made_totals) ? KIND_COUNT : KIND_LEVEL;
    }
}
