/* The actions that move between rows, panels, panes and profiles. */
#pragma once

#include "panel.h"

void act_move(Explorer *explorer, int motion);
void act_show_pane(Explorer *explorer, int pane);
void act_cycle_pane(Explorer *explorer, int step);
/* `index` is that of its workspace. */
void show_profile(Explorer *explorer, size_t index);
void act_cycle_profile(Explorer *explorer, int step);
void act_maximise(Explorer *explorer, int unused);
void act_open(Explorer *explorer, int unused);
void act_switch_rows(Explorer *explorer, int unused);
void act_back(Explorer *explorer, int unused);
void act_reload(Explorer *explorer, int unused);
void act_quit(Explorer *explorer, int unused);

/* The `switch_rows` of a panel that the same key opened. */
void close_panel(Explorer *explorer, Panel *panel);
