/* The way from the compute units to memory, with what flows along it. */
#pragma once

#include <countertop/draw/metrics.h>

enum { MEMORY_CHART_ROWS = 13 };

void draw_memory_chart(Canvas canvas, const Metrics *metrics);
/* Whether any part of the memory system has a figure to show. */
bool memory_chart_has_values(const Metrics *metrics);
