/* Finds which of a thread's events hold which. */
#pragma once

#include <countertop/analysis/host/links.h>

/* For a thread whose events are in the order of their starts. Sets their thread, their three indices and
 * their rows' sites. */
void nest_thread(Links *links, size_t index);
