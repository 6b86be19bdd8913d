/* Values that pass one of the catalog's limits, which are the ones that tables mark. */
#include "finder.h"

#include <countertop/formula/bounds.h>
#include <countertop/model/reading.h>
#include <countertop/query/doubts.h>

/* The rows that break one condition of a limit, in any channel. */
typedef struct Breach {
    const Bound *bounds;
    size_t bound_count;
    size_t rows;
    double time; /* that they took, in nanoseconds */
    Value first; /* the value in doubt on the first of them */
    size_t first_row;
} Breach;

typedef struct Search {
    const RowSet *rows;
    ARRAY(Breach) breaches;
    ColumnArray columns; /* each bound's condition and its value, and then any durations */
    bool is_timed;
} Search;

static bool search_block(Task *task, void *context, size_t first_row, Block *const *blocks)
{
    (void)task;
    const Search *search = context;
    const Block *durations = search->is_timed ? blocks[search->columns.count - 1] : NULL;
    uint16_t rows[BLOCK_ROWS];
    const size_t count = row_set_list_block(search->rows, first_row, rows);
    for (size_t i = 0; i < search->breaches.count; i++) {
        Breach *breach = &search->breaches.items[i];
        size_t sound = 0;
        while (sound < breach->bound_count && block_bits(blocks[2 * sound]) == 0) sound++;
        for (size_t k = 0; sound < breach->bound_count && k < count; k++) {
            size_t bound = 0;
            while (bound < breach->bound_count && !value_is_true(block_get(blocks[2 * bound], rows[k])))
                bound++;
            if (bound == breach->bound_count) continue;
            if (breach->rows++ == 0) {
                breach->first = block_get(blocks[2 * bound + 1], rows[k]);
                breach->first_row = first_row + rows[k];
            }
            if (durations && durations->tags[rows[k]] == VALUE_INTEGER)
                breach->time += (double)durations->cells[rows[k]].integer;
        }
        blocks += 2 * breach->bound_count;
    }
    return true;
}

/* Whether a rule has the limit's name. That rule then reports the breaches, in its own words. */
static bool has_rule(const Catalog *catalog, const HardwareLimit *limit)
{
    for (size_t i = 0; i < catalog->rules.count; i++)
        if (span_is(span_of(limit->name), catalog->rules.items[i].name)) return true;
    return false;
}

/* Whether an earlier breach already reports this one. A limit may compare a name with several others, and one
 * condition may put several names in doubt. */
static bool repeats_earlier(const Search *search, const Breach *breach)
{
    const Bound *own = breach->bounds;
    for (const Breach *other = search->breaches.items; other < breach; other++)
        if (other->rows >= breach->rows && other->bounds->limit == own->limit &&
            (other->bounds->name == own->name || other->bounds->broken == own->broken))
            return true;
    return false;
}

static void report(Findings *findings, const Breach *breach)
{
    const Bound *bound = breach->bounds;
    const size_t selected = findings->selection->rows->count;
    const SubjectWords *words = subject_words(findings->context->subject);
    const Topic topic = {bound->limit->name, "values", bound->limit->advice, NULL, true};
    Finding *finding = findings_add_counter(findings, &topic, bound->name);
    finding->share =
        breach->time > 0 ? breach->time / findings->total : (double)breach->rows / (double)selected;
    if (breach->time > 0) finding->subject_share = finding->share;
    /* No rule reads an attribute that is in doubt, and no rate comes from one, so it puts no time in doubt.
     */
    if (bound->is_attribute) finding->share = NAN;
    finding->place.row = value_integer(breach->first_row);
    text_printf(&finding->headline, "not to be trusted in %s of %s", label_count(breach->rows).text,
                label_plural(selected, words->one, words->many).text);
    text_add(&finding->where, bound->condition);
    if (catalog_find(findings->selection->catalog, bound->name) && findings->context->subject != SUBJECT_RUNS)
        finding->topic.view = "metrics";
    if (bound->everywhere == NO_INDEX)
        text_printf(&finding->evidence, "In %s of %s it %s", label_count(breach->rows).text,
                    label_plural(selected, words->one, words->many).text, bound->predicate);
    else
        text_printf(&finding->evidence, "It %s", bound->predicate);
    if (value_is_number(breach->first) && value_to_real(breach->first) != 0)
        text_printf(&finding->evidence, ". %s is %s", breach->rows == 1 ? "It" : "The first",
                    label_number(breach->first, bound->unit, EVERY_DIGIT).text);
    text_add_char(&finding->evidence, '.');
}

static bool finish(Findings *findings, void *context, bool scanned, Task *task)
{
    Search *search = context;
    bool done = scanned;
    for (size_t i = 0; done && i < search->breaches.count; i++) {
        Breach *breach = &search->breaches.items[i];
        const Column confirmation =
            bound_confirmation(breach->bounds, compiler_program(findings->selection->compiler));
        bool holds = false;
        done = breach->rows == 0 || read_confirmation(&confirmation, task, &holds);
        if (!holds) breach->rows = 0;
        if (holds && !repeats_earlier(search, breach)) report(findings, breach);
    }
    free(search->breaches.items);
    free(search->columns.items);
    free(search);
    return done;
}

Inspection inspect_limits(const Findings *findings)
{
    const BoundArray *bounds = compile_bounds(findings->selection->compiler);
    Program *program = compiler_program(findings->selection->compiler);
    Search *search = memory_copy(&(Search){findings->selection->rows}, 1, sizeof *search);
    for (size_t i = 0; i < bounds->count; i++) {
        const Bound *bound = &bounds->items[i];
        if (has_rule(findings->selection->catalog, bound->limit)) continue;
        if (search->breaches.count == 0 || bound->reason != bound[-1].reason ||
            bound->condition != bound[-1].condition)
            ARRAY_PUSH(&search->breaches, (Breach){bound});
        search->breaches.items[search->breaches.count - 1].bound_count++;
        ARRAY_PUSH(&search->columns, program_column(program, bound->broken));
        ARRAY_PUSH(&search->columns, program_column(program, bound->value));
    }
    const Column *durations = selection_durations(findings->selection);
    search->is_timed = durations && search->breaches.count > 0;
    if (search->is_timed) ARRAY_PUSH(&search->columns, *durations);
    return (Inspection){
        {search->columns.items, search->columns.count, search->rows, true, search, search_block}, finish};
}
