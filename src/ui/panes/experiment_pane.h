/* The panels that open on a list to explain it: scaling, a plot, a model and what it predicts. */
#pragma once

#include "panel.h"

extern const PanelClass scaling_panel;
extern const PanelClass plot_panel;
extern const PanelClass model_panel;
extern const PanelClass what_if_panel;

extern const Question scaling_question;
extern const Question plot_question;
extern const Question model_question;
extern const Question terms_question;
extern const Question hold_out_question;
extern const Question what_if_question;

/* A hint's test. */
bool has_parameters(const Panel *panel);
