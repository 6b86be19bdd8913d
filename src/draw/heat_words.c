/* What a heatmap's rows, channels and colours are called, on the screen and in exports. */
#include <countertop/draw/heatmap.h>

#include <math.h>
#include <stdio.h>

void heat_append_label(const Heatmap *heatmap, const Page *page, size_t position, Text *label)
{
    if (heatmap->label_count == 0) text_add(label, "selection");
    for (size_t i = 0; i < heatmap->label_count; i++) {
        Value value;
        if (!page_value(page, position, i, &value)) break;
        if (i > 0) text_add_char(label, ' ');
        if (value.tag == VALUE_TEXT && page->names) value.text = abbreviation_of(page->names, value.text);
        value_append_exact(label, value);
    }
}

const char *channel_word(const Heatmap *heatmap)
{
    if (heatmap->axis) return heatmap->axis;
    return !heatmap->folded ? "channel" : heatmap->has_xcds ? "XCD" : "group";
}

Label imbalance_label(double imbalance)
{
    Label label = {"–"};
    if (!isnan(imbalance))
        snprintf(label.text, sizeof label.text, imbalance < 9.995 ? "%.2f×" : "%.1f×", imbalance);
    return label;
}

Label heat_label(const Heatmap *heatmap, double place)
{
    const Scale *scale = &heatmap->scale;
    const double score = scale->low + place * (scale->high - scale->low);
    if (scale->kind == SCALE_SHARE) return label_number(value_real(100 * score), UNIT_PERCENT, EVERY_DIGIT);
    if (scale->kind == SCALE_LOG && place == 1 && value_is_number(heatmap->most) &&
        value_to_real(heatmap->most) > 0)
        return label_number(heatmap->most, heatmap->unit, SHORTEN_LARGE);
    if (!scale_diverges(scale->kind))
        return label_number(value_real(scale->kind == SCALE_LOG ? pow(10, score) : score), heatmap->unit,
                            SHORTEN_LARGE);
    Label label = {"median"};
    if (scale->kind == SCALE_CHANGE) label = (Label){"same"};
    if (scale->high >= 1 && score != 0) snprintf(label.text, sizeof label.text, "%.2g×", exp2(score));
    if (scale->high < 1 && score != 0)
        snprintf(label.text, sizeof label.text, "%+.0f %%", 100 * (exp2(score) - 1));
    return label;
}

const char *heat_caption(ScaleKind kind)
{
    static const char *const captions[SCALE_COUNT] = {"against the row's median", "linear", "logarithmic",
                                                      "share of the row", "against the baseline"};
    return captions[kind];
}
