/* The paths of some JSON records and their fields, which form a tree. */
#pragma once

#include <countertop/io/json_stream.h>

#define ELEMENTS ((Span){"[]", 2}) /* the step into an array */

enum { CHILD_LISTS = 16 };

typedef struct Node Node;
struct Node {
    Span step;
    uint16_t number;             /* its place in Paths */
    Node *children[CHILD_LISTS]; /* by the length of their step, since every key of a file is looked up */
    Node *starred;               /* the children whose step has a star */
    Node *next_sibling;
    const JsonRecord *record; /* that starts here; may be NULL */
    JsonValue *values;        /* that record's fields so far */
    bool leads_to_sifted;     /* a record with `sift` lies below */
    const JsonField *field;   /* that lies here; may be NULL */
    JsonValue *value;         /* that field's place among its record's values */
    bool is_in_sifted;        /* that field's record has `sift` */
    Text text;                /* room for that field's text */
};

typedef struct Paths {
    ARRAY(Node *) nodes; /* from the root on */
} Paths;

Paths paths_of(const JsonRecord *records, size_t count);
void paths_done(Paths *paths);

/* Where a key, or "[]", leads. NULL if that is skipped, as is all within a NULL. */
static inline Node *node_child(const Node *node, Span key)
{
    if (!node) return NULL;
    for (Node *child = node->children[key.length % CHILD_LISTS]; child; child = child->next_sibling)
        if (child->step.bytes[0] == key.bytes[0] && span_equals(child->step, key)) return child;
    for (Node *child = node->starred; child; child = child->next_sibling) {
        const Span ending = span_after(child->step, 1);
        if (key.length >= ending.length && span_equals(span_after(key, key.length - ending.length), ending))
            return child;
    }
    return NULL;
}

static inline bool field_takes_anything(const JsonField *field)
{
    return field->type == JSON_ANY || field->type == JSON_LIST;
}

/* False if the node's field cannot have that number. */
bool node_parse_number(const Node *node, Span spelling, Value *number);
/* Forgets the fields of the node's record. */
void node_clear(const Node *node);
