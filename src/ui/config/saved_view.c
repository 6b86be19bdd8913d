#include <countertop/ui/config/saved_view.h>

#include "panel.h"
#include "prompt/typed_paths.h"
#include "user_files.h"

#include <countertop/base/number.h>
#include <countertop/view/heat_scale.h>
#include <countertop/view/metrics.h>

#define EXTENSION ".view"
#define SIGNATURE "countertop-view"

/* Version 2 added `pane` and `ungrouped`. A view with neither is written as version 1, which earlier releases
 * read too. */
enum { ONE_PANE_VERSION = 1, VIEW_VERSION = 2, FIELD_COUNT = 16 };

/* A keyword is the name of the option that does the same. It has a text or a list. */
typedef struct Field {
    const char *keyword;
    const char **text;
    TextList *list;
    bool is_regex; /* so blanks around it count */
} Field;

typedef struct Fields {
    Field items[FIELD_COUNT];
} Fields;

static Fields fields_of(Query *query)
{
    Criteria *criteria = &query->criteria;
    return (Fields){{{"view", &query->view},
                     {"category", .list = &criteria->categories, true},
                     {"derive", .list = &criteria->derived},
                     {"kind", .list = &criteria->kinds},
                     {"filter", .list = &criteria->patterns, true},
                     {"where", .list = &criteria->conditions},
                     {"by", &query->by},
                     {"metric", &query->metric},
                     {"match-metrics", &query->metric_pattern, .is_regex = true},
                     {"per", &query->per},
                     {"plan", &query->plan},
                     {"columns", &query->columns},
                     {"match-columns", &query->column_pattern, .is_regex = true},
                     {"sort", &query->sort},
                     {"scale", &query->scale},
                     {"across", &query->across}}};
}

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
                           ONE_PANE_VERSION);
    return value_to_real(version) <= VIEW_VERSION ||
           error_usage(error, "a later countertop saved this view, as version %.0f; this one reads up to %d",
                       value_to_real(version), VIEW_VERSION);
}

static bool read_threshold(Span text, double *threshold, Error *error)
{
    Value value;
    if (!number_parse(span_trim(text), DECIMAL_POINT, &value) || !value_is_number(value) ||
        value_to_real(value) <= 0)
        return error_usage(error, "threshold needs a percentage above zero");
    *threshold = value_to_real(value);
    return true;
}

/* The views take these three on trust. */
static bool check_choices(Query *query, Error *error)
{
    if (query->view && !view_find(query->view))
        return error_usage(error, "there is no view '%s'", query->view);
    if (query->scale && scale_named(query->scale) == SCALE_COUNT)
        return error_usage(error, "there is no scale '%s'", query->scale);
    for (size_t i = 0; query->per && normalisation_at(i); i++)
        if (strcmp(query->per, normalisation_at(i)) == 0) return (query->per = normalisation_at(i)) != NULL;
    return !query->per || error_usage(error, "there is no normalisation '%s'", query->per);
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
    if (!check_choices(&query, error)) return false;
    if (strcmp(name, view->query.view) == 0 || find_other(view, name))
        return error_usage(error, "an earlier line names the %s view already", name);
    if (view->other_count == MOST_OTHER_PANES) return error_usage(error, "there are too many panes");
    if (shares_criteria(query.view)) query.criteria = view->query.criteria;
    view->others[view->other_count++] = query;
    return true;
}

/* The one that lines go to by now. */
static Query *latest_query(SavedView *view)
{
    return view->other_count > 0 ? &view->others[view->other_count - 1] : &view->query;
}

static bool read_field(StringPool *strings, Span keyword, Span rest, SavedView *view, Error *error)
{
    Query *query = latest_query(view);
    const Fields fields = fields_of(query);
    const Field *field = NULL;
    for (size_t i = 0; i < COUNT_OF(fields.items); i++)
        if (span_is(keyword, fields.items[i].keyword)) field = &fields.items[i];
    if (!field)
        return error_usage(error, "a saved view has no '%s'", strings_intern_repaired(strings, keyword));
    if (view->other_count > 0 &&
        (field->text == &query->view || (field->list && shares_criteria(query->view))))
        return error_usage(error, "%s must come before the first pane", field->keyword);
    if (!field->is_regex) rest = span_trim(rest);
    if (rest.length == 0) return error_usage(error, "%s needs something after it", field->keyword);
    const char *value = strings_intern_repaired(strings, rest);
    if (field->list) return text_list_add(field->list, value, error);
    *field->text = value;
    return check_choices(query, error);
}

/* One space follows the keyword. Any others, even at the end, may be part of a regex. */
static bool read_line(StringPool *strings, Span line, SavedView *view, Error *error)
{
    Query *query = latest_query(view);
    const char *end = line.bytes + line.length;
    Span keyword;
    if (!span_next_word(&line, &keyword) || keyword.bytes[0] == '#') return true;
    if (span_is(keyword, "pane"))
        return start_pane(view, strings_intern_repaired(strings, span_trim(line)), error);
    const bool is_bare = span_trim(line).length == 0;
    if (is_bare && span_is(keyword, "maximised")) return (view->maximised = true);
    if (is_bare && view->other_count == 0 && span_is(keyword, "ungrouped")) return (view->ungrouped = true);
    if (is_bare && span_is(keyword, "fold-xcds")) return (query->fold_xcds = true);
    if (span_is(keyword, "threshold")) return read_threshold(line, &query->threshold, error);
    return read_field(strings, keyword, span_between(line.bytes + (line.bytes < end), end), view, error);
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

static bool append_line(Text *text, const char *keyword, const char *value, Error *error)
{
    if (!value || !value[0]) return true;
    text_printf(text, "%s %s\n", keyword, value);
    return !strpbrk(value, "\r\n") || error_usage(error, "a %s with a line break cannot be saved", keyword);
}

/* `heading` takes the place of the keyword `view`. */
static bool append_query(Text *text, const char *heading, Query query, Error *error)
{
    text_printf(text, "%s %s\n", heading, query.view);
    query.view = NULL;
    const Fields fields = fields_of(&query);
    for (size_t i = 0; i < COUNT_OF(fields.items); i++) {
        const Field *field = &fields.items[i];
        if (field->text && !append_line(text, field->keyword, *field->text, error)) return false;
        for (size_t item = 0; field->list && item < field->list->count; item++)
            if (!append_line(text, field->keyword, field->list->items[item], error)) return false;
    }
    if (query.threshold > 0) text_printf(text, "threshold %.15g\n", query.threshold);
    text_add(text, query.fold_xcds ? "fold-xcds\n" : "");
    return true;
}

static bool append_view(Text *text, const SavedView *view, Error *error)
{
    text_printf(text, SIGNATURE " %d\n",
                view->other_count > 0 || view->ungrouped ? VIEW_VERSION : ONE_PANE_VERSION);
    if (!append_query(text, "view", view->query, error)) return false;
    text_add(text, view->ungrouped ? "ungrouped\n" : "");
    text_add(text, view->maximised ? "maximised\n" : "");
    for (size_t i = 0; i < view->other_count; i++) {
        Query other = view->others[i];
        if (shares_criteria(other.view)) other.criteria = (Criteria){0};
        if (!append_query(text, "\npane", other, error)) return false;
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
    const bool done = append_view(&text, view, error) && may_replace(path, error) &&
                      user_file_replace(path, text_span(&text), error);
    text_done(&text);
    return done;
}
