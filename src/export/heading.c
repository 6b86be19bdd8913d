#include "heading.h"

#include "caption.h"

#include <time.h>

static Text *add_fact(Heading *heading, const char *label)
{
    ARRAY_PUSH(heading, (Fact){label});
    return &heading->items[heading->count - 1].text;
}

static void describe_machine(Text *text, const Profile *profile, const Machine *machine)
{
    static const char *const sizes[][2] = {{"cu_count", "compute units"}, {"clock_mhz", "MHz"}};
    if (machine->model) caption_add_part(text, machine->model);
    if (machine_architecture(machine)) caption_add_part(text, machine_architecture(machine));
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        const Constant *size = machine_find(machine, sizes[i][0]);
        if (!size) continue;
        caption_add_part(text, label_number(size->value, UNIT_NONE, EVERY_DIGIT).text);
        text_printf(text, "%s %s%s", size->doubtful ? DOUBT_MARK : "", sizes[i][1],
                    size->doubtful ? " (in doubt: the known model differs)" : "");
    }
    if (profile->host) caption_add_part(text, profile->host);
}

/* The file gives the writer's own time of day, so no time zone is applied. */
static void describe_time(Text *text, WallTime wall_time)
{
    const time_t seconds = wall_time.start / 1000000000;
    struct tm calendar;
    Label label;
    if (wall_time.start > 0 && gmtime_r(&seconds, &calendar) &&
        strftime(label.text, sizeof label.text, "%Y-%m-%d %H:%M", &calendar) > 0)
        text_add(text, label.text);
}

/* Several files are named by the folder that holds them all, where their paths have one. */
static void describe_files(Text *text, const Profile *profile)
{
    const char *path = profile->path;
    size_t shared = strlen(path);
    for (size_t i = 0; i < profile->files.count; i++)
        while (strncmp(profile->files.items[i].path, path, shared) != 0) shared--;
    while (shared > 0 && path[shared - 1] != '/') shared--;
    if (profile->files.count > 1 && shared > 1)
        text_append(text, (Span){path, shared});
    else
        text_printf(text, "%s%s", path, profile->files.count > 1 ? " and others" : "");
    if (profile->merged) text_printf(text, " (%s)", profile->merged);
}

static void describe_contents(Text *text, const Profile *profile)
{
    for (Subject subject = 0; subject < SUBJECT_COUNT; subject++) {
        const SubjectWords *words = subject_words(subject);
        if (profile_tells_count(profile, subject))
            caption_add_part(text,
                             label_plural(profile->tables[subject]->row_count, words->one, words->many).text);
    }
}

static void describe_selection(Text *text, const Result *result)
{
    const Criteria *criteria = &result->query.criteria;
    if (criteria->patterns.count + criteria->conditions.count == 0) {
        text_add(text, "everything");
        return;
    }
    const Table *table = result->subject < SUBJECT_COUNT ? result->profile->tables[result->subject] : NULL;
    const bool is_of_subject = table && table->row_count == result->available;
    text_printf(text, "%s of %s %s", label_count(result->selected).text, label_count(result->available).text,
                is_of_subject ? subject_words(result->subject)->many : "rows");
    for (size_t i = 0; i < criteria->patterns.count; i++) {
        const char *pattern = criteria->patterns.items[i];
        const bool inverts = pattern[0] == '!';
        text_printf(text, " · name %s /%s/", inverts ? "does not match" : "matches", pattern + inverts);
    }
    for (size_t i = 0; i < criteria->conditions.count; i++)
        caption_add_part(text, criteria->conditions.items[i]);
}

static void describe_baseline(Text *text, const Profile *profile)
{
    if (profile->baseline_kernel) text_printf(text, "the kernel %s in ", profile->baseline_kernel);
    describe_files(text, profile->baseline);
    describe_machine(text, profile->baseline, &profile->baseline->machine);
}

Heading heading_of(const Result *result)
{
    const Profile *profile = result->profile;
    Machine machine = profile->machine;
    Error checked; /* cannot happen: the query has run with these criteria */
    criteria_apply_machine(&result->query.criteria, result->engine, &machine, &(const char *){NULL},
                           &checked);
    Heading heading = {0};
    if (profile->command) text_add(add_fact(&heading, "Program"), profile->command);
    if (profile->description && (!profile->command || strcmp(profile->description, profile->command) != 0))
        text_add(add_fact(&heading, "About"), profile->description);
    Text *hardware = add_fact(&heading, "Machine");
    describe_machine(hardware, profile, &machine);
    if (hardware->length == 0 && profile_has_kernels(profile)) text_add(hardware, "not named in the files");
    describe_time(add_fact(&heading, "Recorded"), profile->wall_time);
    describe_files(add_fact(&heading, "Files"), profile);
    describe_contents(add_fact(&heading, "Contents"), profile);
    describe_selection(add_fact(&heading, "Selection"), result);
    if (profile->baseline) describe_baseline(add_fact(&heading, "Baseline"), profile);
    if (profile->partial) {
        text_add(add_fact(&heading, "Caution"), "the profile was only partly loaded");
        heading.items[heading.count - 1].is_warning = true;
    }
    size_t known = 0;
    for (size_t i = 0; i < heading.count; i++) {
        if (heading.items[i].text.length > 0)
            heading.items[known++] = heading.items[i];
        else
            text_done(&heading.items[i].text);
    }
    heading.count = known;
    return heading;
}

void heading_done(Heading *heading)
{
    for (size_t i = 0; i < heading->count; i++) text_done(&heading->items[i].text);
    free(heading->items);
}
