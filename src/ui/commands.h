/* Running actions: by key, by name at the : prompt, and from files of commands such as themes. */
#pragma once

#include <countertop/ui/actions.h>

/* Runs the action, or opens its prompt. It says so if the action has no use on the current surface. */
void run_action(Explorer *explorer, const Action *action);

extern const Question command_question;
extern const Question color_question;
extern const Question bind_question;
extern const Question setting_question;
