#include <countertop/model/column_kinds.h>

/* As vendors spell events: INSTR_RETIRED_ANY, l2_rqsts.miss, perf::TASK-CLOCK, cpu/event=0x3c/. */
static bool is_spelled_as_event(const char *name)
{
    if (strchr(name, ' ')) return false;
    const bool has_lower_case = strpbrk(name, "abcdefghijklmnopqrstuvwxyz") != NULL;
    return (strchr(name, '_') && (!has_lower_case || strchr(name, '.'))) || strstr(name, "::") ||
           span_ends_with(span_of(name), "/") || span_starts_with(span_of(name), "PM_");
}

static const SchemaEntry *find_entry(const Schema *schema, const char *name)
{
    static const SchemaEntry event = {{.kind = KIND_COUNT, .is_counter = true}, .is_whole = true};
    const SchemaEntry *entry = schema_find(schema, VOCABULARY_CPU, name);
    if (!entry) entry = schema_find(schema, VOCABULARY_TABLE, name);
    return !entry && (preset_meaning(schema, name) || is_spelled_as_event(name)) ? &event : entry;
}

bool column_is_whole(const Schema *schema, const char *name)
{
    const SchemaEntry *entry = find_entry(schema, name);
    return entry && entry->is_whole;
}

void column_classify(const Schema *schema, Column *column, bool is_whole)
{
    if (column->type == COLUMN_TEXT) {
        column->kind = KIND_ATTRIBUTE;
        column->searched = true;
        return;
    }
    const SchemaEntry *entry = find_entry(schema, column->name);
    column->kind = KIND_LEVEL;
    column->meaning = preset_meaning(schema, column->name);
    if (!entry) return;
    schema_apply(entry, column);
    if (is_whole) return;
    if (column->unit == UNIT_LABEL) column->unit = UNIT_NONE;
    if (entry->is_whole && column->kind == KIND_COUNT) column->kind = KIND_LEVEL;
}

void note_negative_counts(Notices *notices, Tally tally)
{
    if (tally.count > 0)
        notices_tally(notices, tally, "%s is negative, which no count can be; it is kept as written",
                      tally.topic);
}
