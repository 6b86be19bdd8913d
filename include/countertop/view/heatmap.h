/* A metric by channel, or by what stands in for one. The result's sheet has a row per kernel, dispatch or
 * counter: what names the row, then the channels, and then the margins. */
#pragma once

#include <countertop/query/samples.h>
#include <countertop/view/heat_scale.h>
#include <countertop/view/page.h>

enum { CHANNELS_PER_XCD = 16 };
enum { MARGIN_IMBALANCE, MARGIN_VARIATION, MARGIN_HOTTEST, MARGIN_COUNT };

/* Neighbouring rows merged for an overview. Each channel has the highest score among them. */
typedef struct HeatBin {
    size_t first;   /* position in the sheet */
    size_t hottest; /* that of the row with the highest score of all */
    double top;
    double *scores;
} HeatBin;

/* From this imbalance on a row has a hot channel. */
#define NOTABLE_IMBALANCE 1.5
/* A row is light if no channel counts this much a call. Its cells then differ widely, and it does not matter.
 */
enum { LEAST_CHANNEL_LOAD = 1000 };

/* The columns of a heatmap's `weights`. A row has a peak and calls for each side of a comparison. */
enum { WEIGHT_SUM, WEIGHT_PEAK, WEIGHT_CALLS, WEIGHT_BASELINE_PEAK, WEIGHT_BASELINE_CALLS, WEIGHT_COUNT };

typedef struct RowLoad {
    float sum; /* over its channels */
    bool is_light;
} RowLoad;

typedef struct LoadSurvey {
    RowLoad *rows; /* by row of the sheet's table; NULL where rows are not weighed */
    double total;
    double most;
    double least; /* of the rows that are not light, like the rest */
    size_t heaviest_position;
    size_t light_rows;
    size_t heavy_rows;
    size_t hot_rows;
    Spread worst; /* of the most uneven row */
    size_t worst_position;
} LoadSurvey;

typedef struct Heatmap {
    const char *metric; /* NULL for runs with a row for every counter */
    const char *axis;   /* "rank" or the like, if the "channels" are not channels */
    IndexArray channels;
    Block *run_names; /* a name for each channel, if the channels are single runs */
    size_t stretch;   /* if above 1, each channel shown is the highest of this many neighbours */
    /* In that case, the spread over all ranks for each row of the table, and last for the totals. */
    Spread *margins;
    Unit unit;
    bool is_count;       /* its values add up */
    bool has_xcds;       /* the machine is known to number channels 16 × XCD + channel */
    bool folded;         /* each "channel" is 16 of them */
    bool rows_differ;    /* each row is a different counter */
    bool can_change;     /* the baseline has the same cells */
    bool is_change;      /* the cells hold the change from the baseline, in percent */
    size_t label_count;  /* leading columns that name a row */
    size_t first_column; /* of the channels, in the sheet */
    /* The rest is only in a picture. */
    bool has_missing;
    int label_width;   /* the width of the columns that name a row, apart from the kernel's */
    size_t name_width; /* of the widest short kernel name */
    Scale scale;
    Value least; /* over every row; missing if no cell has a value */
    Value most;
    Block *totals; /* by channel, the metric over all the rows; NULL where there is one row, or they differ */
    ARRAY(HeatBin) bins;
    const char *doubt;    /* a sentence on the cells that are in doubt; NULL if none is */
    size_t first_doubted; /* the position of the row whose reason `doubt` gives */
    const char *load;     /* the count that weighs the rows; NULL, like `weights`, for none */
    Table *weights;
    LoadSurvey loads;
    bool mutes_light_rows; /* they do not set the scale, and are drawn without its colours */
    const char *verdict;   /* a sentence on whether any channel is hot; may be NULL */
    const char *heaviest;  /* one on the row with most load; may be NULL */
    const char *hot_name;  /* of the row that the verdict calls hot */
    double *hot_values;    /* that row's, by channel; NULL if it names none */
} Heatmap;

extern const PictureType heatmap_type;

/* NULL if the result has none. */
static inline Heatmap *result_heatmap(const Result *result)
{
    return result_picture(result, &heatmap_type);
}

/* Compiles the query's metric, or the default one, which must have a value per channel. */
bool heatmap_compile_metric(Selection *selection, const Query *query, const char **metric, Compiled *compiled,
                            Error *error);
/* What stands in for channels in this query's heatmap of the table; NULL where they are channels. */
const char *heatmap_axis(const Query *query, const Table *table);
/* Whether the rows are `name`, which is dispatch, kernel, family or counter. */
bool heatmap_is_by(const Query *query, const char *name);

/* Sets one value per channel from a row of the channels' blocks, with NaN for missing. */
void heatmap_row_values(const Heatmap *heatmap, Block *const *channels, size_t row, double *values);
/* The spread of a row of the sheet's table; the totals count as the row after its last. It covers every rank,
 * even those that the picture leaves out, and its `hottest` is a channel's number. */
Spread heatmap_margin(const Heatmap *heatmap, size_t row, const double *values);
bool heatmap_mutes(const Heatmap *heatmap, size_t row);
/* What names a row, as far as the page has it. */
void heat_append_label(const Heatmap *heatmap, const Page *page, size_t position, Text *label);
/* "channel", or what they are folded into. */
const char *channel_word(const Heatmap *heatmap);
/* "1.25×", or a dash for NaN. */
Label imbalance_label(double imbalance);
/* Merges the bins from `first` up to `end`. The caller gives room for the scores. */
HeatBin heatmap_merge_bins(const Heatmap *heatmap, size_t first, size_t end, double *scores);

/* The rest is for the files that build a heatmap. */

/* Whether the table has channels, or something to stand in for them. */
bool heatmap_fits(const Table *table);
bool table_is_of_runs(const Table *table);
/* Sets the heatmap's unit, and whether its values are counts. */
void heatmap_take_metric(Heatmap *heatmap, const Selection *selection, const Compiled *compiled);
/* Whether the formula compiles, folded like the heatmap, to a value for exactly its channels. */
bool heatmap_compile_alike(const Heatmap *heatmap, Selection *selection, const char *formula,
                           Compiled *compiled);
/* Adds the margins to a table that ends in the channels. */
void heatmap_add_margins(const Heatmap *heatmap, Table *table);
/* Reads every cell to set the range, the scale, the bins and the doubt, and with `sums` also the totals. */
bool heatmap_survey(Result *result, ScaleKind kind, bool sums, Task *task);
/* Sets the widths of what names the rows. */
bool heatmap_measure_labels(Result *result, Task *task);
