/* Goes through a document in order. The members of one array or object at a time are tokenised, in batches
 * that stay in the processor's cache, and a member that is too large for a batch is entered in its turn. In a
 * long array, runs of elements that have known shapes need no tokens. */
#include <countertop/io/json_stream.h>

#if COUNTERTOP_WITH_JSON
#include "json_margins.h"
#include "json_text.h"
#include "json_tokens.h"
#include "json_window.h"

#define NOT_VALID "not valid JSON:"

/* Learning its shapes would cost a shorter array more than it saves. */
enum { LONG_ARRAY_BYTES = 16 * 1024 };

typedef struct Stream {
    Window window;
    void *context;
    JsonVisitor visit; /* NULL where records are read */
    Paths paths;
    Batch batch;
    Run run;
    size_t depth;
    Span keys[DEEPEST + 1]; /* for the visitor */
    Text key_texts[DEEPEST + 1];
    Text text;
} Stream;

static size_t position_of(const Stream *stream, int offset)
{
    return (size_t)(stream->batch.text + offset - stream->window.bytes);
}

static bool fail(Stream *stream, const jsmntok_t *token, const char *subject, const char *fault)
{
    return window_fail(&stream->window, position_of(stream, start_of(token)), subject, fault);
}

/* Handing over the values of a batch. */

static bool has_escapes(const Batch *batch, const jsmntok_t *token)
{
    return token->type == JSMN_STRING &&
           memchr(batch->text + token->start, '\\', text_of(batch, token).length);
}

static Span copy_span(Span text, bool is_string, Text *copy)
{
    text_clear(copy);
    (is_string ? json_unescape : text_append)(copy, text);
    copy->bytes = array_reserve(copy->bytes, &copy->capacity, copy->length + sizeof(uint64_t), 1);
    memset(copy->bytes + copy->length, 0, sizeof(uint64_t));
    return text_span(copy);
}

static Span copy_text(const Batch *batch, const jsmntok_t *token, Text *copy)
{
    return copy_span(text_of(batch, token), token->type == JSMN_STRING, copy);
}

static bool refuse_type(Stream *stream, const Node *node, const jsmntok_t *token)
{
    static const char *const faults[] = {[JSON_WHOLE] = "is not a whole 64-bit number",
                                         [JSON_NUMBER] = "is not a number",
                                         [JSON_TEXT] = "is not text"};
    return fail(stream, token, node->record ? node->record->path : node->field->path,
                faults[node->field->type]);
}

static bool set_field(Stream *stream, Node *node, const jsmntok_t *token)
{
    const Batch *batch = &stream->batch;
    const Span text = text_of(batch, token);
    if (token->type == JSMN_PRIMITIVE && span_equals(text, span_of("null"))) return true;
    if (!field_takes_anything(node->field) && (node->field->type != JSON_TEXT || token->type != JSMN_STRING))
        return (token->type == JSMN_PRIMITIVE && node_parse_number(node, text, &node->value->number)) ||
               refuse_type(stream, node, token);
    /* The window may move on before any other record ends. */
    const bool stays = node->is_in_sifted && !has_escapes(batch, token);
    node->value->text = stays ? text : copy_text(batch, token, &node->text);
    if (node->field->type == JSON_LIST)
        node->value->number = value_text(
            token->type == JSMN_ARRAY ? json_intern_list(stream->window.input->engine->strings, text) : NULL);
    return true;
}

static void end_record(const Stream *stream, const Node *node)
{
    if (!node || !node->record || !node->record->take) return;
    node->record->take(stream->context, node->values);
    node_clear(node);
}

/* Gives the token after the value, or NULL after an error. */
static const jsmntok_t *take_value(Stream *stream, Node *node, const jsmntok_t *value)
{
    const Batch *batch = &stream->batch;
    if (!node) return skip_value(batch, value);
    if (node->field && !set_field(stream, node, value)) return NULL;
    if (!is_container(value) && !node->field) {
        if (!node->record || node->record->sift || span_is(text_of(batch, value), "null")) return value + 1;
        fail(stream, value, node->record->path, "is neither an object nor an array");
        return NULL;
    }
    const jsmntok_t *next = value + 1;
    Node *element = value->type == JSMN_ARRAY ? node_child(node, ELEMENTS) : NULL;
    for (int i = 0; next && i < value->size; i++) {
        if (value->type == JSMN_ARRAY)
            next = take_value(stream, element, next);
        else if (next->size > 0)
            next = take_value(stream, node_child(node, text_of(batch, next)), next + 1);
        else
            next = fail(stream, next, NOT_VALID, "a key lacks its value") ? next : NULL;
    }
    if (next) end_record(stream, node);
    return next;
}

static void set_key(Stream *stream, const jsmntok_t *key)
{
    const size_t level = stream->depth - 1;
    stream->keys[level] = key ? copy_text(&stream->batch, key, &stream->key_texts[level]) : ELEMENTS;
}

/* Like take_value, for the visitor. */
static const jsmntok_t *visit_value(Stream *stream, const jsmntok_t *value)
{
    const jsmntok_t *next = value + 1;
    if (is_container(value)) {
        stream->depth++;
        for (int i = 0; next && i < value->size; i++) {
            const jsmntok_t *key = value->type == JSMN_OBJECT ? next++ : NULL;
            set_key(stream, key);
            if (!key || key->size > 0) next = visit_value(stream, next);
        }
        stream->depth--;
        return next;
    }
    const Span text = copy_text(&stream->batch, value, &stream->text);
    if (value->type == JSMN_PRIMITIVE && span_is_among(text, "true false null")) return next;
    const uint64_t line = window_line(&stream->window, position_of(stream, value->start));
    const char *fault =
        stream->visit(stream->context, &(JsonScalar){stream->keys, stream->depth, text, line});
    return !fault || fail(stream, value, "the value", fault) ? next : NULL;
}

/* Going through the members of a container. */

static bool is_sifted(const Node *node)
{
    return node && node->record && node->record->sift;
}

/* A brace after a bare quote closes an element early, which only what follows shows. */
static bool is_set_off(Stream *stream, const jsmntok_t *value)
{
    const char *next = stream->batch.text + end_of(value);
    while (is_json_space(*next)) next++;
    if (*next == '\0') return stream->window.has_end;
    if (*next == ',' || *next == ']' || *next == '{') return true;
    stream->batch.fault = "a quote is misplaced";
    return false;
}

static void sift_value(Stream *stream, Node *node, const jsmntok_t *value)
{
    const bool is_sound = take_value(stream, node, value) != NULL;
    if (!is_sound) stream->window.task->error = (Error){0};
    if (!is_sound || !node->record->sift(stream->context, node->values))
        node->record->lose(stream->context, window_line(&stream->window, position_of(stream, value->start)));
    node_clear(node);
}

static bool read_container(Stream *stream, Node *node);

static bool enter(Stream *stream, Node *node, const jsmntok_t *value)
{
    if (node && node->field && !field_takes_anything(node->field)) return refuse_type(stream, node, value);
    stream->window.at = position_of(stream, value->start);
    return read_container(stream, node);
}

/* Takes the members at the batch's start that are whole and sound, or else enters the first. If it can do
 * neither, the window's position stays. */
static bool take_members(Stream *stream, const Node *container)
{
    const Batch *batch = &stream->batch;
    const jsmntok_t *sound = batch->tokens.items + batch->sound;
    Node *element = node_child(container, ELEMENTS);
    for (const jsmntok_t *member = batch->tokens.items; member + batch->is_of_object < sound;) {
        const jsmntok_t *value = member + batch->is_of_object;
        Node *node = batch->is_of_object ? node_child(container, text_of(batch, member)) : element;
        const jsmntok_t *next = skip_value(batch, value);
        if (stream->visit) set_key(stream, batch->is_of_object ? member : NULL);
        if (is_container(value) && (!is_whole(batch, value) || (node && node->leads_to_sifted)))
            return member > batch->tokens.items || is_sifted(node) || enter(stream, node, value);
        if (is_sifted(node) && !is_set_off(stream, value)) return true;
        if (is_sifted(node))
            sift_value(stream, node, value);
        else if (!(stream->visit ? visit_value(stream, value) : take_value(stream, node, value)))
            return false;
        stream->window.at = position_of(stream, end_of(value));
        member = next;
    }
    return true;
}

static bool refuse_end(Stream *stream)
{
    return window_fail(&stream->window, stream->window.length, "the JSON",
                       "is cut short, as when its writer is stopped");
}

/* Writers that are careless with an element's name are so with a Windows path in their metadata too. Its
 * backslashes become slashes. False if the fault is another. */
static bool mend_path(Stream *stream)
{
    char *text = stream->window.bytes + stream->window.at + stream->batch.fault_at;
    bool is_mended = false;
    if (*text != '"') return false;
    while (*++text != '"' && *text != '\0') {
        is_mended |= *text == '\\';
        if (*text == '\\') *text = '/';
    }
    return is_mended;
}

/* Reads at least one member, from its start. */
static bool read_members(Stream *stream, const Node *container, bool is_object)
{
    Window *window = &stream->window;
    const Batch *batch = &stream->batch;
    const Node *element = is_object ? NULL : node_child(container, ELEMENTS);
    for (const uint64_t start = window->offset + window->at;;) {
        tokenise(&stream->batch, window_rest(window), is_object, stream->depth,
                 is_sifted(element) ? FIRST_MEMBER : SOME_TOKENS);
        if (!take_members(stream, container)) return false;
        if (window->offset + window->at > start) return true;
        const bool is_long = batch->is_full || (window->length - window->at) >> 20 >= LONGEST_VALUE_MIB;
        if (!batch->fault && !is_long && !window->has_end) {
            if (!window_extend(window)) return false;
        } else if (is_sifted(element)) {
            element->record->lose(stream->context, window_line(window, window->at));
            return window_skip_element(window) && (window->at < window->length || refuse_end(stream));
        } else if (!batch->fault) {
            return is_long ? window_fail(window, window->at, "a string or number", "is longer than 16 MiB")
                           : refuse_end(stream);
        } else if (!container || !container->leads_to_sifted || !mend_path(stream)) {
            return window_fail(window, window->at + batch->fault_at, NOT_VALID, batch->fault);
        }
    }
}

/* Handing over the values of a run. */

static void end_element(Stream *stream, const Node *element, Span text)
{
    if (!element || !element->record) return;
    if (element->field) element->value->text = text;
    if (element->record->take)
        element->record->take(stream->context, element->values);
    else if (element->record->sift && !element->record->sift(stream->context, element->values))
        element->record->lose(stream->context,
                              window_line(&stream->window, (size_t)(text.bytes - stream->window.bytes)));
}

static void take_run(Stream *stream, const Run *run)
{
    const char *text = window_rest(&stream->window).bytes;
    enum { MARKS_AHEAD = 64 }; /* they are in the cache of the thread that made them */
    Node *const *nodes = stream->paths.nodes.items;
    const Mark *first = run->marks.items; /* of the element at hand */
    for (const Mark *mark = first, *end = ARRAY_END(&run->marks); mark < end; mark++) {
        __builtin_prefetch(mark + MIN(end - mark, MARKS_AHEAD));
        Node *node = nodes[mark->node];
        if (mark->kind == MARK_TEXT) {
            node->value->text = mark_text(mark, text);
        } else if (mark->kind == MARK_INTEGER) {
            node->value->number.tag = VALUE_INTEGER;
            node->value->number.integer = mark->integer;
        } else if (mark->kind == MARK_LIST) {
            node->value->text = mark_text(mark, text);
            node->value->number.tag = VALUE_TEXT;
            node->value->number.text = strings_by_id(stream->window.input->engine->strings)[mark->list];
        } else if (mark->kind == MARK_ELEMENT) {
            end_element(stream, run->place.element, mark_text(mark, text));
            /* An element has few of its record's fields, so only those are cleared. */
            for (; first < mark; first++)
                if (first->kind != MARK_RECORD) *nodes[first->node]->value = (JsonValue){0};
            first++;
        } else if (mark->kind == MARK_RECORD) {
            end_record(stream, node);
        } else if (mark->kind == MARK_REAL) {
            node->value->number = (Value){VALUE_REAL, .real = mark->real};
        } else if (mark->kind == MARK_SPELLED) {
            node_parse_number(node, mark_text(mark, text), &node->value->number);
        } else {
            node->value->text = copy_span(mark_text(mark, text), true, &node->text);
        }
    }
    if (run->place.element && run->place.element->field) *run->place.element->value = (JsonValue){0};
    stream->window.at += run->length;
}

/* The run that starts at the window's position, which may be empty. Another thread may have found it. */
static const Run *find_run(Stream *stream, Place place)
{
    const Window *window = &stream->window;
    const Run *found = &window->run;
    const uint64_t offset = window->offset + window->at;
    if (found->length > 0 && found->offset == offset && places_are_equal(found->place, place)) return found;
    const Span rest = window_rest(window);
    stream->run.place = place;
    shapes_match(window->shapes, rest, found->offset > offset ? found->offset - offset : rest.length,
                 &stream->run);
    return &stream->run;
}

/* Like read_members, for the array that opened at the offset `start`. */
static bool read_elements(Stream *stream, const Node *container, uint64_t start)
{
    Window *window = &stream->window;
    const Place place = {node_child(container, ELEMENTS), stream->depth};
    if (window->offset + window->at - start < LONG_ARRAY_BYTES || stream->visit ||
        (place.element && place.element->leads_to_sifted))
        return read_members(stream, container, false);
    while (window->bytes[window->at] == '{') {
        if (window->offset + window->at - start >= CHUNK_BYTES / 2) window->place = place;
        const Run *run = find_run(stream, place);
        if (run->length > 0)
            take_run(stream, run);
        else if (window->has_end || window_rest(window).length >= CHUNK_BYTES)
            break;
        else if (!window_extend(window))
            return false;
    }
    return read_members(stream, container, false);
}

/* A program that appends elements to a file may never close their array. */
static bool accept_end(Stream *stream, const Node *node, bool is_object)
{
    const Input *input = stream->window.input;
    if (is_object || stream->depth > 1 || !is_sifted(node_child(node, ELEMENTS))) return refuse_end(stream);
    notices_add(input->notices, input->path, window_line(&stream->window, stream->window.length),
                "the list lacks its closing bracket; if the file was cut off, the rest is missing");
    return true;
}

/* From its opening bracket to after its closing one. */
static bool read_container(Stream *stream, Node *node)
{
    Window *window = &stream->window;
    const bool is_object = window->bytes[window->at++] == '{';
    const uint64_t start = window->offset + window->at;
    stream->depth++;
    for (bool needs_comma = false;; needs_comma = !needs_comma) {
        if (!window_skip_space(window)) return false;
        const char next = window->bytes[window->at];
        if (next == '\0') return accept_end(stream, node, is_object);
        if (next == (is_object ? '}' : ']')) break;
        if (needs_comma != (next == ',') || next == ':')
            return window_fail(window, window->at, NOT_VALID, "a comma or a bracket is missing or misplaced");
        if (needs_comma)
            window->at++;
        else if (is_object ? !read_members(stream, node, true) : !read_elements(stream, node, start))
            return false;
    }
    window->at++;
    stream->depth--;
    end_record(stream, node);
    return true;
}

static bool read_tail(Window *window)
{
    for (Tail tail = {0};;) {
        window->at += tail_take(&tail, window_rest(window));
        if (window->bytes[window->at] == '{')
            return window_fail(window, window->at, "a second JSON document", "needs a file of its own");
        if (window->at < window->length)
            return window_fail(window, window->at, NOT_VALID, "it goes on after its closing bracket");
        if (window->has_end && tail.has_text)
            notices_add(window->input->notices, window->input->path, 0,
                        "the text after the JSON is left out");
        if (window->has_end) return true;
        if (!window_extend(window)) return false;
    }
}

static bool read_document(void *context, Ahead *ahead)
{
    Stream *stream = context;
    Window *window = &stream->window;
    window->ahead = ahead;
    if (!window_skip_space(window)) return false;
    if (window->bytes[window->at] != '{' && window->bytes[window->at] != '[')
        return window_fail(window, window->at, NOT_VALID, "it does not start with a bracket");
    return read_container(stream, stream->visit ? NULL : stream->paths.nodes.items[0]) && read_tail(window) &&
           (window->is_excerpt || bytes_check_unchanged(window->input->bytes, &window->task->error));
}

static void stream_done(Stream *stream)
{
    for (size_t i = 0; i < COUNT_OF(stream->key_texts); i++) text_done(&stream->key_texts[i]);
    text_done(&stream->text);
    paths_done(&stream->paths);
    batch_done(&stream->batch);
    free(stream->run.marks.items);
    window_done(&stream->window);
}

bool json_read(const Input *input, Task *task, const JsonRecord *records, size_t count, void *context)
{
    Stream stream = {window_open(input, task, NULL), context, .paths = paths_of(records, count)};
    stream.window.shapes = shapes_new(input->engine->strings);
    const bool done = chunks_read_beside(input, task, stream.window.offset, read_document, &stream);
    stream_done(&stream);
    return done;
}

bool json_read_scalars(const Input *input, Task *task, const JsonExcerpt *excerpt, JsonVisitor visit,
                       void *context)
{
    Stream stream = {window_open(input, task, excerpt), context, visit};
    const bool done = read_document(&stream, NULL);
    stream_done(&stream);
    return done;
}
#else
bool json_read(const Input *input, Task *task, const JsonRecord *records, size_t count, void *context)
{
    (void)records, (void)count, (void)context;
    return error_input(&task->error, input->path, 0, "it is JSON, which this build cannot read");
}

bool json_read_scalars(const Input *input, Task *task, const JsonExcerpt *excerpt, JsonVisitor visit,
                       void *context)
{
    (void)excerpt, (void)visit;
    return json_read(input, task, NULL, 0, context);
}
#endif
