/* The list of what changed against the baseline. */
#pragma once

#include "panel.h"

extern const PanelClass compare_panel;
