/* JSON for tests, written with ' in place of ". */
#pragma once

#include "support.h"

const char *scratch_write_json(Fixture *fixture, const char *name, const char *sample);
