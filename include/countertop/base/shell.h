/* Writes commands that a user can paste into a shell. */
#pragma once

#include <countertop/base/text.h>

/* Appends a space, and then the word, in quotes where it needs them. */
void shell_add_word(Text *command, const char *word);
