/* The list of dispatches, and its companion: how a kernel's durations are distributed, and the shapes that it
 * was launched in. */
#pragma once

#include "panel.h"

extern const PanelClass dispatches_panel;
