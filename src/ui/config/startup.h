/* Applies the user's configuration and the start view to the explorer, and to each profile as it arrives. */
#pragma once

#include <countertop/ui/explorer.h>

void startup_update(Explorer *explorer);
