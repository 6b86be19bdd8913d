/* The constants that a machine can have, and the machines that are known by name: those of
 * src/catalog/machines/, and then the user's. docs/machines.md describes the form. */
#pragma once

#include <countertop/model/catalog_text.h>
#include <countertop/model/engine.h>
#include <countertop/model/machine.h>

typedef struct KnownMachine {
    Machine machine;         /* unpartitioned; its model is its name */
    const char *other_names; /* separated by spaces, like the next; may be empty */
    const char *chip_ids;    /* PCI device ids, which two GPUs may share */
} KnownMachine;

typedef struct MachineCatalog {
    ConstantDefinition constants[MOST_CONSTANTS];
    size_t constant_count;
    ARRAY(KnownMachine) machines;
} MachineCatalog;

/* It is read on first use, and belongs to the engine. */
const MachineCatalog *engine_machines(const Engine *engine);
/* Adds the user's files. Call it before anything uses the engine's machines. */
void engine_add_machines(const Engine *engine, const CatalogFile *files, size_t count, Notices *faults);

/* Ignores case and a leading $. NULL if there is none; `error` may be NULL, or else suggests the nearest. */
const ConstantDefinition *constant_named(const MachineCatalog *catalog, Span name, Error *error);
bool known_machine_has_chip(const KnownMachine *known, Value chip_id);

/* For --machine: lays a known machine's constants over the machine's. The profile's own measurements stay. */
bool machine_apply_known(Machine *machine, const Engine *engine, const char *name, Error *error);
/* For --set: applies "NAME=VALUE", which settles any doubt about that constant. */
bool machine_set(Machine *machine, const Engine *engine, const char *assignment, Error *error);
