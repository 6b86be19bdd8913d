/* The user's files of metrics, which follow the built-in catalog. */
#pragma once

#include <countertop/formula/catalog.h>
#include <countertop/model/catalog_text.h>

/* Call it before anything uses the engine's catalog. An entry with a mistake is left out whole, since the
 * rest of it might give a wrong number, and becomes one of the `faults`. */
void engine_add_metrics(const Engine *engine, const CatalogFile *files, size_t count, Notices *faults);
