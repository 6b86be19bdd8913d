/* The lists with a row for each counter: how it correlates with a metric, and how evenly it is spread over
 * the runs. */
#pragma once

#include "panel.h"

extern const PanelClass correlate_panel;
extern const PanelClass balance_panel;

extern const Question correlate_question;
