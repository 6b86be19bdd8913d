/* Making the open profiles the runs of one experiment, from within the explorer. */
#pragma once

#include <countertop/ui/actions.h>

/* Asks for the parameters and stacks the profiles, or takes a stack apart. */
void act_stack(Explorer *explorer, int unused);
