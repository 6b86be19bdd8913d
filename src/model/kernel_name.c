#include <countertop/model/kernel_name.h>

#include <countertop/base/memory.h>

static Span without_suffix(Span name)
{
    static const char *const suffixes[] = {"[clone .kd]", "(.kd)", ".kd"};
    for (size_t i = 0; i < COUNT_OF(suffixes); i++) {
        const size_t length = strlen(suffixes[i]);
        if (name.length > length && memcmp(name.bytes + name.length - length, suffixes[i], length) == 0)
            return span_trim((Span){name.bytes, name.length - length});
    }
    return name;
}

#if COUNTERTOP_WITH_DEMANGLER
/* The Itanium C++ ABI's demangler, whose header is for C++ only. */
char *runtime_demangle(const char *name, char *buffer, size_t *length, int *status) __asm__("__cxa_demangle");

/* The caller frees the result. NULL if the name is not a mangled one. */
static char *demangle(Span name)
{
    enum { NO_MEMORY = -1 };
    enum { LONGEST_NAME = 8192 }; /* the demangler takes stack in proportion */
    /* It also reads the codes of types, and so would turn a kernel called f into float. */
    if (name.length < 2 || name.length > LONGEST_NAME || memcmp(name.bytes, "_Z", 2) != 0 ||
        memchr(name.bytes, '\0', name.length))
        return NULL;
    Text mangled = {0};
    text_append(&mangled, name);
    int status = 0;
    char *plain = runtime_demangle(text_string(&mangled), NULL, NULL, &status);
    if (status == NO_MEMORY) memory_exhausted();
    text_done(&mangled);
    return plain;
}
#endif

static const char *intern_plain(StringPool *strings, Span name)
{
    name = without_suffix(span_trim(name));
#if COUNTERTOP_WITH_DEMANGLER
    char *plain = demangle(name);
    if (plain) {
        const char *interned = strings_intern_repaired(strings, span_of(plain));
        free(plain);
        return interned;
    }
#endif
    return name.length == 0 ? NULL : strings_intern_repaired(strings, name);
}

const char *kernel_name_intern(StringPool *strings, Span name)
{
    static const char no_break_space[] = "\u00A0"; /* as in a name that was pasted from a web page */
    const size_t width = strlen(no_break_space);
    Text plain = {0};
    for (const char *found = NULL;
         (found = memmem(name.bytes, name.length, no_break_space, width)) != NULL;) {
        text_append(&plain, span_between(name.bytes, found));
        text_add_char(&plain, ' ');
        name = span_between(found + width, name.bytes + name.length);
    }
    if (plain.length > 0) text_append(&plain, name);
    const char *interned = intern_plain(strings, plain.length > 0 ? text_span(&plain) : name);
    text_done(&plain);
    return interned;
}
