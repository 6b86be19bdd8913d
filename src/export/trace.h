/* The timeline's rows in Chrome's Trace Event Format. */
#pragma once

#include "writer.h"

bool trace_write(Writer *writer, Task *task);
