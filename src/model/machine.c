#include <countertop/model/machine.h>

#include <countertop/base/number.h>

Span constant_plain_name(Span name)
{
    return span_starts_with(name, "$") ? span_after(name, 1) : name;
}

static bool starts_like(const char *text, Span example)
{
    for (size_t i = 0; i < example.length && is_letter(example.bytes[i]); i++)
        if (to_lower(text[i]) != to_lower(example.bytes[i])) return false;
    return text[0] != '\0';
}

bool constant_accepts(const ConstantDefinition *definition, Value value)
{
    if (!definition->examples) return value_is_number(value) && value_to_real(value) > 0;
    Span rest = span_of(definition->examples);
    for (Span example; value.tag == VALUE_TEXT && span_next_word(&rest, &example);)
        if (starts_like(value.text, example)) return true;
    return false;
}

bool constant_parse(const ConstantDefinition *definition, StringPool *strings, Span text, Value *value,
                    Error *error)
{
    if (!definition->examples)
        return (number_parse(text, DECIMAL_POINT, value) && constant_accepts(definition, *value)) ||
               error_usage(error, "%s needs a number above zero", definition->name);
    *value = value_text(strings_intern_repaired(strings, text));
    return constant_accepts(definition, *value) ||
           error_usage(error, "%s is written like %s", definition->name, definition->examples);
}

const Constant *machine_find(const Machine *machine, const char *name)
{
    const Span plain = constant_plain_name(span_of(name));
    for (const Constant *constant = machine->constants; constant < machine->constants + MOST_CONSTANTS;
         constant++)
        if (constant->value.tag != VALUE_MISSING && span_is(plain, constant->definition->name))
            return constant;
    return NULL;
}

Value machine_value(const Machine *machine, const char *name)
{
    const Constant *constant = machine_find(machine, name);
    return constant ? constant->value : value_missing();
}

const char *machine_architecture(const Machine *machine)
{
    const Value architecture = machine_value(machine, "arch");
    return architecture.tag == VALUE_TEXT ? architecture.text : NULL;
}

void machine_put(Machine *machine, Constant constant)
{
    machine->constants[constant.definition->index] = constant;
}

void machine_merge(Machine *machine, const Machine *other)
{
    if (!machine->model) machine->model = other->model;
    machine->hardware |= other->hardware;
    for (size_t i = 0; i < MOST_CONSTANTS; i++) {
        Constant *own = &machine->constants[i];
        const Constant *offered = &other->constants[i];
        if (own->value.tag == VALUE_MISSING ||
            (own->from_catalog && constant_is_measured(offered) && !offered->from_catalog))
            *own = *offered;
    }
}

bool machine_equals(const Machine *a, const Machine *b)
{
    for (size_t i = 0; i < MOST_CONSTANTS; i++) {
        if (constant_is_measured(&a->constants[i]) || constant_is_measured(&b->constants[i])) continue;
        if (value_compare(a->constants[i].value, b->constants[i].value) != 0) return false;
    }
    return a->model && b->model ? strcmp(a->model, b->model) == 0 : a->model == b->model;
}
