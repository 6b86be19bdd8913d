#include <countertop/ui/keymap.h>

#include <countertop/base/utf8.h>
#include <countertop/ui/actions.h>

static const struct {
    const char *name;
    Key key;
} named_keys[] = {
    {"Enter", PRESS_ENTER},
    {"Esc", PRESS_ESCAPE},
    {"Tab", PRESS_TAB},
    {"Shift-Tab", PRESS_BACK_TAB},
    {"Space", ' '},
    {"Backspace", PRESS_BACKSPACE},
    {"Delete", PRESS_DELETE},
    {"Up", PRESS_UP},
    {"Down", PRESS_DOWN},
    {"Left", PRESS_LEFT},
    {"Right", PRESS_RIGHT},
    {"Home", PRESS_HOME},
    {"End", PRESS_END},
    {"PgUp", PRESS_PAGE_UP},
    {"PgDn", PRESS_PAGE_DOWN},
};

static const char control_prefix[] = "Ctrl-";

bool key_parse(Span name, Key *key)
{
    for (size_t i = 0; i < COUNT_OF(named_keys); i++) {
        *key = named_keys[i].key;
        if (span_is(name, named_keys[i].name)) return true;
    }
    if (name.length == sizeof control_prefix && span_starts_with(name, control_prefix)) {
        const char letter = to_lower(name.bytes[name.length - 1]);
        *key = CONTROL(letter);
        return letter >= 'a' && letter <= 'z';
    }
    if (name.length == 0) return false;
    *key = utf8_next(&name);
    return name.length == 0;
}

static void key_append_name(Text *text, Key key)
{
    for (size_t i = 0; i < COUNT_OF(named_keys); i++) {
        if (named_keys[i].key != key) continue;
        text_add(text, named_keys[i].name);
        return;
    }
    if (key < ' ') text_add(text, control_prefix);
    utf8_append(text, key < ' ' ? key + 'A' - 1 : key);
}

void keymap_bind(Keymap *keymap, Key key, const Action *action)
{
    size_t kept = 0;
    for (size_t i = 0; i < keymap->count; i++)
        if (keymap->items[i].key != key ||
            (action && !(action->surfaces & keymap->items[i].action->surfaces)))
            keymap->items[kept++] = keymap->items[i];
    keymap->count = kept;
    if (action) ARRAY_PUSH(keymap, (Binding){key, action});
}

void keymap_add_defaults(Keymap *keymap)
{
    for (size_t i = 0; action_at(i); i++) {
        Span names = span_of(action_at(i)->keys);
        Key key = 0;
        for (Span name; span_next_word(&names, &name) && key_parse(name, &key);)
            keymap_bind(keymap, key, action_at(i));
    }
}

const Action *keymap_find(const Keymap *keymap, Key key, unsigned surfaces)
{
    const Action *found = NULL;
    for (size_t i = 0; i < keymap->count; i++)
        if (keymap->items[i].key == key && (!found || (keymap->items[i].action->surfaces & surfaces)))
            found = keymap->items[i].action;
    return found;
}

void keymap_append_keys(const Keymap *keymap, const Action *action, size_t most, Text *text)
{
    for (size_t i = 0, found = 0; i < keymap->count && found < most; i++) {
        if (keymap->items[i].action != action) continue;
        if (found++ > 0) text_add_char(text, ' ');
        key_append_name(text, keymap->items[i].key);
    }
}
