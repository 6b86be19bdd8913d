#include <countertop/model/reading.h>

#include <countertop/base/order.h>

/* Where a column's block lies while a plan runs. */
typedef ARRAY(size_t) SlotArray;

/* One request to one source. */
typedef struct Step {
    ColumnSource *source;
    IndexArray fields;
    size_t listed_fields; /* how many of them `inputs` is for */
    bool is_ordered;
    size_t first_slot;
    ColumnArray inputs;
    SlotArray input_slots;
} Step;

struct ReadPlan {
    ARRAY(Step) steps;
    IndexArray order; /* of the steps: a source comes after those that it is computed from */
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

/* Adds the inputs of a step that has gained fields, and gives whether it had. */
static bool add_inputs(ReadPlan *plan, size_t index)
{
    Step *step = &plan->steps.items[index];
    indices_sort_distinct(&step->fields);
    if (!step->source->class->list_inputs || step->fields.count == step->listed_fields) return false;
    step->listed_fields = step->fields.count;
    step->inputs.count = 0;
    step->source->class->list_inputs(step->source, step->fields.items, step->fields.count, &step->inputs);
    want(plan, step->inputs.items, step->inputs.count);
    return true;
}

static void put_in_order(ReadPlan *plan, Step *step)
{
    if (step->is_ordered) return;
    step->is_ordered = true;
    for (size_t i = 0; i < step->inputs.count; i++)
        put_in_order(plan, step_for(plan, step->inputs.items[i].source));
    step->first_slot = plan->slot_count;
    plan->slot_count += step->fields.count;
    plan->most_inputs = MAX(plan->most_inputs, step->inputs.count);
    ARRAY_PUSH(&plan->order, (uint32_t)(step - plan->steps.items));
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
    for (bool has_grown = true; has_grown;) {
        has_grown = false;
        for (size_t i = 0; i < plan->steps.count; i++) has_grown |= add_inputs(plan, i);
    }
    for (size_t i = 0; i < plan->steps.count; i++) put_in_order(plan, &plan->steps.items[i]);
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
    free(plan->order.items);
    free(plan->output_slots.items);
    free(plan);
}

bool read_plan_run(const ReadPlan *plan, Task *task, size_t block, Block **blocks)
{
    Block **slots = memory_zeroed(plan->slot_count + plan->most_inputs, sizeof *slots);
    Block **inputs = slots + plan->slot_count;
    bool done = true;
    for (size_t i = 0; done && i < plan->order.count; i++) {
        const Step *step = &plan->steps.items[plan->order.items[i]];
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

typedef struct Pass {
    const Scan *scan;
    ReadPlan *plan;
    IndexArray blocks;
    size_t span; /* how many of them a step takes */
} Pass;

/* A step's product has the blocks of `span` places in `blocks`, one place after another. */
static void dispose(void *context, void *product)
{
    const Pass *pass = context;
    blocks_release(product, pass->span * pass->scan->column_count);
    free(product);
}

static size_t places_in(const Pass *pass, size_t step)
{
    return MIN(pass->span, pass->blocks.count - step * pass->span);
}

static bool visit_place(Task *task, const Pass *pass, size_t place, Block *const *blocks)
{
    return pass->scan->visit(task, pass->scan->context, (size_t)pass->blocks.items[place] * BLOCK_ROWS,
                             blocks);
}

static bool visit(Task *task, void *context, size_t step, void *product)
{
    const Pass *pass = context;
    bool done = true;
    for (size_t i = 0; done && i < places_in(pass, step); i++)
        done =
            visit_place(task, pass, step * pass->span + i, (Block **)product + i * pass->scan->column_count);
    return done;
}

static bool read_blocks(Task *task, void *context, size_t step, void **product)
{
    const Pass *pass = context;
    const size_t width = pass->scan->column_count;
    Block **blocks = memory_zeroed(pass->span * width, sizeof *blocks);
    task->streaming = true;
    bool done = true;
    for (size_t i = 0; done && i < places_in(pass, step); i++) {
        const size_t place = step * pass->span + i;
        done = task_continues(task) &&
               read_plan_run(pass->plan, task, pass->blocks.items[place], blocks + i * width);
        if (pass->scan->in_order) continue;
        done = done && visit_place(task, pass, place, blocks + i * width);
        blocks_release(blocks + i * width, width);
    }
    if (done && pass->scan->in_order)
        *product = blocks;
    else
        dispose(context, blocks);
    return done;
}

bool columns_scan_blocks(Task *task, const Scan *scan, const IndexArray *blocks)
{
    /* Waking a thread costs more than a block of a few columns does, so a step of a long scan takes several.
     */
    enum { BLOCKS_PER_STEP = 32, LEAST_STEPS = 128, MANY_COLUMNS = 100 };
    Pass pass = {scan, read_plan_new(scan->columns, scan->column_count), *blocks};
    pass.span = MAX(MIN(BLOCKS_PER_STEP / scan->column_count, pass.blocks.count / LEAST_STEPS), 1);
    const Pipeline pipeline = {(pass.blocks.count + pass.span - 1) / pass.span,
                               &pass,
                               read_blocks,
                               scan->in_order ? visit : NULL,
                               dispose,
                               .has_large_products = scan->column_count > MANY_COLUMNS};
    const bool done = task_run(task, &pipeline);
    read_plan_delete(pass.plan);
    return done;
}

bool columns_scan(Task *task, const Scan *scan)
{
    IndexArray blocks = {0};
    for (uint32_t block = 0; block < blocks_for(scan->columns[0].source->row_count); block++)
        if (!scan->rows || row_set_touches_block(scan->rows, block)) ARRAY_PUSH(&blocks, block);
    const bool done = columns_scan_blocks(task, scan, &blocks);
    free(blocks.items);
    return done;
}

typedef struct JointScan {
    const Scan *scans;
    size_t count;
} JointScan;

static bool visit_each(Task *task, void *context, size_t first_row, Block *const *blocks)
{
    const JointScan *joint = context;
    bool done = true;
    for (const Scan *scan = joint->scans; done && scan < joint->scans + joint->count;
         blocks += scan++->column_count)
        if (scan->column_count > 0 &&
            (!scan->rows || row_set_touches_block(scan->rows, first_row / BLOCK_ROWS)))
            done = scan->visit(task, scan->context, first_row, blocks);
    return done;
}

bool columns_scan_together(Task *task, const Scan *scans, size_t count)
{
    ColumnArray columns = {0};
    const RowSet *rows = NULL;
    for (const Scan *scan = scans; scan < scans + count; scan++) {
        if (scan->column_count > 0) rows = columns.count == 0 || scan->rows == rows ? scan->rows : NULL;
        for (size_t i = 0; i < scan->column_count; i++) ARRAY_PUSH(&columns, scan->columns[i]);
    }
    const bool done =
        columns.count == 0 || columns_scan(task, &(Scan){columns.items, columns.count, rows, true,
                                                         &(JointScan){scans, count}, visit_each});
    free(columns.items);
    return done;
}

/* Neighbouring columns that follow one list of rows. */
typedef struct Band {
    const uint32_t *rows;
    size_t first_column;
    size_t end_column;
} Band;

/* A place in a band's list of rows. */
typedef struct Pick {
    uint32_t band;
    uint32_t position;
} Pick;

/* The picks that fall in one block. */
typedef struct Bucket {
    size_t block;
    size_t first_pick;
    size_t end_pick;
} Bucket;

typedef struct Gathering {
    ReadPlan *plan;
    size_t column_count;
    size_t row_count;
    ARRAY(Band) bands;
    Pick *picks;
    ARRAY(Bucket) buckets;
    Block **outputs;
} Gathering;

static void find_bands(Gathering *gathering, const uint32_t *const *rows)
{
    for (size_t i = 0; i < gathering->column_count; i++) {
        if (i == 0 || rows[i] != rows[i - 1]) ARRAY_PUSH(&gathering->bands, (Band){rows[i], i, i});
        gathering->bands.items[gathering->bands.count - 1].end_column++;
    }
}

static void find_block_range(const Gathering *gathering, size_t *first, size_t *end)
{
    uint32_t least = NO_ROW;
    uint32_t after_most = 0; /* NO_ROW wraps to 0 */
    for (size_t band = 0; band < gathering->bands.count; band++) {
        const uint32_t *rows = gathering->bands.items[band].rows;
        for (size_t i = 0; i < gathering->row_count; i++) {
            least = MIN(least, rows[i]);
            after_most = MAX(after_most, rows[i] + 1);
        }
    }
    *end = blocks_for(after_most);
    *first = MIN(least / BLOCK_ROWS, *end);
}

/* A counting sort of the picks by block, so that each block is read once. */
static void fill_buckets(Gathering *gathering)
{
    size_t first = 0;
    size_t end = 0;
    find_block_range(gathering, &first, &end);
    size_t *starts = memory_zeroed(end - first + 1, sizeof *starts);
    for (size_t band = 0; band < gathering->bands.count; band++) {
        const uint32_t *rows = gathering->bands.items[band].rows;
        for (size_t i = 0; i < gathering->row_count; i++)
            if (rows[i] != NO_ROW) starts[rows[i] / BLOCK_ROWS - first + 1]++;
    }
    for (size_t i = 0; i < end - first; i++) {
        starts[i + 1] += starts[i];
        if (starts[i + 1] > starts[i])
            ARRAY_PUSH(&gathering->buckets, (Bucket){first + i, starts[i], starts[i + 1]});
    }
    gathering->picks = memory_new(starts[end - first], sizeof *gathering->picks);
    for (uint32_t band = 0; band < gathering->bands.count; band++) {
        const uint32_t *rows = gathering->bands.items[band].rows;
        for (uint32_t i = 0; i < gathering->row_count; i++)
            if (rows[i] != NO_ROW) gathering->picks[starts[rows[i] / BLOCK_ROWS - first]++] = (Pick){band, i};
    }
    free(starts);
}

static bool empty_bucket(Task *task, void *context, size_t step, void **product)
{
    (void)product;
    const Gathering *gathering = context;
    const Bucket bucket = gathering->buckets.items[step];
    Block **blocks = memory_new(gathering->column_count, sizeof *blocks);
    const bool done = read_plan_run(gathering->plan, task, bucket.block, blocks);
    for (size_t i = bucket.first_pick; done && i < bucket.end_pick; i++) {
        const Pick pick = gathering->picks[i];
        const Band band = gathering->bands.items[pick.band];
        const size_t row = band.rows[pick.position] % BLOCK_ROWS;
        for (size_t column = band.first_column; column < band.end_column; column++)
            block_copy_cell(gathering->outputs[column], pick.position, blocks[column], row);
    }
    blocks_release(blocks, gathering->column_count);
    free(blocks);
    return done;
}

bool columns_gather_each(Task *task, const Column *columns, size_t column_count, const uint32_t *const *rows,
                         size_t row_count, Block **blocks)
{
    Gathering gathering = {.plan = read_plan_new(columns, column_count),
                           .column_count = column_count,
                           .row_count = row_count,
                           .outputs = blocks};
    for (size_t i = 0; i < column_count; i++) blocks[i] = block_new(row_count);
    find_bands(&gathering, rows);
    fill_buckets(&gathering);
    const bool done =
        task_run(task, &(Pipeline){gathering.buckets.count, &gathering, .produce = empty_bucket});
    if (!done) blocks_release(blocks, column_count);
    read_plan_delete(gathering.plan);
    free(gathering.bands.items);
    free(gathering.buckets.items);
    free(gathering.picks);
    return done;
}

bool columns_gather(Task *task, const Column *columns, size_t column_count, const uint32_t *rows,
                    size_t row_count, Block **blocks)
{
    const uint32_t **lists = memory_new(column_count, sizeof *lists);
    for (size_t i = 0; i < column_count; i++) lists[i] = rows;
    const bool done = columns_gather_each(task, columns, column_count, lists, row_count, blocks);
    free(lists);
    return done;
}
