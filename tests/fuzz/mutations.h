/* Changes that keep an input's structure, which changes of bytes seldom do. */
#pragma once

#include <countertop/base/text.h>

/* Gives a number, a field or a database's cell an extreme value, or copies or drops a line or a row. The same
 * seed makes the same change. False if it found nothing to change. */
bool mutate(Text *input, uint64_t seed);
