/* Kernel names shortened to a width, so that no two become the same. */
#pragma once

#include <countertop/model/engine.h>
#include <countertop/model/profile.h>

typedef struct Abbreviations Abbreviations;

/* `names` are distinct and interned. The return type and parameters are dropped first, then namespaces, and
 * then, behind one ellipsis, what is neither the function's name nor tells it from the others. The forms are
 * interned. */
Abbreviations *abbreviations_new(StringPool *strings, const char *const *names, size_t count, size_t width);
void abbreviations_delete(Abbreviations *abbreviations);

/* An interned name that is not among them comes back as it is. */
const char *abbreviation_of(const Abbreviations *abbreviations, const char *name);
size_t abbreviations_widest(const Abbreviations *abbreviations);

static inline bool subject_has_kernel_names(Subject subject)
{
    return subject == SUBJECT_DISPATCHES || subject == SUBJECT_ACTIVITIES || subject == SUBJECT_SUMMARIES;
}

/* The abbreviations of all the profile's kernels, so that filtering does not change them. The profile owns
 * the result, whose forms are not interned. */
const Abbreviations *profile_abbreviations(Profile *profile, Task *task, size_t width);

/* The name without its return type, template arguments and parameters; interned. */
const char *kernel_family(StringPool *strings, const char *name);
/* The same, but with the template arguments. */
Span kernel_without_signature(Span name);
