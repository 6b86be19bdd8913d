/* The kernel list. */
#pragma once

#include "panel.h"

extern const PanelClass kernels_panel;
