/* What ncu's rules say about each launch, as hidden columns from which the findings are made. */
#pragma once

#include "nvidia_rows.h"

/* The cells of one row of advice. */
typedef struct NcuAdvice {
    Span section; /* its title in the text, and its identifier in CSV */
    Span type;    /* OPT, WRN, INF and so on */
    Span text;
    Span speedup_type;
    Span speedup;
} NcuAdvice;

void ncu_advice_add(NvidiaRows *rows, size_t row, const NcuAdvice *advice);
