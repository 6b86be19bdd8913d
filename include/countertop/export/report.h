/* The report: one self-contained HTML page, with a chapter for each profile and a section for each view. */
#pragma once

#include <countertop/export/export.h>

typedef struct Report Report;
typedef ARRAY(Result *) ResultArray;

Report *report_new(void);
void report_delete(Report *report);

/* The view that a report of the profile is mainly about: the query's, or else the list that it opens on. */
const View *report_main_view(const Query *query, const Profile *profile);

/* Runs the views of one profile's chapter. A query that names a view gets only that one. Any other gets each
 * view that declares a section and fits the profile, with those of the options that the view takes. Returns
 * the main view's result, for the caller to release. After a failure the report is unchanged. */
Result *report_add(Report *report, const Engine *engine, Profile *profile, const Query *query, Task *task);
/* Appends the result of every section. They belong to the report. */
void report_list_results(const Report *report, ResultArray *results);

/* The report must have a chapter. `others` are listed with the profiles' own notices, and may be NULL. */
bool report_write(const Report *report, const ExportSetup *setup, Notices *others, const Output *output,
                  Task *task);
