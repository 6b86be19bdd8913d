/* The activities of several lanes, by start. Of equal starts, the earlier lane's comes first. The lanes play
 * a knockout tournament, so each step costs the logarithm of their number. */
#pragma once

#include <countertop/analysis/time/lane.h>

typedef struct SweepHead {
    const Activity *next;
    const Activity *end;
    const Lane *lane;
    uint64_t reserve; /* how it plays once `next` is taken, which is worked out ahead so that no step waits
                         for it */
} SweepHead;

/* Zero it, add the lanes, begin, and free it with sweep_done. */
typedef struct Sweep {
    ARRAY(SweepHead) heads;
    /* A head plays as one number: its next start since the origin, and below that its own place. A start too
     * late to fit plays as SWEEP_OUT, like a lane that has ended, and the origin moves on once all do. */
    int64_t origin;
    unsigned place_bits;
    uint64_t *losers; /* of each match; the heads play as if they followed these, from heads.count on */
    uint64_t winner;
    const Lane *lane; /* of the activity last given */
} Sweep;

#define SWEEP_OUT UINT64_MAX

/* With its activities that start at `time` or later. */
void sweep_add(Sweep *sweep, const Lane *lane, int64_t time);
/* For at least one lane. False if they have no more activities. */
bool sweep_begin(Sweep *sweep);
void sweep_done(const Sweep *sweep);

static inline uint64_t sweep_player(const Sweep *sweep, size_t place, ptrdiff_t ahead)
{
    const SweepHead *head = &sweep->heads.items[place];
    const uint64_t since =
        head->end - head->next > ahead ? (uint64_t)(head->next[ahead].start - sweep->origin) : SWEEP_OUT;
    return since < SWEEP_OUT >> sweep->place_bits ? since << sweep->place_bits | place : SWEEP_OUT;
}

/* Gives the winner of a match, and leaves the loser in `*other`. */
static inline uint64_t sweep_play(uint64_t own, uint64_t *other)
{
    const uint64_t winner = MIN(own, *other);
    *other ^= own ^ winner;
    return winner;
}

/* NULL after the last. */
static inline const Activity *sweep_next(Sweep *sweep)
{
    if (sweep->winner == SWEEP_OUT && !sweep_begin(sweep)) return NULL;
    const size_t place = sweep->winner & ~(SWEEP_OUT << sweep->place_bits);
    SweepHead *head = &sweep->heads.items[place];
    const Activity *activity = head->next++;
    __builtin_prefetch(activity + MIN(head->end - activity, 32));
    sweep->lane = head->lane;
    uint64_t winner = head->reserve;
    head->reserve = sweep_player(sweep, place, 1);
    for (size_t match = (sweep->heads.count + place) / 2; match > 0; match /= 2)
        winner = sweep_play(winner, &sweep->losers[match]);
    sweep->winner = winner;
    return activity;
}
