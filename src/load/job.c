#include "job.h"

#include "combination.h"

#include <countertop/base/order.h>
#include <countertop/model/sources.h>

#include <inttypes.h>
#include <stdio.h>

enum { FIELD_RANK, FIELD_HOST, FIELD_ORIGIN };

typedef struct RankRows {
    size_t end_row;
    int64_t rank;
    const char *host;
    Profile *profile;
} RankRows;

/* Columns that have one value for each rank. */
typedef struct RankSource {
    ColumnSource base;
    ARRAY(RankRows)
    ranks; /* also those without rows of this subject, since their starts count for the origin */
    Once origins;
} RankSource;

typedef struct Origins {
    const RankRows *ranks;
    int64_t *starts; /* INT64_MAX where there is none */
} Origins;

static bool find_start(Task *task, void *context, size_t step, void **product)
{
    (void)product;
    const Origins *origins = context;
    TimeSpan span;
    const bool done = profile_span(origins->ranks[step].profile, task, &span);
    origins->starts[step] = span.start;
    return done;
}

/* The first of the ranks that have this one's clock. */
static uint32_t find_clock(HashIndex *hosts, const RankRows *ranks, uint32_t index)
{
    if (ranks[0].profile->has_calendar_clock && ranks[index].profile->has_calendar_clock) return 0;
    if (!ranks[index].host) return index;
    const uint64_t hash = hash_mix(0, string_id(ranks[index].host));
    HashProbe probe = hash_probe(hosts, hash);
    for (uint32_t i = 0; hash_probe_next(&probe, &i);)
        if (ranks[i].host == ranks[index].host) return i;
    hash_index_add(hosts, hash, index);
    return index;
}

static void *find_origins(Task *task, const void *context)
{
    const RankSource *source = context;
    const size_t count = source->ranks.count;
    Origins origins = {source->ranks.items, memory_new(count, sizeof(int64_t))};
    if (!task_run(task, &(Pipeline){count, &origins, find_start})) {
        free(origins.starts);
        return NULL;
    }
    HashIndex hosts = {0};
    for (uint32_t i = 0; i < count; i++) {
        int64_t *start = &origins.starts[find_clock(&hosts, origins.ranks, i)];
        *start = MIN(*start, origins.starts[i]);
    }
    for (uint32_t i = 0; i < count; i++)
        origins.starts[i] = origins.starts[find_clock(&hosts, origins.ranks, i)];
    hash_index_done(&hosts);
    return origins.starts;
}

static size_t rank_at(const RankSource *source, size_t row)
{
    size_t low = 0;
    for (size_t high = source->ranks.count; low < high;) {
        const size_t middle = (low + high) / 2;
        if (source->ranks.items[middle].end_row <= row)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static bool read_field(RankSource *source, Task *task, uint32_t field, size_t first_row, Block *output)
{
    const int64_t *origins =
        field == FIELD_ORIGIN ? once_get(&source->origins, task, find_origins, source, free) : NULL;
    if (field == FIELD_ORIGIN && !origins) return false;
    for (size_t row = 0, i = rank_at(source, first_row); row < output->rows; i++) {
        const RankRows *rows = &source->ranks.items[i];
        Value value = field == FIELD_RANK ? value_integer(rows->rank) : value_text(rows->host);
        if (origins) value = origins[i] == INT64_MAX ? value_missing() : value_integer(origins[i]);
        const size_t end = MIN(rows->end_row - first_row, output->rows);
        if (row == end) continue;
        output->cells[row].integer = 0;
        block_set(output, row, value);
        memset(output->tags + row, output->tags[row], end - row);
        for (const Cell cell = output->cells[row]; row < end; row++) output->cells[row] = cell;
    }
    return true;
}

static bool read_ranks(ColumnSource *source, Task *task, const BlockRequest *request)
{
    bool done = true;
    for (size_t i = 0; done && i < request->field_count; i++) {
        request->outputs[i] = block_new(request->rows);
        done = read_field((RankSource *)source, task, request->fields[i], request->first_row,
                          request->outputs[i]);
    }
    return done;
}

static void rank_source_done(ColumnSource *base)
{
    RankSource *source = (RankSource *)base;
    for (size_t i = 0; i < source->ranks.count; i++) profile_release(source->ranks.items[i].profile);
    free(source->ranks.items);
    once_done(&source->origins);
}

static const SourceClass rank_class = {.read = read_ranks, .done = rank_source_done};

/* A table of `rank`, `host` and `clock_origin_ns` for the subject's rows. */
static Table *describe_ranks(const Rank *ranks, size_t count, Subject subject)
{
    RankSource *source = source_new(sizeof *source, &rank_class, 0);
    ColumnSource *base = &source->base;
    once_init(&source->origins);
    bool has_hosts = false;
    for (const Rank *rank = ranks; rank < ranks + count; rank++) {
        const Table *own = rank->own.profile->tables[subject];
        base->row_count += own ? own->row_count : 0;
        has_hosts |= rank->host != NULL;
        ARRAY_PUSH(&source->ranks,
                   (RankRows){base->row_count, rank->number, rank->host, profile_retain(rank->own.profile)});
    }
    Table *table = table_new(base->row_count);
    Column columns[] = {[FIELD_RANK] = standard_column(COLUMN_RANK),
                        [FIELD_HOST] = standard_column(COLUMN_HOST),
                        [FIELD_ORIGIN] = standard_column(COLUMN_CLOCK_ORIGIN)};
    const StatedRank stated = ranks->own.profile->stated_rank;
    columns[FIELD_RANK].meaning = stated.is_stated && stated.rank == ranks->number
                                      ? "as the rank's file states it"
                                      : "from the name of the rank's file or folder";
    columns[FIELD_HOST].meaning = "from the rank's file, or else the name of its folder";
    columns[FIELD_HOST].absent = !has_hosts;
    for (uint32_t field = 0; field < COUNT_OF(columns); field++) {
        columns[field].source = base;
        columns[field].field = field;
        table_add(table, columns[field]);
    }
    source_release(base);
    return table;
}

enum { OWN_NAME, OWN_RANK, NAME_INPUT_COUNT };

/* Puts the rank before a name, unless the name has it already, as the runs of PAPI's files do. */
static const char *with_rank(StringPool *strings, const char *name, int64_t rank)
{
    Label papi;
    snprintf(papi.text, sizeof papi.text, " r%" PRId64 " t", rank);
    return strstr(name, papi.text) ? name : strings_printf(strings, "r%" PRId64 " %s", rank, name);
}

/* A block has few distinct lanes, so each is worked out once. */
static bool add_ranks(Task *task, void *strings, size_t first_row, Block *const *inputs, Block *output)
{
    (void)task, (void)first_row;
    enum { RECENT = 16 };
    size_t recent[RECENT] = {0}; /* rows, by their names' ids */
    const Cell *names = inputs[OWN_NAME]->cells;
    const Cell *ranks = inputs[OWN_RANK]->cells;
    for (size_t row = 0; row < output->rows; row++) {
        if (inputs[OWN_NAME]->tags[row] != VALUE_TEXT) continue;
        size_t *earlier = &recent[string_id(names[row].text) % RECENT];
        const bool is_same = output->tags[*earlier] == VALUE_TEXT &&
                             names[*earlier].text == names[row].text &&
                             ranks[*earlier].integer == ranks[row].integer;
        block_set(output, row,
                  value_text(is_same ? output->cells[*earlier].text
                                     : with_rank(strings, names[row].text, ranks[row].integer)));
        *earlier = row;
    }
    return true;
}

/* Whether the files' own column of that name says nothing but what the job's does. */
static bool is_repeated(const Rank *ranks, size_t count, Subject subject, const char *name, Task *task,
                        bool *repeated)
{
    *repeated = true;
    for (const Rank *rank = ranks; *repeated && rank < ranks + count; rank++) {
        const Table *own = rank->own.profile->tables[subject];
        Value value;
        if (!own || !table_find(own, name)) continue;
        if (!table_common_value(own, name, task, &value)) return false;
        *repeated = value_compare(value, value.tag == VALUE_TEXT ? value_text(rank->host)
                                                                 : value_integer(rank->number)) == 0;
    }
    return true;
}

static void add_own(Table *table, Column column, Subject subject, const Table *added, StringPool *strings)
{
    if (column_names_lane_or_run(&column, subject)) {
        const Column inputs[NAME_INPUT_COUNT] = {column, added->columns.items[FIELD_RANK]};
        table_add_computed(table, column, &(Computation){inputs, NAME_INPUT_COUNT, add_ranks, strings});
    } else if (column.is_sequence && column_is(&column, COLUMN_TIME)) {
        dispatches_add_time_since(table, &added->columns.items[FIELD_ORIGIN]);
    } else {
        table_add(table, column);
    }
}

/* NULL if no rank has such rows. */
static Table *concatenate(const Rank *ranks, size_t count, Subject subject)
{
    ARRAY(Table *) parts = {0};
    for (size_t i = 0; i < count; i++)
        if (ranks[i].own.profile->tables[subject]) ARRAY_PUSH(&parts, ranks[i].own.profile->tables[subject]);
    Table *rows = parts.count > 0 ? table_concatenate(parts.items, parts.count) : NULL;
    free(parts.items);
    return rows;
}

/* Their rows of one subject, with `rank` and `host`. Sets NULL if none has any. */
static bool concatenate_ranks(const Rank *ranks, size_t count, Subject subject, StringPool *strings,
                              Task *task, Table **table)
{
    Table *rows = subject_is_measured(subject) ? concatenate(ranks, count, subject) : NULL;
    *table = rows ? table_new(rows->row_count) : NULL;
    if (!rows) return true;
    Table *added = describe_ranks(ranks, count, subject);
    const Column *last = table_last_leading(rows, subject);
    const size_t added_count = subject_has_times(subject) ? FIELD_ORIGIN + 1 : FIELD_HOST + 1;
    bool done = true;
    for (size_t k = 0; done && k < rows->columns.count; k++) {
        const Column *own = &rows->columns.items[k];
        Column column = *own;
        bool repeated = false;
        if (table_find(added, column.name)) {
            done = is_repeated(ranks, count, subject, column.name, task, &repeated);
            column.name = strings_printf(strings, "%s_in_file", column.name);
        }
        if (!repeated) add_own(*table, column, subject, added, strings);
        for (size_t i = 0; own == last && i < added_count; i++) table_add(*table, added->columns.items[i]);
    }
    table_release(added);
    table_release(rows);
    return done;
}

static const char *describe_assumption(RankNaming naming, const Rank *ranks, size_t count,
                                       StringPool *strings)
{
    static const char *const reasons[] = {
        [NAMED_BY_RANK] = "since they are named by rank",
        [NAMED_BY_NUMBER] = "since they are numbered from 0",
        [NAMED_BY_PROCESS] =
            "since they are named by process and overlap in time; rank is the order of host and process id",
        [NAMED_IN_FILE] =
            "since one file holds these processes; rank is their order in it, unless it states one",
        [NAMED_BY_CONTENT] = "since they state their ranks and overlap in time",
        [NAMED_BY_HAND] = "since --ranks says so",
    };
    const Profile *first = ranks[0].own.profile;
    const bool has_times = first->tables[SUBJECT_DISPATCHES] || first->tables[SUBJECT_ACTIVITIES];
    const char *clocks = first->has_calendar_clock ? " Time counts from the job's first start."
                         : ranks[0].host           ? " Time counts from each host's own first start."
                                                   : " Time counts from each rank's own first start.";
    return strings_printf(strings, "Taken to be %s of one job, %s.%s%s%s",
                          label_plural(count, "rank", "ranks").text, reasons[naming], has_times ? clocks : "",
                          first->assumption ? " Each rank's files: " : "",
                          first->assumption ? first->assumption : "");
}

/* 0 unless every rank's host is known. */
static size_t count_hosts(const Rank *ranks, size_t count)
{
    IndexArray hosts = {0};
    for (size_t i = 0; i < count && ranks[i].host; i++) ARRAY_PUSH(&hosts, string_id(ranks[i].host));
    const bool are_known = hosts.count == count;
    indices_sort_distinct(&hosts);
    free(hosts.items);
    return are_known ? hosts.count : 0;
}

static const char *describe_merged(const Rank *ranks, size_t count, StringPool *strings)
{
    const size_t hosts = count_hosts(ranks, count);
    const char *each = ranks[0].own.profile->merged;
    for (size_t i = 1; i < count; i++)
        if (ranks[i].own.profile->merged != each) each = NULL;
    const int64_t world_size = ranks[0].own.profile->stated_rank.world_size;
    const char *held = world_size > (int64_t)count
                           ? strings_printf(strings, "%s of %s ranks", label_count(count).text,
                                            label_count((uint64_t)world_size).text)
                           : strings_intern_text(strings, label_plural(count, "rank", "ranks").text);
    return strings_printf(strings, "%s%s%s%s%s", held, hosts > 0 ? " on " : "",
                          hosts > 0 ? label_plural(hosts, "host", "hosts").text : "",
                          each ? ", each from " : "", each ? each : "");
}

Profile *job_assemble(RankNaming naming, const Rank *ranks, size_t count, StringPool *strings, Task *task)
{
    Member *members = memory_new(count, sizeof *members);
    for (size_t i = 0; i < count; i++)
        members[i] = (Member){ranks[i].own.profile, strings_printf(strings, "rank %" PRId64, ranks[i].number),
                              ranks[i].host, naming == NAMED_IN_FILE};
    Profile *job = combination_begin(members, count, strings);
    job->rank_count = count;
    job->has_calendar_clock = true;
    for (size_t i = 0; i < count; i++) job->has_calendar_clock &= ranks[i].own.profile->has_calendar_clock;
    job->assumption = describe_assumption(naming, ranks, count, strings);
    job->merged = describe_merged(ranks, count, strings);
    bool done = true;
    for (Subject subject = 0; done && subject < SUBJECT_COUNT; subject++)
        done = concatenate_ranks(ranks, count, subject, strings, task, &job->tables[subject]);
    done = done && combination_check(job, members, count, "rank", &task->error);
    free(members);
    if (done) return job;
    profile_release(job);
    return NULL;
}
