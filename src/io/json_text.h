/* Turns JSON's spelling of a string or a list into plain text. */
#pragma once

#include <countertop/io/json_stream.h>

/* Appends a string's contents without their escapes, which must be well formed. */
void json_unescape(Text *text, Span contents);
