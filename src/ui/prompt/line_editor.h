/* One line of text with a caret, edited with the keys that shells use. */
#pragma once

#include <countertop/base/text.h>
#include <countertop/term/key.h>

typedef struct LineEditor {
    Text text;
    size_t caret; /* in bytes */
} LineEditor;

void editor_set(LineEditor *editor, const char *text);
/* Replaces the text from `start` to the caret. */
void editor_replace(LineEditor *editor, size_t start, Span replacement);
/* Whether the key changed the text. */
bool editor_press(LineEditor *editor, Key key);
/* Where the name that ends at the caret starts. */
size_t editor_word_start(const LineEditor *editor, const char *also_in_words);
