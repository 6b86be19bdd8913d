#include <countertop/load/formats.h>

#define POINT_TO(name) &(name),
const Format *const all_formats[] = {EACH_FORMAT(POINT_TO) NULL};
