/* What the events of Kineto, the library behind torch.profiler, mean. */
#pragma once

#include "event.h"
#include "spellings.h"

/* An Event's kind, and EVENT_UNKNOWN for a category that is not Kineto's. */
unsigned kineto_kind(const JsonValue *fields);
/* Fills in the name and what the arguments say, for an event that has its kind. A kernel's grid is as the
 * file counts it. */
void kineto_describe(Spellings *spellings, const JsonValue *fields, Event *event);
/* Whether this call's kernel has its grid in work-items. After any other it is in blocks. */
bool kineto_launches_work_items(const JsonValue *call);
