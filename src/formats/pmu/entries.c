#include "entries.h"

#include <countertop/io/json_stream.h>

#include <dirent.h>
#include <sys/stat.h>

/* A list lies at most this far below its architecture's folder, as arm64/arm/neoverse-n2 does. */
enum { MOST_LEVELS = 3, SNIFFED_BYTES = 16 * 1024 };

static const JsonField fields[ENTRY_FIELD_COUNT] = {
    [ENTRY_EVENT] = {"EventName", JSON_TEXT},        [ENTRY_STANDARD] = {"ArchStdEvent", JSON_TEXT},
    [ENTRY_CODE] = {"EventCode", JSON_ANY},          [ENTRY_MASK] = {"UMask", JSON_ANY},
    [ENTRY_ENCODING] = {"Encoding", JSON_TEXT},      [ENTRY_TYPE] = {"EventType", JSON_TEXT},
    [ENTRY_COUNTERS] = {"Counter", JSON_ANY},        [ENTRY_UNIT] = {"Unit", JSON_TEXT},
    [ENTRY_BRIEF] = {"BriefDescription", JSON_TEXT}, [ENTRY_DETAILS] = {"PublicDescription", JSON_TEXT},
    [ENTRY_METRIC] = {"MetricName", JSON_TEXT},      [ENTRY_EXPRESSION] = {"MetricExpr", JSON_TEXT},
    [ENTRY_GROUPS] = {"MetricGroup", JSON_TEXT},     [ENTRY_SCALE] = {"ScaleUnit", JSON_TEXT},
};

static const char *find_text(Span text, const char *part)
{
    return memmem(text.bytes, text.length, part, strlen(part));
}

/* The word must be a key: a trace may have it as a value. */
static bool has_key(Span text, const char *quoted)
{
    const char *place = find_text(text, quoted);
    return place &&
           span_starts_with(span_trim(span_between(place + strlen(quoted), text.bytes + text.length)), ":");
}

/* Only the keys of the first object count, and only those before anything that is nested in it. */
static bool starts_with_entry(Span text)
{
    if (!json_opens_array(text)) return false;
    text = span_after(text, (size_t)(find_text(text, "{") - text.bytes) + 1);
    bool is_quoted = false;
    size_t end = 0;
    for (; end < text.length && (is_quoted || !strchr("{}[", text.bytes[end])); end++) {
        if (text.bytes[end] == '"') is_quoted = !is_quoted;
        if (text.bytes[end] == '\\') end++;
    }
    text.length = MIN(end, text.length);
    const bool is_described = has_key(text, "\"BriefDescription\"") || has_key(text, "\"EventCode\"") ||
                              has_key(text, "\"EventType\"") || has_key(text, "\"Encoding\"") ||
                              has_key(text, "\"Unit\"");
    return has_key(text, "\"ArchStdEvent\"") || has_key(text, "\"MetricExpr\"") ||
           (has_key(text, "\"EventName\"") && is_described);
}

bool entries_are_in(const Input *input)
{
    const Span head = span_trim((Span){input->head.bytes, MIN(input->head.length, SNIFFED_BYTES)});
    if (!span_starts_with(head, "{")) return starts_with_entry(head);
    return has_key(head, "\"Header\"") && has_key(head, "\"BriefDescription\"") &&
           (has_key(head, "\"EventName\"") || has_key(head, "\"MetricName\""));
}

typedef struct Reading {
    const Input *input;
    EntryArray *entries;
    Span rest; /* of the head, from the latest entry that was found in it */
    uint64_t line;
} Reading;

static uint64_t line_of_next_standard(Reading *reading)
{
    const char *place = find_text(reading->rest, "\"ArchStdEvent\"");
    if (!place) return 0;
    for (const char *at = reading->rest.bytes; at < place; at++) reading->line += *at == '\n';
    reading->rest = span_after(reading->rest, (size_t)(place - reading->rest.bytes) + 1);
    return reading->line;
}

static void take_entry(void *context, const JsonValue *values)
{
    Reading *reading = context;
    Entry entry = {.path = reading->input->path};
    for (size_t i = 0; i < ENTRY_FIELD_COUNT; i++)
        if (values[i].text.length > 0)
            entry.fields[i] =
                strings_intern_present(reading->input->engine->strings, span_trim(values[i].text));
    if (entry.fields[ENTRY_STANDARD]) entry.line = line_of_next_standard(reading);
    ARRAY_PUSH(reading->entries, entry);
}

static bool read_entries(const Input *input, Task *task, EntryArray *entries)
{
    static const JsonRecord records[] = {{"[]", fields, ENTRY_FIELD_COUNT, take_entry},
                                         {"Events.[]", fields, ENTRY_FIELD_COUNT, take_entry},
                                         {"Metrics.[]", fields, ENTRY_FIELD_COUNT, take_entry}};
    const bool is_array = json_opens_array(input->head);
    return json_read(input, task, is_array ? records : records + 1, is_array ? 1 : 2,
                     &(Reading){input, entries, input->head, 1});
}

/* Appends the folder's JSON files, but for two that only describe groups and counters. Gives whether it
 * holds nothing else. */
static bool list_files(StringPool *strings, const char *folder, NameArray *paths)
{
    struct dirent **items = NULL;
    const int count = scandir(folder, &items, NULL, alphasort);
    if (count < 0) memory_check_errno();
    bool is_all = count >= 0;
    const char *slash = span_ends_with(span_of(folder), "/") ? "" : "/";
    for (int i = 0; i < count; free(items[i++])) {
        const Span name = span_of(items[i]->d_name);
        if (name.bytes[0] == '.' || span_is_among(name, "metricgroups.json counter.json") ||
            span_starts_with(name, "readme") || span_starts_with(name, "licen"))
            continue;
        const bool is_json = span_ends_with(name, ".json") || span_ends_with(name, ".json.gz");
        const char *path = is_json ? strings_printf(strings, "%s%s%s", folder, slash, name.bytes) : NULL;
        struct stat status;
        if (path && stat(path, &status) == 0 && S_ISREG(status.st_mode))
            ARRAY_PUSH(paths, path);
        else
            is_all = false;
    }
    free(items);
    return is_all;
}

static bool open_file(Input *input, Task *task, const char *path, size_t head_bytes)
{
    return input_open_bytes(input, task, path) && input_read_head(input, task, head_bytes);
}

static bool is_empty_array(const Input *input)
{
    const Span text = span_trim(input->head);
    return span_starts_with(text, "[") && span_is(span_trim(span_after(text, 1)), "]");
}

/* What `perf list` wrote is a whole list by itself, so two of those are two machines. */
static bool is_whole_list(const Input *input)
{
    return has_key(input->head, "\"EventType\"") || has_key(input->head, "\"Encoding\"");
}

bool entries_fill_folder(const Engine *engine, const char *path)
{
    NameArray paths = {0};
    bool fills = list_files(engine->strings, path, &paths);
    size_t parts = 0;
    for (size_t i = 0; fills && i < paths.count; i++) {
        Input input = {.engine = engine};
        Task task = engine_task(engine, NULL);
        fills = open_file(&input, &task, paths.items[i], SNIFFED_BYTES);
        const bool is_part = fills && entries_are_in(&input) && !is_whole_list(&input);
        fills = is_part || (fills && is_empty_array(&input));
        parts += is_part;
        input_close(&input);
    }
    free(paths.items);
    return fills && parts > 0;
}

/* A folder above the list may hold anything, so there only the files with entries matter. */
static bool read_files(const Engine *engine, const char *folder, bool is_above, Task *task,
                       EntryArray *entries)
{
    NameArray paths = {0};
    list_files(engine->strings, folder, &paths);
    bool done = true;
    for (size_t i = 0; done && i < paths.count; i++) {
        Input input = {.engine = engine};
        done = open_file(&input, task, paths.items[i], HEAD_BYTES);
        if (done && entries_are_in(&input)) {
            done = read_entries(&input, task, entries);
        } else if (done && !is_above && !is_empty_array(&input)) {
            done = error_input(&task->error, input.path, 1, "not a list of events or metrics");
        } else if (!done && is_above && task->error.kind == ERROR_INPUT) {
            task->error = (Error){0};
            done = true;
        }
        input_close(&input);
    }
    free(paths.items);
    return done;
}

static bool is_unresolved(const Entry *entry)
{
    return entry->fields[ENTRY_STANDARD] != NULL;
}

static void complete(Entry *entry, const EntryArray *common)
{
    for (size_t i = 0; is_unresolved(entry) && i < common->count; i++) {
        const char *const *known = common->items[i].fields;
        const char *name = known[ENTRY_EVENT] ? known[ENTRY_EVENT] : known[ENTRY_METRIC];
        if (!name || !span_is(span_of(name), entry->fields[ENTRY_STANDARD])) continue;
        for (size_t k = 0; k < ENTRY_FIELD_COUNT; k++)
            if (!entry->fields[k]) entry->fields[k] = known[k];
        entry->fields[ENTRY_STANDARD] = NULL;
    }
}

static bool any_is_unresolved(const EntryArray *entries)
{
    for (size_t i = 0; i < entries->count; i++)
        if (is_unresolved(&entries->items[i])) return true;
    return false;
}

/* `folder` is NULL for a pipe. */
static bool complete_all(const Input *input, const char *folder, Task *task, EntryArray *entries)
{
    bool done = true;
    for (size_t level = 0; folder && done && level < MOST_LEVELS && any_is_unresolved(entries); level++) {
        EntryArray common = {0};
        folder = strings_printf(input->engine->strings, "%s/..", folder);
        done = read_files(input->engine, folder, true, task, &common);
        for (size_t i = 0; done && i < entries->count; i++) complete(&entries->items[i], &common);
        free(common.items);
    }
    for (size_t i = 0; done && i < entries->count; i++) {
        Entry *entry = &entries->items[i];
        if (!is_unresolved(entry)) continue;
        const char *name = entry->fields[ENTRY_STANDARD];
        notices_tally(input->notices, (Tally){entry->path, "standard", i, 1, entry->line},
                      "%s has only its name: no file in the folders above defines it, as "
                      "common-and-microarch.json would",
                      name);
        const EntryField field = entry->fields[ENTRY_EXPRESSION] ? ENTRY_METRIC : ENTRY_EVENT;
        if (!entry->fields[field]) entry->fields[field] = name;
    }
    return done;
}

bool entries_read_file(const Input *input, Task *task, EntryArray *entries)
{
    const Span folder = span_between(input->path, path_tail(span_of(input->path), 1).bytes);
    const char *start = strings_printf(input->engine->strings, "%.*s.", (int)folder.length, folder.bytes);
    return read_entries(input, task, entries) &&
           complete_all(input, bytes_are_piped(input->bytes) ? NULL : start, task, entries);
}

bool entries_read_folder(const Input *input, Task *task, EntryArray *entries)
{
    return read_files(input->engine, input->path, false, task, entries) &&
           complete_all(input, input->path, task, entries);
}

double scale_factor(const char *scale, const char **unit)
{
    char *end = NULL;
    const bool has_factor = scale && (is_digit(*scale) || (*scale == '.' && is_digit(scale[1])));
    const double factor = has_factor ? strtod(scale, &end) : 1;
    *unit = has_factor ? end : scale;
    return factor;
}
