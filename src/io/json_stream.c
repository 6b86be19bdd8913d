#include <countertop/io/json_stream.h>

#include <countertop/base/number.h>

#include <inttypes.h>

bool json_has_key(const Input *input, const char *key)
{
    /* Every file is asked, and most tables are told from JSON by this quick look. */
    if (!memchr(input->head.bytes, '{', input->head.length)) return false;
    Text quoted = {0};
    text_printf(&quoted, "\"%s\"", key);
    const char *place = memmem(input->head.bytes, input->head.length, quoted.bytes, quoted.length);
    Span before = place ? span_between(input->head.bytes, place) : span_of("");
    bool found = false;
    for (Span line; !found && span_next_line(&before, &line);) found = span_starts_with(span_trim(line), "{");
    text_done(&quoted);
    return found;
}

#if COUNTERTOP_WITH_YAJL
#include <yajl/yajl_parse.h>

enum { CHUNK_BYTES = 256 * 1024, DEEPEST = 64, LONGEST_TOKEN_MIB = 16 };

/* Whether the text starts like a JSON object, which {rank 0} and Python's {'step': 1} do not. */
static bool opens_object(Span text)
{
    Span line;
    if (!span_next_line(&text, &line) || !span_starts_with(span_trim(line), "{")) return false;
    const Span inside = span_trim(span_after(span_trim(line), 1));
    return inside.length == 0 || inside.bytes[0] == '"' || inside.bytes[0] == '}';
}

/* A whole object on one line with nothing nested in it, as loggers write them and no profiler does. */
static bool is_log_entry(Span line)
{
    const Span inside = span_after(span_trim(line), 1);
    return span_ends_with(inside, "}") && !memchr(inside.bytes, '{', inside.length);
}

/* What a program or a shell printed before the document: the lines before the first that opens an object.
 * Empty if there is no such line. */
static Span leading_text(Span head)
{
    Span rest = head;
    for (Span line; span_next_line(&rest, &line);)
        if (opens_object(line) && !(is_log_entry(line) && memchr(rest.bytes, '{', rest.length)))
            return span_between(head.bytes, line.bytes);
    return (Span){head.bytes, 0};
}

/* How far the text after the document has been read. Zeroed, it is at the document's end. */
typedef struct Tail {
    bool is_in_text; /* of the current line */
    bool has_text;
} Tail;

/* Gives how many of the bytes precede one that looks like more JSON, or else all. A stray bracket may have
 * closed the document early, and its remainder must not pass for a program's output. */
static size_t tail_take(Tail *tail, Span bytes)
{
    for (size_t i = 0; i < bytes.length; i++) {
        const char byte = bytes.bytes[i];
        if (byte == '\n' || byte == '\r') {
            tail->is_in_text = false;
        } else if (!tail->is_in_text && byte != ' ' && byte != '\t') {
            if ((byte != '\0' && strchr("}]\",", byte)) || opens_object(span_after(bytes, i))) return i;
            tail->is_in_text = tail->has_text = true;
        }
    }
    return bytes.length;
}

/* A step of the paths, which form a tree. */
typedef struct Node Node;
struct Node {
    Span step;
    Node *first_child;
    Node *next_sibling;
    const JsonRecord *record; /* that starts here; may be NULL */
    JsonValue *values;        /* that record's fields so far */
    const JsonField *field;   /* that lies here; may be NULL */
    JsonValue *value;         /* that field's place among its record's values */
    Text text;                /* room for that field's text */
};

typedef struct Level {
    Node *container; /* NULL within what is skipped */
    Node *next;      /* where its next value belongs; NULL if that is skipped */
} Level;

typedef struct Stream {
    const Input *input;
    Task *task;
    void *context;
    yajl_handle parser;
    Level levels[DEEPEST + 1];
    size_t depth;
    Span chunk;      /* that is being parsed */
    uint64_t offset; /* of the chunk's start, as is the line */
    uint64_t line;
    bool has_long_token;
    bool is_excerpt; /* the chunk is the whole document, and its offset is not known */
    Tail tail;
} Stream;

static Node *descend(Node *node, const char *path)
{
    Span rest = span_of(path);
    for (Span step; path[0] && span_next_part(&rest, '.', &step);) {
        Node **link = &node->first_child;
        while (*link && !span_equals((*link)->step, step)) link = &(*link)->next_sibling;
        if (!*link) *link = memory_copy(&(Node){step}, 1, sizeof(Node));
        node = *link;
    }
    return node;
}

static void add_record(Node *root, const JsonRecord *record)
{
    Node *node = descend(root, record->path);
    node->record = record;
    node->values = memory_zeroed(record->field_count, sizeof *node->values);
    for (size_t i = 0; i < record->field_count; i++) {
        if (!record->fields[i].path) continue;
        Node *leaf = descend(node, record->fields[i].path);
        leaf->field = &record->fields[i];
        leaf->value = &node->values[i];
    }
}

static void delete_nodes(Node *node)
{
    if (!node) return;
    delete_nodes(node->first_child);
    delete_nodes(node->next_sibling);
    free(node->values);
    text_done(&node->text);
    free(node);
}

static Node *child_for(const Node *node, Span key)
{
    Node *starred = NULL;
    for (Node *child = node ? node->first_child : NULL; child; child = child->next_sibling) {
        if (span_equals(child->step, key)) return child;
        const size_t ending = child->step.length - 1;
        if (child->step.bytes[0] == '*' && key.length >= ending &&
            memcmp(key.bytes + key.length - ending, child->step.bytes + 1, ending) == 0)
            starred = child;
    }
    return starred;
}

static uint64_t count_lines(Span text)
{
    uint64_t count = 0;
    const char *end = text.bytes + text.length;
    for (const char *at = text.bytes; (at = memchr(at, '\n', (size_t)(end - at))) != NULL; at++) count++;
    return count;
}

/* Programs write JSON as one line, so the byte is given too. */
static bool fail_at(const Stream *stream, size_t parsed, const char *subject, const char *fault)
{
    const uint64_t line = stream->line + count_lines((Span){stream->chunk.bytes, parsed});
    if (stream->is_excerpt)
        return error_input(&stream->task->error, stream->input->path, line, "%s %s", subject, fault);
    return error_input(&stream->task->error, stream->input->path, line, "%s %s, at byte %" PRIu64, subject,
                       fault, stream->offset + parsed);
}

static size_t parsed_length(const Stream *stream)
{
    return MIN(yajl_get_bytes_consumed(stream->parser), stream->chunk.length);
}

static bool fail(const Stream *stream, const char *subject, const char *fault)
{
    return fail_at(stream, parsed_length(stream), subject, fault);
}

static bool refuse_type(const Stream *stream, const Node *node)
{
    static const char *const faults[] = {[JSON_WHOLE] = "is not a whole 64-bit number",
                                         [JSON_NUMBER] = "is not a number",
                                         [JSON_TEXT] = "is not text"};
    return fail(stream, node->record ? node->record->path : node->field->path, faults[node->field->type]);
}

static bool end_value(const Stream *stream, const Node *node)
{
    if (node && node->record) {
        node->record->take(stream->context, node->values);
        memset(node->values, 0, node->record->field_count * sizeof *node->values);
    }
    return true;
}

/* Gives the field that a number, text or truth value belongs to, if any. */
static bool start_scalar(const Stream *stream, Node **field)
{
    Node *node = stream->levels[stream->depth].next;
    *field = node && node->field ? node : NULL;
    return !node || !node->record || node->field ||
           fail(stream, node->record->path, "is neither an object nor an array");
}

static int on_null(void *context)
{
    const Stream *stream = context;
    const Node *node = stream->levels[stream->depth].next;
    return !node || !node->field || end_value(stream, node);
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

static int on_number(void *context, const char *bytes, size_t length)
{
    Node *node = NULL;
    if (!start_scalar(context, &node)) return false;
    if (!node) return true;
    Value *number = &node->value->number;
    const JsonType type = node->field->type;
    const bool fits =
        type != JSON_TEXT && parse_number((Span){bytes, length}, number) &&
        (type == JSON_NUMBER || (number->tag == VALUE_INTEGER && integer_fits_64(number->integer)));
    return fits ? end_value(context, node) : refuse_type(context, node);
}

static int on_boolean(void *context, int truth)
{
    Node *node = NULL;
    (void)truth;
    return start_scalar(context, &node) && (!node || refuse_type(context, node));
}

static int on_string(void *context, const unsigned char *bytes, size_t length)
{
    Node *node = NULL;
    if (!start_scalar(context, &node)) return false;
    if (!node) return true;
    if (node->field->type != JSON_TEXT) return refuse_type(context, node);
    text_clear(&node->text);
    text_append(&node->text, (Span){(const char *)bytes, length});
    node->value->text = text_span(&node->text);
    return end_value(context, node);
}

/* Expects an array's elements. In an object, on_key sets `next` before any value comes. */
static int on_open(void *context)
{
    Stream *stream = context;
    Node *node = stream->levels[stream->depth].next;
    if (node && node->field) return refuse_type(stream, node);
    if (stream->depth == DEEPEST) return fail(stream, "the JSON", "nests deeper than 64 levels");
    stream->levels[++stream->depth] = (Level){node, child_for(node, span_of("[]"))};
    return true;
}

static int on_key(void *context, const unsigned char *bytes, size_t length)
{
    Stream *stream = context;
    Level *level = &stream->levels[stream->depth];
    level->next = child_for(level->container, (Span){(const char *)bytes, length});
    return true;
}

static int on_close(void *context)
{
    Stream *stream = context;
    return end_value(stream, stream->levels[stream->depth--].container);
}

static bool refuse_syntax(const Stream *stream)
{
    unsigned char *message = yajl_get_error(stream->parser, false, NULL, 0);
    char *cause = strchr((char *)message, ':'); /* after "lexical error" or "parse error" */
    cause = cause ? cause + 2 : (char *)message;
    cause[strcspn(cause, ".\n")] = '\0';
    fail(stream, "not valid JSON:", cause);
    yajl_free_error(stream->parser, message);
    return false;
}

/* yajl stops at the document's end, and leaves the rest. */
static bool take_tail(Stream *stream)
{
    const size_t parsed = parsed_length(stream);
    const size_t taken = parsed + tail_take(&stream->tail, span_after(stream->chunk, parsed));
    if (taken == stream->chunk.length) return true;
    return stream->chunk.bytes[taken] == '{'
               ? fail_at(stream, taken, "a second JSON document", "needs a file of its own")
               : fail_at(stream, taken, "not valid JSON:", "it goes on after its closing bracket");
}

static bool parse_chunks(Stream *stream, char *buffer)
{
    ByteSource *bytes = stream->input->bytes;
    Task *task = stream->task;
    do {
        stream->line += count_lines(stream->chunk);
        stream->offset += stream->chunk.length;
        if (!task_continues(task) ||
            !bytes_read_once(bytes, task, stream->offset, buffer, CHUNK_BYTES, &stream->chunk.length))
            return false;
        const yajl_status status = yajl_parse(stream->parser, (unsigned char *)buffer, stream->chunk.length);
        if (status != yajl_status_ok) return status == yajl_status_error && refuse_syntax(stream);
        if (stream->has_long_token) return fail(stream, "a string or number", "is longer than 16 MiB");
        if (!take_tail(stream)) return false;
        const int percent = bytes_percent(bytes, stream->offset + stream->chunk.length);
        if (task->control && percent >= 0) task->control->percent = (unsigned)percent;
    } while (stream->chunk.length > 0);
    if (stream->tail.has_text)
        notices_add(stream->input->notices, stream->input->path, 0, "the text after the JSON is left out");
    return yajl_complete_parse(stream->parser) == yajl_status_ok ||
           fail(stream, "the JSON", "is cut short, as when its writer is stopped");
}

/* yajl scans an unfinished token again with each chunk, so tokens need a limit. Only they make its buffers
 * grow. */
static void *resize(void *context, void *memory, size_t size)
{
    Stream *stream = context;
    stream->has_long_token |= size > (size_t)LONGEST_TOKEN_MIB << 20;
    return memory_resize(memory, size, 1);
}

static void *allocate(void *context, size_t size)
{
    return resize(context, NULL, size);
}

static void dispose(void *context, void *memory)
{
    (void)context;
    free(memory);
}

static void start_parser(Stream *stream, const yajl_callbacks *callbacks)
{
    stream->parser = yajl_alloc(callbacks, &(yajl_alloc_funcs){allocate, resize, dispose, stream}, stream);
    yajl_config(stream->parser, yajl_dont_validate_strings, 1); /* text is repaired when it is interned */
}

static bool parse_excerpt(Stream *stream, const yajl_callbacks *callbacks)
{
    start_parser(stream, callbacks);
    yajl_status status =
        yajl_parse(stream->parser, (const unsigned char *)stream->chunk.bytes, stream->chunk.length);
    if (status == yajl_status_ok) status = yajl_complete_parse(stream->parser);
    const bool done = status == yajl_status_ok || (status == yajl_status_error && refuse_syntax(stream));
    yajl_free(stream->parser);
    return done;
}

/* The callbacks get the stream, which must have its input and task. */
static bool parse_input(Stream *stream, const yajl_callbacks *callbacks)
{
    const Input *input = stream->input;
    char *buffer = memory_new(CHUNK_BYTES, 1);
    stream->chunk = (Span){buffer, 0};
    const Span leading = leading_text(input->head);
    stream->offset = input->head_start + leading.length;
    stream->line = 1 + count_lines(leading);
    start_parser(stream, callbacks);
    yajl_config(stream->parser, yajl_allow_trailing_garbage, 1);
    const bool done =
        parse_chunks(stream, buffer) && bytes_check_unchanged(input->bytes, &stream->task->error);
    yajl_free(stream->parser);
    free(buffer);
    return done;
}

bool json_read(const Input *input, Task *task, const JsonRecord *records, size_t count, void *context)
{
    static const yajl_callbacks callbacks = {on_null, on_boolean, NULL,     NULL,    on_number, on_string,
                                             on_open, on_key,     on_close, on_open, on_close};
    Node *root = memory_zeroed(1, sizeof *root);
    for (size_t i = 0; i < count; i++) add_record(root, &records[i]);
    Stream stream = {input, task, context, .levels = {{NULL, root}}};
    const bool done = parse_input(&stream, &callbacks);
    delete_nodes(root);
    return done;
}

typedef struct Walk {
    Stream stream;
    JsonVisitor visit;
    Text texts[DEEPEST];
    Span keys[DEEPEST];
    uint64_t counted; /* the offset up to which lines were counted */
    uint64_t line;    /* at that offset */
} Walk;

static int walk_number(void *context, const char *bytes, size_t length)
{
    Walk *walk = context;
    const Stream *stream = &walk->stream;
    if (walk->counted <= stream->offset) {
        walk->counted = stream->offset;
        walk->line = stream->line;
    }
    const size_t parsed = parsed_length(stream);
    const size_t start = MIN(walk->counted - stream->offset, parsed);
    walk->line += count_lines((Span){stream->chunk.bytes + start, parsed - start});
    walk->counted = stream->offset + parsed;
    const char *fault =
        walk->visit(stream->context, &(JsonScalar){walk->keys, stream->depth, {bytes, length}, walk->line});
    return !fault || fail(stream, "the value", fault);
}

static int walk_string(void *context, const unsigned char *bytes, size_t length)
{
    return walk_number(context, (const char *)bytes, length);
}

static int walk_open(void *context)
{
    Walk *walk = context;
    if (!on_open(&walk->stream)) return false;
    walk->keys[walk->stream.depth - 1] = span_of("[]");
    return true;
}

static int walk_key(void *context, const unsigned char *bytes, size_t length)
{
    Walk *walk = context;
    Text *text = &walk->texts[walk->stream.depth - 1];
    text_clear(text);
    text_append(text, (Span){(const char *)bytes, length});
    walk->keys[walk->stream.depth - 1] = text_span(text);
    return true;
}

bool json_read_scalars(const Input *input, Task *task, const JsonExcerpt *excerpt, JsonVisitor visit,
                       void *context)
{
    static const yajl_callbacks callbacks = {
        NULL, NULL, NULL, NULL, walk_number, walk_string, walk_open, walk_key, on_close, walk_open, on_close};
    Walk walk = {{input, task, context}, visit};
    if (excerpt) {
        walk.stream.is_excerpt = true;
        walk.stream.chunk = excerpt->text;
        walk.stream.line = excerpt->line;
    }
    const bool done = (excerpt ? parse_excerpt : parse_input)(&walk.stream, &callbacks);
    for (size_t i = 0; i < DEEPEST; i++) text_done(&walk.texts[i]);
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
