/* Writes a list's metrics as the members of Profile hold them. Each gives NULL if there are none. */
#pragma once

#include "listed_metrics.h"

const char *metrics_as_catalog(StringPool *strings, const ListedMetrics *metrics);
const char *metrics_untranslated(StringPool *strings, const ListedMetrics *metrics);
