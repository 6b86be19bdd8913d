/* Linked into the program, this fails the first allocation from a site that no earlier run has failed. The
 * linker passes the program's own calls through the wrappers; those of libraries are told apart by backtrace.
 */
#include "ledger.h"

#include <countertop/base/hash.h>

#include <errno.h>
#include <execinfo.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp,readability-*): the linker's and
// glibc's names
extern const char __executable_start[], etext[];
void *__libc_malloc(size_t size);
void *__libc_calloc(size_t count, size_t size);
void *__libc_realloc(void *items, size_t size);

enum { MOST_FRAMES = 48, OWN_FRAMES = 2, LIBRARY_FRAMES = 4, PAGE_BYTES = 4096 };

static Ledger *ledger;
static _Thread_local const char *own_site;
static _Thread_local bool is_exempt;

__attribute__((constructor)) static void open_ledger(void)
{
    void *frame = NULL;
    backtrace(&frame, 1); /* its first call allocates */
    ledger = mmap(NULL, sizeof *ledger, PROT_READ | PROT_WRITE, MAP_SHARED,
                  open(LEDGER_FILE, O_RDWR | O_CLOEXEC), 0);
    if (ledger == MAP_FAILED) abort();
}

static bool is_in_program(const char *code)
{
    return code >= __executable_start && code < etext;
}

/* The first few frames in libraries, and the program's call that led there. A library moves between runs, but
 * by whole pages. */
static uint64_t site_of(void *const *frames, int count)
{
    uint64_t site = 0;
    for (int i = 0; i < count; i++) {
        const char *frame = frames[i];
        if (is_in_program(frame)) return hash_mix(site, (uint64_t)(frame - __executable_start));
        if (i < LIBRARY_FRAMES) site = hash_mix(site, (uintptr_t)frame % PAGE_BYTES + 1);
    }
    return site;
}

static bool claim(uint64_t site)
{
    size_t slot = site % LEDGER_SLOTS;
    while (ledger->failed[slot] && ledger->failed[slot] != site) slot = (slot + 1) % LEDGER_SLOTS;
    if (ledger->failed[slot] || !atomic_exchange(&ledger->is_armed, false)) return false;
    ledger->failed[slot] = site;
    *(own_site ? &ledger->own_sites : &ledger->library_sites) += 1;
    return true;
}

__attribute__((noinline)) static bool fails(void)
{
    if (!ledger || !ledger->is_armed || is_exempt) return false;
    is_exempt = true;
    if (!is_in_program(own_site)) own_site = NULL; /* a library has called back */
    void *frames[MOST_FRAMES];
    const int count = own_site ? 0 : backtrace(frames, MOST_FRAMES);
    const bool is_chosen = claim(own_site ? hash_mix(0, (uint64_t)(own_site - __executable_start))
                                          : site_of(frames + OWN_FRAMES, count - OWN_FRAMES));
    if (is_chosen) {
        const int file = open(FAILED_SITE_FILE, O_WRONLY | O_TRUNC | O_CLOEXEC);
        backtrace_symbols_fd(frames, backtrace(frames, MOST_FRAMES), file);
        close(file);
        errno = ENOMEM;
    }
    is_exempt = false;
    return is_chosen;
}

void *malloc(size_t size)
{
    return fails() ? NULL : __libc_malloc(size);
}

void *calloc(size_t count, size_t size)
{
    return fails() ? NULL : __libc_calloc(count, size);
}

void *realloc(void *items, size_t size)
{
    return fails() ? NULL : __libc_realloc(items, size);
}

/* glibc's fts_open crashes if one of its allocations fails alone. The program asks for more than they take
 * just before it, so a real lack of memory shows there. */
void *__real_fts64_open(char *const *paths, int options, void *order);
void *__wrap_fts64_open(char *const *paths, int options, void *order)
{
    is_exempt = true;
    void *tree = __real_fts64_open(paths, options, order);
    is_exempt = false;
    return tree;
}

#define WRAP(name, parameters, arguments)       \
    void *__real_##name parameters;             \
    void *__wrap_##name parameters              \
    {                                           \
        own_site = __builtin_return_address(0); \
        void *memory = __real_##name arguments; \
        own_site = NULL;                        \
        return memory;                          \
    }

WRAP(memory_new, (size_t count, size_t size), (count, size))
WRAP(memory_zeroed, (size_t count, size_t size), (count, size))
WRAP(memory_resize, (void *items, size_t count, size_t size), (items, count, size))
WRAP(memory_copy, (const void *items, size_t count, size_t size), (items, count, size))
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp,readability-*)
