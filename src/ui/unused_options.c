#include <countertop/ui/unused_options.h>

#include <countertop/base/units.h>
#include <countertop/view/balance.h>
#include <countertop/view/heatmap.h>
#include <countertop/view/metrics.h>

static void note(Notices *notices, const Profile *profile, const char *option, const char *reason)
{
    notices_add(notices, profile->path, 0, "%s is not used: %s", option, reason);
}

/* Whether a formula of the query has the character: $ for a machine's constant, or @ for the baseline. */
static bool formulas_contain(const Query *query, char character)
{
    for (QueryOptionId id = 0; id < QUERY_OPTION_COUNT; id++)
        for (size_t i = 0; query_options[id].syntax == SYNTAX_FORMULA && i < query_value_count(query, id);
             i++)
            if (strchr(query_text(query, id, i), character)) return true;
    return false;
}

/* A stacked profile does not record which of its parts had unplaced values, so it may have some. */
static bool may_have_unplaced(const Profile *profile)
{
    return profile && (profile->value_choices || (profile->is_stack && profile->tables[SUBJECT_RUNS]));
}

static bool is_gpu_constant(const MachineCatalog *catalog, const Constant *constant)
{
    for (size_t i = 0; i < catalog->machines.count; i++) {
        const Machine *known = &catalog->machines.items[i].machine;
        if (machine_architecture(known) && machine_find(known, constant->definition->name)) return true;
    }
    return constant_is_measured(constant);
}

/* --machine and --set may also describe a processor, whose constants the metrics of a CPU profile use. */
static bool describes_only_a_gpu(const Engine *engine, const Criteria *criteria)
{
    Machine machine = {0};
    criteria_apply_machine(criteria, engine, &machine, &(const char *){NULL}, &(Error){0});
    if (machine.model && !machine_architecture(&machine)) return false;
    for (const Constant *constant = machine.constants; constant < machine.constants + MOST_CONSTANTS;
         constant++)
        if (constant->definition && !is_gpu_constant(engine_machines(engine), constant)) return false;
    return true;
}

void note_unused_by_profiles(const Engine *engine, Profile *const *profiles, size_t count,
                             const ReadOptions *reading, const Query *query, Notices *notices)
{
    bool has_kernels = false;
    bool has_groups = false;
    bool has_list = false;
    bool has_unplaced = false;
    for (size_t i = 0; i < count; i++) {
        has_kernels |= profiles[i]->tables[SUBJECT_DISPATCHES] || profiles[i]->tables[SUBJECT_SUMMARIES];
        has_groups |= profiles[i]->tables[SUBJECT_GROUPS] != NULL;
        has_list |= profiles[i]->tables[SUBJECT_EVENTS] && !profiles[i]->tables[SUBJECT_GROUPS];
        has_unplaced |= may_have_unplaced(profiles[i]) || may_have_unplaced(profiles[i]->baseline);
    }
    if (reading->event_list && !has_list) note(notices, profiles[0], "--events", "no file has CPU counters");
    if (reading->events_path && !reading->event_list && !has_groups)
        note(notices, profiles[0], "--events",
             "there is no list of events at that path, and no file has POWER groups");
    if (reading->value_names && !has_unplaced)
        note(notices, profiles[0], "--name-values", "no file has unplaced values");
    if (has_kernels || reading->lone_machine) return;
    static const char no_kernels[] = "there are no GPU kernels here";
    if (query->criteria.steps) note(notices, profiles[0], "--steps", no_kernels);
    if (query->criteria.categories.count > 0) note(notices, profiles[0], "--category", no_kernels);
    if (formulas_contain(query, '$') || !describes_only_a_gpu(engine, &query->criteria)) return;
    if (query->criteria.machine) note(notices, profiles[0], "--machine", no_kernels);
    if (query->criteria.constants.count > 0) note(notices, profiles[0], "--set", no_kernels);
}

static const char *why_no_baseline(const Result *result)
{
    return !result->profile->baseline || result->view->shows_changes || formulas_contain(&result->query, '@')
               ? NULL
               : "this view shows no changes; --view compare does";
}

static const char *why_no_threshold(const Result *result)
{
    if (result->query.threshold == 0) return NULL;
    if (result->view->gives_verdicts && !result->profile->baseline) return "there is no --baseline";
    return result->view->marks_outliers_in_picture && !result_balances(result)
               ? "this list marks no outliers; --view balance does"
               : NULL;
}

static const char *why_no_division(const Result *result)
{
    const char *per = result->query.per;
    if (!per || (result->subject != SUBJECT_RUNS && strcmp(per, "dispatch") == 0)) return NULL;
    if (result_metrics(result)) {
        for (size_t i = 0; i < result_metrics(result)->rows.count; i++) {
            const MetricRow *row = &result_metrics(result)->rows.items[i];
            if (row->normalised && row->availability == METRIC_READY) return NULL;
        }
        return "no metric here is a count that can be divided by that";
    }
    if (result_heatmap(result) && result_heatmap(result)->metric)
        return result_heatmap(result)->is_count ? NULL : "the metric is not a count";
    const ColumnArray *columns = &result->profile->tables[result->subject]->columns;
    for (size_t i = 0; i < columns->count; i++)
        if (columns->items[i].kind == KIND_COUNT) return NULL;
    return result->query.criteria.kinds.count > 0 ? NULL : "no column is a count";
}

/* Only a heatmap that is drawn has bins to colour. --scale change still counts in a table, where it replaces
 * the values by their changes. */
static const char *why_no_scale(const Result *result)
{
    return !result->query.scale || !result_heatmap(result) || result_heatmap(result)->is_change ||
                   result_heatmap(result)->bins.count > 0 || result->sheet.row_count == 0
               ? NULL
               : "a table of cells has no colours";
}

static void note_if_all(Result *const *results, size_t count, const char *option,
                        const char *(*why_not)(const Result *), Notices *notices)
{
    for (size_t i = 0; i < count; i++)
        if (!why_not(results[i])) return;
    if (count > 0) note(notices, results[0]->profile, option, why_not(results[0]));
}

void note_unused_by_results(Result *const *results, size_t count, bool is_gated, Notices *notices)
{
    if (!is_gated) {
        note_if_all(results, count, "--baseline", why_no_baseline, notices);
        note_if_all(results, count, "--threshold", why_no_threshold, notices);
    }
    note_if_all(results, count, "--per", why_no_division, notices);
    note_if_all(results, count, "--scale", why_no_scale, notices);
    for (size_t i = 0; i < count; i++) {
        const Heatmap *heatmap = result_heatmap(results[i]);
        const Profile *profile = results[i]->profile;
        const SubjectWords *words = subject_words(results[i]->subject);
        if (results[i]->undivided > 0)
            notices_add(notices, profile->path, 0, "--per %s leaves the counts of %s empty, for lack of %ss",
                        results[i]->query.per,
                        label_plural(results[i]->undivided, words->one, words->many).text,
                        results[i]->query.per);
        if (heatmap && heatmap->folded && !heatmap->has_xcds && machine_architecture(&profile->machine))
            notices_add(notices, profile->path, 0,
                        "--fold-xcds: this GPU has no XCDs, so it only folds groups of 16 channels");
    }
}
