/* Spells out event mnemonics, so that a search for "L1 load miss" finds PM_LD_MISS_L1. */
#include "power.h"

static const struct {
    const char *part;
    const char *words;
} abbreviations[] = {
    {"LD", "load"},
    {"ST", "store"},
    {"MISS", "misses"},
    {"REF", "references"},
    {"INST", "instructions"},
    {"CYC", "cycles"},
    {"CMPL", "completed"},
    {"CMPLU", "completion"},
    {"DISP", "dispatched"},
    {"BR", "branch"},
    {"MPRED", "mispredicted"},
    {"PRED", "predicted"},
    {"PREF", "prefetch"},
    {"REQ", "requests"},
    {"MRK", "marked"},
    {"GRP", "group"},
    {"IC", "instruction cache"},
    {"DC", "data cache"},
    {"FIN", "finished"},
    {"THRD", "thread"},
};

static bool is_cache_level(Span part)
{
    return span_is(part, "L1") || span_is(part, "L2") || span_is(part, "L3");
}

static void append_part(Text *words, Span part)
{
    for (size_t i = 0; i < COUNT_OF(abbreviations); i++)
        if (span_is(part, abbreviations[i].part)) part = span_of(abbreviations[i].words);
    if (words->length > 0) text_add_char(words, ' ');
    text_append(words, part);
}

void power_spell_out(Text *words, const char *mnemonic)
{
    if (!span_starts_with(span_of(mnemonic), "PM_")) return;
    Span rest = span_of(mnemonic + strlen("PM_"));
    Span previous = span_of("");
    for (Span part; span_next_part(&rest, '_', &part); previous = part) {
        if (is_cache_level(part) && (span_is(previous, "MISS") || span_is(previous, "REF"))) {
            /* People say the level first. */
            text_splice(words, 0, 0, span_of(" "));
            text_splice(words, 0, 0, part);
        } else {
            append_part(words, part);
        }
    }
}
