/* GPUs that stand idle because the host has not launched their next work yet. */
#include "finder.h"

#include <countertop/analysis/host/host_gaps.h>

enum { LEAST_PERCENT = 20, LEAST_WAITED_NS = 1000000 };

static const Topic host_bound = {
    "host-bound", "GPUs",
    "The host and operators views show where its time goes. Launch fewer and larger kernels, replay them as "
    "a graph, and keep synchronising calls and data loading off this thread. Tracing itself slows the host.",
    "timeline"};

static void report(Findings *findings, const Lanes *lanes, const Links *links, GpuTime *gpu)
{
    const HostGap *longest = gpu->host_gaps.items;
    for (size_t i = 1; i < gpu->host_gaps.count; i++)
        if (gpu->host_gaps.items[i].to - gpu->host_gaps.items[i].from > longest->to - longest->from)
            longest = &gpu->host_gaps.items[i];
    const Integer origin = (Integer)findings->origin + gpu->lane->recording->clock_origin;
    Finding *finding = findings_add(findings, &host_bound, gpu->lane->works_on, (double)gpu->idle_host);
    finding->place = (FindingPlace){.rank = lanes->of_job ? value_integer(gpu->lane->rank) : value_missing(),
                                    .row = value_integer(longest->row),
                                    .gpu = value_text(gpu->lane->works_on),
                                    .from = value_integer(longest->from - origin),
                                    .to = value_integer(longest->to - origin)};
    const double waited = (double)gpu->idle_host;
    const Label share = label_share(waited, (double)(gpu->to - gpu->from));
    text_printf(&finding->headline, "waiting for the host for %s of its time after start-up", share.text);
    text_printf(
        &finding->evidence,
        "After start-up it stands idle for %s of %s (%s), in %s whose next work was not launched yet.",
        label_duration(gpu->idle_host).text, label_duration(gpu->to - gpu->from).text, share.text,
        label_plural(gpu->host_gaps.count, "gap", "gaps").text);
    const GapCover cover = host_cover_gaps(links, &gpu->host_gaps);
    if (cover.name) {
        text_printf(&finding->headline, ", %s of that in %s", label_share((double)cover.named, waited).text,
                    cover.name);
        text_printf(&finding->evidence, " For %s of them the host is in %s.",
                    label_share((double)cover.named, waited).text, cover.name);
    }
    text_printf(&finding->evidence,
                " For %s of them the host runs its own code, outside any traced call or operator.",
                label_share(waited - (double)cover.traced, waited).text);
}

bool find_host_bound(Findings *findings, const Lanes *lanes, NameArray *gpus, Task *task)
{
    const LaneOwner owner = {findings->context->engine, findings->context->profile};
    if (!profile_has_host_events(owner.profile)) return true;
    Breakdown breakdown;
    const bool done =
        breakdown_find(&breakdown,
                       &(BreakdownRequest){owner, findings->selection->table, findings->selection->rows,
                                           .after_startup = true, .keeps_gaps = true},
                       task);
    for (size_t i = 0; done && i < breakdown.gpus.count; i++) {
        GpuTime *gpu = &breakdown.gpus.items[i];
        if (gpu->host_gaps.count == 0 || gpu->idle_host < LEAST_WAITED_NS ||
            (Integer)100 * gpu->idle_host < (Integer)LEAST_PERCENT * (gpu->to - gpu->from))
            continue;
        report(findings, lanes, profile_links(owner.engine, owner.profile, task), gpu);
        ARRAY_PUSH(gpus, gpu->lane->works_on);
    }
    breakdown_done(&breakdown);
    return done;
}
