/* One column against another, for each row or group. */
#include <countertop/view/scatter.h>

#include <countertop/analysis/model/experiment.h>
#include <countertop/query/correlation.h>
#include <countertop/query/numbers.h>

#include <math.h>

enum { MOST_POINTS = 20000 };

static bool add_axis(Listing *listing, const char *text, const char *option, Column *column, Error *error)
{
    Compiled compiled;
    if (table_find(listing->own, text)) {
        *column = *table_find(listing->own, text);
        listing->own->columns.items[table_find(listing->own, text) - listing->own->columns.items].hidden =
            false;
        return column->type == COLUMN_NUMBER ||
               error_usage(error, "%s needs a number, and %s is text", option, text);
    }
    if (!selection_compile_number(listing->selection, text, &compiled, error))
        return error_quote(error, option, text);
    const Column values = listing_column(listing, compiled.nodes[0]);
    *column = (Column){compiled.name ? compiled.name : text,
                       values.source,
                       values.field,
                       .kind = values.kind,
                       .unit = compiled.unit,
                       .meaning = compiled.meaning};
    table_add(listing->own, *column);
    return true;
}

static bool begin_rows(Listing *listing, Result *result, Selection *selection, Task *task)
{
    result->is_grouped = result->query.by != NULL;
    if (result->query.by)
        return listing_init_grouped(listing, selection, result->query.by, task) &&
               (result->subject == SUBJECT_RUNS ||
                listing_add_hidden_statistics(listing, task, &result->total_ns));
    listing_init(listing, selection);
    listing->key_count = 1;
    return listing_add(listing, standard_name(result->subject == SUBJECT_RUNS ? COLUMN_RUN : COLUMN_KERNEL),
                       &task->error);
}

static bool add_points(Result *result, const Listing *listing, const Column *axes, Task *task)
{
    const size_t count = listing->rows->count;
    double *values = numbers_read(task, axes, 2, listing->rows);
    if (!values) return false;
    Scatter *scatter = scatter_begin(result);
    scatter->x = (ScatterAxis){axes[0].name, axes[0].unit};
    scatter->y = (ScatterAxis){axes[1].name, axes[1].unit};
    uint32_t *rows = row_set_list(listing->rows);
    size_t known = 0;
    for (size_t i = 0; i < count; i++) {
        if (!isfinite(values[i]) || !isfinite(values[count + i])) continue;
        known++;
        if (hash_mix(1, i) % count < MOST_POINTS)
            ARRAY_PUSH(&scatter->points, (ScatterPoint){values[i], values[count + i], 0, rows[i]});
    }
    scatter_choose_scales(scatter);
    const double correlation = correlation_of(values, values + count, count).spearman;
    Text note = {0};
    if (!isnan(correlation))
        text_printf(&note, "Spearman's correlation is %.2f over %s. ", correlation,
                    label_plural(known, "point", "points").text);
    if (scatter->points.count < known)
        text_printf(&note, "A sample of %s is drawn. ", label_count(scatter->points.count).text);
    if (known < count)
        text_printf(&note, "%s one of the two.", label_plural(count - known, "row lacks", "rows lack").text);
    if (note.length > 0) result->footnote = strings_intern(listing->strings, span_trim(text_span(&note)));
    text_done(&note);
    free(rows);
    free(values);
    return true;
}

static bool build(Result *result, Selection *selection, Task *task, Shape shape)
{
    const Query *query = &result->query;
    const char *across = query->across ? query->across : result->profile->first_parameter;
    const char *metric = query->metric ? query->metric : experiment_usual_target(selection);
    if (!across || !metric)
        return error_usage(
            &task->error,
            "the plot view needs --metric for what goes up, and --across for what goes to the right");
    Listing listing = {0};
    Column axes[2];
    const bool done = begin_rows(&listing, result, selection, task) &&
                      add_axis(&listing, across, "--across", &axes[0], &task->error) &&
                      add_axis(&listing, metric, "--metric", &axes[1], &task->error) &&
                      (shape == SHAPE_ROWS || add_points(result, &listing, axes, task)) &&
                      listing_shape(&listing, query, task, &result->sheet);
    listing_done(&listing);
    return done;
}

static bool list_points(Result *result, Selection *selection, Task *task)
{
    return build(result, selection, task, SHAPE_ROWS);
}

static bool picture_points(Result *result, Selection *selection, Task *task)
{
    return build(result, selection, task, SHAPE_PICTURE);
}

const View plot_view = {
    .name = "plot",
    .subject = SUBJECT_DISPATCHES,
    .fallbacks = SUBJECTS(SUBJECT_RUNS),
    .rows = list_points,
    .picture = picture_points,
    .takes = TAKES(QUERY_BY) | TAKES(QUERY_METRIC) | TAKES(QUERY_ACROSS),
};
