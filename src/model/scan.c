#include <countertop/model/reading.h>

typedef struct Pass {
    const Scan *scan;
    ReadPlan *plan;
    IndexArray blocks;
} Pass;

static void dispose(void *context, void *product)
{
    const Pass *pass = context;
    blocks_release(product, pass->scan->column_count);
    free(product);
}

static bool visit(Task *task, void *context, size_t step, void *product)
{
    const Pass *pass = context;
    return pass->scan->visit(task, pass->scan->context, (size_t)pass->blocks.items[step] * BLOCK_ROWS,
                             product);
}

static bool read_block(Task *task, void *context, size_t step, void **product)
{
    const Pass *pass = context;
    Block **blocks = memory_new(pass->scan->column_count, sizeof *blocks);
    task->streaming = true;
    bool done = read_plan_run(pass->plan, task, pass->blocks.items[step], blocks);
    if (done && pass->scan->in_order) {
        *product = blocks;
        return true;
    }
    done = done && visit(task, context, step, blocks);
    dispose(context, blocks);
    return done;
}

bool columns_scan(Task *task, const Scan *scan)
{
    Pass pass = {.scan = scan, .plan = read_plan_new(scan->columns, scan->column_count)};
    for (uint32_t block = 0; block < blocks_for(scan->columns[0].source->row_count); block++)
        if (!scan->rows || row_set_touches_block(scan->rows, block)) ARRAY_PUSH(&pass.blocks, block);
    const Pipeline pipeline = {pass.blocks.count, &pass, read_block, scan->in_order ? visit : NULL, dispose};
    const bool done = task_run(task, &pipeline);
    read_plan_delete(pass.plan);
    free(pass.blocks.items);
    return done;
}
