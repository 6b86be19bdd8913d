#include "ncu_advice.h"

#include <countertop/model/schema.h>

/* The text does not name ncu's rules, so advice is known by its section. Each row has the name that it gets
 * here, and how the section's title and identifier start. The first that fits holds. */
static const char *const topics[][3] = {
    {"ncu-roofline", "GPU Speed Of Light Roofline", "SpeedOfLight_"},
    {"ncu-roofline", "GPU Speed Of Light Hierarchical", "SpeedOfLight_"},
    {"ncu-bottleneck", "GPU Speed Of Light", "SpeedOfLight"},
    {"ncu-pipelines", "Compute Workload Analysis", "ComputeWorkloadAnalysis"},
    {"ncu-memory", "Memory Workload Analysis", "MemoryWorkloadAnalysis"},
    {"ncu-scheduler", "Scheduler Statistics", "SchedulerStats"},
    {"ncu-stalls", "Warp State Statistics", "WarpStateStats"},
    {"ncu-instructions", "Instruction Statistics", "InstructionStats"},
    {"ncu-launch", "Launch Statistics", "LaunchStats"},
    {"ncu-occupancy", "Occupancy", "Occupancy"},
    {"ncu-imbalance", "GPU and Memory Workload Distribution", "WorkloadDistribution"},
    {"ncu-source", "Source Counters", "SourceCounters"},
};

/* A topic's columns, in their order. */
enum { TEXT, SAVING, LOCAL_GAIN };

static const char *topic_of(Span section)
{
    for (size_t i = 0; i < COUNT_OF(topics); i++)
        if (span_starts_with(section, topics[i][1]) || span_starts_with(section, topics[i][2]))
            return topics[i][0];
    return "ncu-other";
}

static size_t columns_for(NvidiaRows *rows, const char *topic)
{
    StringPool *strings = rows->input->engine->strings;
    const char *name = strings_intern_text(strings, topic);
    for (size_t i = rows->columns.count; i-- > 0;)
        if (rows->columns.items[i].adviser && rows->columns.items[i].name == name) return i;
    const size_t first =
        nvidia_rows_add_column(rows, (Column){name, .type = COLUMN_TEXT, .hidden = true, .adviser = "ncu",
                                              .meaning = "what ncu's rules say about the launch"});
    nvidia_rows_add_column(rows,
                           (Column){strings_printf(strings, "%s" SAVING_SUFFIX, name), .kind = KIND_LEVEL,
                                    .unit = UNIT_PERCENT, .hidden = true, .is_annotation = true,
                                    .meaning = "ncu's estimate of the share of the time that a fix saves"});
    nvidia_rows_add_column(
        rows, (Column){strings_printf(strings, "%s" LOCAL_GAIN_SUFFIX, name), .kind = KIND_LEVEL,
                       .unit = UNIT_PERCENT, .hidden = true, .is_annotation = true,
                       .meaning = "ncu's estimate of how much better the hardware could be used"});
    return first;
}

/* A rule also reports that it failed, or lacked a metric, which says nothing about the kernel. */
static bool is_about_kernel(const NcuAdvice *advice)
{
    return advice->text.length > 0 && !span_is(advice->type, "ERR") &&
           !span_contains(advice->text, "could not be found");
}

/* It is at most 100, so any mark in it is a decimal one. */
static Value percent_of(Span cell)
{
    Value value;
    return number_parse(cell, span_contains(cell, ",") ? DECIMAL_COMMA : DECIMAL_POINT, &value) &&
                   value_is_number(value) && value_to_real(value) >= 0 && value_to_real(value) <= 100
               ? value
               : value_missing();
}

/* Several fixes may save the same time, so a topic has the greatest of its estimates, and that advice first.
 */
void ncu_advice_add(NvidiaRows *rows, size_t row, const NcuAdvice *advice)
{
    if (!is_about_kernel(advice)) return;
    StringPool *strings = rows->input->engine->strings;
    TableBuilder *cells = &rows->cells;
    const size_t first = columns_for(rows, topic_of(advice->section));
    const size_t estimate = span_is(advice->speedup_type, "global") ? SAVING : LOCAL_GAIN;
    const Value percent = percent_of(advice->speedup);
    const Value before = builder_get(cells, first + estimate, row);
    const bool is_greatest =
        value_is_number(percent) && (before.tag == VALUE_MISSING || value_compare(percent, before) > 0);
    const bool leads =
        is_greatest && (estimate == SAVING || builder_get(cells, first + SAVING, row).tag == VALUE_MISSING);
    if (is_greatest) builder_set(cells, first + estimate, row, percent);

    Text words = {0};
    for (Span rest = advice->text, word; span_next_word(&rest, &word); text_append(&words, word))
        if (words.length > 0) text_add_char(&words, ' ');
    const char *text = strings_intern_repaired(strings, text_span(&words));
    text_done(&words);
    /* No section of ncu's says this much, and each addition copies what came before. */
    enum { LONGEST_ADVICE = 8192 };
    const Value earlier = builder_get(cells, first + TEXT, row);
    if (earlier.tag == VALUE_TEXT)
        text =
            strlen(earlier.text) > LONGEST_ADVICE
                ? (leads ? text : earlier.text)
                : strings_printf(strings, "%s %s", leads ? text : earlier.text, leads ? earlier.text : text);
    builder_set(cells, first + TEXT, row, value_text(text));
}
