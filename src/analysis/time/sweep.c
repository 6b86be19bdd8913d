#include <countertop/analysis/time/sweep.h>

void sweep_add(Sweep *sweep, const Lane *lane, int64_t time)
{
    const Activity *activities = lane->activities.items;
    ARRAY_PUSH(&sweep->heads, (SweepHead){activities + lane_count_before(lane, time),
                                          activities + lane->activities.count, lane});
}

static uint64_t play_match(const Sweep *sweep, size_t match)
{
    if (match >= sweep->heads.count) return sweep_player(sweep, match - sweep->heads.count, 0);
    sweep->losers[match] = play_match(sweep, 2 * match);
    return sweep_play(play_match(sweep, 2 * match + 1), &sweep->losers[match]);
}

bool sweep_begin(Sweep *sweep)
{
    if (!sweep->losers) sweep->losers = memory_new(sweep->heads.count, sizeof *sweep->losers);
    while ((size_t)1 << sweep->place_bits < sweep->heads.count) sweep->place_bits++;
    sweep->origin = INT64_MAX;
    for (const SweepHead *head = sweep->heads.items; head < ARRAY_END(&sweep->heads); head++)
        if (head->next < head->end) sweep->origin = MIN(sweep->origin, head->next->start);
    for (size_t i = 0; i < sweep->heads.count; i++) sweep->heads.items[i].reserve = sweep_player(sweep, i, 1);
    sweep->winner = play_match(sweep, 1);
    return sweep->winner != SWEEP_OUT;
}

void sweep_done(const Sweep *sweep)
{
    free(sweep->heads.items);
    free(sweep->losers);
}
