#include <countertop/view/scatter.h>

#include <math.h>

static void scatter_delete(void *picture)
{
    Scatter *scatter = picture;
    free(scatter->points.items);
    free(scatter->series.items);
    free(scatter);
}

const PictureType scatter_type = {scatter_delete};

Scatter *scatter_begin(Result *result)
{
    return result_set_picture(result, &scatter_type, memory_zeroed(1, sizeof(Scatter)));
}

void scatter_choose_scales(Scatter *scatter)
{
    enum { LEAST_RATIO = 100 };
    double least[] = {INFINITY, INFINITY};
    double most[] = {0, 0};
    for (size_t i = 0; i < scatter->points.count; i++) {
        const double values[] = {scatter->points.items[i].x, scatter->points.items[i].y};
        for (size_t axis = 0; axis < 2; axis++) {
            least[axis] = fmin(least[axis], values[axis]);
            most[axis] = fmax(most[axis], values[axis]);
        }
    }
    const bool wide[] = {least[0] > 0 && most[0] >= LEAST_RATIO * least[0],
                         least[1] > 0 && most[1] >= LEAST_RATIO * least[1]};
    /* A diagonal is straight only if both axes are alike. */
    scatter->x.base = wide[0] && (!scatter->diagonal || least[1] > 0) ? 10 : 0;
    scatter->y.base = scatter->diagonal ? scatter->x.base : wide[1] ? 10 : 0;
}

const char *group_name(const Listing *listing, size_t group, size_t count)
{
    Text name = {0};
    for (size_t i = 0; i < count; i++) {
        const Value value = key_table_value(&listing->grouping->keys, group, i);
        text_add(&name, i > 0 ? ", " : "");
        if (value.tag != VALUE_TEXT) text_printf(&name, "%s ", listing->own->columns.items[i].name);
        value_append_exact(&name, value);
    }
    const char *interned = strings_intern(listing->strings, text_span(&name));
    text_done(&name);
    return interned;
}
