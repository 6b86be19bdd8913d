/* Keeps frames from piling up on a slow link. Writing does not tell, since sshd buffers megabytes, so the
 * terminal is sent requests that it must answer. Such an answer is a receipt, and frames wait while too many
 * are owed. Times are host_clock's. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* A zeroed one has asked for nothing. */
typedef struct Pace {
    int owed;
    bool
        answers; /* the terminal has given a receipt. One that never does is asked once, and not waited for */
    int64_t since; /* the last request or receipt */
} Pace;

/* Whether to send a request now. */
bool pace_ask(Pace *pace, int64_t now);
void pace_note_receipt(Pace *pace, int64_t now);
/* How much longer the next frame should wait. */
int pace_hold_ms(Pace *pace, int64_t now);
/* How much longer to wait for receipts on leaving, so that they do not reach the shell as input. */
int pace_linger_ms(const Pace *pace, int64_t now);
