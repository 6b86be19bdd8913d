/* A query together with what it is asked of. This is all that an analysis needs to know of its caller. */
#pragma once

#include <countertop/model/engine.h>
#include <countertop/model/profile.h>
#include <countertop/query/query.h>

/* It borrows its members. */
typedef struct QueryContext {
    const Engine *engine;
    Profile *profile;
    const Query *query;
    Subject subject; /* which of the profile's tables the query's criteria choose rows from */
} QueryContext;

/* A list of subjects in order of preference, which ends with SUBJECT_COUNT. */
#define SUBJECTS(...) ((const Subject[]){__VA_ARGS__, SUBJECT_COUNT})

/* `usual`, unless the profile lacks that table and has one of the `fallbacks`, which may be NULL. */
static inline Subject first_subject(const Profile *profile, Subject usual, const Subject *fallbacks)
{
    for (; fallbacks && *fallbacks != SUBJECT_COUNT && !profile->tables[usual]; fallbacks++)
        if (profile->tables[*fallbacks]) return *fallbacks;
    return usual;
}

/* Whether a metric or rule that is declared for some hardware is for other hardware than the query's rows. */
static inline bool context_excludes(const QueryContext *context, unsigned hardware)
{
    return hardware_differs(hardware, context->subject == SUBJECT_RUNS ? HARDWARE_CPU
                                                                       : context->profile->machine.hardware);
}
