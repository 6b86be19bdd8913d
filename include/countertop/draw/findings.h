/* Findings as cards, each with its whole evidence and advice. */
#pragma once

#include <countertop/draw/viewport.h>
#include <countertop/view/findings.h>
#include <countertop/view/page.h>

typedef enum CardKind {
    CARD_FINDING,
    CARD_NEAR_ROOF,  /* stands for all the findings that say only that a kernel is near its roof */
    CARD_NOT_JUDGED, /* stands for the rules that one cause stops */
} CardKind;

typedef struct Card {
    CardKind kind;
    size_t position; /* in the sheet, of the first row that it stands for */
} Card;

typedef struct Cards {
    Card *items;
    size_t count;
    size_t capacity;
    size_t cursor;
    size_t top;
    bool unfolded; /* the findings behind CARD_NEAR_ROOF follow it, each on a card of its own */
} Cards;

/* Lists the cards in the sheet's order. The cursor, the top and `unfolded` stay as they are. */
void cards_build(Cards *cards, const Result *result);
bool card_stands_for(const Card *card, const Result *result, size_t position);
/* What a card says, as one line. */
void card_append_text(Text *text, const Card *card, const Result *result);

typedef struct CardsPicture {
    Cards *cards;
    const Page *page;
    Rect area;
    bool focused;
    bool (*is_marked)(const void *context, size_t position);
    const void *context;
} CardsPicture;

/* Scrolls as little as shows the cursor's card whole, and leaves no room unused while cards are above. */
void cards_scroll(const CardsPicture *picture);
/* The card that lies `y` lines below the top one, or the last. */
size_t card_at_line(const CardsPicture *picture, int y);
void draw_cards(Grid *grid, const CardsPicture *picture);
