/* The table of views, and choosing one. */
#include "views.h"

#include "baseline.h"

/* A profile opens on the first that fits it and takes the query's options. */
static const struct {
    const View *view;
    OptionSet takes;
    bool compares_by_call; /* takes --per dispatch, which is for a baseline, but no other --per */
} views[] = {
    {&kernels_view, TAKES(QUERY_BY) | TAKES(QUERY_THRESHOLD), .compares_by_call = true},
    {&dispatches_view},
    {&runs_view, TAKES(QUERY_BY) | TAKES(QUERY_PER) | TAKES(QUERY_THRESHOLD)},
    {&channels_view, TAKES(QUERY_BY) | TAKES(QUERY_METRIC) | TAKES(QUERY_SCALE) | TAKES(QUERY_FOLD_XCDS) |
                         TAKES(QUERY_ACROSS) | TAKES(QUERY_PER)},
    {&timeline_view, TAKES(QUERY_METRIC)},
    {&groups_view},
    {&events_view},
    {&presets_view},
    {&plan_view, TAKES(QUERY_PLAN)},
    {&metrics_view, TAKES(QUERY_PER) | TAKES(QUERY_MATCH_METRICS)},
    {&roofline_view, TAKES(QUERY_BY)},
    {&findings_view},
    {&compare_view, TAKES(QUERY_BY) | TAKES(QUERY_THRESHOLD), .compares_by_call = true},
    {&ranks_view, TAKES(QUERY_THRESHOLD)},
    {&balance_view, TAKES(QUERY_PER) | TAKES(QUERY_THRESHOLD)},
    {&correlate_view, TAKES(QUERY_METRIC) | TAKES(QUERY_PER)},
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

/* The name of one of the query's options that the view has no use for; NULL if it takes them all. */
static const char *unwanted_option(const View *view, const Query *query)
{
    size_t place = 0;
    while (views[place].view != view) place++;
    const bool by_call = views[place].compares_by_call && comparison_method(query).by_call;
    return query_option_outside(query, views[place].takes | (by_call ? TAKES(QUERY_PER) : 0));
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
        if (unwanted_option(views[i].view, query) || (query->per && !(views[i].takes & TAKES(QUERY_PER))))
            continue;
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
    if (option) return error_usage(error, "the %s view does not take --%s", view->name, option);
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
