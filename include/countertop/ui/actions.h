/* The one table of what the user can do. Keys, : commands, help, hints and the manual all come from it. */
#pragma once

#include <countertop/ui/explorer.h>
#include <countertop/ui/keymap.h>

/* The kind of thing that has the keyboard. An action names the surfaces that it works on, so one key can have
 * a different action on each. */
typedef enum Surface {
    ON_NOTHING = 1 << 0, /* no profile has loaded, or the pane has no data */
    ON_PAGER = 1 << 1,
    ON_LIST = 1 << 2,       /* any table without a surface of its own */
    ON_COMPARISON = 1 << 3, /* a table that gives verdicts when there is a baseline */
    ON_HEATMAP = 1 << 4,
    ON_TIMELINE = 1 << 5,
    ON_METRICS = 1 << 6,
    ON_ROOFLINE = 1 << 7,
    ON_OPERATORS = 1 << 8,
    ON_EXPERIMENT = 1 << 9, /* scaling, a plot or a model */

    ON_TABLE = ON_LIST | ON_COMPARISON | ON_OPERATORS | ON_EXPERIMENT,
    ON_ANY = 0xffff,
    ON_CONTENT = ON_ANY & ~ON_NOTHING,
    ON_ROWS = ON_CONTENT & ~ON_PAGER, /* every panel */
} Surface;

/* How an action that takes text asks for it. */
typedef struct Question {
    const char *label;
    const char *example;
    bool live; /* the answer is applied after each key, and not only on Enter */
    /* These two may be NULL. Candidates complete the word before the caret. */
    void (*initial)(const Explorer *explorer, Text *text);
    void (*candidates)(const Explorer *explorer, const char *text, NameArray *names);
    /* After a failure nothing has changed, and the error's column counts in `text`. */
    bool (*answer)(Explorer *explorer, const char *text, Error *error);
    /* May be NULL. Where it gives an answer, the key takes that and asks nothing. */
    const char *(*known_answer)(const Explorer *explorer);
    bool completes_all; /* candidates stand for the whole text, whatever was typed */
    bool keeps_initial; /* typing adds to the initial text, where it would otherwise replace it */
    bool runs_first;    /* in the configuration, before the other commands, since it resets what they set */
    /* For a question that is more than a line of text; each may be NULL. `press` sees every key first, and
     * returns true for a key that it has handled. `draw` takes the place of the prompt. */
    bool (*press)(Explorer *explorer, Key key);
    void (*draw)(const Explorer *explorer, Grid *grid);
} Question;

struct Action {
    const char *name;
    const char *keys; /* the default ones, separated by spaces */
    const char *help;
    Surface surfaces;
    void (*run)(Explorer *explorer, int argument);
    int argument;
    bool needs_rows; /* it acts on the rows on screen, so a key that was typed ahead waits for them */
    const Question *question; /* asks for text; an action has either this or `run` */
    const char *section;      /* a heading in the help, on the first action under it */
};

/* Both return NULL where there is no such action. */
const Action *action_at(size_t index);
const Action *action_named(Span name);
