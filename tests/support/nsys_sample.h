/* A small database of Nsight Systems, with invented values. */
#pragma once

#include "support.h"

/* It is in every table and string that countertop must not read. */
#define NSYS_SECRET "hunter2"

/* Writes it to the scratch folder, after the SQL statements `changes`. Skips the test without SQLite. */
const char *write_nsys_sample(Fixture *fixture, const char *name, const char *changes);
