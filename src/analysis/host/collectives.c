#include <countertop/analysis/host/collectives.h>

#include <countertop/analysis/host/breakdown.h>
#include <countertop/analysis/names/abbreviations.h>
#include <countertop/base/order.h>
#include <countertop/model/reading.h>
#include <countertop/model/sources.h>

#include <ctype.h>

enum { NAME, GROUP, BYTES, GROUP_SIZE, ARGUMENT_COUNT };

/* Clocks agree if most collectives end within this of each other, or within their shortest kernel. */
enum { CLOCK_TOLERANCE_NS = 1000000, MOST_OFFSETS = 256, MOST_COMPARED = 64 };

/* One rank's kernel. */
typedef struct Part {
    const char *group;
    const Recording *recording;
    int64_t start;
    int64_t end;
    uint32_t row;
    uint32_t kernel;
    uint32_t index; /* in the blocks of arguments */
} Part;

typedef ARRAY(Part) Parts;

/* The kernels of one rank in one group. */
typedef struct Series {
    const Part *parts;
    size_t count;
} Series;

static int compare_parts(const void *a, const void *b)
{
    const Part *left = a;
    const Part *right = b;
    if (left->group != right->group)
        return strcmp(left->group ? left->group : "", right->group ? right->group : "") > 0 ? 1 : -1;
    if (left->recording != right->recording) return left->recording > right->recording ? 1 : -1;
    return left->start != right->start ? (left->start > right->start ? 1 : -1)
                                       : compare_indices(&left->row, &right->row);
}

static bool gather_parts(Parts *parts, Block **arguments, const Lanes *lanes, const Table *table, Task *task)
{
    static const ColumnId ids[ARGUMENT_COUNT] = {COLUMN_COLLECTIVE_NAME, COLUMN_PROCESS_GROUP,
                                                 COLUMN_MESSAGE_BYTES, COLUMN_GROUP_SIZE};
    RowSet *communication = communication_rows(table, task);
    if (!communication) return false;
    IndexArray rows = {0};
    for (size_t i = 0; i < lanes->lanes.count && lanes->lanes.items[i].gpu; i++) {
        const Lane *lane = &lanes->lanes.items[i];
        const int64_t origin = lane->recording->clock_origin;
        for (const Activity *own = lane->activities.items; own < ARRAY_END(&lane->activities); own++) {
            if (!row_set_has(communication, own->row)) continue;
            ARRAY_PUSH(parts, (Part){NULL, lane->recording, own->start + origin, own->end + origin, own->row,
                                     own->kernel, (uint32_t)rows.count});
            ARRAY_PUSH(&rows, own->row);
        }
    }
    Table *inputs = table_new(table->row_count);
    for (size_t i = 0; i < ARGUMENT_COUNT; i++)
        table_add_standard(inputs, ids[i], table_standard(table, ids[i]));
    const bool done = rows.count == 0 || columns_gather(task, inputs->columns.items, ARGUMENT_COUNT,
                                                        rows.items, rows.count, arguments);
    for (size_t i = 0; done && i < parts->count; i++)
        parts->items[i].group =
            arguments[GROUP]->tags[i] == VALUE_TEXT ? arguments[GROUP]->cells[i].text : NULL;
    if (done && parts->count > 0) qsort(parts->items, parts->count, sizeof(Part), compare_parts);
    table_release(inputs);
    free(rows.items);
    row_set_release(communication);
    return done;
}

static int64_t distance(int64_t a, int64_t b)
{
    return a > b ? a - b : b - a;
}

/* A rank may have recorded more collectives than another, before or after the others'. Partners end together.
 */
static size_t best_offset(Series own, Series shortest)
{
    size_t best = 0;
    double least = 0;
    for (size_t offset = 0; offset <= MIN(own.count - shortest.count, MOST_OFFSETS); offset++) {
        double sum = 0;
        for (size_t i = 0; i < MIN(shortest.count, MOST_COMPARED); i++)
            sum += (double)distance(own.parts[offset + i].end, shortest.parts[i].end);
        if (offset > 0 && sum >= least) continue;
        least = sum;
        best = offset;
    }
    return best;
}

typedef struct Matcher {
    Collectives *collectives;
    Block *const *arguments;
    const RowSet *rows;
    StringPool *strings;
} Matcher;

static void add_collective(const Matcher *matcher, const Series *series, size_t count, size_t place)
{
    const Part *first = &series[0].parts[place];
    const Value name = block_get(matcher->arguments[NAME], first->index);
    Collective own = {name.tag == VALUE_TEXT
                          ? name.text
                          : kernel_family(matcher->strings, strings_by_id(matcher->strings)[first->kernel]),
                      first->group,
                      block_get(matcher->arguments[BYTES], first->index),
                      block_get(matcher->arguments[GROUP_SIZE], first->index),
                      count,
                      .first_start = INT64_MAX,
                      .last_start = INT64_MIN,
                      .shortest = INT64_MAX};
    int64_t ends[] = {INT64_MAX, INT64_MIN};
    for (size_t i = 0; i < count; i++) {
        const Part *part = &series[i].parts[place];
        own.is_selected |= row_set_has(matcher->rows, part->row);
        own.first_start = MIN(own.first_start, part->start);
        own.shortest = MIN(own.shortest, part->end - part->start);
        ends[0] = MIN(ends[0], part->end);
        ends[1] = MAX(ends[1], part->end);
        if (part->start <= own.last_start) continue;
        own.last_start = part->start;
        own.late_rank = part->recording->rank;
        own.late_row = part->row;
        own.time = part->start - part->recording->clock_origin;
    }
    own.end_skew = ends[1] - ends[0];
    ARRAY_PUSH(&matcher->collectives->all, own);
}

static void match_group(const Matcher *matcher, const Part *parts, size_t count)
{
    ARRAY(Series) series = {0};
    Series shortest = {.count = SIZE_MAX};
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && parts[end].recording == parts[first].recording) end++;
        ARRAY_PUSH(&series, (Series){parts + first, end - first});
        if (end - first < shortest.count) shortest = (Series){parts + first, end - first};
    }
    for (size_t i = 0; i < series.count; i++) {
        matcher->collectives->unmatched += series.items[i].count - shortest.count;
        series.items[i].parts += best_offset(series.items[i], shortest);
    }
    for (size_t place = 0; series.count > 0 && place < shortest.count; place++)
        add_collective(matcher, series.items, series.count, place);
    free(series.items);
}

static int compare_starts(const void *a, const void *b)
{
    const Collective *left = a;
    const Collective *right = b;
    return left->first_start != right->first_start ? (left->first_start > right->first_start ? 1 : -1)
                                                   : compare_indices(&left->late_row, &right->late_row);
}

bool collectives_find(Collectives *collectives, const Lanes *lanes, const Table *table, const RowSet *rows,
                      StringPool *strings, Task *task)
{
    *collectives = (Collectives){0};
    Parts parts = {0};
    Block *arguments[ARGUMENT_COUNT] = {0};
    const bool done = gather_parts(&parts, arguments, lanes, table, task);
    for (size_t first = 0, end = 0; done && first < parts.count; first = end) {
        while (end < parts.count && parts.items[end].group == parts.items[first].group) end++;
        match_group(&(Matcher){collectives, arguments, rows, strings}, parts.items + first, end - first);
    }
    size_t apart = 0;
    for (size_t i = 0; i < collectives->all.count; i++) {
        const Collective *own = &collectives->all.items[i];
        apart += own->end_skew > MAX(own->shortest, CLOCK_TOLERANCE_NS);
    }
    collectives->clocks_differ = 2 * apart > collectives->all.count;
    if (collectives->all.count > 0)
        qsort(collectives->all.items, collectives->all.count, sizeof(Collective), compare_starts);
    blocks_release(arguments, ARGUMENT_COUNT);
    free(parts.items);
    return done;
}

/* PyTorch spells one operation in several ways, such as all_gather and _allgather_base. */
static bool names_operation(const char *name, const char *operation)
{
    Text letters = {0};
    for (const char *c = name; *c; c++)
        if (*c != '_') text_add_char(&letters, (char)tolower((unsigned char)*c));
    const bool is_named = span_starts_with(text_span(&letters), operation);
    text_done(&letters);
    return is_named;
}

Value collective_bus_rate(const Collective *collective)
{
    /* The bytes cross the bus `always` times, and `shared` times for each other rank's part of them. */
    static const struct {
        const char *operation;
        double shared;
        double always;
    } crossings[] = {{"allreduce", 2},    {"allgather", 1}, {"reducescatter", 1}, {"alltoall", 1},
                     {"broadcast", 0, 1}, {"reduce", 0, 1}, {"send", 0, 1},       {"recv", 0, 1}};
    const double ranks = value_or_nan(collective->group_size);
    for (size_t i = 0; ranks > 1 && collective->shortest > 0 && i < COUNT_OF(crossings); i++)
        if (names_operation(collective->name, crossings[i].operation))
            return value_real(value_or_nan(collective->bytes) * 1e9 / (double)collective->shortest *
                              (crossings[i].always + crossings[i].shared * (ranks - 1) / ranks));
    return value_missing();
}
