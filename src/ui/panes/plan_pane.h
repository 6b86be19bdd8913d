/* The runs that count what the user asks for, with their commands. Any pane can open it. */
#pragma once

#include "panel.h"

extern const PanelClass plan_panel;
extern const Question plan_question;

/* For a hint. */
bool can_plan(const Panel *panel);
/* What a plan would be for, to fill the focused pane or what its cursor is on; NULL if there is no such plan.
 */
const char *plan_for_focus(const Explorer *explorer);
