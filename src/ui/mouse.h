/* Sends a gesture of the mouse to the tab, the page or the panel under the pointer. */
#pragma once

#include <countertop/ui/explorer.h>

void mouse_point(Explorer *explorer, Pointer pointer);
