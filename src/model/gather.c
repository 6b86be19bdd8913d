#include <countertop/model/reading.h>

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
