/* perf spells one event in many ways: cycles:u, cpu/cycles/, cpu_core/cycles/ beside cpu_atom/cycles/. The
 * catalog knows only the plain name. */
#pragma once

#include <countertop/model/schema.h>
#include <countertop/model/table.h>

/* Adds hidden columns under the plain names of the events that the catalog uses. They all cover the same
 * privilege levels, so that no metric divides user counts by total ones. */
void event_names_add_plain(Table *runs, StringPool *strings);
/* cpu_atom for cpu_atom/cycles/. Empty unless the PMU is that of one kind of core in a hybrid processor. */
Span hybrid_core_kind(Span event);
