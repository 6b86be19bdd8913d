/* Naming the values of a MuMMI page whose rows do not say which counter they belong to. */
#pragma once

#include <countertop/ui/actions.h>

extern const Question name_value_question;
