/* The dialog that writes the focused view to a file: its format, its rows and its path. */
#pragma once

#include <countertop/ui/actions.h>

extern const Question export_question;
