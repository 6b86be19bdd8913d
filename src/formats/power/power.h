/* POWER counter groups and events, as PAPI's `groups` and `events` files give them. */
#pragma once

#include <countertop/io/format.h>

enum { MOST_COUNTERS = 8 };

/* What one counter can count. The strings are interned. */
typedef struct PowerEvent {
    uint32_t counter; /* from 1 */
    uint32_t index;   /* among the events of its counter */
    const char *name;
    const char *codes;       /* separated by commas */
    const char *description; /* may be NULL, like `details` */
    const char *details;
} PowerEvent;

/* Ordered by counter and index. */
typedef ARRAY(PowerEvent) PowerEvents;

/* What a group counts on one counter. */
typedef struct PowerSlot {
    uint32_t index;
    const char *code;
    const PowerEvent *event; /* NULL where it is not known */
} PowerSlot;

typedef enum PowerRegister { MMCR0, MMCR1_HIGH, MMCR1_LOW, MMCRA, REGISTER_COUNT } PowerRegister;

typedef struct PowerGroup {
    uint64_t line;
    uint32_t number;
    const char *name;
    const char *description; /* may be NULL */
    PowerSlot slots[MOST_COUNTERS];
    uint32_t registers[REGISTER_COUNT];
} PowerGroup;

typedef struct PowerGroups {
    ARRAY(PowerGroup) list;
    uint32_t counters;
} PowerGroups;

/* Both fail with the file and line, and leave the array for the caller to free. */
bool power_read_groups(const Input *input, Task *task, PowerGroups *groups);
bool power_read_events(const Input *input, Task *task, PowerEvents *events);
/* Appends the built-in facts, which have no descriptions. */
void power5_list_events(StringPool *strings, PowerEvents *events);

/* `processor` is NULL where it is not known. */
Table *power_groups_table(StringPool *strings, const PowerGroups *groups, const char *processor);
/* A row for each name in `events`, and for each pair of counter and code that the groups leave unnamed. */
Table *power_events_table(StringPool *strings, const PowerGroups *groups, const PowerEvents *events);

/* Fills empty text with the words that a mnemonic's parts stand for; nothing for a name that is none. */
void power_spell_out(Text *words, const char *mnemonic);
