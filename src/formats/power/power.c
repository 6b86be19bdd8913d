/* The POWER formats. A groups file has only indices and codes, so its events get their names from an events
 * file or from the built-in POWER5 events, whichever agrees with it. */
#include "power_tables.h"

#include <countertop/io/format.h>
#include <countertop/model/power5.h>

#include <sys/stat.h>

/* A list of events may disagree with one slot in this many. PAPI's own POWER4 files disagree in 1 of 504,
 * while even POWER5 and POWER5+ disagree in two of three. */
enum { SLOTS_PER_MISMATCH = 50 };

static int compare_places(const void *left, const void *right)
{
    const PowerEvent *a = left;
    const PowerEvent *b = right;
    if (a->counter != b->counter) return a->counter < b->counter ? -1 : 1;
    return (a->index > b->index) - (a->index < b->index);
}

static bool has_code(const PowerEvent *event, const char *code)
{
    uint32_t wanted = 0;
    uint32_t offered = 0;
    if (!power_parse_number(span_of(code), 16, &wanted)) return false;
    Span rest = span_of(event->codes);
    for (Span field; power_take_field(&rest, &field);)
        if (power_parse_number(field, 16, &offered) && offered == wanted) return true;
    return false;
}

/* The event at the slot's index, but only if it has the slot's code too. */
static const PowerEvent *find_event(const PowerEvents *events, uint32_t counter, const PowerSlot *slot)
{
    if (events->count == 0) return NULL;
    const PowerEvent place = {counter, slot->index};
    const PowerEvent *event = bsearch(&place, events->items, events->count, sizeof place, compare_places);
    return event && has_code(event, slot->code) ? event : NULL;
}

typedef struct Agreement {
    size_t slots;
    size_t mismatches;
    const PowerGroup *group; /* of the first mismatch, like `counter` */
    uint32_t counter;
} Agreement;

/* Points every slot at its event in `events`, or at none. */
static Agreement name_slots(PowerGroups *groups, const PowerEvents *events)
{
    Agreement agreement = {.slots = groups->list.count * groups->counters};
    for (size_t row = 0; row < groups->list.count; row++) {
        PowerGroup *group = &groups->list.items[row];
        for (uint32_t i = 0; i < groups->counters; i++) {
            group->slots[i].event = find_event(events, i + 1, &group->slots[i]);
            if (group->slots[i].event || agreement.mismatches++ > 0) continue;
            agreement.group = group;
            agreement.counter = i + 1;
        }
    }
    return agreement;
}

static bool agrees(Agreement agreement)
{
    return agreement.mismatches * SLOTS_PER_MISMATCH <= agreement.slots;
}

/* Names the slots, and tells of any that stay unnamed. `origin` says where the events came from. */
static void adopt_events(const Input *input, PowerGroups *groups, const PowerEvents *events,
                         const char *origin)
{
    const Agreement agreement = name_slots(groups, events);
    if (!agreement.group || events->count == 0) return;
    const PowerSlot *slot = &agreement.group->slots[agreement.counter - 1];
    notices_tally(
        input->notices, (Tally){input->path, "mismatch", 0, agreement.mismatches, agreement.group->line},
        "group %u gives counter %u index %u and code %s, which are not one event in %s, so the code is "
        "shown without a name",
        agreement.group->number, agreement.counter, slot->index, slot->code, origin);
}

static bool read_events_file(const Input *groups_input, Task *task, const char *path, PowerEvents *events)
{
    Input input = {.engine = groups_input->engine};
    const bool done = input_open_bytes(&input, task, path) && input_read_head(&input, task, HEAD_BYTES) &&
                      power_read_events(&input, task, events);
    input_close(&input);
    return done;
}

/* NULL if there is no such file. */
static const char *events_beside(const Input *input)
{
    struct stat status;
    if (stat(input->path, &status) != 0) return NULL; /* standard input lies beside nothing */
    const char *slash = strrchr(input->path, '/');
    const int folder_length = slash ? (int)(slash + 1 - input->path) : 0;
    const char *path = strings_printf(input->engine->strings, "%.*sevents", folder_length, input->path);
    if (strcmp(path, input->path) == 0) return NULL;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode) ? path : NULL;
}

/* NULL unless the user named an events file of PAPI's. */
static const char *named_events(const Input *input)
{
    return input->options->event_list ? NULL : input->options->events_path;
}

/* Leaves `events` empty unless the file agrees with the groups. Only a file that the user named can fail. */
static bool try_events_file(const Input *input, Task *task, const char *path, PowerGroups *groups,
                            PowerEvents *events)
{
    if (!read_events_file(input, task, path, events)) {
        if (named_events(input) || task->error.kind != ERROR_INPUT) return false;
        notices_add(input->notices, input->path, 0, "the events file beside it is not used: %s",
                    task->error.message);
        task->error = (Error){0};
        events->count = 0;
        return true;
    }
    const Agreement agreement = name_slots(groups, events);
    if (agrees(agreement)) return true;
    notices_add(
        input->notices, input->path, agreement.group->line,
        "%s is not used: it disagrees with %s of the groups' %s event indices and codes, so it may be "
        "another processor's",
        path, label_count(agreement.mismatches).text, label_count(agreement.slots).text);
    events->count = 0;
    return true;
}

/* Only for POWER5: the others, POWER5+ too, do not simply copy a code's selector into MMCR1. */
static void check_selectors(const Input *input, const PowerGroup *group)
{
    for (unsigned counter = 1; counter <= POWER5_SELECTORS; counter++) {
        const char *digits = group->slots[counter - 1].code;
        uint32_t code = 0;
        if (!power_parse_number(span_of(digits), 16, &code)) continue;
        const unsigned wanted = bit_field(code, 0, POWER5_SELECTOR_BITS);
        const unsigned set =
            bit_field(group->registers[MMCR1_LOW], POWER5_SELECTOR_SHIFT(counter), POWER5_SELECTOR_BITS);
        if (set != wanted)
            notices_add(
                input->notices, input->path, group->line,
                "group %u sets the selector of counter %u to 0x%02X in MMCR1, but its code %s needs 0x%02X",
                group->number, counter, set, digits, wanted);
    }
}

static void publish(const Input *input, const PowerGroups *groups, const PowerEvents *events, bool is_power5)
{
    StringPool *strings = input->engine->strings;
    Profile *profile = profile_new(input->name, input->path, input->notices);
    profile->description = strings_printf(strings, "%s · %s", is_power5 ? "POWER5" : "POWER family",
                                          label_plural(groups->counters, "counter", "counters").text);
    profile->tables[SUBJECT_GROUPS] = power_groups_table(strings, groups, is_power5 ? "POWER5" : NULL);
    profile->tables[SUBJECT_EVENTS] = power_events_table(strings, groups, events);
    input->publish(input, profile);
}

static bool name_and_publish(const Input *input, Task *task, PowerGroups *groups)
{
    PowerEvents built_in = {0};
    power5_list_events(input->engine->strings, &built_in);
    const bool is_power5 = groups->counters == POWER5_COUNTERS && agrees(name_slots(groups, &built_in));
    if (!is_power5) built_in.count = 0;
    for (size_t i = 0; is_power5 && i < groups->list.count; i++)
        check_selectors(input, &groups->list.items[i]);

    PowerEvents from_file = {0};
    const char *path = named_events(input) ? named_events(input) : events_beside(input);
    const bool done = !path || try_events_file(input, task, path, groups, &from_file);
    if (done) {
        const bool uses_file = from_file.count > 0;
        const PowerEvents *events = uses_file ? &from_file : &built_in;
        adopt_events(input, groups, events, uses_file ? path : "POWER5");
        publish(input, groups, events, is_power5);
    }
    free(from_file.items);
    free(built_in.items);
    return done;
}

static bool read_groups(const Input *input, Task *task)
{
    PowerGroups groups = {0};
    const bool done = power_read_groups(input, task, &groups) && name_and_publish(input, task, &groups);
    free(groups.list.items);
    return done;
}

static bool recognises_groups(const Input *input)
{
    return power_file_kind(input->head) == POWER_GROUPS;
}

static bool recognises_events(const Input *input)
{
    return power_file_kind(input->head) == POWER_EVENTS;
}

const Format power_groups_format = {"POWER groups", recognises_groups, read_groups, .is_previewed = true};

const Format power_events_format = {"POWER events", recognises_events,
                                    .when_alone = "open the groups file, and name this one with --events"};
