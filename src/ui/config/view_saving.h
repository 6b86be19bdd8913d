/* Saving the view on screen. */
#pragma once

#include <countertop/ui/actions.h>

extern const Question save_view_question;
