#include "power_tables.h"

#include <countertop/model/sources.h>

static const struct {
    const char *part;
    const char *words;
} abbreviations[] = {
    {"LD", "load"},
    {"ST", "store"},
    {"MISS", "misses"},
    {"REF", "references"},
    {"INST", "instructions"},
    {"CYC", "cycles"},
    {"CMPL", "completed"},
    {"CMPLU", "completion"},
    {"DISP", "dispatched"},
    {"BR", "branch"},
    {"MPRED", "mispredicted"},
    {"PRED", "predicted"},
    {"PREF", "prefetch"},
    {"REQ", "requests"},
    {"MRK", "marked"},
    {"GRP", "group"},
    {"IC", "instruction cache"},
    {"DC", "data cache"},
    {"FIN", "finished"},
    {"THRD", "thread"},
};

static bool is_cache_level(Span part)
{
    return span_is(part, "L1") || span_is(part, "L2") || span_is(part, "L3");
}

static void append_part(Text *words, Span part)
{
    for (size_t i = 0; i < COUNT_OF(abbreviations); i++)
        if (span_is(part, abbreviations[i].part)) part = span_of(abbreviations[i].words);
    if (words->length > 0) text_add_char(words, ' ');
    text_append(words, part);
}

/* Fills empty text with the words that a mnemonic's parts stand for, so that a search for "L1 load miss"
 * finds PM_LD_MISS_L1. A name that is no mnemonic leaves it empty. */
static void spell_out(Text *words, const char *mnemonic)
{
    if (!span_starts_with(span_of(mnemonic), "PM_")) return;
    Span rest = span_of(mnemonic + strlen("PM_"));
    Span previous = span_of("");
    for (Span part; span_next_part(&rest, '_', &part); previous = part) {
        if (is_cache_level(part) && (span_is(previous, "MISS") || span_is(previous, "REF"))) {
            /* People say the level first. */
            text_splice(words, 0, 0, span_of(" "));
            text_splice(words, 0, 0, part);
        } else {
            append_part(words, part);
        }
    }
}

/* Adds a column, and gives its block for the caller to fill. */
static Block *add_column(Table *table, Column column)
{
    Block *block = block_new(table->row_count);
    table_add_block(table, column, block);
    return block;
}

static Block *add_text(Table *table, Column column)
{
    column.type = COLUMN_TEXT;
    return add_column(table, column);
}

static void add_identity(Table *table, const PowerGroups *groups)
{
    Block *numbers = add_column(table, (Column){"group", .unit = UNIT_LABEL});
    Block *names = add_text(table, (Column){"name", .searched = true});
    Block *descriptions = add_text(table, (Column){"description", .searched = true});
    for (size_t row = 0; row < table->row_count; row++) {
        const PowerGroup *group = &groups->list.items[row];
        block_set_integer(numbers, row, group->number);
        block_set(names, row, value_text(group->name));
        block_set(descriptions, row, value_text(group->description));
    }
}

static const char *slot_name(const PowerSlot *slot)
{
    return slot->event ? slot->event->name : slot->code;
}

static const char *slot_code(const PowerSlot *slot)
{
    return slot->code;
}

static const char *slot_description(const PowerSlot *slot)
{
    return slot->event ? slot->event->description : NULL;
}

/* Adds a column for each counter, whose number follows the name of `pattern`. */
static void add_slots(Table *table, StringPool *strings, const PowerGroups *groups, Column pattern,
                      const char *(*text_of)(const PowerSlot *slot))
{
    for (uint32_t i = 0; i < groups->counters; i++) {
        Column column = pattern;
        column.name = strings_printf(strings, "%s%u", pattern.name, i + 1);
        Block *block = add_text(table, column);
        for (size_t row = 0; row < table->row_count; row++)
            block_set(block, row, value_text(text_of(&groups->list.items[row].slots[i])));
    }
}

static void add_spelled_slots(Table *table, StringPool *strings, const PowerGroups *groups)
{
    Text words = {0};
    for (uint32_t i = 0; i < groups->counters; i++) {
        Block *block = add_text(
            table, (Column){strings_printf(strings, "words%u", i + 1), .hidden = true, .searched = true});
        for (size_t row = 0; row < table->row_count; row++) {
            text_clear(&words);
            spell_out(&words, slot_name(&groups->list.items[row].slots[i]));
            block_set(block, row, value_text(strings_intern_present(strings, span_trim(text_span(&words)))));
        }
    }
    text_done(&words);
}

/* A group's events in one cell, each once. */
static void add_event_lists(Table *table, StringPool *strings, const PowerGroups *groups)
{
    Block *block = add_text(table, (Column){standard_name(COLUMN_EVENTS), .hidden = true});
    Text list = {0};
    for (size_t row = 0; row < table->row_count; row++) {
        text_clear(&list);
        for (uint32_t i = 0; i < groups->counters; i++) {
            const char *name = slot_name(&groups->list.items[row].slots[i]);
            if (name && !span_is_among(span_of(name), text_string(&list)))
                text_printf(&list, "%s%s", list.length > 0 ? " " : "", name);
        }
        block_set(block, row, value_text(strings_intern_present(strings, text_span(&list))));
    }
    text_done(&list);
}

static void add_registers(Table *table, StringPool *strings, const PowerGroups *groups)
{
    Block *mmcr0 = add_text(table, (Column){"mmcr0"});
    Block *mmcr1 = add_text(table, (Column){"mmcr1"});
    Block *mmcra = add_text(table, (Column){"mmcra"});
    for (size_t row = 0; row < table->row_count; row++) {
        const uint32_t *words = groups->list.items[row].registers;
        block_set(mmcr0, row, value_text(strings_printf(strings, "0x%08X", words[MMCR0])));
        block_set(mmcr1, row,
                  value_text(strings_printf(strings, "0x%08X%08X", words[MMCR1_HIGH], words[MMCR1_LOW])));
        block_set(mmcra, row, value_text(strings_printf(strings, "0x%08X", words[MMCRA])));
    }
}

Table *power_groups_table(StringPool *strings, const PowerGroups *groups, const char *processor)
{
    Table *table = table_new(groups->list.count);
    add_identity(table, groups);
    add_slots(table, strings, groups, (Column){"pmc", .searched = true}, slot_name);
    add_registers(table, strings, groups);
    add_slots(table, strings, groups, (Column){"code", .hidden = true, .searched = true}, slot_code);
    add_slots(table, strings, groups, (Column){"about", .hidden = true}, slot_description);
    add_spelled_slots(table, strings, groups);
    add_event_lists(table, strings, groups);
    Block *processors = add_text(table, (Column){"processor", .hidden = true});
    for (size_t row = 0; processor && row < table->row_count; row++)
        block_set(processors, row, value_text(strings_intern_text(strings, processor)));
    return table;
}

enum { NO_GROUP = -1 };

/* An event as the list of events has it, or as one group uses it. */
typedef struct Mention {
    PowerEvent event;
    int64_t group;
} Mention;

typedef ARRAY(Mention) Mentions;

static int compare_mentions(const void *left, const void *right)
{
    const Mention *a = left;
    const Mention *b = right;
    if (a->event.name != b->event.name) return compare_naturally(a->event.name, b->event.name);
    if (a->group != b->group) return a->group < b->group ? -1 : 1;
    if (a->event.counter != b->event.counter) return a->event.counter < b->event.counter ? -1 : 1;
    return (a->event.index > b->event.index) - (a->event.index < b->event.index);
}

/* A code means another event on each counter, so the counter is part of a made-up name. */
static PowerEvent unnamed_event(StringPool *strings, uint32_t counter, const PowerSlot *slot)
{
    return (PowerEvent){counter, slot->index, strings_printf(strings, "pmc%u:%s", counter, slot->code),
                        slot->code};
}

/* Sorted, so that those of one name are together. */
static Mentions list_mentions(StringPool *strings, const PowerGroups *groups, const PowerEvents *events)
{
    Mentions mentions = {0};
    ARRAY_RESERVE(&mentions, events->count + groups->list.count * groups->counters);
    for (size_t i = 0; i < events->count; i++) ARRAY_PUSH(&mentions, (Mention){events->items[i], NO_GROUP});
    for (size_t row = 0; row < groups->list.count; row++) {
        const PowerGroup *group = &groups->list.items[row];
        for (uint32_t i = 0; i < groups->counters; i++) {
            const PowerSlot *slot = &group->slots[i];
            const PowerEvent event = slot->event ? *slot->event : unnamed_event(strings, i + 1, slot);
            ARRAY_PUSH(&mentions, (Mention){event, group->number});
        }
    }
    qsort(mentions.items, mentions.count, sizeof *mentions.items, compare_mentions);
    return mentions;
}

/* Each of these lists something of the mentions of one event, with a space before each item. */
typedef void (*Lister)(Text *list, const Mention *mentions, size_t count);

static void list_name(Text *list, const Mention *mentions, size_t count)
{
    if (count > 0) text_add(list, mentions->event.name);
}

static void list_words(Text *list, const Mention *mentions, size_t count)
{
    if (count > 0) spell_out(list, mentions->event.name);
}

static void list_counters(Text *list, const Mention *mentions, size_t count)
{
    bool used[MOST_COUNTERS + 1] = {false};
    for (size_t i = 0; i < count; i++) used[mentions[i].event.counter] = true;
    for (unsigned counter = 1; counter <= MOST_COUNTERS; counter++)
        if (used[counter]) text_printf(list, " %u", counter);
}

static bool has_word(Span words, Span wanted)
{
    for (Span word; span_next_word(&words, &word);)
        if (span_equals(word, wanted)) return true;
    return false;
}

static void list_codes(Text *list, const Mention *mentions, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        Span rest = span_of(mentions[i].event.codes);
        for (Span code; power_take_field(&rest, &code);)
            if (!has_word(text_span(list), code)) text_printf(list, " %.*s", (int)code.length, code.bytes);
    }
}

static void list_groups(Text *list, const Mention *mentions, size_t count)
{
    int64_t last = NO_GROUP;
    for (size_t i = 0; i < count; last = mentions[i++].group)
        if (mentions[i].group != last) text_printf(list, " %u", (uint32_t)mentions[i].group);
}

static void list_description(Text *list, const Mention *mentions, size_t count)
{
    for (size_t i = 0; i < count && list->length == 0; i++)
        if (mentions[i].event.description) text_add(list, mentions[i].event.description);
}

static void list_details(Text *list, const Mention *mentions, size_t count)
{
    for (size_t i = 0; i < count && list->length == 0; i++)
        if (mentions[i].event.details) text_add(list, mentions[i].event.details);
}

/* Where the mentions of the next name start. */
static size_t next_name(const Mentions *mentions, size_t start)
{
    size_t end = start + 1;
    while (end < mentions->count && mentions->items[end].event.name == mentions->items[start].event.name)
        end++;
    return end;
}

static void add_list(Table *table, StringPool *strings, const Mentions *mentions, Column column,
                     Lister lister)
{
    Block *block = add_text(table, column);
    Text list = {0};
    for (size_t row = 0, start = 0; start < mentions->count; row++) {
        const size_t end = next_name(mentions, start);
        text_clear(&list);
        lister(&list, &mentions->items[start], end - start);
        block_set(block, row, value_text(strings_intern_present(strings, span_trim(text_span(&list)))));
        start = end;
    }
    text_done(&list);
}

static bool any_is_described(const PowerEvents *events)
{
    for (size_t i = 0; i < events->count; i++)
        if (events->items[i].description || events->items[i].details) return true;
    return false;
}

Table *power_events_table(StringPool *strings, const PowerGroups *groups, const PowerEvents *events)
{
    const Mentions mentions = list_mentions(strings, groups, events);
    size_t names = 0;
    for (size_t start = 0; start < mentions.count; start = next_name(&mentions, start)) names++;
    Table *table = table_new(names);
    add_list(table, strings, &mentions, (Column){"event", .searched = true}, list_name);
    add_list(table, strings, &mentions, (Column){"counters"}, list_counters);
    add_list(table, strings, &mentions, (Column){"codes", .searched = true}, list_codes);
    add_list(table, strings, &mentions, (Column){"groups"}, list_groups);
    if (any_is_described(events)) {
        add_list(table, strings, &mentions, (Column){"description", .searched = true}, list_description);
        add_list(table, strings, &mentions, (Column){"details", .hidden = true}, list_details);
    }
    add_list(table, strings, &mentions, (Column){"words", .hidden = true, .searched = true}, list_words);
    free(mentions.items);
    return table;
}
