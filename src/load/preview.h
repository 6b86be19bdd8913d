/* Most readers of text give nothing before the end of their file. While someone is watching, the first lines
 * of a long file are therefore read beforehand, as if they were all of it. */
#pragma once

#include <countertop/io/format.h>

typedef struct Preview {
    const Format *format;
    Profile *profile; /* partial, and without notices; NULL if those lines give none */
} Preview;

/* It does not fail, since a fault that matters will come again when the whole file is read. */
Preview preview_read(const Input *whole, const Task *task);
