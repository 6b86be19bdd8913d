/* The shapes of one place form a tree of steps, which branches where they begin to differ. */
#include "json_shapes.h"

#if COUNTERTOP_WITH_JSON
#include "json_holes.h"
#include "json_margins.h"
#include "json_tokens.h"

#include <countertop/io/recent_texts.h>

enum {
    STRIDE = 2 * VECTOR_BYTES,       /* in which a step's text is compared */
    MOST_SHAPE_BYTES = 4 << 20,      /* for all of a thread's steps */
    MOST_BRANCHES = 32,              /* at one step. More show that keys are data, and will not repeat */
    DEEPEST_LIST = DEEPEST / 2,      /* a list is judged as if it lay at this depth */
    LONGEST_LIST_BYTES = 256 * 1024, /* so that its tokens fit a batch */
    MOST_GUESSES = 8,
};

typedef enum Hole {
    HOLE_STRING, /* its quotes are in the steps' texts */
    HOLE_NUMBER, /* that is skipped, or kept as text */
    HOLE_PARSED, /* a number whose value is wanted */
    HOLE_LIST,   /* an array in which no path goes on */
    HOLE_RECORD, /* is empty, like the next */
    HOLE_END,    /* its step's text goes on to the next element's brace */
} Hole;

/* Some text, and the hole after it. */
typedef struct Step Step;
struct Step {
    Step *next;
    Step *other;      /* that is tried in its place */
    const Node *node; /* to be marked; may be NULL */
    uint16_t number;  /* of that node, or 0 */
    Hole hole;
    uint32_t length;
    uint32_t last_bits; /* one for each byte of the text's last stride */
    uint32_t tail;      /* with HOLE_END, how many of its bytes follow the element */
    char text[];        /* in whole strides */
};

typedef struct Root {
    Place place;
    Step *first;
} Root;

/* A step that has been read from an element, and may not be in the tree yet. */
typedef struct Draft {
    Span text;
    Hole hole;
    const Node *node;
} Draft;

/* A list in the element at hand. They are looked up together at its end, so that their cache misses overlap.
 */
typedef struct List {
    Span text;
    uint64_t hash;
    Mark *mark; /* NULL unless it is to be interned */
} List;

struct Shapes {
    StringPool *strings;
    ARRAY(Root) roots;
    ARRAY(Step *) steps;
    size_t step_bytes;
    size_t longest; /* how many steps a shape has at most */
    RecentTexts valid_lists;
    ARRAY(List) lists;
    Batch batch;
    ARRAY(Draft) drafts;
    const char *drafted; /* how far the drafts reach */
};

Shapes *shapes_new(StringPool *strings)
{
    return memory_copy(&(Shapes){strings}, 1, sizeof(Shapes));
}

void shapes_delete(Shapes *shapes)
{
    if (!shapes) return;
    for (size_t i = 0; i < shapes->steps.count; i++) free(shapes->steps.items[i]);
    free(shapes->steps.items);
    free(shapes->roots.items);
    recent_texts_done(&shapes->valid_lists);
    free(shapes->lists.items);
    batch_done(&shapes->batch);
    free(shapes->drafts.items);
    free(shapes);
}

/* Learning. */

static void add_draft(Shapes *shapes, Span filling, Hole hole, const Node *node)
{
    ARRAY_PUSH(&shapes->drafts, (Draft){span_between(shapes->drafted, filling.bytes), hole, node});
    shapes->drafted = filling.bytes + filling.length;
}

/* For a value in which no path goes on. Words such as `true` stay in the text. */
static bool draft_leaf(Shapes *shapes, const Node *node, const jsmntok_t *value)
{
    const Span text = text_of(&shapes->batch, value);
    const JsonType type = !node || field_takes_anything(node->field) ? JSON_ANY : node->field->type;
    if (value->type == JSMN_STRING) {
        add_draft(shapes, text, HOLE_STRING, node);
        return type == JSON_ANY || type == JSON_TEXT;
    }
    if (value->type == JSMN_ARRAY) {
        add_draft(shapes, text, HOLE_LIST, node);
        return type == JSON_ANY && (!node || node->is_in_sifted) &&
               shapes->batch.depths.items[value - shapes->batch.tokens.items] <= DEEPEST_LIST;
    }
    if (!skip_number(text.bytes)) return !node || span_equals(text, span_of("null"));
    add_draft(shapes, text, type == JSON_ANY ? HOLE_NUMBER : HOLE_PARSED, node);
    return type != JSON_TEXT;
}

static const jsmntok_t *draft_value(Shapes *shapes, const Node *node, const jsmntok_t *value);

/* Like the next, it gives the token after the value, or NULL if the value is too unusual for a shape. */
static const jsmntok_t *draft_members(Shapes *shapes, const Node *node, const jsmntok_t *value)
{
    const jsmntok_t *end = skip_value(&shapes->batch, value);
    const jsmntok_t *next = value + 1;
    int count = 0;
    for (; next && next < end; count++) {
        if (value->type == JSMN_ARRAY)
            next = draft_value(shapes, node_child(node, ELEMENTS), next);
        else if (next->size == 1 && next + 1 < end)
            next = draft_value(shapes, node_child(node, text_of(&shapes->batch, next)), next + 1);
        else
            return NULL;
    }
    return count == value->size ? next : NULL;
}

static const jsmntok_t *draft_value(Shapes *shapes, const Node *node, const jsmntok_t *value)
{
    const bool is_record = node && node->record;
    const bool is_field = node && node->field;
    if (value->type != JSMN_OBJECT && (value->type != JSMN_ARRAY || !node_child(node, ELEMENTS)))
        return !is_record && draft_leaf(shapes, is_field ? node : NULL, value)
                   ? skip_value(&shapes->batch, value)
                   : NULL;
    const jsmntok_t *next = is_field ? NULL : draft_members(shapes, node, value);
    if (next && is_record) add_draft(shapes, (Span){shapes->batch.text + value->end, 0}, HOLE_RECORD, node);
    return next;
}

static Step *step_new(Shapes *shapes, const Draft *draft, size_t tail)
{
    const size_t length = draft->text.length;
    const size_t strides = (length + STRIDE - 1) / STRIDE;
    Step *step = memory_zeroed(1, sizeof *step + strides * STRIDE);
    *step = (Step){.node = draft->node,
                   .number = draft->node ? draft->node->number : 0,
                   .hole = draft->hole,
                   .length = (uint32_t)length,
                   .last_bits = UINT32_MAX >> (strides * STRIDE - length),
                   .tail = (uint32_t)tail};
    memcpy(step->text, draft->text.bytes, length);
    ARRAY_PUSH(&shapes->steps, step);
    shapes->step_bytes += sizeof *step + strides * STRIDE;
    return step;
}

static bool add_drafts(Shapes *shapes, Step **link, size_t tail)
{
    shapes->longest = MAX(shapes->longest, shapes->drafts.count);
    for (const Draft *draft = shapes->drafts.items; draft < ARRAY_END(&shapes->drafts); draft++) {
        for (size_t branches = 1;
             *link && ((*link)->hole != draft->hole ||
                       !span_equals((Span){(*link)->text, (*link)->length}, draft->text));
             link = &(*link)->other)
            if (++branches > MOST_BRANCHES) return false;
        if (!*link) *link = step_new(shapes, draft, tail);
        link = &(*link)->next;
    }
    return true;
}

/* Adds the shape of the object at the text's start, if another follows it. */
static bool learn(Shapes *shapes, Root *root, Span text)
{
    const Node *node = root->place.element;
    if (shapes->step_bytes > MOST_SHAPE_BYTES ||
        (node && node->field && (node->field->type != JSON_ANY || !node->is_in_sifted)))
        return false;
    tokenise(&shapes->batch, text, false, root->place.depth, ONE_MEMBER);
    const jsmntok_t *element = shapes->batch.tokens.items;
    if (!is_whole(&shapes->batch, element)) return false;
    const char *end = text.bytes + element->end;
    shapes->drafts.count = 0;
    shapes->drafted = text.bytes;
    if (!has_marks(end, ",{") || !draft_members(shapes, node, element)) return false;
    const size_t tail = strcspn(end, "{") + 1;
    add_draft(shapes, (Span){end + tail, 0}, HOLE_END, NULL);
    return add_drafts(shapes, &root->first, tail);
}

/* Matching. */

/* A bit for each byte of a stride. */
static inline uint32_t equal_bytes(const char *a, const char *b)
{
    return bits_of(vector_at(a) == vector_at(b)) |
           bits_of(vector_at(a + VECTOR_BYTES) == vector_at(b + VECTOR_BYTES)) << VECTOR_BYTES;
}

/* A step's text has no NUL, so the comparison stops within a stride of the input's end. */
static inline bool has_text(const Step *step, const char *at)
{
    const char *text = step->text;
    for (size_t left = step->length; left > STRIDE; left -= STRIDE, text += STRIDE, at += STRIDE)
        if (equal_bytes(text, at) != UINT32_MAX) return false;
    return (~equal_bytes(text, at) & step->last_bits) == 0;
}

static bool is_valid_list(Shapes *shapes, Span list)
{
    if (list.length > LONGEST_LIST_BYTES) return false;
    tokenise(&shapes->batch, list, false, DEEPEST_LIST, ONE_MEMBER);
    const jsmntok_t *token = shapes->batch.tokens.items;
    if (!is_whole(&shapes->batch, token) || (size_t)token->end != list.length) return false;
    /* That a key lacks its value shows only at the next token, which the list does not have. */
    const jsmntok_t *last = token + shapes->batch.count - 1;
    return last == token || token[last->parent].type != JSMN_OBJECT;
}

/* Lists are mostly tensors' shapes, which repeat, so each is tokenised and interned only once. */
static bool check_lists(Shapes *shapes)
{
    for (const List *list = shapes->lists.items; list < ARRAY_END(&shapes->lists); list++) {
        KnownText *known = recent_texts_find(&shapes->valid_lists, list->text, list->hash);
        if (!known && !is_valid_list(shapes, list->text)) return false;
        uint32_t id = known ? known->result : NO_INDEX;
        if (list->mark && id == NO_INDEX) id = string_id(json_intern_list(shapes->strings, list->text));
        if (list->mark) list->mark->list = id;
        if (known)
            known->result = id;
        else
            recent_texts_add(&shapes->valid_lists, list->text, id);
    }
    return true;
}

/* False if the node's field cannot have the number. */
static bool mark_number(Mark *mark, const Node *node, Span spelling)
{
    Value number;
    if (!node_parse_number(node, spelling, &number)) return false;
    if (number.tag == VALUE_INTEGER && integer_fits_64(number.integer))
        *mark = (Mark){node->number, MARK_INTEGER, .integer = (int64_t)number.integer};
    else if (number.tag == VALUE_REAL)
        *mark = (Mark){node->number, MARK_REAL, .real = number.real};
    else
        mark->kind = MARK_SPELLED;
    return true;
}

/* Each of these gives the end of what fills a step's hole, and sets the mark's kind and value. NULL if
 * nothing fills it. */

static inline const char *fill_string(const char *start, Mark *mark)
{
    bool has_escapes = false;
    const char *end = skip_string(start, &has_escapes);
    if (has_escapes) mark->kind = MARK_ESCAPED;
    return end;
}

static inline const char *fill_parsed(const Step *step, const char *start, Mark *mark)
{
    const char *end = skip_number(start);
    int64_t integer = 0;
    if (!end || !number_parse_digits(span_between(start, end), &integer))
        return end && mark_number(mark, step->node, span_between(start, end)) ? end : NULL;
    mark->kind = MARK_INTEGER;
    mark->integer = integer;
    return end;
}

static const char *fill_list(Shapes *shapes, const Step *step, const char *start, Mark *mark)
{
    const char *end = *start == '[' ? guess_end_of_list(start) : NULL;
    if (!end) return NULL;
    const bool is_interned = step->node && step->node->field->type == JSON_LIST;
    const List list = {span_between(start, end), hash_span(span_between(start, end)),
                       is_interned ? mark : NULL};
    recent_texts_prefetch(&shapes->valid_lists, list.hash);
    ARRAY_PUSH(&shapes->lists, list);
    if (is_interned) mark->kind = MARK_LIST;
    return end;
}

/* Extends the run, whose text begins at `origin`, by one element. Every step writes a mark, which the next
 * overwrites if it is not wanted. */
static bool match_element(Shapes *shapes, const Step *step, const char *origin, Run *run)
{
    Mark *mark = ARRAY_RESERVE(&run->marks, run->marks.count + shapes->longest) + run->marks.count;
    const char *at = origin + run->length;
    shapes->lists.count = 0;
    for (;;) {
        if (!step) return false;
        if (!has_text(step, at)) {
            step = step->other;
            continue;
        }
        const char *start = at + step->length;
        const char *end = start;
        mark->node = step->number;
        mark->kind = MARK_TEXT;
        mark->start = (uint32_t)(start - origin);
        if (step->hole == HOLE_NUMBER)
            end = skip_number(start);
        else if (step->hole == HOLE_STRING)
            end = fill_string(start, mark);
        else if (step->hole == HOLE_PARSED)
            end = fill_parsed(step, start, mark);
        else if (step->hole == HOLE_END)
            break;
        else if (step->hole == HOLE_LIST)
            end = fill_list(shapes, step, start, mark);
        else
            mark->kind = MARK_RECORD;
        if (!end) {
            step = step->other;
            continue;
        }
        mark->length = (uint32_t)(end - start);
        mark += step->number != 0;
        at = end;
        step = step->next;
    }
    if (shapes->lists.count > 0 && !check_lists(shapes)) return false;
    const size_t reached = (size_t)(at - origin) + step->length;
    *mark = (Mark){0, MARK_ELEMENT, (uint32_t)(reached - step->tail - run->length),
                   .start = (uint32_t)run->length};
    run->marks.count = (size_t)(mark + 1 - run->marks.items);
    run->length = reached - 1;
    return true;
}

static Root *root_for(Shapes *shapes, Place place)
{
    for (size_t i = 0; i < shapes->roots.count; i++)
        if (places_are_equal(shapes->roots.items[i].place, place)) return &shapes->roots.items[i];
    ARRAY_PUSH(&shapes->roots, (Root){place});
    return &shapes->roots.items[shapes->roots.count - 1];
}

void shapes_match(Shapes *shapes, Span text, size_t limit, Run *run)
{
    Root *root = root_for(shapes, run->place);
    run->length = run->marks.count = 0;
    for (bool is_learned = false; run->length < limit;) {
        if (match_element(shapes, root->first, text.bytes, run))
            is_learned = false;
        else if (is_learned || !learn(shapes, root, span_after(text, run->length)))
            return;
        else
            is_learned = true;
    }
}

/* A guess that falls into an array within an element shows by ending with that array. */
static bool ends_array(Shapes *shapes, Span rest, size_t depth)
{
    tokenise(&shapes->batch, rest, false, depth, ONE_MEMBER);
    const jsmntok_t *last = shapes->batch.tokens.items;
    return is_whole(&shapes->batch, last) && has_marks(rest.bytes + last->end, "]");
}

void shapes_guess(Shapes *shapes, Span text, Run *run)
{
    const uint64_t offset = run->offset;
    const char *at = text.bytes;
    for (size_t guess = 0; guess < MOST_GUESSES; guess++) {
        at = strchr(at, '}');
        while (at && !has_marks(at, "},{\"")) at = strchr(at + 1, '}');
        if (!at) return;
        at += strcspn(at, "{");
        const Span rest = span_after(text, (size_t)(at - text.bytes));
        run->offset = offset + (size_t)(at - text.bytes);
        shapes_match(shapes, rest, rest.length, run);
        if (run->length > text.length / 2 ||
            (run->length > 0 && !ends_array(shapes, span_after(rest, run->length), run->place.depth)))
            return;
        at += run->length;
    }
}
#endif
