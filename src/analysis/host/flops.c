#include <countertop/analysis/host/flops.h>

#include <countertop/base/memory.h>
#include <countertop/base/number.h>
#include <countertop/base/text.h>

enum { MOST_DIMENSIONS = 4 };

typedef enum Form {
    PRODUCT,             /* [batch,] M, K times [batch,] K, N */
    PRODUCT_WITH_BIAS,   /* the same, after a bias */
    ATTENTION_BY_HEAD,   /* query, key and value are batch, heads, length, size */
    ATTENTION_BY_LENGTH, /* they are batch, length, heads, size */
} Form;

/* `causal` is the place of the argument that masks half of the scores, as PyTorch's schema of the operator
 * has it. */
static const struct {
    const char *name;
    Form form;
    size_t causal;
} operators[] = {
    {"aten::mm", PRODUCT},
    {"aten::bmm", PRODUCT},
    {"aten::_scaled_mm", PRODUCT},
    {"aten::addmm", PRODUCT_WITH_BIAS},
    {"aten::addmm_", PRODUCT_WITH_BIAS},
    {"aten::_addmm_activation", PRODUCT_WITH_BIAS},
    {"aten::baddbmm", PRODUCT_WITH_BIAS},
    {"aten::_flash_attention_forward", ATTENTION_BY_LENGTH, 8},
    {"aten::_efficient_attention_forward", ATTENTION_BY_LENGTH, 9},
    {"flash_attn::_flash_attn_forward", ATTENTION_BY_LENGTH, 5},
    {"aten::_scaled_dot_product_flash_attention", ATTENTION_BY_HEAD, 4},
    {"aten::_scaled_dot_product_efficient_attention", ATTENTION_BY_HEAD, 6},
    {"aten::_scaled_dot_product_cudnn_attention", ATTENTION_BY_HEAD, 6},
};

/* An entry of a list in JSON, without its own brackets or quotes. Its bytes are NULL if there is none. */
static Span entry_of(const char *list, size_t place)
{
    int depth = 0;
    bool quoted = false;
    for (const char *start = list, *c = list; c && *c; c++) {
        quoted ^= *c == '"';
        if (quoted) continue;
        depth += (*c == '[') - (*c == ']');
        if (*c == '[' && depth == 1) start = c + 1;
        if (!(*c == ',' && depth == 1) && depth > 0) continue;
        if (place-- == 0)
            return c - start >= 2 && strchr("[\"", *start) ? span_between(start + 1, c - 1)
                                                           : span_between(start, c);
        start = c + 1;
    }
    return (Span){0};
}

typedef struct Tensor {
    size_t rank; /* 0 if the input is no tensor of a few dimensions */
    double sizes[MOST_DIMENSIONS];
} Tensor;

static Tensor tensor_at(const char *shapes, size_t place)
{
    Tensor tensor = {0};
    Span rest = entry_of(shapes, place);
    for (Span part; rest.bytes && span_next_part(&rest, ',', &part);) {
        const Value size = number_parse_whole(part, DECIMAL_POINT);
        if (size.tag != VALUE_INTEGER || size.integer < 0 || tensor.rank == MOST_DIMENSIONS)
            return (Tensor){0};
        tensor.sizes[tensor.rank++] = (double)size.integer;
    }
    return tensor;
}

/* Counts beyond 2^53 are not exact, and stay real. */
static Value as_count(double flops)
{
    return flops < 0x1p53 ? value_integer((int64_t)flops) : value_real(flops);
}

static Value product_flops(const char *shapes, bool has_bias)
{
    const Tensor a = tensor_at(shapes, has_bias);
    const Tensor b = tensor_at(shapes, (size_t)has_bias + 1);
    if (a.rank < 2 || a.rank > 3 || a.rank != b.rank || a.sizes[a.rank - 1] != b.sizes[a.rank - 2])
        return value_missing();
    const double outputs = (a.rank == 3 ? a.sizes[0] : 1) * a.sizes[a.rank - 2] * b.sizes[a.rank - 1];
    return as_count(outputs * (2 * a.sizes[a.rank - 1] + has_bias));
}

static Value attention_flops(const char *shapes, size_t length_axis, Span causal)
{
    const Tensor query = tensor_at(shapes, 0);
    const Tensor key = tensor_at(shapes, 1);
    const Tensor value = tensor_at(shapes, 2);
    if (query.rank != 4 || key.rank != 4 || value.rank != 4 || causal.length == 0) return value_missing();
    const double scores = query.sizes[0] * query.sizes[1] * query.sizes[2] * key.sizes[length_axis];
    return as_count(scores * (query.sizes[3] + value.sizes[3]) * (span_is_among(causal, "False 0") ? 2 : 1));
}

/* Past the table for any other operator. */
static size_t find_operator(const char *name)
{
    size_t index = 0;
    while (index < COUNT_OF(operators) && strcmp(name, operators[index].name) != 0) index++;
    return index;
}

bool operator_has_flops(const char *name)
{
    return find_operator(name) < COUNT_OF(operators);
}

Value operator_flops(const char *name, const char *shapes, const char *arguments)
{
    const size_t index = shapes ? find_operator(name) : COUNT_OF(operators);
    if (index == COUNT_OF(operators)) return value_missing();
    const Form form = operators[index].form;
    if (form == PRODUCT || form == PRODUCT_WITH_BIAS) return product_flops(shapes, form == PRODUCT_WITH_BIAS);
    return attention_flops(shapes, form == ATTENTION_BY_HEAD ? 2 : 1,
                           entry_of(arguments, operators[index].causal));
}

const char *operator_peak(const char *input_types)
{
    static const struct {
        const char *types;
        const char *peak;
    } peaks[] = {
        {"c10::BFloat16", "peak_mfma_bf16"},
        {"c10::Half", "peak_mfma_f16"},
        {"float", "peak_mfma_f32"},
        {"double", "peak_mfma_f64"},
        {"c10::Float8_e4m3fn c10::Float8_e4m3fnuz c10::Float8_e5m2 c10::Float8_e5m2fnuz", "peak_mfma_f8"}};
    const Span type = entry_of(input_types, 0);
    for (size_t i = 0; type.bytes && i < COUNT_OF(peaks); i++)
        if (span_is_among(type, peaks[i].types)) return peaks[i].peak;
    return NULL;
}
