#include <countertop/ui/config/saved_view.h>

#include "panel.h"
#include "prompt/typed_paths.h"
#include "user_files.h"

#include <countertop/base/number.h>
#include <countertop/query/options.h>

#define EXTENSION ".view"
#define SIGNATURE "countertop-view"

/* Version 2 only added `pane` and `ungrouped`, so one reader serves both versions. */
enum { VIEW_VERSION = 2 };

static bool is_path(const char *name)
{
    return strchr(name, '/') || span_ends_with(span_of(name), EXTENSION);
}

static const char *path_of(StringPool *strings, const char *name, Error *error)
{
    if (is_path(name)) return typed_path_expand(strings, name);
    const char *path = configuration_path(strings, strings_printf(strings, "views/%s" EXTENSION, name));
    if (!path)
        error_usage(error, "neither HOME nor XDG_CONFIG_HOME is set; name a file that ends in " EXTENSION);
    return path;
}

void saved_views_list(StringPool *strings, NameArray *names)
{
    user_files_list(strings, configuration_path(strings, "views"), EXTENSION, names);
}

static bool refuse_unknown(StringPool *strings, const char *name, Error *error)
{
    NameArray names = {0};
    saved_views_list(strings, &names);
    Text list = {0};
    for (size_t i = 0; i < names.count; i++)
        text_printf(&list, "%s%s", i > 0 ? ", " : "choose from ", names.items[i]);
    error_usage(error, "there is no saved view '%s'; %s", name,
                names.count > 0 ? text_string(&list) : ":save-view in the explorer makes one");
    text_done(&list);
    free(names.items);
    return false;
}

/* Takes the first line off `text`. */
static bool check_version(Span *text, Error *error)
{
    Span line;
    Span word;
    Value version;
    if (!span_next_line(text, &line) || !span_next_word(&line, &word) || !span_is(word, SIGNATURE) ||
        !number_parse(span_trim(line), DECIMAL_POINT, &version) || version.tag != VALUE_INTEGER ||
        value_to_real(version) < 1)
        return error_usage(error, "this is not a saved view, which starts with '" SIGNATURE " %d'",
                           VIEW_VERSION);
    return value_to_real(version) <= VIEW_VERSION ||
           error_usage(error, "a later countertop saved this view, as version %.0f; this one reads up to %d",
                       value_to_real(version), VIEW_VERSION);
}

static bool check_view(const char *name, Error *error)
{
    return view_find(name) || error_usage(error, "there is no view '%s'", name);
}

static Query *find_other(SavedView *view, const char *name)
{
    for (size_t i = 0; i < view->other_count; i++)
        if (strcmp(view->others[i].view, name) == 0) return &view->others[i];
    return NULL;
}

void saved_view_turn_to(SavedView *view, const char *name)
{
    if (strcmp(name, view->query.view) == 0) return;
    const Query former = view->query;
    Query *other = find_other(view, name);
    view->query = other ? *other : (Query){name, former.criteria, .limit = SIZE_MAX};
    if (!other && view->other_count < MOST_OTHER_PANES) other = &view->others[view->other_count++];
    if (other) *other = former;
    view->ungrouped = false;
}

static bool start_pane(SavedView *view, const char *name, Error *error)
{
    Query query = {name, .limit = SIZE_MAX};
    if (!view->query.view) return error_usage(error, "a line such as 'view kernels' must come before a pane");
    if (!check_view(name, error)) return false;
    if (strcmp(name, view->query.view) == 0 || find_other(view, name))
        return error_usage(error, "an earlier line names the %s view already", name);
    if (view->other_count == MOST_OTHER_PANES) return error_usage(error, "there are too many panes");
    if (shares_criteria(query.view)) query.criteria = view->query.criteria;
    view->others[view->other_count++] = query;
    return true;
}

/* The query that the next line of the file belongs to. */
static Query *latest_query(SavedView *view)
{
    return view->other_count > 0 ? &view->others[view->other_count - 1] : &view->query;
}

static bool read_option(StringPool *strings, Span keyword, Span rest, SavedView *view, Error *error)
{
    Query *query = latest_query(view);
    const QueryOptionId id = query_option_named(keyword);
    if (id == QUERY_OPTION_COUNT || query_options[id].is_unsaved)
        return error_usage(error, "a saved view has no '%s'", strings_intern_repaired(strings, keyword));
    const QueryOption *option = &query_options[id];
    if (view->other_count > 0 &&
        (id == QUERY_VIEW || (scope_is_criteria(option->scope) && shares_criteria(query->view))))
        return error_usage(error, "%s must come before the first pane", option->help.name);
    if (option->syntax != SYNTAX_REGEX) rest = span_trim(rest);
    if (option->help.argument && rest.length == 0)
        return error_usage(error, "%s needs something after it", option->help.name);
    if (!option->help.argument && rest.length > 0)
        return error_usage(error, "%s takes no value", option->help.name);
    const char *value = strings_intern_repaired(strings, rest);
    return (id != QUERY_VIEW || check_view(value, error)) && query_set(query, id, value, error);
}

/* One space follows the keyword. Any others, even at the end, may be part of a regex. */
static bool read_line(StringPool *strings, Span line, SavedView *view, Error *error)
{
    const char *end = line.bytes + line.length;
    Span keyword;
    if (!span_next_word(&line, &keyword) || keyword.bytes[0] == '#') return true;
    if (span_is(keyword, "pane"))
        return start_pane(view, strings_intern_repaired(strings, span_trim(line)), error);
    const bool is_bare = span_trim(line).length == 0;
    if (is_bare && span_is(keyword, "maximised")) return (view->maximised = true);
    if (is_bare && view->other_count == 0 && span_is(keyword, "ungrouped")) return (view->ungrouped = true);
    return read_option(strings, keyword, span_between(line.bytes + (line.bytes < end), end), view, error);
}

static bool read_lines(StringPool *strings, const char *path, Span text, SavedView *view, Error *error)
{
    Error cause = {0};
    if (!check_version(&text, &cause)) return error_input(error, path, 1, "%s", cause.message);
    Span line;
    for (uint64_t number = 2; span_next_line(&text, &line); number++)
        if (!read_line(strings, line, view, &cause))
            return error_input(error, path, number, "%s", cause.message);
    return view->query.view || error_input(error, path, 0, "a line such as 'view kernels' is missing");
}

bool saved_view_read(StringPool *strings, const char *name, SavedView *view, Error *error)
{
    *view = (SavedView){.query.limit = SIZE_MAX};
    const char *path = path_of(strings, name, error);
    if (!path) return false;
    if (!is_path(name) && !user_file_exists(path)) return refuse_unknown(strings, name, error);
    Text text = {0};
    Error cause = {0};
    const bool done = user_file_read(path, &text, &cause)
                          ? read_lines(strings, path, text_span(&text), view, error)
                          : error_input(error, path, 0, "%s", cause.message);
    text_done(&text);
    return done;
}

static bool append_option(StringPool *strings, Text *text, const Query *query, QueryOptionId id, Error *error)
{
    const OptionHelp *help = &query_options[id].help;
    for (size_t i = 0; i < query_value_count(query, id); i++) {
        const char *value = query_value(query, id, i, strings);
        if (strpbrk(value, "\r\n"))
            return error_usage(error, "a %s with a line break cannot be saved", help->name);
        if (!help->argument) text_printf(text, "%s\n", help->name);
        if (value[0]) text_printf(text, "%s %s\n", help->name, value);
    }
    return true;
}

/* `heading` takes the place of the keyword `view`. */
static bool append_query(StringPool *strings, Text *text, const char *heading, const Query *query,
                         Error *error)
{
    text_printf(text, "%s %s\n", heading, query->view);
    for (OptionScope scope = 0; scope < SCOPE_COUNT; scope++)
        for (QueryOptionId id = 0; id < QUERY_OPTION_COUNT; id++)
            if (query_options[id].scope == scope && id != QUERY_VIEW && !query_options[id].is_unsaved &&
                !append_option(strings, text, query, id, error))
                return false;
    return true;
}

static bool append_view(StringPool *strings, Text *text, const SavedView *view, Error *error)
{
    text_printf(text, SIGNATURE " %d\n", VIEW_VERSION);
    if (!append_query(strings, text, "view", &view->query, error)) return false;
    text_add(text, view->ungrouped ? "ungrouped\n" : "");
    text_add(text, view->maximised ? "maximised\n" : "");
    for (size_t i = 0; i < view->other_count; i++) {
        Query other = view->others[i];
        if (shares_criteria(other.view)) other.criteria = (Criteria){0};
        if (!append_query(strings, text, "\npane", &other, error)) return false;
    }
    return true;
}

static bool may_replace(const char *path, Error *error)
{
    if (!user_file_exists(path)) return true;
    Text text = {0};
    Error cause = {0};
    bool done = user_file_read(path, &text, &cause);
    Span lines = text_span(&text);
    done = done && check_version(&lines, &cause);
    text_done(&text);
    return done || error_usage(error, "that file is not overwritten: %s", cause.message);
}

bool saved_view_write(StringPool *strings, const char *name, const SavedView *view, Error *error)
{
    const char *path = path_of(strings, name, error);
    if (!path) return false;
    if (!is_path(name)) user_file_make_folders(path);
    Text text = {0};
    const bool done = append_view(strings, &text, view, error) && may_replace(path, error) &&
                      user_file_replace(path, text_span(&text), error);
    text_done(&text);
    return done;
}
