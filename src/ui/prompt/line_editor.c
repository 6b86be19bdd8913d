#include "line_editor.h"

#include <countertop/base/utf8.h>

void editor_set(LineEditor *editor, const char *text)
{
    text_clear(&editor->text);
    text_add(&editor->text, text);
    editor->caret = editor->text.length;
}

void editor_replace(LineEditor *editor, size_t start, Span replacement)
{
    text_splice(&editor->text, start, editor->caret - start, replacement);
    editor->caret = start + replacement.length;
}

size_t editor_word_start(const LineEditor *editor, const char *also_in_words)
{
    const char *text = text_string(&editor->text);
    size_t start = editor->caret;
    while (start > 0 && (is_word(text[start - 1]) || strchr(also_in_words, text[start - 1]))) start--;
    return start;
}

static size_t character_before(const LineEditor *editor, size_t offset)
{
    while (offset > 0 && (editor->text.bytes[--offset] & 0xC0) == 0x80) continue;
    return offset;
}

static size_t character_after(const LineEditor *editor)
{
    Span rest = {text_string(&editor->text) + editor->caret, editor->text.length - editor->caret};
    if (rest.length > 0) utf8_next(&rest);
    return editor->text.length - rest.length;
}

static bool erase(LineEditor *editor, size_t start, size_t end)
{
    editor->caret = end;
    editor_replace(editor, start, span_of(""));
    return end > start;
}

static bool erase_word(LineEditor *editor)
{
    const size_t end = editor->caret;
    while (editor->caret > 0 && !is_word(editor->text.bytes[editor->caret - 1])) editor->caret--;
    return erase(editor, editor_word_start(editor, ""), end);
}

static bool insert(LineEditor *editor, Key key)
{
    if (key < ' ' || key >= PRESS_UP) return false;
    Text character = {0};
    utf8_append(&character, key);
    editor_replace(editor, editor->caret, text_span(&character));
    text_done(&character);
    return true;
}

bool editor_press(LineEditor *editor, Key key)
{
    switch (key) {
    case PRESS_LEFT:
    case CONTROL('b'): editor->caret = character_before(editor, editor->caret); return false;
    case PRESS_RIGHT:
    case CONTROL('f'): editor->caret = character_after(editor); return false;
    case PRESS_HOME:
    case CONTROL('a'): editor->caret = 0; return false;
    case PRESS_END:
    case CONTROL('e'): editor->caret = editor->text.length; return false;
    case PRESS_BACKSPACE: return erase(editor, character_before(editor, editor->caret), editor->caret);
    case PRESS_DELETE:
    case CONTROL('d'): return erase(editor, editor->caret, character_after(editor));
    case CONTROL('u'): return erase(editor, 0, editor->caret);
    case CONTROL('k'): return erase(editor, editor->caret, editor->text.length);
    case CONTROL('w'): return erase_word(editor);
    default: return insert(editor, key);
    }
}
