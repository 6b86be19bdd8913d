#include <countertop/analysis/compare/gate.h>

#include "kept_strata.h"
#include "kernel_matching.h"

#include <countertop/analysis/compare/baseline.h>
#include <countertop/analysis/compare/run_samples.h>
#include <countertop/analysis/compare/verdicts.h>
#include <countertop/analysis/tables/tables.h>
#include <countertop/base/utf8.h>
#include <countertop/model/reading.h>
#include <countertop/query/numbers.h>

/* The chance of a false alarm that each kind of part gets. Its parts share it by their time. */
#define FALSE_ALARMS 0.01
/* The whole is one test, and fails where the lower end of its 95 % interval does. */
#define FALSE_ALARMS_OF_WHOLE 0.025
/* A part with less of the time does not matter by itself. */
#define LEAST_SHARE 0.01

enum { MOST_NAMED = 5, LONGEST_NAME = 100 };

typedef struct Regression {
    const char *part;
    double percent;
    double excess; /* as a share of its whole's time in the baseline */
    bool is_whole;
} Regression;

typedef struct Gate {
    StringPool *strings;
    double percent;
    Method method;
    ARRAY(Regression) regressions;
    size_t compared;
    size_t undecided; /* they took longer, but not beyond noise */
    bool lacks_noise; /* a percentage alone decided */
    double left_out;  /* the share of the time that had no counterpart */
    size_t absent;    /* ranks or GPUs that only the baseline has */
} Gate;

/* Where the noise is unknown a part must add the percentage to `whole`, so that no small one decides. */
static void judge(Gate *gate, const char *part, const Evidence *evidence, const Change *whole,
                  double false_alarms)
{
    Change change = change_of(evidence, true);
    /* Where other calls of the baseline have spikes, this part's may have had none only by luck. */
    change.widest_error *= fmax(whole->call_noise / change.call_noise, 1);
    const double excess = (change.sums[NOW] - change.sums[BEFORE]) / whole->sums[BEFORE];
    if (!(change.percent > gate->percent) || change.sums[NOW] < LEAST_SHARE * whole->sums[NOW]) return;
    const bool is_certain = chance_of_rise(&change, gate->percent) < false_alarms;
    const bool by_percent = !change.knows_noise && 100 * excess > gate->percent;
    gate->lacks_noise |= by_percent;
    if (is_certain || by_percent)
        ARRAY_PUSH(&gate->regressions, (Regression){part, change.percent, excess});
    else
        gate->undecided++;
}

static void judge_whole(Gate *gate, const char *part, const Evidence *evidence, const Change *change)
{
    const size_t earlier = gate->regressions.count;
    judge(gate, part, evidence, change, FALSE_ALARMS_OF_WHOLE);
    if (gate->regressions.count > earlier) gate->regressions.items[earlier].is_whole = true;
    gate->compared++;
    gate->lacks_noise |= !change->knows_noise;
    gate->left_out = MAX(gate->left_out, evidence_share_left_out(evidence));
}

/* Ranks and GPUs work side by side, so each is set against the longest of them. Where their own noise is
 * unknown, the scatter of their changes stands in for it. Gives how many only the baseline has. */
static size_t judge_peers(Gate *gate, const Evidence *peers, const char *const *names, size_t count)
{
    Change *changes = memory_new(count, sizeof *changes);
    double *chances = memory_new(count, sizeof *chances);
    Change longest = {0};
    size_t absent = 0;
    for (size_t i = 0; i < count; i++) {
        changes[i] = change_of(&peers[i], true);
        absent += count > 1 && peers[i].sides[NOW].calls == 0 && peers[i].left_out[NOW] == 0;
        if (changes[i].is_compared && changes[i].sums[BEFORE] > longest.sums[BEFORE]) longest = changes[i];
    }
    chances_among_peers(changes, count, gate->percent, chances);
    const double false_alarms = FALSE_ALARMS / (double)count;
    for (size_t i = 0; count > 1 && i < count; i++)
        if (names[i] && (changes[i].knows_noise || !(chances[i] >= false_alarms) ||
                         chance_of_rise(&changes[i], gate->percent) < false_alarms))
            judge(gate, names[i], &peers[i], &longest, false_alarms);
    free(changes);
    free(chances);
    return absent;
}

static const char *name_of(StringPool *strings, const char *kind, Value value)
{
    Text spelled = {0};
    Text name = {0};
    value_append_exact(&spelled, value);
    if (!name_is(kind, COLUMN_SETTING)) text_printf(&name, "%s ", kind);
    utf8_append_printable(&name, utf8_head(text_span(&spelled), LONGEST_NAME));
    const char *interned = strings_intern(strings, text_span(&name));
    text_done(&spelled);
    text_done(&name);
    return interned;
}

/* `gpus` has the evidence of each device, and is used up. */
static void judge_devices(Gate *gate, const Strata *strata, Evidence *gpus)
{
    const Device *devices = strata->devices.items;
    const size_t count = strata->devices.count;
    const char **names = memory_zeroed(count, sizeof *names);
    for (size_t i = 0; i < count; i++) {
        if (devices[i].place == 0 && (i + 1 == count || devices[i + 1].place == 0)) continue;
        names[i] = name_of(gate->strings, "GPU", devices[i].gpu);
        if (devices[i].rank.tag != VALUE_MISSING)
            names[i] = strings_printf(gate->strings, "%s of %s", names[i],
                                      name_of(gate->strings, "rank", devices[i].rank));
    }
    gate->absent = judge_peers(gate, gpus, names, count);
    size_t ranks = 0;
    for (size_t i = 0; i < count; i++) {
        if (devices[i].place > 0) {
            evidence_add(&gpus[ranks - 1], &gpus[i]);
            continue;
        }
        gpus[ranks] = gpus[i];
        names[ranks++] = name_of(gate->strings, "rank", devices[i].rank);
    }
    judge_peers(gate, gpus, names, ranks);
    free(names);
}

static void weigh_devices(const Strata *strata, size_t first, size_t end, Method method, Evidence *devices)
{
    for (size_t next = first; first < end; first = next) {
        while (next < end && strata->keys[next].device == strata->keys[first].device) next++;
        const Evidence evidence = strata_weigh(strata, first, next, method);
        evidence_add(&devices[strata->keys[first].device], &evidence);
    }
}

static const char *name_group(const Listing *listing, uint32_t group)
{
    const char *name = NULL;
    for (size_t i = 0; i < listing->key_count; i++) {
        const char *key = name_of(listing->strings, listing->own->columns.items[i].name,
                                  key_table_value(&listing->grouping->keys, group, i));
        name = name ? strings_printf(listing->strings, "%s, %s", name, key) : key;
    }
    return name;
}

static double count_calls(const Strata *strata, size_t first, size_t end, size_t side)
{
    double calls = 0;
    for (size_t i = first; i < end; i++) calls += strata->samples[i][side].calls;
    return calls;
}

/* By the call, a kernel that is new or gone has nothing to be scaled to. So the gone ones are scaled to the
 * length of the run, which the other kernels' calls give, unless they were called only once. */
static void scale_gone_kernels(Strata *strata)
{
    double matched[SIDE_COUNT] = {0};
    for (size_t first = 0, end = 0; first < strata->count; first = end) {
        end = strata_end_of_part(strata, first);
        const double calls[] = {count_calls(strata, first, end, NOW),
                                count_calls(strata, first, end, BEFORE)};
        for (size_t side = 0; calls[NOW] > 0 && calls[BEFORE] > 0 && side < SIDE_COUNT; side++)
            matched[side] += calls[side];
    }
    for (size_t first = 0, end = 0; matched[BEFORE] > 0 && first < strata->count; first = end) {
        end = strata_end_of_part(strata, first);
        const bool is_gone = count_calls(strata, first, end, NOW) == 0;
        for (size_t i = first; is_gone && i < end; i++)
            if (strata->samples[i][BEFORE].measured > 1)
                strata->samples[i][BEFORE].calls *= matched[NOW] / matched[BEFORE];
    }
}

/* `is_all` says that these are the kernels, with which the whole and the devices are judged too. */
static void judge_groups(Gate *gate, const Listing *listing, const Strata *strata, bool is_all)
{
    const size_t count = listing->grouping->count;
    Evidence *groups = memory_zeroed(count, sizeof *groups);
    Evidence *devices = memory_zeroed(strata->devices.count, sizeof *devices);
    Evidence all = {0};
    for (size_t first = 0, end = 0; first < strata->count; first = end) {
        end = strata_end_of_part(strata, first);
        Method method = gate->method;
        method.by_call &=
            count_calls(strata, first, end, NOW) > 0 && count_calls(strata, first, end, BEFORE) > 0;
        const Evidence evidence = strata_weigh(strata, first, end, method);
        if (strata->keys[first].part < count) groups[strata->keys[first].part] = evidence;
        evidence_add(&all, &evidence);
        if (is_all && strata->devices.count > 1) weigh_devices(strata, first, end, method, devices);
    }
    const Change whole = change_of(&all, true);
    if (whole.is_compared && whole.sums[BEFORE] > 0) {
        if (is_all) {
            judge_whole(gate, "the whole profile", &all, &whole);
            judge_devices(gate, strata, devices);
        }
        for (uint32_t group = 0; group < count; group++)
            judge(gate, name_group(listing, group), &groups[group], &whole,
                  FALSE_ALARMS * groups[group].sides[NOW].sum / whole.sums[NOW]);
    }
    free(groups);
    free(devices);
}

/* `by` is NULL for the kernels. */
static bool check_dispatches(Gate *gate, const QueryContext *context, Selection *selection, const char *by,
                             Task *task)
{
    Listing listing;
    Value total;
    Strata strata = {0};
    uint32_t *parts[SIDE_COUNT] = {0};
    bool done = listing_init_grouped(&listing, selection, by ? by : standard_name(COLUMN_KERNEL), task) &&
                listing_add_statistics(&listing, task, &total) &&
                listing_add_baseline(&listing, context, by ? by : standard_name(COLUMN_KERNEL), task);
    if (done) match_number_parts(&listing, parts);
    done = done && (by || match_renamed(&listing, gate->method.by_call, parts, task)) &&
           strata_recall_or_collect(&strata,
                                    &(StrataRequest){{&listing, &listing.baseline->listing},
                                                     {parts[NOW], parts[BEFORE]},
                                                     gate->method.by_call},
                                    task);
    if (done && gate->method.by_call) scale_gone_kernels(&strata);
    if (done) judge_groups(gate, &listing, &strata, !by);
    strata_done(&strata);
    for (size_t side = 0; side < SIDE_COUNT; side++) free(parts[side]);
    listing_done(&listing);
    return done;
}

typedef struct RunTime {
    const Column *column;
    RunEvidence evidence;
    Change change;
} RunTime;

typedef ARRAY(RunTime) RunTimes;

/* cycles:k is a small part beside cycles:u, and cpu_atom/cycles/ may be beside cpu_core/cycles/. */
static const RunTime *longest_spelling(const RunTimes *times, const RunTime *time)
{
    const RunTime *longest = time;
    for (const RunTime *other = times->items; other < ARRAY_END(times); other++)
        if (other->change.sums[BEFORE] > longest->change.sums[BEFORE] &&
            span_equals(plain_event(span_of(other->column->name)), plain_event(span_of(time->column->name))))
            longest = other;
    return longest;
}

/* More processor time is the price of more threads, and no regression if the work ends sooner. */
static void keep_times_that_decide(RunTimes *times, double percent)
{
    bool ends_sooner = false;
    for (size_t i = 0; i < times->count; i++)
        ends_sooner |=
            times->items[i].column->scope == SCOPE_SHARED && times->items[i].change.percent < -percent;
    size_t kept = 0;
    for (size_t i = 0; i < times->count; i++)
        if (!ends_sooner || times->items[i].column->scope == SCOPE_SHARED)
            times->items[kept++] = times->items[i];
    times->count = kept;
}

static bool check_parts(Gate *gate, Selection *const *selections, const char *divider, const RunTimes *times,
                        Task *task)
{
    RunSamples samples;
    bool done = run_samples_init(&samples, selections, divider, gate->method.by_call, task);
    const size_t count = samples.names.count;
    const char **names = memory_new(count, sizeof *names);
    for (size_t i = 0; done && count > 1 && i < times->count; i++) {
        const RunTime *time = &times->items[i];
        const Change *whole = &time->change;
        if (longest_spelling(times, time) != time) continue;
        RunEvidence evidence;
        done = run_samples_weigh(&samples, time->column->name, gate->method, task, &evidence);
        for (size_t part = 0; part < count; part++)
            names[part] =
                strings_printf(gate->strings, "%s of %s", time->column->name,
                               name_of(gate->strings, divider, key_table_value(&samples.names, part, 0)));
        const bool are_peers = name_is(divider, COLUMN_RANK);
        if (done && are_peers) gate->absent = judge_peers(gate, evidence.parts, names, count);
        for (size_t part = 0; done && !are_peers && part < count; part++)
            judge(gate, names[part], &evidence.parts[part], whole,
                  FALSE_ALARMS * MIN(evidence.parts[part].sides[NOW].sum / whole->sums[NOW], 1));
        free(evidence.parts);
    }
    free(names);
    run_samples_done(&samples);
    return done;
}

static bool check_runs(Gate *gate, const QueryContext *context, Selection *selection, const char *by,
                       Task *task)
{
    Selection base;
    Selection *const selections[SIDE_COUNT] = {selection, &base};
    RunSamples samples = {0};
    ColumnArray columns = {0};
    RunTimes times = {0};
    numbers_list(selection, &columns);
    bool done = baseline_select(&base, context, task) &&
                run_samples_init_whole(&samples, selections, by, gate->method.by_call, task);
    for (size_t i = 0; done && i < columns.count; i++) {
        if (!columns.items[i].is_time) continue;
        RunTime time = {&columns.items[i]};
        done = run_samples_weigh(&samples, time.column->name, gate->method, task, &time.evidence);
        free(time.evidence.parts);
        time.change = change_of(&time.evidence.all, true);
        if (time.change.is_compared && time.change.sums[BEFORE] > 0) ARRAY_PUSH(&times, time);
    }
    keep_times_that_decide(&times, gate->percent);
    for (size_t i = 0; done && i < times.count; i++) {
        const RunTime *time = &times.items[i];
        const RunTime *longest = longest_spelling(&times, time);
        if (longest == time)
            judge_whole(gate, time->column->name, &time->evidence.all, &time->change);
        else
            judge(gate, time->column->name, &time->evidence.all, &longest->change, FALSE_ALARMS);
    }
    const char *region = standard_name(COLUMN_REGION);
    const bool has_label = samples.divider && strcmp(samples.divider, region) != 0;
    done = done && (!has_label || check_parts(gate, selections, samples.divider, &times, task)) &&
           check_parts(gate, selections, region, &times, task) &&
           check_parts(gate, selections, standard_name(COLUMN_RANK), &times, task);
    free(times.items);
    free(columns.items);
    run_samples_done(&samples);
    selection_done(&base);
    return done;
}

static int compare_regressions(const void *a, const void *b)
{
    const Regression *left = a;
    const Regression *right = b;
    if (left->is_whole != right->is_whole) return left->is_whole ? -1 : 1;
    if (left->excess != right->excess) return left->excess > right->excess ? -1 : 1;
    return strcmp(left->part, right->part);
}

static bool refuse_regressions(Gate *gate, Error *error)
{
    qsort(gate->regressions.items, gate->regressions.count, sizeof(Regression), compare_regressions);
    Text list = {0};
    size_t wholes = 0;
    size_t named = 0;
    for (size_t i = 0; i < gate->regressions.count && named < MOST_NAMED; i++) {
        const Regression *regression = &gate->regressions.items[i];
        if (regression->is_whole && ++wholes > 2) continue;
        text_printf(&list, "%s%s (%s)", named++ > 0 ? "; " : "", regression->part,
                    label_number(value_real(regression->percent), UNIT_CHANGE, EVERY_DIGIT).text);
    }
    if (gate->regressions.count > named)
        text_printf(&list, "; and %zu more", gate->regressions.count - named);
    error_usage(error, "--fail-over: over %g %% slower than the baseline%s: %s", gate->percent,
                gate->method.by_call ? ", by the call" : "", text_string(&list));
    error->kind = ERROR_REGRESSION;
    text_done(&list);
    return false;
}

static bool refuse_nothing(const QueryContext *context, const Selection *selection, Error *error)
{
    const char *cause = selection->rows->count == 0 ? "the filters leave no rows"
                        : context->subject == SUBJECT_RUNS
                            ? "the two sides share no column that is known to be a time; name one with "
                              "--derive runtime_s=COLUMN"
                            : "the two sides have no durations to set against each other";
    return error_input(error, context->profile->path, 0, "--fail-over compared nothing: %s", cause);
}

static void leave_notices(const Gate *gate, const Profile *profile, Notices *notices)
{
    if (gate->lacks_noise)
        notices_add(
            notices, profile->path, 0,
            "--fail-over cannot estimate the noise from so few measurements, so the percentage of the "
            "total alone decides; measure at least three times on each side");
    if (100 * gate->left_out > gate->percent)
        notices_add(
            notices, profile->path, 0,
            "--fail-over did not judge %.0f %% of the time, which has no counterpart on the other side",
            100 * gate->left_out);
    if (gate->absent > 0)
        notices_add(notices, profile->path, 0, "--fail-over did not judge %s that only the baseline has",
                    label_plural(gate->absent, "rank or GPU", "ranks or GPUs").text);
    if (gate->undecided > 0)
        notices_add(
            notices, profile->path, 0,
            "--fail-over passed over %s over %g %% that may be noise; --view compare shows the changes",
            label_plural(gate->undecided, "rise", "rises").text, gate->percent);
}

bool gate_check(const Engine *engine, Profile *profile, const Query *query, double percent, Notices *notices,
                Task *task)
{
    const QueryContext context = {engine, profile, query,
                                  first_subject(profile, SUBJECT_DISPATCHES, COMPARED_FALLBACKS)};
    if (!profile->tables[context.subject])
        return error_input(&task->error, profile->path, 0,
                           "--fail-over compared nothing: it has no dispatches or runs");
    Gate gate = {engine->strings, percent, comparison_method(query)};
    gate.method.allowance = percent;
    Selection selection = {0};
    bool done =
        baseline_require(&context, &task->error) && select_rows(&selection, &context, subject_table, task);
    if (done && context.subject == SUBJECT_RUNS)
        done = check_runs(&gate, &context, &selection, query->by, task);
    else if (done)
        done = check_dispatches(&gate, &context, &selection, NULL, task) &&
               (!query->by || name_is(query->by, COLUMN_KERNEL) ||
                check_dispatches(&gate, &context, &selection, query->by, task));
    if (done) leave_notices(&gate, profile, notices);
    done = done && (gate.compared > 0 || refuse_nothing(&context, &selection, &task->error)) &&
           (gate.regressions.count == 0 || refuse_regressions(&gate, &task->error)) &&
           (gate.left_out <= 0.5 ||
            error_input(
                &task->error, profile->path, 0,
                "--fail-over compared too little: most of the time has no counterpart on the other side"));
    selection_done(&selection);
    free(gate.regressions.items);
    return done;
}
