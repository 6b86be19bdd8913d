#include "text_fit.h"

#include <sys/ioctl.h>

/* Text is narrowed to no less than LEAST_TEXT, and prose of more than WIDEST_IN_LINE may go below its row. */
enum {
    LEAST_TEXT = 36,
    WIDEST_IN_LINE = 30,
    NAME_PERCENT = 46,
    KEY_PERCENT = 66,
    NARROWEST_KEY = 8,
    FEWEST_COLUMNS = 40
};

size_t text_columns(const Writer *writer)
{
    struct winsize size;
    const bool asks = writer->output->is_shown && !getenv("COLUMNS") &&
                      ioctl(fileno(writer->output->stream), TIOCGWINSZ, &size) == 0 && size.ws_col > 0;
    return (size_t)MAX(asks ? size.ws_col : writer->setup->columns, FEWEST_COLUMNS);
}

static size_t room_of(const ColumnFit *fit)
{
    return fit->goes_below ? 0 : fit->width + fit->has_marks + TEXT_GAP;
}

/* With the gap after the last column. */
static size_t room_taken(const Writer *writer, bool by_keys_alone)
{
    size_t room = 0;
    for (size_t i = 0; i < writer->columns->count; i++)
        if (!by_keys_alone || writer->fits[i].is_key) room += room_of(&writer->fits[i]);
    return room;
}

static bool is_name(const Writer *writer, size_t index)
{
    return index == 0 || writer->fits[index].is_key || column_names_kernels(&writer->columns->items[index]);
}

/* The widest column of text that is still in line, among the names or among the others; NULL for none. */
static ColumnFit *widest_text(const Writer *writer, bool names)
{
    ColumnFit *widest = NULL;
    for (size_t i = 0; i < writer->columns->count; i++) {
        ColumnFit *fit = &writer->fits[i];
        if (writer->columns->items[i].type == COLUMN_TEXT && !fit->goes_below &&
            is_name(writer, i) == names && (!widest || fit->width > widest->width))
            widest = fit;
    }
    return widest;
}

static void move_prose_below(const Writer *writer, size_t room)
{
    while (room_taken(writer, false) > room) {
        ColumnFit *prose = widest_text(writer, false);
        if (!prose || prose->width <= WIDEST_IN_LINE) return;
        prose->goes_below = true;
    }
}

static void narrow_names(const Writer *writer, size_t room, bool by_keys_alone, size_t least)
{
    while (room_taken(writer, by_keys_alone) > room) {
        ColumnFit *name = widest_text(writer, true);
        if (!name || name->width <= least) return;
        name->width--;
    }
}

static void divide_into_bands(const Writer *writer, size_t room)
{
    const size_t keys = room_taken(writer, true);
    size_t used = keys;
    for (size_t i = 0, band = 0; i < writer->columns->count; i++) {
        ColumnFit *fit = &writer->fits[i];
        if (fit->is_key || fit->goes_below) continue;
        if (used > keys && used + room_of(fit) > room) {
            band++;
            used = keys;
        }
        fit->band = band;
        used += room_of(fit);
    }
}

bool text_fit(Writer *writer, Task *task)
{
    const Result *result = writer->result;
    const size_t room = text_columns(writer) + TEXT_GAP;
    ColumnFit *names = NULL;
    for (size_t i = 0; i < writer->columns->count; i++) {
        writer->fits[i].is_key = i < MAX(result->sheet.key_count, 1);
        if (column_names_kernels(&writer->columns->items[i])) names = &writer->fits[i];
    }
    const size_t full_width = names ? names->width : 0;
    move_prose_below(writer, room);
    narrow_names(writer, room, false, LEAST_TEXT);
    if (room_taken(writer, false) > room) {
        if (names) names->width = MIN(full_width, MAX(room * NAME_PERCENT / 100, LEAST_TEXT));
        narrow_names(writer, room * KEY_PERCENT / 100, true, NARROWEST_KEY);
        divide_into_bands(writer, room);
    }
    if (!names || names->width == full_width) return true;
    writer->names = profile_abbreviations(result->profile, task, names->width);
    return writer->names != NULL;
}

size_t text_band_count(const Writer *writer)
{
    size_t last = 0;
    for (size_t i = 0; i < writer->columns->count; i++) last = MAX(last, writer->fits[i].band);
    return last + 1;
}
