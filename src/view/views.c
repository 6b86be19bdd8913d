/* The table of views, and choosing one. */
#include "views.h"

#include "baseline.h"

/* The options that only some views have a use for. */
typedef enum Option {
    BY = 1,
    METRIC = 2,
    PER = 4,
    MATCH_METRICS = 8,
    PLAN = 16,
    HEAT = 32,
    THRESHOLD = 64,
    BY_CALL = 128 /* --per dispatch, against a baseline */
} Option;

/* A profile opens on the first that fits it and takes the query's options. */
static const struct {
    const View *view;
    unsigned takes;
} views[] = {
    {&kernels_view, BY | THRESHOLD | BY_CALL},
    {&dispatches_view},
    {&runs_view, BY | PER | THRESHOLD},
    {&channels_view, BY | METRIC | HEAT | PER},
    {&timeline_view, METRIC},
    {&groups_view},
    {&events_view},
    {&presets_view},
    {&plan_view, PLAN},
    {&metrics_view, PER | MATCH_METRICS},
    {&roofline_view, BY},
    {&findings_view},
    {&compare_view, BY | THRESHOLD | BY_CALL},
    {&ranks_view, THRESHOLD},
    {&balance_view, PER | THRESHOLD},
    {&correlate_view, METRIC | PER},
    {&notices_view},
};

const View *view_at(size_t index)
{
    return index < COUNT_OF(views) ? views[index].view : NULL;
}

const View *view_find(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(views); i++)
        if (strcmp(views[i].view->name, name) == 0) return views[i].view;
    return NULL;
}

/* One of the query's options that the view has no use for; NULL if it takes them all. */
static const char *unwanted_option(const View *view, const Query *query)
{
    const struct {
        unsigned option;
        bool given;
        const char *name;
    } options[] = {{BY, query->by, "--by"},
                   {METRIC, query->metric, "--metric"},
                   {comparison_method(query).by_call ? PER | BY_CALL : PER, query->per, "--per"},
                   {MATCH_METRICS, query->metric_pattern, "--match-metrics"},
                   {PLAN, query->plan, "--plan"},
                   {HEAT, query->scale, "--scale"},
                   {HEAT, query->fold_xcds, "--fold-xcds"},
                   {HEAT, query->across, "--across"},
                   {THRESHOLD, query->threshold > 0, "--threshold"}};
    size_t place = 0;
    while (views[place].view != view) place++;
    for (size_t i = 0; i < COUNT_OF(options); i++)
        if (options[i].given && !(views[place].takes & options[i].option)) return options[i].name;
    return NULL;
}

Subject view_subject(const View *view, const Profile *profile)
{
    for (Subject other = SUBJECT_COUNT; other-- > 0;)
        if ((view->other_subjects & OF(other)) && profile->tables[other] && !profile->tables[view->subject])
            return other;
    return view->subject;
}

bool view_fits(const View *view, const Profile *profile)
{
    if (view->subject == SUBJECT_COUNT) return true;
    const Table *table = profile->tables[view_subject(view, profile)];
    return table && (!view->fits || view->fits(table));
}

const View *view_default(const Profile *profile)
{
    size_t index = 0;
    while (!view_fits(views[index].view, profile)) index++;
    return views[index].view;
}

const View *view_for_query(const Query *query, const Profile *profile)
{
    if (query->view) return view_find(query->view);
    if (profile->baseline && view_fits(&compare_view, profile) && !unwanted_option(&compare_view, query))
        return &compare_view;
    const View *taker = NULL; /* which can then say what it needs */
    for (size_t i = 0; i < COUNT_OF(views); i++) {
        if (unwanted_option(views[i].view, query) || (query->per && !(views[i].takes & PER))) continue;
        if (query->per && views[i].view == &channels_view && !view_divides_runs(&channels_view, profile))
            continue;
        if (view_fits(views[i].view, profile) && (!query->metric || !taker)) return views[i].view;
        if (!taker) taker = views[i].view;
    }
    return taker && !query->by ? taker : view_default(profile);
}

bool view_accepts(const View *view, const Query *query, Error *error)
{
    const char *option = unwanted_option(view, query);
    if (option) return error_usage(error, "the %s view does not take %s", view->name, option);
    return view != &plan_view || query->plan ||
           error_usage(error, "the plan view needs --plan, with events, presets or metrics");
}

bool view_divides_runs(const View *view, const Profile *profile)
{
    return (view == &runs_view || view == &channels_view || view == &balance_view ||
            view == &correlate_view) &&
           view_subject(view, profile) == SUBJECT_RUNS;
}

bool result_is_grouped(const Result *result)
{
    const View *view = view_find(result->query.view);
    return view == &kernels_view || view == &roofline_view || view == &ranks_view ||
           (view == &compare_view && result->subject != SUBJECT_RUNS) ||
           (view == &runs_view && result->query.by);
}

const char *view_needs(const View *view)
{
    return view->needs ? view->needs : subject_words(view->subject)->source;
}
