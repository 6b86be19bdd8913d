/* The line at the bottom where an action asks for text: editing, history, completion and errors. */
#pragma once

#include "line_editor.h"
#include "panel.h"

typedef struct HistoryEntry {
    const Question *question;
    const char *text;
} HistoryEntry;

/* What a question with several fields has chosen beside its text. It opens zeroed. */
typedef struct Dialog {
    size_t field; /* that has the keyboard; 0 for the text */
    size_t choices[3];
} Dialog;

typedef struct Prompt {
    const Question *question; /* NULL while closed */
    LineEditor editor;
    Dialog dialog;
    bool selected; /* the initial text is selected: typing replaces it, and any other key keeps it */
    Error error;
    const Panel *panel; /* the panel that the prompt acts on; may be NULL */
    Query before;       /* that panel's choices when the prompt opened, which Esc brings back */
    const char *pager_filter_before;
    DispatchKey cursor_before;
    ARRAY(HistoryEntry) history;
    size_t recalled;   /* the place in the history; its length while typing anew */
    const char *draft; /* what was typed before the user went back in the history */
    NameArray matches; /* of the completion under way */
    size_t match;
    size_t match_start;
} Prompt;

void prompt_open(Explorer *explorer, const Question *question);
/* Loading may bring the first panel, which the prompt then acts on. If it removes the prompt's panel, the
 * prompt closes. */
void prompt_update(Explorer *explorer);
void prompt_press(Explorer *explorer, Key key);
/* Shows the failure of a query, which comes some time after the change that caused it. */
void prompt_or_say_error(Explorer *explorer, const Error *error);
void prompt_draw(const Prompt *prompt, Canvas above, Canvas line);
void prompt_done(Prompt *prompt);
