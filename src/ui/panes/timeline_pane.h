/* The timeline: its window and cursor, and zooming, jumping and marking by key and by mouse. */
#pragma once

#include "panel.h"

extern const PanelClass timeline_panel;

extern const Question track_question;

void act_zoom(Explorer *explorer, int inward);
void act_pan(Explorer *explorer, int direction);
void act_fit(Explorer *explorer, int unused);
void act_reset(Explorer *explorer, int unused);
void act_next_match(Explorer *explorer, int forward);
void act_next_call(Explorer *explorer, int forward);
void act_launch(Explorer *explorer, int unused);
/* A hint's test for whether the profile may have launches. */
bool has_launches(const Panel *panel);
void act_next_gap(Explorer *explorer, int step);
void act_mark_range(Explorer *explorer, int unused);
void act_mark_window(Explorer *explorer, int unused);
