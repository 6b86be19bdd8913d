/* Strings as JSON spells them, for the formats that are JSON. */
#pragma once

#include <countertop/base/text.h>

void json_append_string(Text *out, const char *text);
