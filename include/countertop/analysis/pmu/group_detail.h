/* One POWER group in full, as the PMU pane shows it. */
#pragma once

#include <countertop/model/engine.h>
#include <countertop/model/profile.h>

/* Appends headings and lines of "label<TAB>text" for the group of that number: its events and registers,
 * which are decoded for POWER5. A number that no group has is a usage error. */
bool explain_group(const Profile *profile, Integer number, Task *task, Text *lines);
