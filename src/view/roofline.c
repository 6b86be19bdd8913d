#include <countertop/view/roofline.h>

#include <countertop/view/view.h>

static void release_roofline(void *roofline)
{
    roofline_delete(roofline);
}

const PictureType roofline_type = {release_roofline};

static const char *describe_doubts(const Result *result)
{
    size_t count = 0;
    const char *reason = NULL;
    for (size_t position = result->sheet.row_count; position-- > 0;) {
        const char *doubt = result_roofline(result)->points[sheet_row(&result->sheet, position)].doubt;
        count += doubt != NULL;
        if (doubt) reason = doubt;
    }
    if (count == 0) return NULL;
    return strings_printf(result->engine->strings, "%s in doubt%s: %s",
                          label_plural(count, "point is", "points are").text,
                          count > 1 ? "; of the first" : "", reason);
}

static void keep_drawable(Listing *listing, const Roofline *roofline)
{
    RowSet *rows = row_set_none(listing->rows->row_count);
    for (size_t row = 0; row < rows->row_count; row++)
        if (roofline->points[row].gflops > 0) row_set_add(rows, row);
    row_set_recount(rows);
    row_set_release(listing->rows);
    listing->rows = rows;
}

static bool build(Result *result, Selection *selection, Task *task, Shape shape)
{
    const char *by = result->query.by ? result->query.by : standard_name(COLUMN_KERNEL);
    result->is_grouped = true;
    Listing listing;
    Roofline *roofline = NULL;
    if (listing_init_grouped(&listing, selection, by, task) &&
        listing_add_hidden_statistics(&listing, task, &result->total_ns))
        roofline = result_set_picture(result, &roofline_type, roofline_measure_with_columns(&listing, task));
    if (roofline && shape == SHAPE_ROWS) result->remark = roofline->note;
    if (roofline && shape == SHAPE_PICTURE) keep_drawable(&listing, roofline);
    const bool done = roofline && listing_shape(&listing, &result->query, task, &result->sheet);
    if (done && shape == SHAPE_PICTURE) roofline->doubt = describe_doubts(result);
    listing_done(&listing);
    return done;
}

static bool list_points(Result *result, Selection *selection, Task *task)
{
    return build(result, selection, task, SHAPE_ROWS);
}

static bool plot_points(Result *result, Selection *selection, Task *task)
{
    return build(result, selection, task, SHAPE_PICTURE);
}

static bool counts_flops(const Table *table)
{
    return table_find(table, "SQ_INSTS_VALU_FMA_F32") || table_find(table, "SQ_INSTS_VALU_FMA_F64");
}

const View roofline_view = {
    .name = "roofline",
    .report = {"Roofline", 25, "A point near a line is limited by that bandwidth or arithmetic unit."},
    .subject = SUBJECT_DISPATCHES,
    .fits = counts_flops,
    .needs = "a workload with floating-point counters (SQ_INSTS_VALU_FMA_F32), from an MI200 or later",
    .rows = list_points,
    .colours_kernels = true,
    .picture = plot_points,
    .takes = TAKES(QUERY_BY),
};
