/* Reads an input while it arrives, and says when a snapshot is due. */
#pragma once

#include <countertop/io/format.h>

typedef struct Arrival {
    uint64_t size; /* of the input so far, which may end within a line */
    bool is_pause; /* nothing has come since the last one */
    bool is_end;
} Arrival;

typedef struct Follower {
    void *reader;
    /* Sets `*has_news` if a snapshot would now differ from the last, and otherwise leaves it alone. */
    bool (*take)(void *reader, Task *task, Arrival arrival, bool *has_news);
    /* Publishes a partial snapshot, if there are any rows. */
    bool (*publish)(void *reader, Task *task, bool following);
} Follower;

/* For a live input. True once its end has been taken, and the last snapshot is the caller's to publish. A
 * file has no end, so following one ends in cancellation or failure. */
bool follow_input(const Input *input, Task *task, const Follower *follower);
