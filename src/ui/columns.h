/* The actions that choose, order and group a table's columns. */
#pragma once

#include <countertop/ui/actions.h>

void act_sort(Explorer *explorer, int descending);
void act_hide(Explorer *explorer, int unused);

extern const Question columns_question;
extern const Question match_columns_question;
extern const Question by_question;
