#include "json_paths.h"

#include <countertop/base/number.h>

static Node *add_node(Paths *paths, Span step)
{
    Node *node = memory_copy(&(Node){step, (uint16_t)paths->nodes.count}, 1, sizeof *node);
    ARRAY_PUSH(&paths->nodes, node);
    return node;
}

static Node *descend(Paths *paths, Node *node, const char *path, bool to_sifted)
{
    Span rest = span_of(path);
    for (Span step; path[0] && span_next_part(&rest, '.', &step);) {
        node->leads_to_sifted |= to_sifted;
        Node **link = step.bytes[0] == '*' ? &node->starred : &node->children[step.length % CHILD_LISTS];
        while (*link && !span_equals((*link)->step, step)) link = &(*link)->next_sibling;
        if (!*link) *link = add_node(paths, step);
        node = *link;
    }
    return node;
}

static void add_record(Paths *paths, const JsonRecord *record)
{
    Node *node = descend(paths, paths->nodes.items[0], record->path, record->sift != NULL);
    node->record = record;
    node->values = memory_zeroed(record->field_count, sizeof *node->values);
    for (size_t i = 0; i < record->field_count; i++) {
        if (!record->fields[i].path) continue;
        Node *leaf = descend(paths, node, record->fields[i].path, false);
        leaf->field = &record->fields[i];
        leaf->value = &node->values[i];
        leaf->is_in_sifted = record->sift != NULL;
    }
}

Paths paths_of(const JsonRecord *records, size_t count)
{
    Paths paths = {0};
    add_node(&paths, span_of(""));
    for (size_t i = 0; i < count; i++) add_record(&paths, &records[i]);
    return paths;
}

void paths_done(Paths *paths)
{
    for (size_t i = 0; i < paths->nodes.count; i++) {
        free(paths->nodes.items[i]->values);
        text_done(&paths->nodes.items[i]->text);
        free(paths->nodes.items[i]);
    }
    free(paths->nodes.items);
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

bool node_parse_number(const Node *node, Span spelling, Value *number)
{
    const JsonType type = node->field->type;
    return type != JSON_TEXT && parse_number(spelling, number) &&
           (type == JSON_NUMBER || (number->tag == VALUE_INTEGER && integer_fits_64(number->integer)));
}

void node_clear(const Node *node)
{
    memset(node->values, 0, node->record->field_count * sizeof *node->values);
}
