/* The regions of a CPU program by their time, each under the one that encloses it. */
#include <countertop/view/regions.h>

#include <countertop/model/sources.h>
#include <countertop/query/numbers.h>

#include <math.h>

#define PLACE "place"

enum { DEEPEST_INDENT = 24 };

const PictureType region_keys_type = {free};

typedef struct Region Region;

struct Region {
    Value key;
    Region *parent; /* the nearest enclosing region that is selected; may be NULL */
    size_t depth;
    double total; /* in nanoseconds, or else cycles; NaN where it is not known, like the next */
    double self;
    double calls;
};

typedef struct Regions {
    Region *items; /* by row of the listing */
    size_t count;
    bool are_nested; /* the file says which region encloses which, so the keys are paths */
    bool has_times;  /* otherwise only the order and the shares come from the totals */
    double whole;
} Regions;

/* The path without its last name; empty for an outermost region. */
static Span outer_path(Span path)
{
    const size_t gap = strlen(REGION_SEPARATOR);
    for (size_t end = path.length; end >= gap; end--)
        if (memcmp(path.bytes + end - gap, REGION_SEPARATOR, gap) == 0) return (Span){path.bytes, end - gap};
    return (Span){path.bytes, 0};
}

static Region *find_path(const Regions *regions, const HashIndex *index, Span path)
{
    HashProbe probe = hash_probe(index, hash_span(path));
    for (uint32_t i = 0; hash_probe_next(&probe, &i);)
        if (span_equals(path, span_of(regions->items[i].key.text))) return &regions->items[i];
    return NULL;
}

static void nest(Regions *regions)
{
    HashIndex index = {0};
    Region *const end = regions->items + regions->count;
    for (uint32_t i = 0; regions->are_nested && i < regions->count; i++)
        if (regions->items[i].key.tag == VALUE_TEXT)
            hash_index_add(&index, hash_span(span_of(regions->items[i].key.text)), i);
    for (Region *region = regions->items; region < end; region++) {
        Span path = span_of(regions->are_nested && region->key.tag == VALUE_TEXT ? region->key.text : "");
        while (!region->parent && (path = outer_path(path)).length > 0)
            region->parent = find_path(regions, &index, path);
        if (region->parent)
            region->parent->self -= region->total;
        else if (!isnan(region->total))
            regions->whole += region->total;
    }
    for (Region *region = regions->items; region < end; region++)
        for (const Region *above = region->parent; above; above = above->parent) region->depth++;
    hash_index_done(&index);
}

/* A region follows the one that encloses it, and the longest of siblings comes first. */
static int compare_places(const void *a, const void *b)
{
    const Region *left = *(const Region *const *)a;
    const Region *right = *(const Region *const *)b;
    const int by_depth = (left->depth > right->depth) - (left->depth < right->depth);
    while (left->depth > right->depth) left = left->parent;
    while (right->depth > left->depth) right = right->parent;
    if (left == right) return by_depth;
    while (left->parent != right->parent) {
        left = left->parent;
        right = right->parent;
    }
    const double totals[] = {fmax(left->total, -1), fmax(right->total, -1)};
    return totals[0] != totals[1] ? (totals[0] < totals[1] ? 1 : -1) : (left > right) - (left < right);
}

static Block *find_places(const Regions *regions)
{
    const Region **sorted = memory_new(regions->count, sizeof *sorted);
    for (size_t i = 0; i < regions->count; i++) sorted[i] = &regions->items[i];
    qsort(sorted, regions->count, sizeof *sorted, compare_places);
    Block *places = block_new(regions->count);
    for (size_t i = 0; i < regions->count; i++)
        block_set_integer(places, (size_t)(sorted[i] - regions->items), (int64_t)i);
    free(sorted);
    return places;
}

/* By row of the listing, with the first of the formulas that the file allows, or else all NaN. NULL after a
 * failure. */
static double *evaluate(const Listing *listing, const char *const *formulas, Task *task)
{
    Compiled compiled;
    Error lacking;
    for (; *formulas; formulas++) {
        if (!compile_formula(listing->selection->compiler, *formulas, &compiled, &lacking)) continue;
        const Column column = listing_column(listing, compiled.nodes[0]);
        return numbers_read(task, &column, 1, listing->rows);
    }
    double *values = memory_new(listing->rows->count, sizeof *values);
    for (size_t i = 0; i < listing->rows->count; i++) values[i] = NAN;
    return values;
}

/* likwid and PAPI 6 have a run for all the calls of a region, and later versions of PAPI one for each. */
static bool read_regions(Regions *regions, const Listing *listing, Task *task)
{
    double *totals = evaluate(
        listing, (const char *[]){"total(1e9 * cpu_seconds)", "total(cycles)", "total(cpu_cycles)", NULL},
        task);
    double *calls =
        totals ? evaluate(listing, (const char *[]){"total(region_count)", "total(`call count`)", NULL}, task)
               : NULL;
    const bool done = calls != NULL;
    regions->has_times =
        compile_formula(listing->selection->compiler, "cpu_seconds", &(Compiled){0}, &(Error){0});
    regions->count = listing->rows->count;
    regions->items = memory_zeroed(regions->count, sizeof *regions->items);
    for (size_t i = 0; done && i < regions->count; i++)
        regions->items[i] =
            (Region){key_table_value(&listing->grouping->keys, i, 0), .total = round(totals[i]),
                     .self = regions->are_nested ? round(totals[i]) : NAN,
                     .calls = regions->are_nested ? listing->grouping->sizes.items[i] : calls[i]};
    free(totals);
    free(calls);
    return done;
}

static Value name_of(const Region *region, bool is_indented, StringPool *strings)
{
    if (!region->parent) return region->key;
    const char *name = region->key.text + strlen(region->parent->key.text) + strlen(REGION_SEPARATOR);
    return value_text(strings_printf(
        strings, "%*s%s", is_indented ? (int)MIN(2 * region->depth, DEEPEST_INDENT) : 0, "", name));
}

static Value whole_number(double real)
{
    return fabs(real) < 9e18 ? value_integer(llround(real)) : value_missing();
}

static Table *tabulate(const Regions *regions, StringPool *strings, Shape shape, bool is_sorted)
{
    Column heads[] = {
        standard_column(COLUMN_REGION),
        {"depth", .hidden = shape == SHAPE_PICTURE, .meaning = "how many of the listed regions enclose it"},
        standard_column(COLUMN_CALLS),
        standard_column(COLUMN_TOTAL),
        {"self_ns", .kind = KIND_COUNT, .unit = UNIT_NANOSECONDS,
         .hidden = shape == SHAPE_PICTURE && !regions->are_nested,
         .meaning = "its time outside the regions under it"},
        standard_column(COLUMN_PERCENT)};
    heads[2].meaning = "how often it was entered, by all threads and ranks";
    heads[3].meaning = "its time with the regions under it, summed over the threads and ranks";
    heads[5].meaning = "its share of the time of the outermost regions";
    SmallTable rows = {strings, heads, COUNT_OF(heads)};
    for (const Region *region = regions->items; region < ARRAY_END(regions); region++)
        rows_add(&rows, (Value[]){is_sorted ? region->key : name_of(region, shape == SHAPE_PICTURE, strings),
                                  regions->are_nested ? value_integer(region->depth) : value_missing(),
                                  whole_number(region->calls),
                                  whole_number(regions->has_times ? region->total : NAN),
                                  whole_number(!regions->has_times ? NAN
                                               : region->self < 0  ? 0
                                                                   : region->self),
                                  value_real(100 * region->total / regions->whole)});
    Table *table = rows_finish(&rows);
    table_add_block(table, (Column){PLACE, .hidden = true, .meaning = "its place in the tree"},
                    find_places(regions));
    return table;
}

static bool add_metrics(Listing *listing, Error *error)
{
    static const char *const shares[] = {"retiring_share", "bad_speculation_share", "frontend_bound_share",
                                         "backend_bound_share"};
    const Selection *selection = listing->selection;
    bool done = true;
    for (size_t i = 0; done && i < selection->derived.count; i++)
        done = listing_add(listing, selection->derived.items[i].name, error);
    Error lacks_counters;
    for (size_t i = 0; runs_metric_at(i); i++) listing_add(listing, runs_metric_at(i), &lacks_counters);
    for (size_t i = 0; i < COUNT_OF(shares); i++) listing_add(listing, shares[i], &lacks_counters);
    return done;
}

static void keep_keys(Result *result, const Regions *regions, const char *column)
{
    RegionKeys *keys = result_set_picture(result, &region_keys_type,
                                          memory_zeroed(1, sizeof *keys + regions->count * sizeof(Value)));
    keys->column = column;
    for (size_t i = 0; i < regions->count; i++) keys->keys[i] = regions->items[i].key;
}

static bool build(Result *result, Selection *selection, Task *task, Shape shape)
{
    Regions regions = {.are_nested = table_standard(selection->table, COLUMN_REGION_PATH) != NULL};
    const char *key = standard_name(regions.are_nested ? COLUMN_REGION_PATH : COLUMN_REGION);
    Listing listing;
    bool done =
        listing_init_grouped(&listing, selection, key, task) && read_regions(&regions, &listing, task);
    if (done) {
        nest(&regions);
        keep_keys(result, &regions, key);
        Table *keyed = listing.own;
        listing.own = tabulate(&regions, selection->strings, shape, result->query.sort != NULL);
        listing.default_sort = PLACE;
        table_release(keyed);
    }
    done = done && add_metrics(&listing, &task->error) &&
           listing_shape(&listing, &result->query, task, &result->sheet);
    if (!regions.are_nested && regions.count > 1)
        result->footnote = strings_intern_text(
            selection->strings,
            "The file does not say which regions are nested, so each share is of the sum of all regions.");
    free(regions.items);
    listing_done(&listing);
    return done;
}

static bool list_regions(Result *result, Selection *selection, Task *task)
{
    return build(result, selection, task, SHAPE_ROWS);
}

static bool picture_regions(Result *result, Selection *selection, Task *task)
{
    return build(result, selection, task, SHAPE_PICTURE);
}

static bool has_regions(const Table *runs)
{
    return table_standard(runs, COLUMN_REGION) != NULL;
}

const View regions_view = {
    .name = "regions",
    .report = {"Regions", 25, "Where the time goes. Times are summed over the threads and ranks.", -1},
    .subject = SUBJECT_RUNS,
    .fits = has_regions,
    .needs = "regions, from likwid's markers or PAPI's high-level interface",
    .rows = list_regions,
    .picture = picture_regions,
    .is_surveyed = true,
};
