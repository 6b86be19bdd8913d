/* The prompts that edit the criteria: filters, derived columns, kinds and categories. */
#pragma once

#include <countertop/ui/actions.h>

extern const Question filter_question;
extern const Question where_question;
extern const Question skip_question;
extern const Question derive_question;
extern const Question kind_question;
extern const Question category_question;
