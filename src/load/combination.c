#include "combination.h"

#include <countertop/model/row_set.h>

static bool lists_file(const Profile *profile, const char *path)
{
    for (size_t i = 0; i < profile->files.count; i++)
        if (profile->files.items[i].path == path) return true;
    return false;
}

static void include_member(Profile *whole, const Member *member, StringPool *strings)
{
    const Profile *own = member->profile;
    for (size_t i = 0; i < own->files.count; i++) {
        ProfileFile file = own->files.items[i];
        if (member->shares_files && lists_file(whole, file.path)) continue;
        if (!member->shares_files)
            file.use = strings_printf(strings, "%s%s%s%s%s", member->name, member->host ? " on " : "",
                                      member->host ? member->host : "", file.use ? ": " : "",
                                      file.use ? file.use : "");
        ARRAY_PUSH(&whole->files, file);
    }
    notices_include(whole->notices, own->notices);
    machine_merge(&whole->machine, &own->machine);
    whole->rows_left_out += own->rows_left_out;
    if (own->description != whole->description) whole->description = NULL;
}

/* Measured ceilings never quite agree, so the first member's stand unless the GPUs differ. */
static void keep_common_constants(Profile *whole, const Member *members, size_t count)
{
    const Machine merged = whole->machine;
    const Member *odd = NULL;
    for (const Member *member = members; member < members + count; member++) {
        for (size_t id = 0; id < MOST_CONSTANTS; id++) {
            if (constant_is_measured(&merged.constants[id])) continue;
            const Value own = member->profile->machine.constants[id].value;
            if (own.tag == VALUE_MISSING || value_compare(own, merged.constants[id].value) == 0) continue;
            whole->machine.constants[id] = (Constant){0};
            if (!odd) odd = member;
        }
    }
    if (!odd) return;
    whole->machine.model = NULL;
    for (size_t id = 0; id < MOST_CONSTANTS; id++)
        if (constant_is_measured(&merged.constants[id])) whole->machine.constants[id] = (Constant){0};
    notices_add(whole->notices, odd->profile->path, 0,
                "the GPU of %s differs from the others', so only the constants that all share are used",
                odd->name);
}

Profile *combination_begin(const Member *members, size_t count, StringPool *strings)
{
    const Profile *first = members[0].profile;
    Notices *notices = notices_new(strings);
    Profile *whole = profile_new(first->name, first->path, notices);
    notices_release(notices);
    whole->description = first->description;
    for (size_t i = 0; i < count; i++) include_member(whole, &members[i], strings);
    keep_common_constants(whole, members, count);
    return whole;
}

static bool is_set_by_job(const Column *column)
{
    const Span name = span_of(column->name);
    return span_is(name, standard_name(COLUMN_RANK)) || span_is(name, standard_name(COLUMN_HOST));
}

static void note_other_types(const Profile *whole, const Profile *member, Subject subject, const char *noun)
{
    const Table *own = member->tables[subject];
    for (size_t i = 0; own && i < own->columns.count; i++) {
        const Column *column = &own->columns.items[i];
        const Column *merged =
            column->hidden || column->absent ? NULL : table_find(whole->tables[subject], column->name);
        if (merged && merged->type != column->type && !is_set_by_job(column))
            notices_add(whole->notices, member->path, 0,
                        "%s holds %s here, unlike in the first %s that has it, so its values are missing",
                        column->name, column->type == COLUMN_TEXT ? "text" : "numbers", noun);
    }
}

bool combination_check(const Profile *whole, const Member *members, size_t count, const char *noun,
                       Error *error)
{
    for (Subject subject = 0; subject < SUBJECT_COUNT; subject++) {
        if (!whole->tables[subject]) continue;
        for (size_t i = 0; i < count; i++) note_other_types(whole, members[i].profile, subject, noun);
        /* The timeline has the dispatches and the activities in one table. */
        const Table *dispatches = subject == SUBJECT_ACTIVITIES ? whole->tables[SUBJECT_DISPATCHES] : NULL;
        if (whole->tables[subject]->row_count + (dispatches ? dispatches->row_count : 0) >= NO_ROW)
            return error_input(error, whole->path, 0,
                               "the %ss have more than %s rows together; open fewer of them", noun,
                               label_count(NO_ROW - 1).text);
    }
    return true;
}

bool subject_is_measured(Subject subject)
{
    return subject != SUBJECT_GROUPS && subject != SUBJECT_EVENTS;
}

Subject main_subject(const Profile *profile)
{
    static const Subject preferred[] = {SUBJECT_DISPATCHES, SUBJECT_ACTIVITIES, SUBJECT_SUMMARIES,
                                        SUBJECT_OPERATORS,  SUBJECT_RUNS,       SUBJECT_GROUPS};
    for (size_t i = 0; i < COUNT_OF(preferred); i++)
        if (profile->tables[preferred[i]]) return preferred[i];
    return SUBJECT_EVENTS;
}

bool can_be_combined(const Profile *profile)
{
    return subject_is_measured(main_subject(profile));
}

const Column *table_last_leading(const Table *table, Subject subject)
{
    static const ColumnId ids[SUBJECT_COUNT] = {[SUBJECT_DISPATCHES] = COLUMN_DURATION,
                                                [SUBJECT_ACTIVITIES] = COLUMN_DURATION,
                                                [SUBJECT_SUMMARIES] = COLUMN_STDDEV,
                                                [SUBJECT_OPERATORS] = COLUMN_DISPATCHES,
                                                [SUBJECT_RUNS] = COLUMN_RUN};
    return table_standard(table, ids[subject]);
}

bool column_names_lane_or_run(const Column *column, Subject subject)
{
    if (subject == SUBJECT_ACTIVITIES) return column_is(column, COLUMN_LANE);
    return subject == SUBJECT_RUNS && (column_is(column, COLUMN_RUN) || column_is(column, COLUMN_PARENT_RUN));
}
