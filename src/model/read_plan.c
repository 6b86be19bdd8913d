#include <countertop/base/order.h>
#include <countertop/model/reading.h>

/* Where a column's block lies while a plan runs. */
typedef ARRAY(size_t) SlotArray;

/* One request to one source. */
typedef struct Step {
    ColumnSource *source;
    IndexArray fields;
    size_t first_slot;
    ColumnArray inputs;
    SlotArray input_slots;
} Step;

struct ReadPlan {
    ARRAY(Step) steps; /* a source comes before those that it is computed from */
    size_t slot_count;
    size_t most_inputs;
    SlotArray output_slots;
};

static Step *step_for(ReadPlan *plan, ColumnSource *source)
{
    for (size_t i = plan->steps.count; i-- > 0;)
        if (plan->steps.items[i].source == source) return &plan->steps.items[i];
    ARRAY_PUSH(&plan->steps, (Step){.source = source});
    return &plan->steps.items[plan->steps.count - 1];
}

static void want(ReadPlan *plan, const Column *columns, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        Step *step = step_for(plan, columns[i].source);
        ARRAY_PUSH(&step->fields, columns[i].field);
    }
}

/* Settles the deepest unsettled step, of which nothing that is left can want more, and moves it to `place`.
 */
static void settle_next(ReadPlan *plan, size_t place)
{
    Step *steps = plan->steps.items;
    size_t deepest = place;
    for (size_t i = place + 1; i < plan->steps.count; i++)
        if (steps[i].source->depth > steps[deepest].source->depth) deepest = i;
    Step step = steps[deepest];
    steps[deepest] = steps[place];

    indices_sort_distinct(&step.fields);
    step.first_slot = plan->slot_count;
    plan->slot_count += step.fields.count;
    if (step.source->class->list_inputs)
        step.source->class->list_inputs(step.source, step.fields.items, step.fields.count, &step.inputs);
    plan->most_inputs = MAX(plan->most_inputs, step.inputs.count);
    steps[place] = step;
    want(plan, step.inputs.items, step.inputs.count);
}

static SlotArray find_slots(ReadPlan *plan, const Column *columns, size_t count)
{
    SlotArray slots = {0};
    for (size_t i = 0; i < count; i++) {
        const Step *step = step_for(plan, columns[i].source);
        const uint32_t *field = bsearch(&columns[i].field, step->fields.items, step->fields.count,
                                        sizeof *field, compare_indices);
        ARRAY_PUSH(&slots, step->first_slot + (size_t)(field - step->fields.items));
    }
    return slots;
}

ReadPlan *read_plan_new(const Column *columns, size_t count)
{
    ReadPlan *plan = memory_zeroed(1, sizeof *plan);
    want(plan, columns, count);
    for (size_t i = 0; i < plan->steps.count; i++) settle_next(plan, i);
    for (size_t i = 0; i < plan->steps.count; i++) {
        const ColumnArray inputs = plan->steps.items[i].inputs;
        const SlotArray slots = find_slots(plan, inputs.items, inputs.count);
        plan->steps.items[i].input_slots = slots;
    }
    plan->output_slots = find_slots(plan, columns, count);
    return plan;
}

void read_plan_delete(ReadPlan *plan)
{
    for (size_t i = 0; i < plan->steps.count; i++) {
        free(plan->steps.items[i].fields.items);
        free(plan->steps.items[i].inputs.items);
        free(plan->steps.items[i].input_slots.items);
    }
    free(plan->steps.items);
    free(plan->output_slots.items);
    free(plan);
}

bool read_plan_run(const ReadPlan *plan, Task *task, size_t block, Block **blocks)
{
    Block **slots = memory_zeroed(plan->slot_count + plan->most_inputs, sizeof *slots);
    Block **inputs = slots + plan->slot_count;
    bool done = true;
    for (size_t i = plan->steps.count; done && i-- > 0;) {
        const Step *step = &plan->steps.items[i];
        for (size_t k = 0; k < step->input_slots.count; k++) inputs[k] = slots[step->input_slots.items[k]];
        const BlockRequest request = {.first_row = block * BLOCK_ROWS,
                                      .rows = MIN(step->source->row_count - block * BLOCK_ROWS, BLOCK_ROWS),
                                      .fields = step->fields.items,
                                      .field_count = step->fields.count,
                                      .inputs = inputs,
                                      .outputs = slots + step->first_slot};
        done = step->source->class->read(step->source, task, &request);
    }
    for (size_t i = 0; i < plan->output_slots.count; i++)
        blocks[i] = done ? block_retain(slots[plan->output_slots.items[i]]) : NULL;
    blocks_release(slots, plan->slot_count);
    free(slots);
    return done;
}
