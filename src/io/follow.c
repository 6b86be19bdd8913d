#include <countertop/io/follow.h>

#include <countertop/base/host.h>

enum {
    TICK_MS = 100,
    FIRST_STRIDE_BYTES =
        1 << 20, /* a backlog is taken in growing strides, so that its first rows show at once */
    LONGEST_STRIDE_BYTES = 32 << 20,
    WORK_PER_SNAPSHOT_COST = 8, /* where snapshots grow dear they grow rare, so their total stays linear */
};

typedef struct Pace {
    bool has_news;
    bool was_following; /* the last snapshot */
    int64_t next_snapshot;
} Pace;

static bool publish_if_due(const Follower *follower, Task *task, Pace *pace, bool following)
{
    const int64_t before = host_clock();
    if ((!pace->has_news && (pace->was_following || !following)) || before < pace->next_snapshot) return true;
    if (!follower->publish(follower->reader, task, following)) return false;
    const int64_t after = host_clock();
    *pace = (Pace){false, following, after + (after - before) * WORK_PER_SNAPSHOT_COST};
    return true;
}

bool follow_input(const Input *input, Task *task, const Follower *follower)
{
    Arrival arrival = {0};
    Pace pace = {0};
    uint64_t stride = FIRST_STRIDE_BYTES;
    for (int patience_ms = 0;; patience_ms = TICK_MS) {
        const Arrival last = arrival;
        const uint64_t wanted = last.size + stride;
        if (!bytes_gather(input->bytes, task, wanted, patience_ms, &arrival.size, &arrival.is_end))
            return false;
        const bool is_behind = arrival.size >= wanted;
        if (is_behind) {
            arrival = (Arrival){wanted};
            stride = MIN(stride * 2, LONGEST_STRIDE_BYTES);
        }
        arrival.is_pause = arrival.size == last.size && !arrival.is_end;
        if (!(arrival.is_pause && last.is_pause) &&
            !follower->take(follower->reader, task, arrival, &pace.has_news))
            return false;
        if (arrival.is_end) return true;
        if (!publish_if_due(follower, task, &pace, !is_behind)) return false;
    }
}
