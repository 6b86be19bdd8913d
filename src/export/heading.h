/* What ran on which machine, and what was selected: the heading that the report and Markdown share. */
#pragma once

#include <countertop/view/result.h>

typedef struct Fact {
    const char *label;
    Text text;
    bool is_warning;
} Fact;

typedef ARRAY(Fact) Heading;

/* Has only the facts that are known. The profile's name and the command are left to the caller. */
Heading heading_of(const Result *result);
void heading_done(Heading *heading);
