#include "contrast.h"

#include <countertop/base/averages.h>

#include <math.h>

#define SAME_WITHIN 0.05
#define LEAST_RATIO 1.25
#define LEAST_SCATTERS 3.0
/* Rarer events cost too little time to explain any. */
#define LEAST_PER_SECOND 1000.0

bool counts_read(Counts *counts, const Findings *findings, const Listing *listing, Task *task)
{
    *counts = (Counts){.row_count = listing->rows->count};
    const Table *table = findings->selection->table;
    Program *program = compiler_program(findings->selection->compiler);
    for (size_t i = 0; i < table->columns.count; i++) {
        const Column *column = &table->columns.items[i];
        /* Only one thread of a socket has the socket's counts. */
        if (column->hidden || column->kind != KIND_COUNT || column->is_time || column->scope != SCOPE_OWN ||
            column->is_supplement)
            continue;
        Column folded = listing_column(listing, program_input(program, *column));
        folded.name = column->name;
        folded.better = column->better;
        folded.is_counter = column->is_counter;
        ARRAY_PUSH(&counts->columns, folded);
    }
    return (counts->values =
                numbers_read(task, counts->columns.items, counts->columns.count, listing->rows)) &&
           (counts->instructions = findings_evaluate(findings, listing, "cpu_instructions", task)) &&
           (counts->cycles = findings_evaluate(findings, listing, "cpu_cycles", task)) &&
           (counts->seconds = findings_evaluate(findings, listing, "cpu_seconds", task));
}

void counts_make_rates(Counts *counts)
{
    for (size_t row = 0; row < counts->row_count; row++) {
        const double seconds = counts->seconds[row] > 0 ? counts->seconds[row] : NAN;
        for (size_t i = 0; i < counts->columns.count; i++)
            counts->values[i * counts->row_count + row] /= seconds;
        counts->instructions[row] /= seconds;
        counts->cycles[row] /= seconds;
        counts->seconds[row] = 1;
    }
}

void counts_done(Counts *counts)
{
    free(counts->columns.items);
    free(counts->values);
    free(counts->instructions);
    free(counts->cycles);
    free(counts->seconds);
}

/* The median of the values themselves if `centre` is NaN, and else of their distances from it. */
static double median_around(const double *values, const IndexArray *rows, double centre)
{
    double *chosen = memory_new(rows->count, sizeof *chosen);
    for (size_t i = 0; i < rows->count; i++)
        chosen[i] = isnan(centre) ? values[rows->items[i]] : fabs(values[rows->items[i]] - centre);
    const double median = median_of(chosen, rows->count);
    free(chosen);
    return median;
}

double median_at(const double *values, const IndexArray *rows)
{
    return median_around(values, rows, NAN);
}

static double size_of(const Difference *difference)
{
    return fmax(difference->own, difference->others) / fmin(difference->own, difference->others);
}

static void offer(Contrast *contrast, Difference difference)
{
    size_t place = contrast->count;
    if (contrast->count < MOST_DIFFERENCES) contrast->count++;
    for (; place > 0 && size_of(&contrast->differences[place - 1]) < size_of(&difference); place--)
        if (place < MOST_DIFFERENCES) contrast->differences[place] = contrast->differences[place - 1];
    if (place < MOST_DIFFERENCES) contrast->differences[place] = difference;
}

static double ratio_of(const double *values, const IndexArray *own, const IndexArray *others)
{
    const double usual = median_at(values, others);
    return usual > 0 ? median_at(values, own) / usual : NAN;
}

Contrast contrast_rows(const Counts *counts, const IndexArray *own, const IndexArray *others,
                       const char *known)
{
    Contrast contrast = {.instructions = ratio_of(counts->instructions, own, others),
                         .cycles = ratio_of(counts->cycles, own, others)};
    const double least = LEAST_PER_SECOND * fmax(median_at(counts->seconds, own), 1);
    const double instructions = median_at(counts->instructions, own);
    for (size_t i = 0; i < counts->columns.count; i++) {
        if (known && strcmp(counts->columns.items[i].name, known) == 0) continue;
        const double *values = counts->values + i * counts->row_count;
        const Difference difference = {counts->columns.items[i].name, median_at(values, own),
                                       median_at(values, others),
                                       counts->columns.items[i].better == BETTER_LOWER};
        const double scatter = SCATTER_PER_DEVIATION * fmax(median_around(values, own, difference.own),
                                                            median_around(values, others, difference.others));
        /* The instructions are told apart from the rest. */
        if (difference.own != instructions && size_of(&difference) >= LEAST_RATIO &&
            fabs(difference.own - difference.others) > fmax(least, LEAST_SCATTERS * scatter))
            offer(&contrast, difference);
    }
    return contrast;
}

static void append_ratio(Text *text, double ratio, const char *name)
{
    if (fabs(ratio - 1) <= SAME_WITHIN)
        text_printf(text, "the same %s", name);
    else if (ratio >= 2)
        text_printf(text, "%s times the %s", label_rough(ratio).text, name);
    else if (ratio == 0)
        text_printf(text, "no %s", name);
    else if (ratio < 0.01)
        text_printf(text, "almost no %s", name);
    else
        text_printf(text, "%s %s %s", label_share(fabs(ratio - 1), 1).text, ratio > 1 ? "more" : "fewer",
                    name);
}

void difference_append(Text *text, const Difference *difference)
{
    if (difference->others > 0)
        append_ratio(text, difference->own / difference->others, difference->name);
    else
        text_printf(text, "many more %s", difference->name);
}

static Label label_events(double count)
{
    return label_number(value_real(round(count)), UNIT_NONE, SHORTEN_LARGE);
}

void contrast_append(Text *text, const Contrast *contrast, const char *lead)
{
    const bool has_instructions = !isnan(contrast->instructions);
    if (!has_instructions && contrast->count == 0) return;
    text_printf(text, " %s ", lead);
    if (has_instructions) append_ratio(text, contrast->instructions, "instructions");
    for (size_t i = 0; i < contrast->count; i++) {
        const Difference *difference = &contrast->differences[i];
        if (i > 0 || has_instructions) text_add(text, i + 1 == contrast->count ? " and " : ", ");
        difference_append(text, difference);
        text_printf(text, " (%s against %s)", label_events(difference->own).text,
                    label_events(difference->others).text);
    }
    text_add_char(text, '.');
}

const char *contrast_advice(const Contrast *contrast, double slowdown)
{
    const double half = 1 + (slowdown - 1) / 2;
    if (isnan(contrast->instructions)) return NULL;
    if (contrast->instructions >= half)
        return "More instructions explain the time, so the work is split unevenly, unless they are spent in "
               "a "
               "loop that waits. Divide the work more evenly, or hand it out as the program runs.";
    if (contrast->cycles < half)
        return "The extra time is not spent in cycles, so it is time off the CPU or a lower clock. Look for "
               "I/O and sleeps, for two threads bound to one core, and for throttling.";
    for (size_t i = 0; i < contrast->count; i++)
        if (contrast->differences[i].is_cost &&
            contrast->differences[i].own > contrast->differences[i].others)
            return "The amount of work does not explain the time, and the misses or stalls may. Check the "
                   "binding, "
                   "on which NUMA node the data lies, and what else shares the cache.";
    return "The amount of work does not explain the time: each instruction takes longer. Count cache misses "
           "and stalls to see why, and check the binding.";
}
