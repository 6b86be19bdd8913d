/* Changing the focused panel's query, with checks and undo, and what the prompts that do so have
 * in common. */
#pragma once

#include <countertop/ui/actions.h>

/* Makes `choices` the focused panel's, if their regexes and formulas compile. A prompt's answer calls this,
 * and the prompt then records the undo. */
bool try_choices(Explorer *explorer, const Query *choices, Error *error);
/* The same with one more condition, which must be interned. */
bool try_condition(Explorer *explorer, const char *condition, Error *error);
/* For a change that no prompt is making: it records the undo, and shows a failure in the status line. */
void change_choices(Explorer *explorer, const Query *choices);
void act_undo(Explorer *explorer, int unused);

/* NULL for blank text. */
const char *intern_answer(const Explorer *explorer, const char *text);
/* The NAME of "NAME = VALUE". */
Span assigned_name(const char *assignment);
/* Adds "NAME = VALUE" in place of any entry with that name. With no value, it removes that entry. */
bool assign_in_list(const Explorer *explorer, TextList *list, const char *text, Error *error);

/* Members for a Question. The first sets the query's metric, and the last quotes names as a formula needs. */
bool answer_metric(Explorer *explorer, const char *text, Error *error);
void list_column_names(const Explorer *explorer, const char *text, NameArray *names);
void list_formula_names(const Explorer *explorer, const char *text, NameArray *names);
