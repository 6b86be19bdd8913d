/* Makes columns of rocprofv3's counter values, which come one for each instance of a hardware block.
 *
 * No file says which instance a value belongs to. ROCm's aqlprofile library reads them XCD by XCD, and within
 * each by instance, and rocprofv3 writes them in that order. The L2 cache has no other dimension, so there
 * the position of a value is its channel. The instances of other blocks are added up, as in rocprofv3's CSV.
 */
#pragma once

#include <countertop/io/format.h>
#include <countertop/model/id_map.h>
#include <countertop/model/table_builder.h>

typedef struct CounterDescription {
    Value id;
    const char *name; /* interned */
    bool derived;
    /* How many values the file promises for a dispatch, or 0 if it does not say. */
    size_t instances;
    bool has_other_dimensions; /* than XCD and instance */
    const char *block;         /* interned; NULL if the file does not say */
} CounterDescription;

typedef struct Counter Counter;

/* Zero it, and set `input` and `rows`. */
typedef struct CounterSet {
    const Input *input;
    TableBuilder *rows;
    ARRAY(CounterDescription) descriptions; /* of the process at hand */
    IndexArray counter_of;                  /* for each description, once it has had a value */
    IdMap by_id;
    ARRAY(Counter) counters; /* one for each name */
    size_t pass;             /* counts the calls of counter_set_begin_pass */
} CounterSet;

void counter_set_describe(CounterSet *set, CounterDescription description);
/* Kernel replay may count a counter in several passes of one dispatch. Only the first pass's values are
 * taken. */
void counter_set_begin_pass(CounterSet *set);
/* Takes a dispatch's next value of a counter. A counter that nothing describes leaves a notice. */
void counter_set_add(CounterSet *set, size_t row, Value id, Value value);
/* The next process numbers its counters anew. */
void counter_set_end_process(CounterSet *set);
/* Names the columns: NAME, or NAME[n] and NAME_sum. */
void counter_set_finish(CounterSet *set);
void counter_set_done(CounterSet *set);
