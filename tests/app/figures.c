#include "figures.h"

#include "support/support.h"

#include <math.h>

double figure_after(const char *csv, const char *lead, int place)
{
    Span rest = span_of(csv);
    for (Span line; span_next_line(&rest, &line);) {
        if (!span_starts_with(line, lead) || line.bytes[strlen(lead)] != ',') continue;
        const char *cell = line.bytes + strlen(lead) + 1;
        for (int i = 0; i < place; i++) cell += strcspn(cell, ",") + 1;
        return *cell == ',' || *cell == '\n' ? NAN : strtod(cell, NULL);
    }
    fail_msg("no line begins with '%s' in:\n%s", lead, csv);
    return NAN;
}
