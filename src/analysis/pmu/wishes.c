#include "wishes.h"

#include <countertop/analysis/roofline/roofline_points.h>

enum { HEATMAP, ROOFLINE, FINDINGS, SUMMARY, ALL, BUNDLE_COUNT };

static const Bundle bundles[BUNDLE_COUNT] = {
    {"heatmap", "The requests of each L2 channel."},
    {"roofline", "The operations and the bytes that place a kernel under the roofs."},
    {"findings", "What the rules for findings judge by."},
    {"summary", "The metrics on the metrics pane's first screen."},
    {"all", "Every metric."}};

const Bundle *bundle_at(size_t index)
{
    return index < BUNDLE_COUNT ? &bundles[index] : NULL;
}

/* Passes over what the processor cannot give. */
static void offer_metric(Wishes *wishes, const PmuEvents *pmu, const Metric *metric)
{
    if (metric && pmu_events_give(pmu, metric)) ARRAY_PUSH(wishes, (Wish){metric});
}

/* A list's trees are too large to bring along, and are sections too. */
static void offer_tree(Wishes *wishes, const PmuEvents *pmu, const Metric *metric)
{
    offer_metric(wishes, pmu, metric);
    for (size_t i = 0; !catalog_find(&pmu->listed, metric->name) && pmu_metric_at(pmu, i); i++)
        if (pmu_metric_at(pmu, i)->parent == metric->name) offer_tree(wishes, pmu, pmu_metric_at(pmu, i));
}

static void list_bundled_names(const PmuEvents *pmu, size_t bundle, NameArray *names)
{
    if (bundle == HEATMAP) ARRAY_PUSH(names, "channel_load");
    if (bundle == ROOFLINE) roofline_list_metrics(names);
    for (size_t i = 0; bundle == FINDINGS && i < pmu->catalog->rules.count; i++) {
        const ThresholdRule *rule = &pmu->catalog->rules.items[i];
        for (size_t k = 0; !rule->is_fallback && k < rule->conditions.count; k++)
            formula_list_names(pmu->compiler, rule->conditions.items[k], names);
    }
    for (size_t i = 0; bundle >= SUMMARY && pmu_metric_at(pmu, i); i++) {
        const Metric *metric = pmu_metric_at(pmu, i);
        if (!metric->is_part && (bundle == ALL || metric->in_summary)) ARRAY_PUSH(names, metric->name);
    }
}

static void offer_bundle(Wishes *wishes, const PmuEvents *pmu, size_t bundle)
{
    NameArray names = {0};
    list_bundled_names(pmu, bundle, &names);
    for (size_t i = 0; i < names.count; i++) {
        const uint32_t event = bundle == FINDINGS ? pmu_events_find(pmu, names.items[i]) : NO_INDEX;
        if (event != NO_INDEX)
            ARRAY_PUSH(wishes, (Wish){.event = event});
        else
            offer_metric(wishes, pmu, pmu_metric_find(pmu, names.items[i]));
    }
    free(names.items);
}

/* Gives whether a bundle or a section has the name. */
static bool offer_several(Wishes *wishes, const PmuEvents *pmu, Span name)
{
    for (size_t i = 0; i < BUNDLE_COUNT; i++) {
        if (!span_is(name, bundles[i].name)) continue;
        offer_bundle(wishes, pmu, i);
        return true;
    }
    bool is_known = false;
    for (size_t i = 0; pmu_metric_at(pmu, i); i++) {
        const Metric *metric = pmu_metric_at(pmu, i);
        if (metric->is_part || !metric->section || !span_is(name, metric->section)) continue;
        offer_metric(wishes, pmu, metric);
        is_known = true;
    }
    return is_known;
}

static bool refuse_unknown(const PmuEvents *pmu, const char *name, Error *error)
{
    NameArray names = {0};
    wishes_list_names(pmu, &names);
    Suggestion suggestion = {.word = span_of(name)};
    for (size_t i = 0; i < names.count; i++) suggestion_offer(&suggestion, names.items[i]);
    free(names.items);
    if (!suggestion.best) return error_usage(error, "there is no event, preset or metric '%s'", name);
    return error_usage(error, "there is no event, preset or metric '%s'; did you mean %s?", name,
                       suggestion.best);
}

static bool refuse_foreign(const PmuEvents *pmu, const char *name, const Metric *metric, Error *error)
{
    const char *architecture = machine_architecture(&pmu->machine);
    if (pmu->kind == PMU_AMD_GPU && !architecture)
        return error_usage(error, "the counters for %s depend on the GPU; name it with --machine or :machine",
                           name);
    if (pmu->kind == PMU_PERF && pmu->listed.metrics.count == 0)
        return error_usage(
            error, "%s does not come from these events; name the processor's list with --events", name);
    const char *reason = metric ? pmu_metric_compile(pmu, metric)->reason : NULL;
    return error_usage(error, "%s does not come from %s's events%s%s", name,
                       pmu->kind == PMU_AMD_GPU ? architecture : "this file", reason ? ": it " : "",
                       reason ? reason : "");
}

bool wishes_add(Wishes *wishes, const PmuEvents *pmu, const char *name, Error *error)
{
    if (name[0] == '\0') return error_usage(error, "a name is empty");
    const size_t before = wishes->count;
    const uint32_t event = pmu_events_find(pmu, name);
    const Metric *metric = pmu_metric_find(pmu, name);
    if (event != NO_INDEX)
        ARRAY_PUSH(wishes, (Wish){.event = event});
    else if (metric)
        offer_tree(wishes, pmu, metric);
    if (wishes->count == before && !offer_several(wishes, pmu, span_of(name)) && !metric)
        return refuse_unknown(pmu, name, error);
    return wishes->count > before || refuse_foreign(pmu, name, metric, error);
}

void wishes_list_names(const PmuEvents *pmu, NameArray *names)
{
    for (size_t i = 0; i < pmu->events.count; i++) ARRAY_PUSH(names, pmu->events.items[i].name);
    for (size_t i = 0; pmu_metric_at(pmu, i); i++)
        if (!pmu_metric_at(pmu, i)->is_part && pmu_events_give(pmu, pmu_metric_at(pmu, i)))
            ARRAY_PUSH(names, pmu_metric_at(pmu, i)->name);
    for (size_t i = 0; pmu->kind == PMU_AMD_GPU && i < BUNDLE_COUNT; i++) ARRAY_PUSH(names, bundles[i].name);
}
