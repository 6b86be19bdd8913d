/* The steps of a program, and the step of each row. Rows and times are as for links.h. */
#pragma once

#include <countertop/analysis/host/links.h>

typedef struct Step {
    const Recording *recording;
    uint32_t number;  /* from 0 in each recording */
    const char *name; /* of the range, launch or kernel that marks it; NULL for none */
    int64_t start;
    int64_t duration;
} Step;

typedef struct Steps {
    ARRAY(Step) steps;  /* by recording, and then by start */
    uint32_t *by_row;   /* NO_INDEX for a row in no step */
    const char *origin; /* how the first were found, in words that follow "from"; NULL if there are none */
} Steps;

/* `pattern` is the user's, and may be NULL. Without it, steps come from annotations, or else from the
 * launches of a graph, or else from the kernels' repetition. */
Steps *steps_find(LaneOwner owner, const char *pattern, Task *task);
void steps_delete(Steps *steps);
bool steps_check_pattern(const char *pattern, Error *error);
