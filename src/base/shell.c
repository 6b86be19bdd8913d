#include <countertop/base/shell.h>

#include <countertop/base/utf8.h>

static bool is_plain(const char *word)
{
    size_t length = 0;
    while (is_word(word[length]) || (word[length] && strchr("-+./,:@%=", word[length]))) length++;
    return length > 0 && word[length] == '\0' && word[0] != '='; /* zsh expands a leading = */
}

/* Control characters and invalid bytes are spelled with printf, because a terminal would act on them when the
 * command is pasted. */
void shell_add_word(Text *command, const char *word)
{
    if (is_plain(word)) {
        text_printf(command, " %s", word);
        return;
    }
    text_add(command, " '");
    for (Span rest = span_of(word); rest.length > 0;) {
        const char *start = rest.bytes;
        const uint32_t character = utf8_next(&rest);
        const Span bytes = span_between(start, rest.bytes);
        if (character == '\'') {
            text_add(command, "'\\''");
        } else if (character == '\n' ||
                   (character_printable(character) == character && utf8_is_valid(bytes))) {
            text_append(command, bytes);
        } else {
            text_add(command, "'\"$(printf '");
            for (size_t i = 0; i < bytes.length; i++) text_printf(command, "\\%03o", (unsigned char)start[i]);
            text_add(command, "')\"'");
        }
    }
    text_add_char(command, '\'');
}
