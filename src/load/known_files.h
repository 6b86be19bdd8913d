/* Files that are known, and that no format reads. Each is refused with what it is, and with the way on. */
#pragma once

#include <countertop/io/format.h>

/* Fails for a file that its first bytes or its header give away. Some of those would pass for a profile. */
bool input_check_known(const Input *input, Error *error);
/* For an input that no format takes: sets the error if something in it shows what it is. */
bool input_explain_known(const Input *input, Error *error);
