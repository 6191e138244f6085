#include "compute/formula/code/cuda_source.h"

#include <assert.h>
#include <stdarg.h>
#include <stdio.h>

#define NAME_OF(name, ...) #name,
static const char *const names[] = {WM_EACH_ARITHMETIC_OP(NAME_OF) WM_EACH_LIBRARY_OP(NAME_OF)};

void wm_buffer_format(wm_buffer *text, const char *format, ...)
{
    char line[200];
    va_list arguments;
    va_start(arguments, format);
    const int size = vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    assert((size_t)size < sizeof line);
    wm_buffer_append(text, line, (size_t)size);
}

static void write_place(wm_buffer *text, const wm_code *code, uint32_t place, uint32_t first_variable,
                        wm_cuda_form form)
{
    const uint32_t index = place & ~WM_POOLED;
    if (!(place & WM_POOLED)) {
        wm_buffer_format(text, place < first_variable ? "frame[%u]" : "t%u", place);
        return;
    }
    /* The compiler turns truths into predicates only if it can see which numbers are 0 and 1. */
    const double number = WM_ITEMS(double, code->pool)[index];
    const bool is_truth = index >= code->uniforms && (number == 0 || number == 1);
    if (index < form.parameters && !is_truth)
        wm_buffer_format(text, "pool[%u]", index);
    else
        wm_buffer_format(text, "wm_real_of_bits(%lluULL)", wm_bits_of_real(number));
}

bool wm_begin_cuda_program(wm_buffer *text, const wm_code *code, int number, uint32_t first_variable, wm_cuda_form form)
{
    const char *real = form.is_single ? "float" : "double";
    wm_buffer_format(text, "__device__ __forceinline__ void wm_program_%d(wm_slots frame, const %s *pool)\n{\n", number,
                     real);
    if (code->starts[number] == WM_NONE) {
        wm_buffer_text(text, "}\n");
        return false;
    }
    for (uint32_t slot = first_variable; slot < code->slots; slot++)
        wm_buffer_format(text, "    [[maybe_unused]] %s t%u;\n", real, slot);
    return true;
}

void wm_write_cuda_instruction(wm_buffer *text, const wm_code *code, const wm_instruction *instruction,
                               uint32_t first_variable, wm_cuda_form form)
{
    assert(instruction->op < WM_OP_CALL);
    wm_buffer_text(text, "    ");
    write_place(text, code, instruction->result, first_variable, form);
    wm_buffer_format(text, " = wm_op_%s(", names[instruction->op]);
    for (int i = 0; i < 3; i++) {
        if (i < wm_op_operands((int)instruction->op))
            write_place(text, code, instruction->operands[i], first_variable, form);
        else
            wm_buffer_text(text, "0");
        wm_buffer_text(text, i < 2 ? ", " : ");\n");
    }
}

void wm_write_cuda_program(wm_buffer *text, const wm_code *code, int number, wm_cuda_form form)
{
    if (!wm_begin_cuda_program(text, code, number, code->named_slots, form))
        return;
    for (const wm_instruction *at = wm_code_program(code, number); at->op != WM_OP_RETURN; at++)
        wm_write_cuda_instruction(text, code, at, code->named_slots, form);
    wm_buffer_text(text, "}\n");
}
