/* The actions that choose a baseline, and how changes against it are judged. */
#pragma once

#include <countertop/ui/actions.h>

void act_baseline(Explorer *explorer, int unused);
void act_toggle_per_call(Explorer *explorer, int unused);
