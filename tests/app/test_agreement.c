/* Holds the metric catalog against what rocprof-compute, the peer, gave for the same workloads.
 * agreement.txt pairs the metrics, and says where and why they differ. */
#include "command.h"

#include <countertop/base/number.h>
#include <countertop/io/delimited.h>

#include <math.h>

enum { PEER_ID, PEER_TABLE, PEER_METRIC, PEER_STATISTIC, PEER_UNIT, PEER_VALUE };
enum { MOST_CELLS = 9, DISPATCHES = 3 };

typedef struct Row {
    const char *cells[MOST_CELLS];
} Row;

/* The header is row 0. */
typedef ARRAY(Row) Rows;

typedef struct Pairing {
    const char *table;
    const char *theirs;
    const char *ours;
    const char *how;
    const char *differs_in; /* workloads and statistics; empty if it never does */
    bool differed;
    Rows rows; /* of its own view, once they are needed */
} Pairing;

typedef struct Score {
    size_t matched;
    size_t total;
} Score;

typedef struct Comparison {
    Fixture *fixture;
    const char *workload;
    const char *folder;
    bool per_wave;
    ARRAY(Pairing) pairings;
    Rows metrics;
    Score tables;
    Score channels;
    size_t faults;
} Comparison;

static const char *keep(Fixture *fixture, Span span)
{
    return strings_intern(fixture->engine->strings, span_trim(span));
}

static bool same(const char *a, const char *b)
{
    return strcmp(a, b) == 0;
}

static bool has_word(const char *words, const char *wanted)
{
    Span rest = span_of(words);
    for (Span word; span_next_word(&rest, &word);)
        if (span_is(word, wanted)) return true;
    return false;
}

static Rows rows_of(Fixture *fixture, const char *csv)
{
    Rows rows = {0};
    Fields fields = {0};
    Span rest = span_of(csv);
    for (Span line; span_next_line(&rest, &line);) {
        Row row = {0};
        assert_true(fields_split_line(&fields, line, ','));
        for (size_t i = 0; i < MOST_CELLS; i++)
            row.cells[i] = i < fields.spans.count ? keep(fixture, fields.spans.items[i]) : "";
        ARRAY_PUSH(&rows, row);
    }
    fields_done(&fields);
    return rows;
}

/* NaN for an empty cell. */
static double number_in(const char *cell)
{
    Value value;
    assert_true(number_parse(span_of(cell), DECIMAL_POINT, &value));
    return value_is_number(value) ? value_to_real(value) : NAN;
}

static double figure(const Rows *rows, size_t row, const char *column)
{
    for (size_t i = 0; row < rows->count && i < MOST_CELLS; i++)
        if (same(rows->items[0].cells[i], column)) return number_in(rows->items[row].cells[i]);
    return NAN;
}

static double metric_figure(const Rows *metrics, const char *metric, const char *column)
{
    size_t row = 1;
    while (row < metrics->count && !same(metrics->items[row].cells[1], metric)) row++;
    return figure(metrics, row, column);
}

static void read_pairings(Comparison *comparison)
{
    Fixture *fixture = comparison->fixture;
    Span rest = span_of(file_content(fixture, PROJECT_FOLDER "/tests/app/agreement.txt"));
    const char *table = "";
    for (Span line, first, ours; span_next_line(&rest, &line);) {
        if (line.length == 0 || line.bytes[0] == '#') continue;
        if (span_starts_with(line, "table ")) {
            span_next_word(&line, &first);
            table = keep(fixture, line);
        } else if (span_starts_with(line, "    differs ")) {
            assert_true(span_next_part(&line, ':', &first) && line.length > 0);
            comparison->pairings.items[comparison->pairings.count - 1].differs_in = keep(fixture, first);
        } else {
            assert_true(span_next_part(&line, '=', &first) && span_next_word(&line, &ours));
            ARRAY_PUSH(&comparison->pairings,
                       (Pairing){table, keep(fixture, first), keep(fixture, ours), keep(fixture, line), ""});
        }
    }
}

static bool is_of_channel(const Row *peer)
{
    return span_starts_with(span_of(peer->cells[PEER_METRIC]), "channel ");
}

static Pairing *find_pairing(const Comparison *comparison, const Row *peer)
{
    const char *id = peer->cells[PEER_ID];
    const Span table = span_between(id, strrchr(id, '.'));
    Span name = span_of(peer->cells[PEER_METRIC]);
    if (span_is(table, "0.1")) name.length = strcspn(name.bytes, "(");
    if (is_of_channel(peer))
        name = span_of(strchr(name.bytes, '/') ? strchr(name.bytes, '/') + 2 : "channel");
    for (size_t i = 0; i < comparison->pairings.count; i++) {
        Pairing *pairing = &comparison->pairings.items[i];
        if (span_is(table, pairing->table) && span_is(name, pairing->theirs)) return pairing;
    }
    return NULL;
}

static int compare_reals(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double channel_statistic(const Comparison *comparison, Pairing *pairing, const Row *peer)
{
    Fixture *fixture = comparison->fixture;
    const bool divides = comparison->per_wave && same(pairing->how, "channel-counts");
    if (pairing->rows.count == 0) {
        const char *formula =
            strings_printf(fixture->engine->strings, "%s%s", pairing->ours, divides ? " / waves" : "");
        pairing->rows = rows_of(fixture, COMMAND_CSV(fixture, comparison->folder, "--view=channels",
                                                     "--by=dispatch", "--metric", formula));
    }
    const double channel = strtod(peer->cells[PEER_METRIC] + strlen("channel "), NULL);
    double values[DISPATCHES] = {NAN, NAN, NAN};
    for (size_t row = 1, count = 0; row < pairing->rows.count && count < DISPATCHES; row++)
        if (figure(&pairing->rows, row, "channel") == channel)
            values[count++] = figure(&pairing->rows, row, "value");
    const double mean = (values[0] + values[1] + values[2]) / DISPATCHES;
    if (isnan(mean)) return NAN;

    qsort(values, DISPATCHES, sizeof *values, compare_reals);
    static const char *const quartiles[] = {"min", "q1", "median", "q3", "max"};
    for (size_t i = 0; i < COUNT_OF(quartiles); i++)
        if (same(peer->cells[PEER_STATISTIC], quartiles[i])) return (values[i / 2] + values[(i + 1) / 2]) / 2;
    return mean;
}

static double kernel_statistic(const Comparison *comparison, Pairing *pairing, const char *statistic)
{
    static const char *const columns[][2] = {{"count", "calls"},
                                             {"sum", "total_ns"},
                                             {"mean", "mean_ns"},
                                             {"median", "median_ns"},
                                             {"pct", "percent"}};
    if (pairing->rows.count == 0)
        pairing->rows = rows_of(comparison->fixture,
                                COMMAND_CSV(comparison->fixture, comparison->folder, "--view=kernels"));
    for (size_t i = 0; i < COUNT_OF(columns); i++)
        if (same(statistic, columns[i][0])) return figure(&pairing->rows, 1, columns[i][1]);
    return NAN;
}

/* False for a statistic that our view does not have. */
static bool our_statistic(const Comparison *comparison, Pairing *pairing, const Row *peer, double *ours)
{
    const char *statistic = peer->cells[PEER_STATISTIC];
    const Rows *metrics = &comparison->metrics;
    if (is_of_channel(peer)) {
        *ours = channel_statistic(comparison, pairing, peer);
    } else if (same(pairing->how, "kernels")) {
        *ours = kernel_statistic(comparison, pairing, statistic);
    } else if (has_word("q1 median q3 std", statistic)) {
        return false;
    } else if (same(pairing->how, "percent") || same(statistic, "pct")) {
        *ours = 100 * metric_figure(metrics, pairing->ours, "mean") /
                metric_figure(metrics, pairing->ours, "peak");
    } else {
        const char *column = has_word("avg value", statistic) ? "mean" : statistic;
        *ours = metric_figure(metrics, pairing->ours, same(pairing->how, "peak") ? "peak" : column);
        if (same(pairing->how, "giga")) *ours /= 1e9;
    }
    return true;
}

static bool is_excused(const Pairing *pairing, const char *workload, const char *statistic)
{
    const char *where = pairing->differs_in;
    const bool names_statistics = has_word(where, "avg") || has_word(where, "min") ||
                                  has_word(where, "max") || has_word(where, "peak") || has_word(where, "pct");
    return has_word(where, workload) && (!names_statistics || has_word(where, statistic));
}

static bool agrees(Comparison *comparison, const Row *peer)
{
    const double theirs = number_in(peer->cells[PEER_VALUE]);
    Pairing *pairing = find_pairing(comparison, peer);
    double ours = NAN;
    if (isnan(theirs) || (pairing && !our_statistic(comparison, pairing, peer, &ours))) return true;
    if (pairing && fabs(ours - theirs) <= (same(pairing->table, "3.1") ? 0.5 : 1e-6 * fabs(theirs)))
        return true;
    if (pairing && is_excused(pairing, comparison->workload, peer->cells[PEER_STATISTIC])) {
        pairing->differed = true;
        return false;
    }
    print_error("%s %s, %s: the peer has %.10g, and %s is %.10g\n", peer->cells[PEER_ID],
                peer->cells[PEER_METRIC], peer->cells[PEER_STATISTIC], theirs,
                pairing ? pairing->ours : "no metric", ours);
    comparison->faults++;
    return false;
}

/* One metric has a row for each statistic. A peak alone is no value. Gives the row after its last. */
static size_t compare_metric(Comparison *comparison, const Rows *peer, size_t first)
{
    const Row *rows = peer->items;
    size_t end = first;
    bool has_value = false;
    for (; end < peer->count && same(rows[end].cells[PEER_ID], rows[first].cells[PEER_ID]) &&
           same(rows[end].cells[PEER_METRIC], rows[first].cells[PEER_METRIC]);
         end++)
        has_value |= rows[end].cells[PEER_VALUE][0] != '\0' && !same(rows[end].cells[PEER_STATISTIC], "peak");
    if (!has_value) return end;

    bool matched = true;
    for (size_t row = first; row < end; row++) matched &= agrees(comparison, &rows[row]);
    Score *score = is_of_channel(&rows[first]) ? &comparison->channels : &comparison->tables;
    score->matched += matched;
    score->total++;
    return end;
}

static void compare_normalisation(Comparison *comparison, bool per_wave)
{
    Fixture *fixture = comparison->fixture;
    const char *file = strings_printf(fixture->engine->strings, "expected/vcopy-%s.per_%s.csv",
                                      comparison->workload, per_wave ? "wave" : "kernel");
    const Rows peer = rows_of(fixture, file_content(fixture, shared_data(fixture, file)));
    comparison->per_wave = per_wave;
    comparison->tables = comparison->channels = (Score){0};
    comparison->metrics = rows_of(fixture, COMMAND_CSV(fixture, comparison->folder, "--view=metrics", "--per",
                                                       per_wave ? "wave" : "dispatch"));
    for (size_t row = 1; row < peer.count;) row = compare_metric(comparison, &peer, row);

    const Score tables = comparison->tables;
    const Score all = {tables.matched + comparison->channels.matched,
                       tables.total + comparison->channels.total};
    print_message("%s: %zu of %zu, and %zu of %zu with the channels\n", file, tables.matched, tables.total,
                  all.matched, all.total);
    comparison->faults += tables.total < 250 || 10 * tables.matched < 9 * tables.total;
    comparison->faults += all.total == tables.total || 10 * all.matched < 9 * all.total;
    for (size_t i = 0; i < comparison->pairings.count; i++) {
        free(comparison->pairings.items[i].rows.items);
        comparison->pairings.items[i].rows = (Rows){0};
    }
    free(comparison->metrics.items);
    free(peer.items);
}

static void check_workload(Fixture *fixture, const char *workload)
{
    const char *folder =
        shared_data(fixture, strings_printf(fixture->engine->strings, "workloads/vcopy-%s", workload));
    Comparison comparison = {fixture, workload, folder};
    read_pairings(&comparison);
    compare_normalisation(&comparison, false);
    compare_normalisation(&comparison, true);
    for (size_t i = 0; i < comparison.pairings.count; i++) {
        const Pairing *pairing = &comparison.pairings.items[i];
        if (pairing->differed || !has_word(pairing->differs_in, workload)) continue;
        print_error("%s %s is listed as differing, but matches\n", pairing->table, pairing->theirs);
        comparison.faults++;
    }
    free(comparison.pairings.items);
    assert_int_equal(comparison.faults, 0);
}

static void agrees_on_mi100(void **state)
{
    check_workload(*state, "mi100");
}

static void agrees_on_mi200(void **state)
{
    check_workload(*state, "mi200");
}

static void agrees_on_mi300a(void **state)
{
    check_workload(*state, "mi300a");
}

static void agrees_on_mi300x(void **state)
{
    check_workload(*state, "mi300x");
}

/* The peer's figures are the means. The values come from the file's totals. */
static void a_value_comes_from_totals_and_a_mean_from_dispatches(void **state)
{
    const Rows metrics = rows_of(
        *state, COMMAND_CSV(*state, shared_data(*state, "workloads/mixbench-mi200"), "--view=metrics"));
    assert_near(metric_figure(&metrics, "l2_hit_rate", "value"), 5.977002, 5e-7);
    assert_near(metric_figure(&metrics, "l2_hit_rate", "mean"), 3.85, 5e-3);
    assert_near(metric_figure(&metrics, "fabric_read_bandwidth", "value"), 724.5e9, 0.05e9);
    assert_near(metric_figure(&metrics, "fabric_read_bandwidth", "mean"), 1159.4e9, 0.05e9);
    free(metrics.items);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(agrees_on_mi100),
        FIXTURE_TEST(agrees_on_mi200),
        FIXTURE_TEST(agrees_on_mi300a),
        FIXTURE_TEST(agrees_on_mi300x),
        FIXTURE_TEST(a_value_comes_from_totals_and_a_mean_from_dispatches),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
