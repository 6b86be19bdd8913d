#include "json_paths.h"

#include <countertop/base/number.h>

static Node *descend(Node *node, const char *path, bool to_sifted)
{
    Span rest = span_of(path);
    for (Span step; path[0] && span_next_part(&rest, '.', &step);) {
        node->leads_to_sifted |= to_sifted;
        Node **link = step.bytes[0] == '*' ? &node->starred : &node->children[step.length % CHILD_LISTS];
        while (*link && !span_equals((*link)->step, step)) link = &(*link)->next_sibling;
        if (!*link) *link = memory_copy(&(Node){step}, 1, sizeof(Node));
        node = *link;
    }
    return node;
}

static void add_record(Node *root, const JsonRecord *record)
{
    Node *node = descend(root, record->path, record->sift != NULL);
    node->record = record;
    node->values = memory_zeroed(record->field_count, sizeof *node->values);
    for (size_t i = 0; i < record->field_count; i++) {
        if (!record->fields[i].path) continue;
        Node *leaf = descend(node, record->fields[i].path, false);
        leaf->field = &record->fields[i];
        leaf->value = &node->values[i];
        leaf->is_in_sifted = record->sift != NULL;
    }
}

Node *nodes_new(const JsonRecord *records, size_t count)
{
    Node *root = memory_zeroed(1, sizeof *root);
    for (size_t i = 0; i < count; i++) add_record(root, &records[i]);
    return root;
}

void nodes_delete(Node *node)
{
    if (!node) return;
    for (size_t i = 0; i < CHILD_LISTS; i++) nodes_delete(node->children[i]);
    nodes_delete(node->starred);
    nodes_delete(node->next_sibling);
    free(node->values);
    text_done(&node->text);
    free(node);
}

static bool parse_number(Span spelling, Value *number)
{
    char padded[32] = {0};
    int64_t digits = 0;
    memcpy(padded, spelling.bytes, MIN(spelling.length, sizeof padded));
    if (!number_parse_digits((Span){padded, spelling.length}, &digits))
        return number_parse(spelling, DECIMAL_POINT, number);
    *number = value_integer(digits);
    return true;
}

bool node_set_number(const Node *node, Span spelling)
{
    Value *number = &node->value->number;
    const JsonType type = node->field->type;
    return type != JSON_TEXT && parse_number(spelling, number) &&
           (type == JSON_NUMBER || (number->tag == VALUE_INTEGER && integer_fits_64(number->integer)));
}

void node_clear(const Node *node)
{
    memset(node->values, 0, node->record->field_count * sizeof *node->values);
}
