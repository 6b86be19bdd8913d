/* The texts that names go through as they are shortened. A profile may have a million names, so these texts
 * are not interned, and are sorted by eight bytes at a time. */
#pragma once

#include <countertop/base/array.h>
#include <countertop/base/text.h>

enum { NAMES_AHEAD = 16 }; /* that a loop fetches, since sorted names lie anywhere in memory */

typedef struct Form {
    const char *text;
    uint32_t name; /* the number of the name that it stands for */
} Form;

/* Sorts as strcmp does. Equal texts keep their order, and get one pointer. */
void forms_sort(Form *forms, size_t count);
/* For sorted forms: whether another has the same text. */
static inline bool form_is_shared(const Form *forms, size_t count, size_t i)
{
    return (i > 0 && forms[i - 1].text == forms[i].text) ||
           (i + 1 < count && forms[i + 1].text == forms[i].text);
}

/* Sorts distinct names as compare_naturally does. */
void names_sort_naturally(const char **names, size_t count);

/* Holds texts one after another. A zeroed store is empty. */
typedef struct TextStore {
    ARRAY(char *) slabs;
    size_t used; /* of the last */
    size_t capacity;
} TextStore;

const char *store_text(TextStore *store, Span text);
void store_done(TextStore *store);
