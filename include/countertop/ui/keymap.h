/* Which key runs which action. */
#pragma once

#include <countertop/base/array.h>
#include <countertop/base/text.h>
#include <countertop/term/key.h>

typedef struct Action Action;

typedef struct Binding {
    Key key;
    const Action *action;
} Binding;

typedef ARRAY(Binding) Keymap;

/* Adds every action's default keys. */
void keymap_add_defaults(Keymap *keymap);
/* A key may have several actions, if no two are for the same surface. A NULL action unbinds the key. */
void keymap_bind(Keymap *keymap, Key key, const Action *action);
/* The key's action on one of these surfaces. Failing that, any action of the key, so that the caller can say
 * that it has no use here. NULL for an unbound key. */
const Action *keymap_find(const Keymap *keymap, Key key, unsigned surfaces);
/* Appends up to `most` of the action's keys, separated by spaces. */
void keymap_append_keys(const Keymap *keymap, const Action *action, size_t most, Text *text);

/* Reads a character, or a name such as Enter, PgDn or Ctrl-D. */
bool key_parse(Span name, Key *key);
