/* The parts of a kernel's name as C++ spells it. */
#pragma once

#include <countertop/base/text.h>

/* What kernel_family interns. It may lie in `room`. */
Span family_of(const char *name, Text *room);
void append_without_namespaces(Text *text, Span name);
