#include "commands.h"

#include <countertop/base/number.h>
#include <countertop/base/shell.h>

#include <unistd.h>

#define FOLDER "counters"
#define PERF_FILE "perf.txt"

/* Where a plan's runs are written. */
typedef struct Destination {
    Span folder;
    uint64_t last_pass; /* that the open profile has there */
    bool has_profile;   /* files of the open profile lie there */
} Destination;

/* The loader joins the folders pass_N and pmc_N that lie side by side. The innermost one counts. */
static Destination find_pass_folder(const char *path)
{
    Destination found = {0};
    Span rest = span_of(path);
    for (Span part; span_next_part(&rest, '/', &part) && rest.bytes;) {
        const char *mark = memchr(part.bytes, '_', part.length);
        uint64_t pass = 0;
        if (mark && span_is_among(span_between(part.bytes, mark), "pass pmc") &&
            number_parse_in_base(span_between(mark + 1, part.bytes + part.length), 10, &pass))
            found = (Destination){part.bytes == path ? span_of(".") : span_between(path, part.bytes - 1),
                                  pass, true};
    }
    return found;
}

/* A plan for perf counts all that it needs, and so leaves the open recording alone. */
static Destination find_folder(const Profile *profile, size_t file)
{
    const char *path = profile->files.items[file].path;
    return profile_has_kernels(profile) ? find_pass_folder(path) : (Destination){0};
}

static bool lies_in(const Destination *destination, const Profile *profile, size_t file)
{
    const Destination found = find_folder(profile, file);
    return found.has_profile && span_equals(found.folder, destination->folder);
}

/* A profile that earlier commands wrote, in whole or in part, grows in their folder. */
static Destination destination_of(const Profile *profile)
{
    Destination own = {span_of(FOLDER)};
    for (size_t i = 0; i < profile->files.count; i++) {
        const Destination found = find_folder(profile, i);
        if (own.has_profile ? lies_in(&own, profile, i) && found.last_pass > own.last_pass
                            : found.has_profile)
            own = found;
    }
    return own;
}

static Destination destination_for(const PlannedRun *run)
{
    const Destination own = destination_of(run->profile);
    return own.has_profile ? own : (Destination){span_of(run->unused_folder)};
}

const char *find_unused_folder(StringPool *strings)
{
    const char *folder = FOLDER;
    for (unsigned number = 2; access(folder, F_OK) == 0; number++)
        folder = strings_printf(strings, FOLDER "-%u", number);
    return folder;
}

static bool has_files_elsewhere(const Destination *destination, const Profile *profile)
{
    for (size_t i = 0; i < profile->files.count; i++)
        if (!lies_in(destination, profile, i)) return true;
    return false;
}

bool profile_takes_more_runs(const Profile *profile)
{
    if (profile->is_stack || profile->files.count == 0) return false;
    const Destination destination = destination_of(profile);
    if (!has_files_elsewhere(&destination, profile)) return true;
    for (size_t i = 0; i < profile->files.count; i++)
        if (profile->files.items[i].stamp == 0) return false;
    /* --join would take a job's ranks for passes. */
    return profile->tables[SUBJECT_DISPATCHES] && profile->rank_count == 0;
}

static void add_path(Text *command, Span folder, const char *rest)
{
    Text path = {0};
    if (span_starts_with(folder, "-")) text_add(&path, "./");
    text_append(&path, folder);
    text_add(&path, rest);
    shell_add_word(command, text_string(&path));
    text_done(&path);
}

/* rocprofv3 searches the demangled name, without .kd, with C++'s std::regex. */
void append_kernel_pattern(Text *pattern, const NameArray *kernels)
{
    text_add(pattern, "^(");
    for (size_t i = 0; i < kernels->count; i++) {
        if (i > 0) text_add_char(pattern, '|');
        for (const char *c = kernels->items[i]; *c; c++) {
            if (strchr("^$\\.*+?()[]{}|", *c)) text_add_char(pattern, '\\');
            text_add_char(pattern, *c);
        }
    }
    text_add(pattern, ")$");
}

/* The files keep rocprofv3's own names, which differ between the processes of one program. */
void append_rocprofv3_command(Text *command, const PlannedRun *run)
{
    text_add(command, "rocprofv3 --pmc");
    for (size_t i = 0; i < run->events.count; i++) shell_add_word(command, run->events.items[i]);
    if (run->kernel_pattern) {
        text_add(command, " --kernel-include-regex");
        shell_add_word(command, run->kernel_pattern);
    }
    /* Its CSV adds the channels up. */
    text_printf(command, " --output-format %s -d", run->wants_channels ? "json" : "csv");
    const Destination destination = destination_for(run);
    Text pass = {0};
    text_printf(&pass, "/pass_%llu", (unsigned long long)destination.last_pass + run->index + 1);
    add_path(command, destination.folder, text_string(&pass));
    text_done(&pass);
    text_add(command, " -- " PROGRAM_WORD);
}

/* The name within PMU/NAME/, or all of it. */
static Span bare_name(const char *event)
{
    Span rest = span_of(event);
    Span name = rest;
    if (strchr(event, '/') && span_next_part(&rest, '/', &name)) span_next_part(&rest, '/', &name);
    return name;
}

static Span unit_of(const PlannedRun *run, size_t event)
{
    return span_of(event < run->units.count && run->units.items[event] ? run->units.items[event] : "cpu");
}

bool unit_is_system_wide(const char *unit)
{
    return unit &&
           !span_is_among(span_of(unit), "cpu cpu_core cpu_atom cpu_lowpower software tool tracepoint msr");
}

/* perf measures these itself, and gives 0 for one in a group. */
static bool is_tool_event(const char *event)
{
    return span_is_among(bare_name(event), "duration_time user_time system_time");
}

/* Intel's large cores give these as shares of the slots, and only in a group that `slots` leads. */
static bool needs_slots(const PlannedRun *run, size_t event)
{
    return !span_is(unit_of(run, event), "cpu_atom") &&
           span_is_among(
               bare_name(run->events.items[event]),
               "topdown-retiring topdown-bad-spec topdown-fe-bound topdown-be-bound topdown-heavy-ops "
               "topdown-br-mispredict topdown-fetch-lat topdown-mem-bound");
}

static bool is_slots(const char *event)
{
    return span_is_among(bare_name(event), "slots topdown.slots");
}

/* The events of a group are counted at the same times. They must be of one PMU, and fit its counters. */
static bool share_group(const PlannedRun *run, size_t a, size_t b)
{
    const char *const *events = run->events.items;
    if (is_tool_event(events[a]) || is_tool_event(events[b]) ||
        !span_equals(unit_of(run, a), unit_of(run, b)))
        return false;
    return !run->is_overfull ||
           ((needs_slots(run, a) || is_slots(events[a])) && (needs_slots(run, b) || is_slots(events[b])));
}

static void add_to_list(Text *list, Span event)
{
    if (list->length > 0) text_add_char(list, ',');
    text_append(list, event);
}

/* Appends the event `first` with the later ones of its group, and marks them as listed. */
static void add_group(Text *list, const PlannedRun *run, size_t first, bool *is_listed)
{
    Text group = {0};
    const char *leader = NULL;
    const char *follower = NULL;
    size_t count = 0;
    for (size_t i = first; i < run->events.count; i++) {
        if (i > first && !share_group(run, first, i)) continue;
        is_listed[i] = true;
        count++;
        if (needs_slots(run, i)) follower = run->events.items[i];
        if (!leader && is_slots(run->events.items[i]))
            leader = run->events.items[i];
        else
            add_to_list(&group, span_of(run->events.items[i]));
    }
    Text slots = {0};
    if (leader) {
        text_add(&slots, leader);
    } else if (follower) {
        const Span name = bare_name(follower);
        text_printf(&slots, "%.*sslots%s", (int)(name.bytes - follower), follower,
                    name.bytes > follower ? "/" : "");
        count++;
    }
    if (list->length > 0) text_add_char(list, ',');
    text_printf(list, count > 1 ? "{%s%s%s}" : "%s%s%s", text_string(&slots),
                slots.length > 0 && group.length > 0 ? "," : "", text_string(&group));
    text_done(&slots);
    text_done(&group);
}

void append_perf_command(Text *command, const PlannedRun *run)
{
    Text list = {0};
    bool *is_listed = memory_zeroed(run->events.count, sizeof *is_listed);
    for (size_t i = 0; i < run->events.count; i++)
        if (!is_listed[i]) add_group(&list, run, i, is_listed);
    free(is_listed);
    const Span folder = destination_for(run).folder;
    text_add(command, "mkdir -p");
    add_path(command, folder, "");
    bool is_system_wide = false;
    for (size_t i = 0; i < run->units.count; i++) is_system_wide |= unit_is_system_wide(run->units.items[i]);
    text_add(command, is_system_wide ? " && perf stat -a -e" : " && perf stat -e");
    shell_add_word(command, text_string(&list));
    text_add(command, " --append -o");
    add_path(command, folder, "/" PERF_FILE);
    text_add(command, " -- " PROGRAM_WORD);
    text_done(&list);
}

void append_power_command(Text *command, const PlannedRun *run, uint32_t group)
{
    (void)run;
    text_printf(command, "hpmcount -g %u " PROGRAM_WORD, group);
}

void append_opening_command(Text *command, const PlannedRun *run)
{
    const Destination destination = destination_for(run);
    text_add(command, "countertop");
    if (run->profile->listed_metrics && run->profile->list_path) {
        text_add(command, " --events");
        add_path(command, span_of(run->profile->list_path), "");
    }
    if (run->adds_to_profile && has_files_elsewhere(&destination, run->profile)) {
        text_add(command, " --join .");
        for (size_t i = 0; i < run->profile->files.count; i++)
            if (!lies_in(&destination, run->profile, i))
                add_path(command, span_of(run->profile->files.items[i].path), "");
    }
    add_path(command, destination.folder, "");
}
