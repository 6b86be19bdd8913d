/* The list of the open profiles, from which the user chooses one. Typing narrows it. */
#pragma once

#include <countertop/ui/actions.h>

extern const Question profile_list_question;
