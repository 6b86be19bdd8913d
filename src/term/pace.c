#include "pace.h"

#include <countertop/base/memory.h>

enum { MOST_OWED = 2, RECEIPT_PATIENCE_MS = 2000, FIRST_RECEIPT_PATIENCE_MS = 250 };

bool pace_ask(Pace *pace, int64_t now)
{
    if (!pace->answers && pace->owed > 0) return false;
    pace->owed++;
    pace->since = now;
    return true;
}

void pace_note_receipt(Pace *pace, int64_t now)
{
    *pace = (Pace){MAX(pace->owed - 1, 0), true, now};
}

int pace_linger_ms(const Pace *pace, int64_t now)
{
    const int64_t left =
        (pace->answers ? RECEIPT_PATIENCE_MS : FIRST_RECEIPT_PATIENCE_MS) - (now - pace->since) / 1000000;
    return pace->owed > 0 ? (int)MAX(left, 0) : 0;
}

int pace_hold_ms(Pace *pace, int64_t now)
{
    if (pace->owed < MOST_OWED) return 0;
    const int left = pace_linger_ms(pace, now);
    if (left == 0) pace->owed--; /* the receipt is taken to be lost */
    return left;
}
