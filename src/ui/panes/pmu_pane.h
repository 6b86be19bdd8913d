/* A POWER processor's groups, events and presets, and the plan of the groups that count chosen events. The
 * groups and the events are each other's companion. */
#pragma once

#include "panel.h"

extern const PanelClass groups_panel;
extern const PanelClass events_panel;
extern const PanelClass presets_panel;
extern const PanelClass plan_panel;

extern const Question plan_question;
