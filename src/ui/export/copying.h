/* Sends what is on screen to the clipboard. */
#pragma once

#include <countertop/ui/actions.h>

extern const Question copy_question;
