/* The counters of AMD's GPUs, from the catalog. */
#pragma once

#include <countertop/model/engine.h>
#include <countertop/model/table.h>

/* A table like SUBJECT_EVENTS, with the names that formulas use. A row named NAME[*] stands for the channels
 * of a counter. Without an architecture it has what all of them share, with the least limits. NULL for an
 * unknown one. */
Table *gpu_events_table(const Engine *engine, const char *architecture);
