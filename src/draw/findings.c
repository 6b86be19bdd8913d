#include <countertop/draw/findings.h>

#include <math.h>

enum {
    TEXT_X = 3,
    SEVERITY_WIDTH = 8,
    METER_WIDTH = 10,
    STAKE_WIDTH = 8,
    LEAST_WIDTH_FOR_METER = 100,
    LEAST_WIDTH_FOR_COLUMNS = 110, /* from here on the advice stands beside the evidence */
    COLUMN_GAP = 3,
    LEAST_IN_FOLD = 2,
};

static const char advice_label[] = "Try: ";

bool card_stands_for(const Card *card, const Result *result, size_t position)
{
    const FindingRow *first = finding_at(result, card->position);
    const FindingRow *row = finding_at(result, position);
    switch (card->kind) {
    case CARD_NEAR_ROOF: return row->near_roof > 0;
    case CARD_NOT_JUDGED:
        return !row->evidence && row->subject == first->subject && row->advice == first->advice;
    case CARD_FINDING: break;
    }
    return position == card->position;
}

static size_t count_rows(const Card *card, const Result *result)
{
    size_t count = 0;
    for (size_t position = 0; position < result->sheet.row_count; position++)
        count += card_stands_for(card, result, position);
    return count;
}

static bool has_card(const Cards *cards, const Result *result, size_t position)
{
    for (size_t i = 0; i < cards->count; i++)
        if (card_stands_for(&cards->items[i], result, position)) return true;
    return false;
}

void cards_build(Cards *cards, const Result *result)
{
    cards->count = 0;
    for (size_t position = 0; position < result->sheet.row_count; position++) {
        if (has_card(cards, result, position)) continue;
        const FindingRow *row = finding_at(result, position);
        const Card fold = {CARD_NEAR_ROOF, position};
        if (row->near_roof == 0 || count_rows(&fold, result) < LEAST_IN_FOLD) {
            ARRAY_PUSH(cards, (Card){row->evidence ? CARD_FINDING : CARD_NOT_JUDGED, position});
            continue;
        }
        ARRAY_PUSH(cards, fold);
        for (size_t i = position; cards->unfolded && i < result->sheet.row_count; i++)
            if (card_stands_for(&fold, result, i)) ARRAY_PUSH(cards, (Card){CARD_FINDING, i});
    }
}

static void append_rules(Text *text, const Card *card, const Result *result)
{
    for (size_t position = card->position; position < result->sheet.row_count; position++)
        if (card_stands_for(card, result, position))
            text_printf(text, "%s%s", position > card->position ? ", " : "",
                        finding_at(result, position)->rule);
}

static void append_fold(Text *text, const Card *card, const Result *result)
{
    for (size_t position = card->position; position < result->sheet.row_count; position++)
        if (card_stands_for(card, result, position))
            text_printf(text, "%s%s", position > card->position ? "; " : "",
                        finding_at(result, position)->subject);
}

void card_append_text(Text *text, const Card *card, const Result *result)
{
    const FindingRow *row = finding_at(result, card->position);
    if (card->kind == CARD_NEAR_ROOF) {
        text_add(text, "Near their roof: ");
        append_fold(text, card, result);
        return;
    }
    if (card->kind == CARD_NOT_JUDGED) {
        append_rules(text, card, result);
        text_printf(text, " not judged: %s", row->subject);
    } else {
        text_printf(text, "%s, %s: %s", row->rule, row->subject, row->evidence);
    }
    if (row->advice) text_printf(text, " %s", row->advice);
}

/* What a card shows. Text is measured and drawn from this alone, so the two agree. */
typedef struct Face {
    const FindingRow *row;
    Text title; /* of a card that stands for several rows */
    Text body;
    const char *advice; /* may be NULL */
    double stake;
    double share;
    const char *whole; /* that it is a share of */
    Rect title_area;   /* these count from the card's corner */
    Rect body_area;
    Rect advice_area;
    int height; /* without the empty line that follows it */
} Face;

static void fill_fold(Face *face, const CardsPicture *picture, const Card *card)
{
    const Result *result = picture->page->result;
    size_t kernels = 0;
    face->stake = face->share = 0;
    for (size_t position = card->position; position < result->sheet.row_count; position++) {
        if (!card_stands_for(card, result, position)) continue;
        const FindingRow *row = finding_at(result, position);
        if (row->level < face->row->level) face->row = row;
        kernels += row->near_roof;
        face->stake += row->stake;
        face->share += row->share;
    }
    text_printf(&face->title, "%s %s kernels are near their roof", picture->cards->unfolded ? "▾" : "▸",
                label_count(kernels).text);
    if (picture->cards->unfolded) return;
    text_printf(&face->body,
                "Each reaches %d %% or more of the ceiling that bounds it, so only doing less work makes it "
                "much faster.",
                NEAR_ROOF_PERCENT);
}

static void lay_out(Face *face, int width, int title_x)
{
    const int label = text_width(advice_label);
    const int room = width - TEXT_X - 1;
    const bool beside = face->advice && width >= LEAST_WIDTH_FOR_COLUMNS;
    face->title_area = (Rect){title_x, 0, width - title_x - 1, 1};
    if (!face->row->evidence)
        face->title_area.height = MAX(wrapped_height(text_string(&face->title), face->title_area.width), 1);
    Rect *body = &face->body_area;
    *body = (Rect){TEXT_X, face->title_area.height, beside ? (room - COLUMN_GAP) / 2 : room};
    body->height = wrapped_height(text_string(&face->body), body->width);
    Rect *advice = &face->advice_area;
    advice->x = TEXT_X + label + (beside ? body->width + COLUMN_GAP : 0);
    advice->y = body->y + (beside ? 0 : body->height);
    advice->width = width - advice->x - 1;
    advice->height = face->advice ? wrapped_height(face->advice, advice->width) : 0;
    face->height = MAX(body->y + body->height, advice->y + advice->height);
}

static Face face_new(const CardsPicture *picture, size_t index)
{
    const Card *card = &picture->cards->items[index];
    const FindingRow *row = finding_at(picture->page->result, card->position);
    Face face = {row, .stake = row->stake, .share = row->share,
                 .whole = picture->page->result->subject == SUBJECT_RUNS ? "the runtime" : "kernel time"};
    if (card->kind == CARD_NEAR_ROOF) {
        fill_fold(&face, picture, card);
    } else {
        face.advice = row->advice;
        text_add(&face.body, row->evidence ? row->evidence : row->subject);
        if (card->kind == CARD_NOT_JUDGED) append_rules(&face.title, card, picture->page->result);
    }
    lay_out(&face, picture->area.width, TEXT_X + MAX(SEVERITY_WIDTH, text_width(face.row->severity) + 2));
    return face;
}

static void face_done(Face *face)
{
    text_done(&face->title);
    text_done(&face->body);
}

/* With the empty line that follows it. */
static int card_height(const CardsPicture *picture, size_t index)
{
    Face face = face_new(picture, index);
    face_done(&face);
    return face.height + 1;
}

/* The first card from which all up to `last` are in view. */
static size_t first_in_view(const CardsPicture *picture, size_t last)
{
    size_t first = last;
    int room = picture->area.height + 1 - card_height(picture, last);
    for (; first > 0; first--) {
        room -= card_height(picture, first - 1);
        if (room < 0) break;
    }
    return first;
}

void cards_scroll(const CardsPicture *picture)
{
    Cards *cards = picture->cards;
    if (cards->count == 0) return;
    cards->cursor = MIN(cards->cursor, cards->count - 1);
    const size_t least = first_in_view(picture, cards->cursor);
    const size_t most = first_in_view(picture, cards->count - 1);
    cards->top = MAX(MIN(MIN(cards->top, cards->cursor), most), least);
}

size_t card_at_line(const CardsPicture *picture, int y)
{
    size_t index = picture->cards->top;
    for (; index + 1 < picture->cards->count; index++) {
        y -= card_height(picture, index);
        if (y < 0) break;
    }
    return index;
}

static Ink severity_ink(const FindingRow *row)
{
    static const Ink inks[] = {[SEVERITY_HIGH] = INK_ERROR,
                               [SEVERITY_MEDIUM] = INK_WARNING,
                               [SEVERITY_LOW] = INK_TEXT,
                               [SEVERITY_DATA] = INK_DERIVED};
    return row->evidence ? inks[row->level] : INK_FAINT;
}

/* On the cursor's card the title has one ink; `cursor` is INK_COUNT elsewhere. */
static Ink ink_or(Ink cursor, Ink plain)
{
    return cursor == INK_COUNT ? plain : cursor;
}

static void draw_stake(Pen *pen, const Face *face, Ink cursor)
{
    if (!(face->stake > 0)) return;
    if (pen->canvas.area.width >= LEAST_WIDTH_FOR_METER && face->share > 0) {
        Text share = {0};
        text_printf(&share, " %7s of %s",
                    label_number(value_real(100 * face->share), UNIT_PERCENT, EVERY_DIGIT).text, face->whole);
        pen_write_last(pen, ink_or(cursor, INK_FAINT), text_string(&share));
        text_done(&share);
        pen->end -= METER_WIDTH;
        draw_meter(pen->canvas, (Rect){pen->end, pen->y, METER_WIDTH, 1}, face->share,
                   ink_or(cursor, severity_ink(face->row)), ink_or(cursor, INK_RULE));
        pen->end -= 2;
    }
    pen_write_last(pen, ink_or(cursor, INK_FAINT), " at stake");
    const int end = pen->end;
    pen_write_last(pen, ink_or(cursor, INK_HEADING),
                   label_number(value_real(face->stake), UNIT_NANOSECONDS, EVERY_DIGIT).text);
    pen->end = MIN(pen->end - 1, end - STAKE_WIDTH);
}

/* The part of the canvas that an area of a card takes. */
static Canvas within(Canvas card, Rect area)
{
    return (Canvas){card.grid,
                    {card.area.x + area.x, card.area.y + area.y, area.width,
                     MAX(MIN(area.height, card.area.height - area.y), 0)}};
}

static void draw_card(Canvas canvas, const CardsPicture *picture, size_t index, const Face *face)
{
    const Ink cursor = index != picture->cards->cursor ? INK_COUNT
                       : picture->focused              ? INK_CURSOR
                                                       : INK_CURSOR_IDLE;
    for (int y = 0; y < face->height; y++) {
        const Ink line = y < face->title_area.height ? cursor : INK_COUNT;
        canvas_fill(canvas, 0, y, canvas.area.width, (Glyph){' ', (uint8_t)ink_or(line, INK_TEXT)});
        canvas_put(canvas, 1, y, (Glyph){U'▌', (uint8_t)ink_or(line, severity_ink(face->row))});
    }
    if (picture->is_marked(picture->context, picture->cards->items[index].position))
        canvas_put(canvas, 0, 0, (Glyph){U'●', (uint8_t)ink_or(cursor, INK_MARK)});
    Pen pen = pen_within(canvas, TEXT_X, 0, canvas.area.width - TEXT_X - 1);
    pen_write(&pen, ink_or(cursor, severity_ink(face->row)), face->row->severity);
    pen.x = face->title_area.x;
    draw_stake(&pen, face, cursor);
    if (!face->row->evidence) {
        draw_wrapped(within(canvas, face->title_area), ink_or(cursor, INK_TEXT), text_string(&face->title));
    } else if (face->title.length > 0) {
        pen_write(&pen, ink_or(cursor, INK_HEADING), text_string(&face->title));
    } else {
        const Abbreviations *names = picture->page->names;
        const char *subject = names ? abbreviation_of(names, face->row->subject) : face->row->subject;
        pen_printf(&pen, ink_or(cursor, INK_ACCENT), "%s  ", face->row->rule);
        pen_write(&pen, ink_or(cursor, INK_HEADING), subject);
    }
    draw_wrapped(within(canvas, face->body_area), face->row->evidence ? INK_TEXT : INK_FAINT,
                 text_string(&face->body));
    if (!face->advice) return;
    pen = pen_at(canvas, face->advice_area.x - text_width(advice_label), face->advice_area.y);
    pen_write(&pen, INK_SUCCESS, advice_label);
    draw_wrapped(within(canvas, face->advice_area), INK_TEXT, face->advice);
}

void draw_cards(Grid *grid, const CardsPicture *picture)
{
    Rect rest = picture->area;
    for (size_t i = picture->cards->top; i < picture->cards->count && rest.height > 0; i++) {
        Face face = face_new(picture, i);
        draw_card((Canvas){grid, rect_take_top(&rest, face.height + 1)}, picture, i, &face);
        face_done(&face);
    }
}
