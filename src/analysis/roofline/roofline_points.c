#include <countertop/analysis/roofline/roofline_points.h>

#include <countertop/model/reading.h>
#include <countertop/model/sources.h>
#include <countertop/query/doubts.h>
#include <countertop/query/listing.h>

/* A ceiling, with the catalog's metrics for the work that it limits and for its theoretical height. */
typedef struct Limit {
    const char *name;
    const char *work;
    const char *peak;
    const char *measured; /* the machine's constant */
    bool is_matrix;
} Limit;

/* Less of a kernel's operations than this would not move its point visibly. */
#define LEAST_PACKABLE_SHARE 0.1

static const Limit memories[LEVEL_COUNT] = {
    {"HBM", "intensity_hbm", "peak_hbm_bandwidth", "measured_hbm"},
    {"L2", "intensity_l2", "peak_l2_bandwidth", "measured_l2"},
    {"L1", "intensity_l1", "peak_l1_bandwidth", "measured_l1"},
};

static const Limit pipes[PIPE_COUNT] = {
    {"vector FP64", "valu_flops_f64", "peak_valu_f64", "measured_valu_f64"},
    {"vector FP32", "valu_flops_f32", "peak_valu_f32", "measured_valu_f32"},
    {"vector FP16", "valu_flops_f16", "peak_valu_f16", "measured_valu_f16"},
    {"matrix FP64", "mfma_flops_f64", "peak_mfma_f64", "measured_mfma_f64", true},
    {"matrix FP32", "mfma_flops_f32", "peak_mfma_f32", "measured_mfma_f32", true},
    {"matrix FP16", "mfma_flops_f16", "peak_mfma_f16", "measured_mfma_f16", true},
    {"matrix BF16", "mfma_flops_bf16", "peak_mfma_bf16", "measured_mfma_bf16", true},
    {"matrix FP8", "mfma_flops_f8", "peak_mfma_f8", "measured_mfma_f8", true},
    {"matrix FP6", "mfma_flops_f6f4", "peak_mfma_f6f4", "measured_mfma_f6f4", true},
};

enum {
    RATE,
    PACKABLE,
    FIRST_INTENSITY,
    FIRST_WORK = FIRST_INTENSITY + LEVEL_COUNT,
    FIRST_DOUBT = FIRST_WORK + PIPE_COUNT, /* of the rate, and then of each intensity */
    INPUT_COUNT = FIRST_DOUBT + 1 + LEVEL_COUNT
};

void roofline_delete(Roofline *roofline)
{
    if (roofline) free(roofline->points);
    free(roofline);
}

RooflineVerdict roofline_verdict(const Roofline *roofline, const RooflinePoint *point, MemoryLevel level)
{
    if (point->gflops <= 0 || point->pipe == PIPE_COUNT) return (RooflineVerdict){0};
    const double compute = roofline->pipes[point->pipe].rate;
    const double memory = roofline->memories[level].rate * point->intensities[level];
    if (compute <= 0 || memory <= 0) return (RooflineVerdict){0};
    return (RooflineVerdict){memory < compute ? "memory" : "compute",
                             100 * point->gflops / MIN(memory, compute),
                             memory < compute ? &roofline->memories[level] : &roofline->pipes[point->pipe],
                             100 * point->gflops / MIN(memory, compute / point->packing), memory >= compute};
}

typedef struct Builder {
    Selection *selection;
    Listing *listing;
    Roofline *roofline;
    Column inputs[INPUT_COUNT];
    DoubtBuilder doubt_builder;
} Builder;

static Column missing_column(const Builder *builder)
{
    Program *program = builder->listing->lifting.groups;
    return program_column(program, program_constant(program, value_missing()));
}

static Column reasons_of(const Builder *builder, const Column *column)
{
    return column->doubt.source ? column_doubts(column) : missing_column(builder);
}

/* A column of the metric for each group, or of missing values if it cannot be computed. The first such metric
 * with a `user`, which is what needs it, gives the roofline its note. */
static Column lifted(Builder *builder, const char *name, const char *user)
{
    const Metric *metric = catalog_find(builder->selection->catalog, name);
    const Attempt *attempt = compile_metric(builder->selection->compiler, metric);
    if (attempt->availability == METRIC_READY) {
        Column column = listing_column(builder->listing, attempt->compiled.nodes[0]);
        column.meaning = attempt->formula;
        column.doubt = doubt_of_column(&builder->doubt_builder, &column, attempt->compiled.nodes[0]);
        return column;
    }
    const char *reason = strings_printf(builder->selection->strings, "%s %s", name, attempt->reason);
    if (user && !builder->roofline->note)
        builder->roofline->note = strings_printf(builder->selection->strings, "%s %s", user, attempt->reason);
    Column column = missing_column(builder);
    column.meaning = reason;
    return column;
}

static bool find_ceiling(Builder *builder, const Limit *limit, bool needed, Task *task, Ceiling *ceiling)
{
    const Value measured = machine_value(&builder->selection->machine, limit->measured);
    *ceiling = (Ceiling){limit->name, .measured = value_is_number(measured), .is_matrix = limit->is_matrix};
    if (ceiling->measured) ceiling->rate = value_to_real(measured);
    if (ceiling->measured || builder->listing->rows->count == 0) return true;
    const Column peak = lifted(builder, limit->peak, needed ? "a roof" : NULL);
    Block *block = NULL;
    if (!columns_gather(task, &peak, 1, (uint32_t[]){0}, 1, &block)) return false;
    if (value_is_number(block_get(block, 0))) ceiling->rate = value_to_real(block_get(block, 0)) / 1e9;
    block_release(block);
    return true;
}

static double real_or_negative(const Block *block, size_t row)
{
    const Value value = block_get(block, row);
    return value_is_number(value) ? value_to_real(value) : -1;
}

static bool collect_points(Task *task, void *context, size_t first_row, Block *const *blocks)
{
    (void)task;
    Roofline *roofline = context;
    for (size_t row = 0; row < blocks[RATE]->rows; row++) {
        RooflinePoint *point = &roofline->points[first_row + row];
        *point = (RooflinePoint){real_or_negative(blocks[RATE], row) / 1e9, .pipe = PIPE_COUNT};
        for (size_t level = 0; level < LEVEL_COUNT; level++)
            point->intensities[level] = real_or_negative(blocks[FIRST_INTENSITY + level], row);
        double most = 0;
        for (size_t pipe = 0; pipe < PIPE_COUNT; pipe++) {
            const double work = real_or_negative(blocks[FIRST_WORK + pipe], row);
            if (work > most) point->pipe = pipe;
            most = MAX(most, work);
        }
        const double packable = real_or_negative(blocks[PACKABLE], row);
        point->packing = point->gflops > 0 && packable >= LEAST_PACKABLE_SHARE ? 1 + packable : 1;
        for (size_t i = FIRST_DOUBT; !point->doubt && point->gflops > 0 && i < INPUT_COUNT; i++)
            point->doubt = doubt_at(blocks[i], row);
        roofline->maybe_packed += point_may_be_packed(point);
        roofline->without_work += point->gflops == 0;
        roofline->without_rate += point->gflops < 0;
    }
    return true;
}

void roofline_list_metrics(NameArray *names)
{
    ARRAY_PUSH(names, "flop_rate");
    ARRAY_PUSH(names, "packable_share");
    for (size_t i = 0; i < LEVEL_COUNT; i++) ARRAY_PUSH(names, memories[i].work);
}

static bool measure(Builder *builder, Task *task)
{
    Roofline *roofline = builder->roofline;
    builder->inputs[RATE] = lifted(builder, "flop_rate", "a point");
    builder->inputs[PACKABLE] = lifted(builder, "packable_share", NULL);
    bool done = true;
    for (size_t i = 0; done && i < LEVEL_COUNT; i++) {
        builder->inputs[FIRST_INTENSITY + i] =
            lifted(builder, memories[i].work, i == LEVEL_HBM ? "a point" : NULL);
        done = find_ceiling(builder, &memories[i], true, task, &roofline->memories[i]);
    }
    for (size_t i = 0; done && i < PIPE_COUNT; i++) {
        builder->inputs[FIRST_WORK + i] = lifted(builder, pipes[i].work, NULL);
        done = find_ceiling(builder, &pipes[i], i == 0, task, &roofline->pipes[i]);
    }
    builder->inputs[FIRST_DOUBT] = reasons_of(builder, &builder->inputs[RATE]);
    for (size_t i = 0; done && i < LEVEL_COUNT; i++)
        builder->inputs[FIRST_DOUBT + 1 + i] = reasons_of(builder, &builder->inputs[FIRST_INTENSITY + i]);
    roofline->points = memory_new(builder->listing->rows->count, sizeof *roofline->points);
    return done &&
           columns_scan(task, &(Scan){builder->inputs, INPUT_COUNT, NULL, true, roofline, collect_points});
}

enum { BOUND, PERCENT, ROOF, CEILINGS, PACKED, PACKED_RATE, VERDICT_COLUMNS };

static void describe_point(const Builder *builder, size_t row, Block *const *blocks)
{
    const Roofline *roofline = builder->roofline;
    const RooflinePoint *point = &roofline->points[row];
    StringPool *strings = builder->selection->strings;
    const RooflineVerdict verdict = roofline_verdict(roofline, point, LEVEL_HBM);
    if (point->pipe == PIPE_COUNT) return;
    block_set(blocks[ROOF], row, value_text(strings_intern_text(strings, pipes[point->pipe].name)));
    if (point_may_be_packed(point)) {
        block_set(blocks[PACKED], row, value_text(strings_intern_text(strings, "possibly")));
        block_set(blocks[PACKED_RATE], row, value_real(point->gflops * point->packing));
    }
    if (!verdict.bound) return;
    block_set(blocks[BOUND], row, value_text(strings_intern_text(strings, verdict.bound)));
    block_set(blocks[PERCENT], row, value_real(verdict.percent));
    block_set(blocks[CEILINGS], row,
              value_text(strings_intern_text(strings, verdict.roof->measured ? "measured" : "theoretical")));
}

/* A verdict rests on the rate and on the intensity against HBM. */
static bool doubt_verdicts(const Builder *builder, Task *task)
{
    Table *table = builder->listing->own;
    uint32_t *rows = row_set_list(builder->listing->rows);
    Block *doubts[2] = {0};
    const bool done =
        columns_gather(task, builder->inputs + FIRST_DOUBT, COUNT_OF(doubts), rows, table->row_count, doubts);
    Block *reasons = block_new(table->row_count);
    for (size_t row = 0; done && row < table->row_count; row++)
        block_copy_cell(reasons, row, doubts[doubt_at(doubts[0], row) ? 0 : 1], row);
    const size_t first = table->columns.count - VERDICT_COLUMNS;
    table_set_doubts(table, first + PERCENT, reasons);
    if (done) table_set_doubts(table, first + PACKED_RATE, block_retain(doubts[0]));
    blocks_release(doubts, COUNT_OF(doubts));
    free(rows);
    return done;
}

static void add_columns(Builder *builder)
{
    static const Column verdicts[VERDICT_COLUMNS] = {
        {"bound", .type = COLUMN_TEXT,
         .meaning = "whether the roof above the kernel is HBM's or that of its arithmetic"},
        {"percent_of_roof", .unit = UNIT_PERCENT,
         .meaning = "its rate against that roof; a measured roof can be passed by a few percent"},
        {"roof", .type = COLUMN_TEXT,
         .meaning = "the unit and precision that did most of its floating-point work"},
        {"ceiling", .type = COLUMN_TEXT,
         .meaning = "whether that roof was measured, in roofline.csv, or is theoretical"},
        {"packed", .type = COLUMN_TEXT,
         .meaning = "whether its vector FP16 or FP32 may be packed, which is counted once"},
        {"gflops_if_packed", .meaning = "its rate if all of that is packed; its intensities grow alike"}};
    Table *table = builder->listing->own;
    Column rate = lifted(builder, "gigaflop_rate", NULL);
    rate.name = "gflops_per_s";
    table_add(table, rate);
    for (size_t level = 0; level < LEVEL_COUNT; level++) {
        builder->inputs[FIRST_INTENSITY + level].name = memories[level].work;
        table_add(table, builder->inputs[FIRST_INTENSITY + level]);
    }
    Block *blocks[VERDICT_COLUMNS];
    for (size_t i = 0; i < VERDICT_COLUMNS; i++) blocks[i] = block_new(table->row_count);
    for (size_t row = 0; row < table->row_count; row++) describe_point(builder, row, blocks);
    for (size_t i = 0; i < VERDICT_COLUMNS; i++) table_add_block(table, verdicts[i], blocks[i]);
}

static Roofline *build(Listing *listing, bool adds_columns, Task *task)
{
    Builder builder = {listing->selection, listing, memory_zeroed(1, sizeof(Roofline)),
                       .doubt_builder = {listing}};
    bool done = measure(&builder, task);
    if (done && adds_columns) {
        add_columns(&builder);
        done = doubt_verdicts(&builder, task);
    }
    doubt_builder_done(&builder.doubt_builder);
    if (done) return builder.roofline;
    roofline_delete(builder.roofline);
    return NULL;
}

Roofline *roofline_measure(Listing *listing, Task *task)
{
    return build(listing, false, task);
}

Roofline *roofline_measure_with_columns(Listing *listing, Task *task)
{
    return build(listing, true, task);
}
