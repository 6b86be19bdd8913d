#include <countertop/term/clipboard.h>

#include <countertop/base/memory.h>

/* GNU screen prints a control string as text once it passes a few hundred bytes, so it is sent in parts. */
enum { SCREEN_PIECE_BYTES = 200 };

static void append_base64(Text *text, Span bytes)
{
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    for (size_t at = 0; at < bytes.length; at += 3) {
        unsigned char three[3] = {0};
        const size_t count = MIN(bytes.length - at, sizeof three);
        memcpy(three, bytes.bytes + at, count);
        const int bits = three[0] << 16 | three[1] << 8 | three[2];
        for (size_t i = 0; i <= count; i++) text_add_char(text, digits[bits >> (18 - 6 * i) & 63]);
        text_repeat(text, '=', 3 - count);
    }
}

static bool variable_starts_with(const char *name, const char *start)
{
    const char *value = getenv(name);
    return value && value[0] && span_starts_with(span_of(value), start);
}

bool clipboard_append_sequence(Text *sequence, Span text)
{
    if (text.length > CLIPBOARD_MOST_BYTES) return false;
    Text plain = {0};
    text_add(&plain, "\033]52;c;");
    append_base64(&plain, text);
    text_add_char(&plain, '\a');
    /* Across SSH only TERM tells of a multiplexer, and tmux may also set it to screen. */
    const bool in_tmux = variable_starts_with("TMUX", "") || variable_starts_with("TERM", "tmux");
    const bool in_screen =
        !in_tmux && (variable_starts_with("STY", "") || variable_starts_with("TERM", "screen"));
    if (!in_screen || plain.length <= SCREEN_PIECE_BYTES) text_append(sequence, text_span(&plain));
    if (in_tmux) text_printf(sequence, "\033Ptmux;\033%s\033\\", text_string(&plain));
    for (size_t at = 0; in_screen && at < plain.length; at += SCREEN_PIECE_BYTES)
        text_printf(sequence, "\033P%.*s\033\\", SCREEN_PIECE_BYTES, plain.bytes + at);
    text_done(&plain);
    return true;
}
