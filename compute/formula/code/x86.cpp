/* A program on a frame, as a function of one vector of lanes. */
#ifdef __x86_64__

#include "compute/formula/code/x86_writer.h"

#include <algorithm>

extern "C" {
#include "compute/formula/code/cpu_code.h"
}

namespace
{

constexpr int SLOT_BYTES = WM_FRAME_LANES * sizeof(double);

/* An AVX-512 instruction is three bytes shorter if its operand is among the 256 nearest to a base register, and a long
 * program is bound by fetching its instructions. So several registers each look at a window of the frame. */
constexpr int WINDOW = 256, MOST_WINDOWS = 5;
constexpr size_t POOL_MIDDLE = WINDOW / 2 * sizeof(double);

class frame_writer final : public wm_x86_writer
{
  public:
    const wm_cpu_code *cpu = nullptr;
    wm_callee *callee = nullptr;
    const char *numbers = nullptr;

    using wm_x86_writer::wm_x86_writer;

    void write_program(const wm_instruction *program, uint32_t length)
    {
        for (int i = 0; i < window_count(); i++)
            push(windows[i]);
        push(rbp);
        push(rax); /* aligns the stack for calls, since the windows are odd in number */
        for (int i = 0; i < window_count(); i++)
            lea(windows[i], ptr[rdi + window_middle(i)]);
        mov(rbp, reinterpret_cast<size_t>(numbers) + POOL_MIDDLE);
        write_line(program, length - 1);
        vzeroupper();
        pop(rax);
        pop(rbp);
        for (int i = window_count(); i-- > 0;)
            pop(windows[i]);
        ret();
    }

  private:
    const Xbyak::Reg64 windows[MOST_WINDOWS] = {rbx, r13, r14, r15, r12};

    /* Making an address from these by a subtraction is several times faster than from a register by an addition. */
    const Xbyak::RegExp bases[MOST_WINDOWS] = {rbx, r13, r14, r15, r12}, pool_base = rbp;

    int window_count() const
    {
        return is_wide() ? std::min(static_cast<int>(at.slots / WINDOW + 1) | 1, MOST_WINDOWS) : 1;
    }

    static size_t window_middle(int window)
    {
        return (window * size_t{WINDOW} + WINDOW / 2) * SLOT_BYTES;
    }

    Xbyak::Address memory(uint32_t place, bool is_operand) override
    {
        if (!(place & WM_POOLED)) {
            const int window = std::min(static_cast<int>(place / WINDOW), window_count() - 1);
            return ptr[bases[window] - (window_middle(window) - size_t{place} * SLOT_BYTES)];
        }
        const Xbyak::RegExp number = pool_base - (POOL_MIDDLE - size_t{place - WM_POOLED} * (is_wide() ? 8 : 32));
        return is_wide() && is_operand ? ptr_b[number] : ptr[number];
    }

    void write_call(const wm_instruction &in) override
    {
        if (in.op != WM_OP_CALL)
            return call_out(reinterpret_cast<size_t>(at.level->library[in.op]));
        mov(rdi, reinterpret_cast<size_t>(cpu));
        mov(esi, in.result);
        lea(rdx, ptr[rbx - window_middle(0)]);
        mov(ecx, at.level->lanes);
        call_out(reinterpret_cast<size_t>(callee));
    }
};

const char *spread_numbers(const wm_cpu_code *cpu, size_t copies, wm_arena *arena, wm_error *err)
{
    double own[WM_X86_OWN_NUMBERS];
    wm_x86_own_numbers(own);
    const size_t pooled = WM_ITEM_COUNT(double, cpu->code->pool), count = pooled + WM_X86_OWN_NUMBERS;
    auto *numbers = static_cast<double *>(wm_arena_alloc(arena, count * copies, sizeof(double), err));
    for (size_t i = 0; numbers && i < count; i++)
        std::fill_n(numbers + i * copies, copies, i < pooled ? cpu->pool[i] : own[i - pooled]);
    return reinterpret_cast<const char *>(numbers);
}

} // namespace

wm_status wm_x86_compile(wm_cpu_code *cpu, unsigned programs, const wm_interpreter *level, wm_callee *callee,
                         wm_arena *arena, wm_error *err)
{
    const wm_code *code = cpu->code;
    size_t instructions = 0;
    for (int number = 0; number < WM_MOST_PROGRAMS; number++)
        instructions += programs >> number & 1 ? wm_code_length(code, number) : 0;
    wm_code_pages *pages = nullptr;
    WM_TRY(wm_code_pages_map(&pages, instructions * WM_X86_INSTRUCTION_BYTES + 4096, arena, err));
    frame_writer out(*pages, {level, false, code->named_slots, code->slots, WM_ITEM_COUNT(double, code->pool)});
    out.cpu = cpu;
    out.callee = callee;
    if (!(out.numbers = spread_numbers(cpu, level->lanes == 8 ? 1 : 4, arena, err)))
        return WM_UNAVAILABLE;
    WM_TRY(out.make_room(instructions, arena, err));

    wm_machine_program *entries[WM_MOST_PROGRAMS];
    std::copy_n(cpu->compiled, WM_MOST_PROGRAMS, entries);
    for (int number = 0; number < WM_MOST_PROGRAMS; number++) {
        if (!(programs >> number & 1) || code->starts[number] == WM_NONE)
            continue;
        out.align(64);
        entries[number] = out.getCurr<wm_machine_program *>();
        out.write_program(wm_code_program(code, number), wm_code_length(code, number));
    }
    bool can_run = false;
    WM_TRY(wm_x86_writer::finish(*pages, &can_run, err));
    if (can_run)
        std::copy_n(entries, WM_MOST_PROGRAMS, cpu->compiled);
    return WM_OK;
}

#endif
