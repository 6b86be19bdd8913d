/* Choosing a theme: a built-in one, one in the user's folder, or a file. */
#pragma once

#include <countertop/ui/actions.h>

void act_next_theme(Explorer *explorer, int unused);

extern const Question theme_question;
