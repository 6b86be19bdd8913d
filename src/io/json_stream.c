/* jsmn turns text in memory into a tree of tokens. It is given the members of one array or object at a time,
 * in batches that stay in the processor's cache. A member that is too large for a batch is entered in its
 * turn. */
#include <countertop/io/json_stream.h>

#if COUNTERTOP_WITH_JSON
#include "json_margins.h"
#include "json_paths.h"
#include "json_window.h"

#define JSMN_STATIC
#define JSMN_PARENT_LINKS
#include <jsmn.h>

enum { BATCH_TOKENS = 2048, MOST_TOKENS = 1 << 20, DEEPEST = 64, NONE = -1 };

#define NOT_VALID "not valid JSON:"
#define ELEMENTS ((Span){"[]", 2})

/* The tokens of some members. Those before `sound` have no fault. */
typedef struct Batch {
    const char *text; /* from which their positions count */
    bool is_of_object;
    ARRAY(jsmntok_t) tokens;
    ARRAY(uint8_t) depths; /* how many containers lie around each */
    int count;
    int sound;
    const char *fault; /* that ends the batch; NULL if the window, the tokens or the container did */
    size_t fault_at;
    bool is_full; /* there was no room for more tokens */
} Batch;

typedef struct Stream {
    Window window;
    void *context;
    JsonVisitor visit; /* NULL where records are read */
    Batch batch;
    size_t depth;
    Span keys[DEEPEST + 1]; /* for the visitor */
    Text key_texts[DEEPEST + 1];
    Text text;
} Stream;

static bool is_container(const jsmntok_t *token)
{
    return token->type == JSMN_OBJECT || token->type == JSMN_ARRAY;
}

/* With the quotes of a string, like the next. */
static int start_of(const jsmntok_t *token)
{
    return token->start - (token->type == JSMN_STRING);
}

static int end_of(const jsmntok_t *token)
{
    return token->end + (token->type == JSMN_STRING);
}

static Span text_of(const Batch *batch, const jsmntok_t *token)
{
    return (Span){batch->text + token->start, (size_t)(token->end - token->start)};
}

static const jsmntok_t *parent_of(const Batch *batch, const jsmntok_t *token)
{
    return token->parent == NONE ? NULL : &batch->tokens.items[token->parent];
}

static bool is_key(const Batch *batch, const jsmntok_t *token)
{
    return token->parent == NONE ? batch->is_of_object
                                 : batch->tokens.items[token->parent].type == JSMN_OBJECT;
}

/* C's printf and Python's json module write numbers that are not finite as words. */
static bool is_literal(Span word)
{
    if (word.bytes[0] == '-') word = span_after(word, 1);
    return word.length > 0 &&
           (is_digit(word.bytes[0]) || span_is_among(word, "true false null nan inf infinity"));
}

/* jsmn matches brackets and quotes, but takes colons and commas on trust. Gives what is wrong, or NULL. */
static const char *check_token(const Batch *batch, int index)
{
    const jsmntok_t *token = &batch->tokens.items[index];
    const jsmntok_t *parent = parent_of(batch, token);
    if (token->type != JSMN_STRING && is_key(batch, token)) return "a key lacks its quotes";
    if (token->type == JSMN_PRIMITIVE && !is_literal(text_of(batch, token))) return "a word lacks its quotes";
    if (index == 0) return NULL;
    const char *mark = batch->text + start_of(token) - 1;
    while (is_json_space(*mark)) mark--;
    /* After a stray colon, jsmn puts tokens into a container that has ended. */
    const jsmntok_t *around = parent && !is_container(parent) ? parent_of(batch, parent) : parent;
    if (around && around->end != NONE && around->end <= token->start) return "a colon is misplaced";
    if (token[-1].type == JSMN_STRING && is_key(batch, token - 1))
        return parent == token - 1 && *mark == ':' ? NULL : "a key lacks its colon or its value";
    const bool is_first = parent == token - 1;
    const bool has_mark = is_first ? mark == batch->text + parent->start : *mark == ',';
    return has_mark && (!parent || is_container(parent)) ? NULL
                                                         : "a comma is missing or a quote is misplaced";
}

static void check_tokens(Batch *batch, size_t depth)
{
    const jsmntok_t *tokens = batch->tokens.items;
    uint8_t *depths = batch->depths.items;
    int i = batch->sound;
    const char *fault = NULL;
    for (; i < batch->count; i++) {
        depths[i] = (uint8_t)((tokens[i].parent == NONE ? depth : depths[tokens[i].parent]) +
                              is_container(&tokens[i]));
        fault = depths[i] > DEEPEST ? "it nests deeper than 64 levels" : check_token(batch, i);
        if (fault) break;
    }
    batch->sound = i;
    batch->fault = fault;
    if (fault) batch->fault_at = (size_t)start_of(&tokens[i]);
}

typedef enum Extent { SOME_TOKENS, FIRST_MEMBER, ALL_MEMBERS } Extent;

/* The text starts with a member of a container at that depth. Gives whether it is nothing but sound members.
 */
static bool tokenise(Batch *batch, Span text, bool is_of_object, size_t depth, Extent extent)
{
    *batch = (Batch){text.bytes, is_of_object, batch->tokens, batch->depths};
    jsmn_parser parser;
    jsmn_init(&parser);
    int status = 0;
    unsigned room = 0;
    bool wants_more = true;
    while (wants_more) {
        room += BATCH_TOKENS;
        ARRAY_RESERVE(&batch->tokens, room);
        ARRAY_RESERVE(&batch->depths, room);
        status = jsmn_parse(&parser, text.bytes, text.length, batch->tokens.items, room);
        batch->count = (int)parser.toknext;
        batch->is_full = status == JSMN_ERROR_NOMEM;
        const jsmntok_t *last = &batch->tokens.items[MAX(batch->count, 1) - 1];
        /* The text may end within a number. */
        if (batch->count > 0 && last->type == JSMN_PRIMITIVE && (size_t)last->end == text.length)
            batch->count--;
        check_tokens(batch, depth);
        wants_more =
            batch->is_full && !batch->fault && room < MOST_TOKENS &&
            (extent == ALL_MEMBERS || (extent == FIRST_MEMBER && batch->tokens.items[0].end == NONE));
    }
    if (!batch->fault && status == JSMN_ERROR_INVAL) {
        batch->fault =
            text.bytes[parser.pos] == '"' ? "a string has a lone backslash" : "a character is misplaced";
        batch->fault_at = parser.pos;
    }
    return status > 0 && !batch->fault;
}

static void batch_done(Batch *batch)
{
    free(batch->tokens.items);
    free(batch->depths.items);
}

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

static Span copy_text(const Batch *batch, const jsmntok_t *token, Text *copy)
{
    text_clear(copy);
    (token->type == JSMN_STRING ? json_unescape : text_append)(copy, text_of(batch, token));
    return text_span(copy);
}

/* The token after a value and all that it holds. */
static const jsmntok_t *skip_value(const Batch *batch, const jsmntok_t *value)
{
    const jsmntok_t *next = value + 1;
    while (next < batch->tokens.items + batch->count && next->start < value->end) next++;
    return next;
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
    if (node->field->type != JSON_ANY && (node->field->type != JSON_TEXT || token->type != JSMN_STRING))
        return (token->type == JSMN_PRIMITIVE && node_set_number(node, text)) ||
               refuse_type(stream, node, token);
    /* The window may move on before any other record ends. */
    const bool stays = node->is_in_sifted && !has_escapes(batch, token);
    node->value->text = stays ? text : copy_text(batch, token, &node->text);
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
    if (node && node->field && node->field->type != JSON_ANY) return refuse_type(stream, node, value);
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
        const bool is_whole = value->end != NONE && next <= sound;
        if (stream->visit) set_key(stream, batch->is_of_object ? member : NULL);
        if (is_container(value) && (!is_whole || (node && node->leads_to_sifted)))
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

/* Tokenising takes half of the time, so other threads do it for the coming stretches of a long array. Where
 * one element ends and the next starts is only a guess, which holds if the stretch before it is whole. */

enum { STRETCH_BYTES = 24 * 1024, STRETCHES = 64, LONG_ARRAY_BYTES = 256 * 1024 };

typedef struct Stretches {
    Stream *stream;
    const Node *container;
    size_t depth;
    Span texts[STRETCHES];
    atomic_bool has_failed; /* one was not whole, so the later ones are in doubt */
} Stretches;

static void delete_batch(void *context, void *batch)
{
    (void)context;
    if (batch) batch_done(batch);
    free(batch);
}

static bool tokenise_stretch(Task *task, void *context, size_t step, void **product)
{
    (void)task;
    Stretches *stretches = context;
    Batch *batch = memory_zeroed(1, sizeof *batch);
    if (!stretches->has_failed &&
        tokenise(batch, stretches->texts[step], false, stretches->depth, ALL_MEMBERS))
        *product = batch;
    else
        delete_batch(NULL, batch);
    return true;
}

static bool take_stretch(Task *task, void *context, size_t step, void *product)
{
    Stretches *stretches = context;
    if (!product) stretches->has_failed = true;
    if (!product || stretches->has_failed) return true;
    Stream *stream = stretches->stream;
    const Batch own = stream->batch;
    stream->batch = *(Batch *)product;
    stream->window.task = task;
    const bool done = take_members(stream, stretches->container);
    stream->batch = own;
    const Span text = stretches->texts[step];
    stretches->has_failed = window_rest(&stream->window).bytes != text.bytes + text.length;
    return done;
}

/* Like read_members, for an array. After a wrong guess, it puts the offset for the next try further on. */
static bool read_stretches(Stream *stream, const Node *container, uint64_t *next_try)
{
    Window *window = &stream->window;
    Task *task = window->task;
    while (!window->has_end && window_rest(window).length < (size_t)STRETCHES * STRETCH_BYTES / 2)
        if (!window_extend(window)) return false;
    Stretches stretches = {stream, container, stream->depth};
    const size_t count = window_divide(window, STRETCH_BYTES, stretches.texts, STRETCHES);
    const size_t start = window->at;
    Task part = {task->workers, task->control, .nested = true};
    const bool done =
        task_run(&part, &(Pipeline){count, &stretches, tokenise_stretch, take_stretch, delete_batch});
    window->task = task;
    if (!done) task->error = part.error;
    if (count == 0 || stretches.has_failed) *next_try = window->offset + window->length;
    return done && (window->at > start || read_members(stream, container, false));
}

static bool may_stretch(const Stream *stream, const Node *container)
{
    const Workers *workers = stream->window.task->workers;
    const Node *element = node_child(container, ELEMENTS);
    return workers && workers->idle > 0 && !stream->visit && !(element && element->leads_to_sifted);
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
    uint64_t next_try = is_object ? UINT64_MAX : window->offset + window->at + LONG_ARRAY_BYTES;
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
        else if (window->offset + window->at >= next_try && may_stretch(stream, node)
                     ? !read_stretches(stream, node, &next_try)
                     : !read_members(stream, node, is_object))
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

/* Disposes of the stream. */
static bool read_document(Stream *stream, Node *root)
{
    Window *window = &stream->window;
    bool done = window_skip_space(window);
    const char first = window->bytes[window->at];
    done = done && (first == '{' || first == '[' ||
                    window_fail(window, window->at, NOT_VALID, "it does not start with a bracket"));
    done = done && read_container(stream, root) && read_tail(window) &&
           (window->is_excerpt || bytes_check_unchanged(window->input->bytes, &window->task->error));
    for (size_t i = 0; i < COUNT_OF(stream->key_texts); i++) text_done(&stream->key_texts[i]);
    text_done(&stream->text);
    batch_done(&stream->batch);
    window_done(window);
    return done;
}

bool json_read(const Input *input, Task *task, const JsonRecord *records, size_t count, void *context)
{
    Node *root = nodes_new(records, count);
    const bool done = read_document(&(Stream){window_open(input, task, NULL), context}, root);
    nodes_delete(root);
    return done;
}

bool json_read_scalars(const Input *input, Task *task, const JsonExcerpt *excerpt, JsonVisitor visit,
                       void *context)
{
    return read_document(&(Stream){window_open(input, task, excerpt), context, visit}, NULL);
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
