/* Every format that the program reads. */
#pragma once

#include <countertop/read/format.h>

extern const Format rocprof_format;
extern const Format mummi_format;
extern const Format power_groups_format;
extern const Format power_events_format;
