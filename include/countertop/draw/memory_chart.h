/* The way from the compute units to memory, with what flows along it. */
#pragma once

#include <countertop/draw/metrics.h>

enum { MEMORY_CHART_ROWS = 13 };

void draw_memory_chart(Canvas canvas, const Metrics *metrics);
