/* Fitting a saved view to a profile that may lack some of what the view names. */
#pragma once

#include "workspace.h"

/* The query without the parts that the workspace's profile lacks. Each of those becomes a fault
 * of `origin`. */
Query fit_query(const Explorer *explorer, const Workspace *workspace, const Query *query, const char *origin,
                Notices *faults);
/* Shows the query in its pane. The user can undo it. */
bool show_fitted_query(const Explorer *explorer, Workspace *workspace, const Query *query, Error *error);
/* After show_fitted_query, applies the view's other panes as far as they fit. Panes with no data
 * are skipped. */
void restore_layout(const Explorer *explorer, Workspace *workspace, const SavedView *view, const char *origin,
                    Notices *faults);

void list_saved_views(const Explorer *explorer, const char *text, NameArray *names);
extern const Question load_view_question;
