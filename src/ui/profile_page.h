/* What a profile was made of and on which machine, and the commands that correct either. */
#pragma once

#include <countertop/ui/actions.h>

void act_show_profile(Explorer *explorer, int unused);

extern const Question machine_question;
extern const Question set_question;
extern const Question join_question;
extern const Question split_question;
extern const Question ranks_question;
