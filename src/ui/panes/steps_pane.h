/* The course of a trace: its steps, its collectives, the kernels that follow each other, and each GPU's time.
 */
#pragma once

#include "panel.h"
#include "prompt/prompt.h"

extern const PanelClass steps_panel;
extern const PanelClass step_changes_panel;
extern const PanelClass collectives_panel;
extern const PanelClass sequences_panel;
extern const PanelClass breakdown_panel;

extern const Question steps_question;
