/* Parses POWER's counter groups and events, from PAPI's `groups` and `events` files or from the catalog. */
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
/* Appends the events of src/catalog/events/power5.txt, which have no descriptions. */
void power5_list_events(StringPool *strings, PowerEvents *events);

typedef enum PowerFile { POWER_NEITHER, POWER_GROUPS, POWER_EVENTS } PowerFile;

/* Tells the two files apart by their first entry, else by their comments. */
PowerFile power_file_kind(Span head);

/* Takes what precedes the next comma off `rest`, trimmed. */
bool power_take_field(Span *rest, Span *field);
/* Digits alone, in base 10 or 16, that fit 32 bits. */
bool power_parse_number(Span digits, unsigned base, uint32_t *number);
