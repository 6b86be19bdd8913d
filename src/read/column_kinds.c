#include "column_kinds.h"

#include "event_names.h"
#include "mummi.h"

#include <countertop/model/preset_meanings.h>

/* Whole names. */
static const char identifiers[] = "run rank thread threads tid pid id index cpu core socket node nodes die "
                                  "depth measurement processors ranks "
                                  "procs nprocs nthreads np n size iteration step repeat trial";
static const char fractional_counts[] = "runtime_s user_s sys_s energy_j task-clock cpu-clock";
/* Words within a name. */
static const char words_of_levels[] =
    "per rate ratio percent pct avg average mean median min max stddev share ipc cpi mpki temp power";
static const char words_of_counts[] =
    "cycles instructions branches misses hits loads stores references accesses faults switches migrations "
    "count calls flops unplaced nsec";

static bool has_word(const char *name, const char *list)
{
    for (const char *start = name; *start;) {
        const char *end = start;
        while (is_word(*end) && *end != '_') end++;
        if (span_is_among(span_between(start, end), list)) return true;
        start = end + (*end != '\0');
    }
    return false;
}

/* As vendors spell events: INSTR_RETIRED_ANY, l2_rqsts.miss, perf::TASK-CLOCK, cpu/event=0x3c/. */
static bool is_spelled_as_event(const char *name)
{
    if (strchr(name, ' ')) return false;
    const bool has_lower_case = strpbrk(name, "abcdefghijklmnopqrstuvwxyz") != NULL;
    return (strchr(name, '_') && (!has_lower_case || strchr(name, '.'))) || strstr(name, "::") ||
           span_ends_with(span_of(name), "/") || span_starts_with(span_of(name), "PM_");
}

static bool names_a_count(const char *name, bool looks_counted)
{
    if (span_ends_with(span_of(name), "/s") || strchr(name, '%')) return false;
    if (span_starts_with(span_of(name), "power/energy-") || span_starts_with(span_of(name), "PWR_"))
        return true;
    if (span_is_among((Span){name, strcspn(name, ":")}, fractional_counts)) return true;
    return looks_counted && !has_word(name, words_of_levels) &&
           (preset_meaning(name) || has_word(name, words_of_counts) || is_spelled_as_event(name));
}

bool column_is_whole(const char *name)
{
    return has_word(name, "ns timestamp beginns endns durationns totaldurationns") ||
           (names_a_count(name, true) && !names_a_count(name, false));
}

void column_classify(Column *column, bool looks_counted)
{
    const Span name = span_of(column->name);
    const Column *of_mummi = mummi_find_column(column->name);
    column->kind = KIND_ATTRIBUTE;
    if (column->type == COLUMN_TEXT) {
        column->searched = true;
    } else if (of_mummi) {
        column->kind = of_mummi->kind;
        column->unit = of_mummi->unit;
        column->meaning = of_mummi->meaning;
    } else if (span_is_among(name, identifiers) || span_ends_with(name, "_id")) {
        column->unit = looks_counted ? UNIT_LABEL : UNIT_NONE;
    } else if (span_ends_with(name, COUNTED_SUFFIX) || span_ends_with(name, "@stddev")) {
        column->kind = KIND_LEVEL;
        column->unit = UNIT_PERCENT;
    } else {
        column->kind = names_a_count(column->name, looks_counted) ? KIND_COUNT : KIND_LEVEL;
        column->meaning = preset_meaning(column->name);
    }
}

void note_negative_counts(Notices *notices, Tally tally)
{
    if (tally.count > 0)
        notices_tally(notices, tally, "%s is negative, which no count can be; it is kept as written",
                      tally.topic);
}
