/* The host's events as they nest, with the GPU time that each launched. */
#include <countertop/view/tree.h>

#include "host_table.h"

#include <countertop/base/order.h>
#include <countertop/base/regex.h>
#include <countertop/model/sources.h>

#include <inttypes.h>
#include <stdio.h>

/* A node is open at first if it has this share of the GPU's time, or without any work of the host's. */
enum { OPEN_PERCENT = 20, DEEPEST_INDENT = 40 };

enum { NAME, KIND, DEPTH, CALLS, TOTAL, SELF, GPU, COMMUNICATION, HEAD_COUNT };

static const Column heads[HEAD_COUNT] = {
    {"name", .type = COLUMN_TEXT},
    {"kind", .type = COLUMN_TEXT},
    {"depth"},
    {"calls", .kind = KIND_COUNT},
    {"total_ns", .kind = KIND_COUNT, .unit = UNIT_NANOSECONDS, .meaning = "on the host"},
    {"self_ns", .kind = KIND_COUNT, .unit = UNIT_NANOSECONDS,
     .meaning = "on the host, outside the rows under it"},
    {"gpu_ns", .kind = KIND_COUNT, .unit = UNIT_NANOSECONDS,
     .meaning = "the selected work launched within it, without communication"},
    {"communication_ns", .kind = KIND_COUNT, .unit = UNIT_NANOSECONDS}};

static void tree_rows_delete(void *rows)
{
    free(((TreeRows *)rows)->items);
    free(rows);
}

const PictureType tree_rows_type = {tree_rows_delete};

static Label path_label(uint64_t path)
{
    Label label;
    snprintf(label.text, sizeof label.text, "%016" PRIx64 " ", path);
    return label;
}

const char *tree_toggle(StringPool *strings, const char *toggled, uint64_t path)
{
    const Label own = path_label(path);
    const char *list = toggled ? toggled : "";
    const char *found = strstr(list, own.text);
    return found ? strings_printf(strings, "%.*s%s", (int)(found - list), list, found + strlen(own.text))
                 : strings_printf(strings, "%s%s", list, own.text);
}

static int64_t figure_of(const TreeNode *node, size_t column)
{
    const int64_t figures[HEAD_COUNT] = {[CALLS] = (int64_t)node->calls,
                                         [TOTAL] = node->total,
                                         [SELF] = node->self,
                                         [GPU] = node->gpu,
                                         [COMMUNICATION] = node->communication};
    return figures[column];
}

/* The nodes as lists of children, each in the order in which it is shown. The last entry of `first_children`
 * is the top's. */
typedef struct Family {
    uint32_t *first_children;
    uint32_t *next_siblings;
} Family;

/* Equal figures go by the time on the host. */
static bool link_children(Family *family, const CallTree *tree, size_t column, bool descending, Task *task)
{
    uint64_t *keys = memory_new(tree->count, sizeof *keys);
    uint32_t *order = indices_in_order(tree->count);
    bool done = true;
    for (int pass = 0; done && pass < 2; pass++) {
        for (size_t i = 0; i < tree->count; i++) {
            const int64_t figure = figure_of(&tree->items[order[i]], pass == 0 ? TOTAL : column);
            keys[i] = key_of_integer(pass == 0 || descending ? -figure : figure);
        }
        done = order_by_keys(task, keys, order, tree->count);
    }
    *family =
        (Family){memory_new(tree->count + 1, sizeof(uint32_t)), memory_new(tree->count, sizeof(uint32_t))};
    memset(family->first_children, 0xFF, (tree->count + 1) * sizeof(uint32_t));
    for (size_t i = tree->count; i-- > 0;) {
        uint32_t *first = &family->first_children[MIN(tree->items[order[i]].parent, tree->count)];
        family->next_siblings[order[i]] = *first;
        *first = order[i];
    }
    free(order);
    free(keys);
    return done;
}

/* By node: whether its name, or that of a node under it, matches. NULL after a failure. */
static bool *find_matches(const CallTree *tree, const char *pattern, Error *error)
{
    bool inverted = false;
    Regex *regex = regex_new_filter(pattern, &inverted, error);
    bool *kept = memory_zeroed(tree->count + 1, sizeof *kept);
    bool done = regex != NULL;
    for (size_t i = tree->count; done && i-- > 0;) {
        bool matches = false;
        done = regex_match_names(regex, &tree->items[i].name, 1, &matches, error);
        kept[i] |= matches != inverted;
        kept[MIN(tree->items[i].parent, tree->count)] |= kept[i];
    }
    regex_delete(regex);
    if (done) return kept;
    free(kept);
    error_quote(error, "--match-metrics", pattern);
    return NULL;
}

typedef struct Walk {
    const CallTree *tree;
    Family family;
    const bool *kept; /* NULL without a pattern */
    const char *toggled;
    Shape shape;
    size_t measure; /* the column that decides what is open at first */
    double whole;
    bool has_work; /* some is selected */
    SmallTable rows;
    TreeRows *shown;
} Walk;

/* Returns whether the node's children follow it. */
static bool add_row(Walk *walk, uint32_t index, size_t depth, size_t parent)
{
    static const char *const kinds[] = {[EVENT_RANGE] = "range",
                                        [EVENT_OPERATOR] = "operator",
                                        [EVENT_CALL] = "api",
                                        [EVENT_INNER_CALL] = "api",
                                        [EVENT_WORK] = NULL};
    const TreeNode *node = &walk->tree->items[index];
    TreeRow row = {node->name, node->path, node->kind, walk->family.first_children[index] != NO_INDEX,
                   true,       parent};
    const char *name = node->name;
    if (walk->shape == SHAPE_PICTURE) {
        row.is_open =
            (walk->kept || 100 * (double)figure_of(node, walk->measure) >= OPEN_PERCENT * walk->whole) !=
            (walk->toggled && strstr(walk->toggled, path_label(node->path).text));
        name = strings_printf(walk->rows.strings, "%*s%s %s", (int)MIN(2 * depth, DEEPEST_INDENT), "",
                              !row.has_children ? " "
                              : row.is_open     ? "▾"
                                                : "▸",
                              name);
        ARRAY_PUSH(walk->shown, row);
    }
    const bool on_host = node->kind != EVENT_WORK;
    const Value none = value_missing();
    rows_add(&walk->rows, (Value[]){value_text(name), value_text(kinds[node->kind]), value_integer(depth),
                                    value_integer(node->calls), on_host ? value_integer(node->total) : none,
                                    on_host ? value_integer(node->self) : none,
                                    walk->has_work ? value_integer(node->gpu) : none,
                                    walk->has_work ? value_integer(node->communication) : none});
    return row.has_children && row.is_open;
}

/* A trace may nest millions deep, so the walk keeps its own stack. */
static void walk_tree(Walk *walk)
{
    ARRAY(size_t) parents = {0};
    size_t count = 0;
    for (uint32_t index = walk->family.first_children[walk->tree->count]; index != NO_INDEX;) {
        const bool is_kept = !walk->kept || walk->kept[index];
        count += is_kept;
        if (is_kept && add_row(walk, index, parents.count,
                               parents.count > 0 ? parents.items[parents.count - 1] : SIZE_MAX)) {
            ARRAY_PUSH(&parents, count - 1);
            index = walk->family.first_children[index];
            continue;
        }
        for (; walk->family.next_siblings[index] == NO_INDEX && parents.count > 0; parents.count--)
            index = walk->tree->items[index].parent;
        index = walk->family.next_siblings[index];
    }
    free(parents.items);
}

static bool choose_order(const char *sort, size_t *column, bool *descending, Error *error)
{
    if (!sort) return true;
    *descending = sort[0] == '-';
    for (*column = CALLS; *column < HEAD_COUNT; ++*column)
        if (span_is(span_of(sort + strspn(sort, "+-")), heads[*column].name)) return true;
    return error_usage(
        error,
        "the tree sorts the rows under each one by calls, total_ns, self_ns, gpu_ns or communication_ns");
}

static bool build(Result *result, Selection *selection, Task *task, Shape shape)
{
    CallTree tree = {0};
    Walk walk = {&tree, .toggled = result->query.toggled, .shape = shape,
                 .rows = {selection->strings, heads, HEAD_COUNT},
                 .shown = result_set_picture(result, &tree_rows_type, memory_zeroed(1, sizeof(TreeRows)))};
    bool done = call_tree_build(&tree, (LaneOwner){result->engine, result->profile}, selection->table,
                                selection->rows, task);
    double wholes[HEAD_COUNT] = {0};
    for (size_t i = 0; i < tree.count; i++)
        for (size_t column = CALLS; tree.items[i].parent == NO_INDEX && column < HEAD_COUNT; column++)
            wholes[column] += (double)figure_of(&tree.items[i], column);
    walk.has_work = wholes[GPU] + wholes[COMMUNICATION] > 0;
    size_t column = wholes[GPU] > 0 ? GPU : TOTAL;
    bool descending = true;
    done = done && choose_order(result->query.sort, &column, &descending, &task->error) &&
           link_children(&walk.family, &tree, column, descending, task);
    walk.measure = column == SELF ? TOTAL : column == CALLS ? GPU : column;
    walk.whole = MAX(wholes[walk.measure], 1);
    bool *kept = NULL;
    if (done && !filter_is_blank(result->query.metric_pattern))
        done = (walk.kept = kept = find_matches(&tree, result->query.metric_pattern, &task->error)) != NULL;
    if (done) walk_tree(&walk);
    Listing listing;
    listing_init_table(&listing, selection->strings, rows_finish(&walk.rows));
    listing.key_count = 1;
    listing.own->columns.items[DEPTH].hidden = shape == SHAPE_PICTURE;
    listing.own->columns.items[COMMUNICATION].hidden = shape == SHAPE_PICTURE && wholes[COMMUNICATION] == 0;
    Query unsorted = result->query;
    unsorted.sort = NULL;
    done = done && listing_shape(&listing, &unsorted, task, &result->sheet);
    result->sheet.sort_column = heads[column].name;
    result->sheet.descending = descending;
    listing_done(&listing);
    free(kept);
    free(walk.family.first_children);
    free(walk.family.next_siblings);
    free(tree.items);
    return done;
}

static bool list_tree(Result *result, Selection *selection, Task *task)
{
    return build(result, selection, task, SHAPE_ROWS);
}

static bool picture_tree(Result *result, Selection *selection, Task *task)
{
    return build(result, selection, task, SHAPE_PICTURE);
}

const View tree_view = {
    .name = "tree",
    .subject = SUBJECT_DISPATCHES,
    .fallbacks = SUBJECTS(SUBJECT_ACTIVITIES),
    .fits_profile = profile_has_host_events,
    .is_surveyed = true,
    .needs = NEEDS_HOST_EVENTS,
    .table = operator_table,
    .rows = list_tree,
    .picture = picture_tree,
    .takes = TAKES(QUERY_MATCH_METRICS),
    .uses_lanes = true,
};
