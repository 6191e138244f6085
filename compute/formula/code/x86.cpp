/* Xbyak encodes the instructions. What is ours is the use of registers: they cache the frame's slots, and when all are
 * taken the value that is needed last gives way (Belady's rule, which a straight line of code allows exactly).
 *
 * The code is written to pages that are not executable, which then become executable and not writable. */
#ifdef __x86_64__

#include <algorithm>
#include <cmath>
#include <cstring>
#include <optional>
#include <sys/mman.h>
#include <utility>

extern "C" {
#include "compute/formula/code/cpu_code.h"
#include "compute/formula/code/x86.h"
}

#define XBYAK_NO_EXCEPTION
#include <xbyak/xbyak.h>

namespace
{

constexpr uint32_t NEVER = WM_NONE;
constexpr int FIRST_CACHE = 2; /* the registers below are scratch, and carry the operands of library calls */
constexpr int SLOT_BYTES = WM_FRAME_LANES * sizeof(double);

/* An AVX-512 instruction is three bytes shorter if its operand is among the 256 nearest to a base register, and a long
 * program is bound by fetching its instructions. So several registers each look at a window of the frame. */
constexpr int WINDOW = 256, MOST_WINDOWS = 5;
constexpr size_t POOL_MIDDLE = WINDOW / 2 * sizeof(double);

/* These follow the pool. */
enum own_number { ONE, SIGN, ALL_BUT_SIGN, INVERSE, LOG };

/* When an instruction's operands, and then its result, are next needed. */
struct next_uses {
    uint32_t of[4];
};

struct cached {
    uint32_t place = WM_NONE, next_use = NEVER;
    bool is_dirty = false; /* the frame does not have it */
};

class assembler : public Xbyak::CodeGenerator
{
  public:
    const wm_cpu_code *cpu = nullptr;
    const wm_interpreter *level = nullptr;
    wm_callee *callee = nullptr;
    const char *numbers = nullptr;
    uint32_t *upcoming = nullptr; /* scratch: an item for each slot and each number */
    uint8_t *holders = nullptr;   /* the same: the register that last held it */
    next_uses *uses = nullptr;    /* scratch: an item for each instruction */

    assembler(size_t bytes, void *memory) : Xbyak::CodeGenerator(bytes, memory)
    {
    }

    void write_program(const wm_instruction *program, uint32_t length)
    {
        find_next_uses(program, length);
        forget_all();
        for (int i = 0; i < window_count(); i++)
            push(windows[i]);
        push(rbp);
        push(rax); /* aligns the stack for calls, since the windows are odd in number */
        for (int i = 0; i < window_count(); i++)
            lea(windows[i], ptr[rdi + window_middle(i)]);
        mov(rbp, reinterpret_cast<size_t>(numbers) + POOL_MIDDLE);
        for (uint32_t i = 0; i + 1 < length; i++)
            write_instruction(program[i], uses[i]);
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
    cached registers[32];
    uint32_t unused = 0;           /* a bit for each register that holds nothing */
    uint32_t locked = 0;           /* a bit for each register that the current instruction needs */
    uint32_t mask_holds = WM_NONE; /* the slot whose truth is also in k1 */

    bool is_wide() const
    {
        return level->lanes == 8;
    }

    int register_count() const
    {
        return is_wide() ? 32 : 16;
    }

    int window_count() const
    {
        return is_wide() ? std::min(static_cast<int>(cpu->code->slots / WINDOW + 1) | 1, MOST_WINDOWS) : 1;
    }

    static size_t window_middle(int window)
    {
        return (window * size_t{WINDOW} + WINDOW / 2) * SLOT_BYTES;
    }

    Xbyak::Xmm vector(int index) const
    {
        return is_wide() ? Xbyak::Xmm(Xbyak::Zmm(index)) : Xbyak::Xmm(Xbyak::Ymm(index));
    }

    uint32_t own(own_number which) const
    {
        return WM_POOLED + WM_ITEM_COUNT(double, cpu->code->pool) + which;
    }

    /* AVX-512 spreads a number over the lanes as it reads it. For AVX2 the pool has four of each. */
    Xbyak::Address memory(uint32_t place, bool spreads = true) const
    {
        if (!(place & WM_POOLED)) {
            const int window = std::min(static_cast<int>(place / WINDOW), window_count() - 1);
            return ptr[bases[window] - (window_middle(window) - size_t{place} * SLOT_BYTES)];
        }
        const Xbyak::RegExp number = pool_base - (POOL_MIDDLE - size_t{place - WM_POOLED} * (is_wide() ? 8 : 32));
        return is_wide() && spreads ? ptr_b[number] : ptr[number];
    }

    size_t item_of(uint32_t place) const
    {
        return place & WM_POOLED ? cpu->code->slots + (place - WM_POOLED) : place;
    }

    uint32_t &upcoming_use(uint32_t place)
    {
        return upcoming[item_of(place)];
    }

    void find_next_uses(const wm_instruction *program, uint32_t length)
    {
        std::fill_n(upcoming, cpu->code->slots + WM_ITEM_COUNT(double, cpu->code->pool), NEVER);
        for (uint32_t i = length; i-- > 0;) {
            const wm_instruction &in = program[i];
            const int count = wm_op_operands(static_cast<int>(in.op));
            if (count > 0)
                uses[i].of[3] = std::exchange(upcoming_use(in.result), NEVER);
            for (int k = 0; k < count; k++)
                uses[i].of[k] = upcoming_use(in.operands[k]);
            for (int k = 0; k < count; k++)
                upcoming_use(in.operands[k]) = i;
        }
    }

    int find(uint32_t place) const
    {
        const int r = holders[item_of(place)];
        return registers[r].place == place ? r : -1;
    }

    void spill(int r)
    {
        if (registers[r].is_dirty)
            vmovapd(memory(registers[r].place), vector(r));
        registers[r].is_dirty = false;
    }

    int take_register(cached value)
    {
        int best = unused ? __builtin_ctz(unused) : -1;
        if (best < 0) {
            uint32_t latest = 0;
            for (int r = FIRST_CACHE; r < register_count(); r++) {
                const uint32_t use = locked >> r & 1 ? 0 : registers[r].next_use;
                best = use > latest ? r : best;
                latest = std::max(use, latest);
            }
            spill(best);
        }
        unused &= ~(1U << best);
        registers[best] = value;
        holders[item_of(value.place)] = static_cast<uint8_t>(best);
        return best;
    }

    void forget_all()
    {
        std::fill_n(registers, 32, cached());
        unused = ~0U >> (32 - register_count()) & ~0U << FIRST_CACHE;
        mask_holds = WM_NONE;
    }

    void load_from_memory(const Xbyak::Xmm &to, uint32_t place)
    {
        if (is_wide() && (place & WM_POOLED))
            vbroadcastsd(Xbyak::Zmm(to.getIdx()), memory(place, false));
        else
            vmovapd(to, memory(place));
    }

    void load(const Xbyak::Xmm &to, uint32_t place)
    {
        const int r = find(place);
        return r >= 0 ? vmovapd(to, vector(r)) : load_from_memory(to, place);
    }

    Xbyak::Xmm in_register(uint32_t place)
    {
        int r = find(place);
        if (r < 0) {
            r = take_register({place});
            load_from_memory(vector(r), place);
        }
        locked |= 1U << r;
        return vector(r);
    }

    /* An instruction's last operand may be in memory. Find it only once the other registers have been taken. */
    struct last_operand {
        Xbyak::Xmm in_register;
        std::optional<Xbyak::Address> in_memory;

        operator const Xbyak::Operand &() const
        {
            return in_memory ? static_cast<const Xbyak::Operand &>(*in_memory) : in_register;
        }
    };

    last_operand anywhere(uint32_t place) const
    {
        const int r = find(place);
        return r >= 0 ? last_operand{vector(r), std::nullopt} : last_operand{vector(0), memory(place)};
    }

    void lock(uint32_t place)
    {
        const int r = find(place);
        locked |= r < 0 ? 0 : 1U << r;
    }

    /* Notes when the operands are next needed, and frees the registers of those that never are. */
    void release_operands(const wm_instruction &in, const next_uses &next)
    {
        for (int k = 0; k < wm_op_operands(static_cast<int>(in.op)); k++) {
            const int r = find(in.operands[k]);
            if (r >= 0 && next.of[k] == NEVER) {
                registers[r] = cached();
                unused |= 1U << r;
            } else if (r >= 0) {
                registers[r].next_use = next.of[k];
            }
        }
    }

    Xbyak::Xmm take_result(const wm_instruction &in, const next_uses &next)
    {
        release_operands(in, next);
        const int r = take_register({in.result, next.of[3], true});
        mask_holds = mask_holds == in.result ? WM_NONE : mask_holds;
        return vector(r);
    }

    /* A callee may use every vector register. */
    void call_out(size_t function)
    {
        for (int r = FIRST_CACHE; r < register_count(); r++)
            spill(r);
        forget_all();
        mov(rax, function);
        call(rax);
    }

    void write_call(const wm_instruction &in)
    {
        mov(rdi, reinterpret_cast<size_t>(cpu));
        mov(esi, in.result);
        lea(rdx, ptr[rbx - window_middle(0)]);
        mov(ecx, level->lanes);
        call_out(reinterpret_cast<size_t>(callee));
    }

    void write_library(const wm_instruction &in, const next_uses &next)
    {
        for (int k = 0; k < wm_op_operands(static_cast<int>(in.op)); k++)
            load(vector(k), in.operands[k]);
        release_operands(in, next);
        call_out(reinterpret_cast<size_t>(level->library[in.op]));
        vmovapd(take_result(in, next), vector(0));
    }

    void write_store(const wm_instruction &in, const next_uses &next)
    {
        vmovapd(memory(in.result), in_register(in.operands[0]));
        release_operands(in, next);
        mask_holds = mask_holds == in.result ? WM_NONE : mask_holds;
    }

    /* The truth 1.0 has bit 61 set, which a shift makes the sign that AVX2 blends by. */
    void write_select(const wm_instruction &in, const next_uses &next)
    {
        if (!is_wide()) {
            vpsllq(ymm0, in_register(in.operands[0]), 2);
        } else if (mask_holds != in.operands[0]) {
            const Xbyak::Xmm condition = in_register(in.operands[0]);
            vptestmq(k1, condition, condition);
            mask_holds = in.operands[0];
        }
        const Xbyak::Xmm otherwise = in_register(in.operands[2]);
        const last_operand then = anywhere(in.operands[1]);
        const Xbyak::Xmm result = take_result(in, next);
        if (is_wide())
            vblendmpd(result | k1, otherwise, then);
        else
            vblendvpd(result, otherwise, then, ymm0);
    }

    void write_comparison(const Xbyak::Xmm &result, const Xbyak::Xmm &a, const Xbyak::Operand &b, uint8_t predicate)
    {
        if (is_wide()) {
            vcmppd(k1, a, b, predicate);
            vbroadcastsd(Xbyak::Zmm(result.getIdx()) | k1 | T_z, memory(own(ONE), false));
        } else {
            vcmppd(result, a, b, predicate);
            vandpd(result, result, memory(own(ONE)));
        }
    }

    void write_binary(const wm_instruction &in, const next_uses &next)
    {
        constexpr uint8_t LESS = 0x11, AT_MOST = 0x12;
        const bool commutes = in.op == WM_OP_ADD || in.op == WM_OP_MULTIPLY || in.op == WM_OP_AND || in.op == WM_OP_OR;
        const bool swaps =
            commutes && find(in.operands[0]) < 0 && (find(in.operands[1]) >= 0 || next.of[1] < next.of[0]);
        const Xbyak::Xmm a = in_register(in.operands[swaps]);
        const last_operand b = anywhere(in.operands[!swaps]);
        const Xbyak::Xmm result = take_result(in, next);
        switch (in.op) {
        case WM_OP_ADD:
            return vaddpd(result, a, b);
        case WM_OP_SUBTRACT:
            return vsubpd(result, a, b);
        case WM_OP_MULTIPLY:
            return vmulpd(result, a, b);
        case WM_OP_DIVIDE:
            return vdivpd(result, a, b);
        case WM_OP_MIN:
            return vminpd(result, a, b);
        case WM_OP_MAX:
            return vmaxpd(result, a, b);
        case WM_OP_AND:
            return vandpd(result, a, b);
        case WM_OP_OR:
            return vorpd(result, a, b);
        default:
            mask_holds = in.result;
            return write_comparison(result, a, b, in.op == WM_OP_LESS ? LESS : AT_MOST);
        }
    }

    void write_unary(const wm_instruction &in, const next_uses &next)
    {
        constexpr uint8_t DOWN = 9, UP = 10;
        const Xbyak::Xmm a = in_register(in.operands[0]), result = take_result(in, next);
        switch (in.op) {
        case WM_OP_COPY:
            return vmovapd(result, a);
        case WM_OP_NEGATE:
            return vxorpd(result, a, memory(own(SIGN)));
        case WM_OP_ABS:
            return vandpd(result, a, memory(own(ALL_BUT_SIGN)));
        case WM_OP_NOT:
            return vxorpd(result, a, memory(own(ONE)));
        case WM_OP_SQRT:
            return vsqrtpd(result, a);
        case WM_OP_ROUGH_INVERSE:
            load_from_memory(vector(0), own(INVERSE));
            return vpsubq(result, vector(0), a);
        case WM_OP_ROUGH_LOG2:
            vpsrlq(result, a, WM_LOG_SHIFT);
            return vorpd(result, result, memory(own(LOG)));
        case WM_OP_ROUGH_EXP2:
            return vpsllq(result, a, WM_LOG_SHIFT);
        default:
            const uint8_t way = in.op == WM_OP_FLOOR ? DOWN : UP;
            return is_wide() ? vrndscalepd(result, a, way) : vroundpd(result, a, way);
        }
    }

    void write_instruction(const wm_instruction &in, const next_uses &next)
    {
        const int count = wm_op_operands(static_cast<int>(in.op));
        locked = 0;
        for (int k = 0; k < count; k++)
            lock(in.operands[k]);
        if (in.op == WM_OP_CALL)
            write_call(in);
        else if (wm_op_is_library(static_cast<int>(in.op)))
            write_library(in, next);
        else if (in.result < cpu->code->named_slots)
            write_store(in, next);
        else if (count == 3)
            write_select(in, next);
        else if (count == 2)
            write_binary(in, next);
        else
            write_unary(in, next);
    }
};

const char *spread_numbers(const wm_cpu_code *cpu, size_t copies, wm_arena *arena, wm_error *err)
{
    const double own[WM_X86_OWN_NUMBERS] = {1, -0.0, wm_real_of_bits(~0ULL >> 1), wm_real_of_bits(WM_INVERSE_BITS),
                                            wm_real_of_bits(WM_LOG_BITS)};
    const size_t pooled = WM_ITEM_COUNT(double, cpu->code->pool), count = pooled + WM_X86_OWN_NUMBERS;
    auto *numbers = static_cast<double *>(wm_arena_alloc(arena, count * copies, sizeof(double), err));
    for (size_t i = 0; numbers && i < count; i++)
        std::fill_n(numbers + i * copies, copies, i < pooled ? cpu->pool[i] : own[i - pooled]);
    return reinterpret_cast<const char *>(numbers);
}

struct mapping {
    void *address;
    size_t bytes;
};

void unmap(void *context)
{
    const auto *pages = static_cast<mapping *>(context);
    munmap(pages->address, pages->bytes);
}

/* Only the pages that are written take memory. */
wm_status map_pages(mapping **pages, size_t bytes, wm_arena *arena, wm_error *err)
{
    *pages = static_cast<mapping *>(wm_arena_alloc(arena, 1, sizeof **pages, err));
    if (!*pages)
        return WM_UNAVAILABLE;
    if (arena->meter && !arena->meter->take(arena->meter->owner, bytes))
        return wm_fail_memory(err);
    **pages = {mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), bytes};
    return (*pages)->address == MAP_FAILED ? wm_fail_memory(err) : wm_arena_defer(arena, unmap, *pages, err);
}

} // namespace

wm_status wm_x86_compile(wm_cpu_code *cpu, unsigned programs, const wm_interpreter *level, wm_callee *callee,
                         wm_arena *arena, wm_error *err)
{
    const wm_code *code = cpu->code;
    size_t instructions = 0;
    for (int number = 0; number < WM_MOST_PROGRAMS; number++)
        instructions += programs >> number & 1 ? wm_code_length(code, number) : 0;
    mapping *pages = nullptr;
    WM_TRY(map_pages(&pages, instructions * WM_X86_INSTRUCTION_BYTES + 4096, arena, err));
    assembler out(pages->bytes, pages->address);
    out.cpu = cpu;
    out.level = level;
    out.callee = callee;
    out.numbers = spread_numbers(cpu, level->lanes == 8 ? 1 : 4, arena, err);
    const size_t items = code->slots + WM_ITEM_COUNT(double, code->pool);
    out.upcoming = static_cast<uint32_t *>(wm_arena_alloc(arena, items, sizeof(uint32_t), err));
    out.holders = static_cast<uint8_t *>(wm_arena_zeros(arena, items, 1, err));
    out.uses = static_cast<next_uses *>(wm_arena_alloc(arena, instructions, sizeof(next_uses), err));
    if (!out.numbers || !out.upcoming || !out.holders || !out.uses)
        return WM_UNAVAILABLE;

    wm_machine_program *entries[WM_MOST_PROGRAMS];
    std::copy_n(cpu->compiled, WM_MOST_PROGRAMS, entries);
    for (int number = 0; number < WM_MOST_PROGRAMS; number++) {
        if (!(programs >> number & 1) || code->starts[number] == WM_NONE)
            continue;
        out.align(64);
        entries[number] = out.getCurr<wm_machine_program *>();
        out.write_program(wm_code_program(code, number), wm_code_length(code, number));
    }
    if (const int fault = Xbyak::GetError()) {
        Xbyak::ClearError();
        return wm_fail(err, WM_INTERNAL, nullptr, "the model could not be assembled: %s",
                       Xbyak::ConvertErrorToString(fault));
    }
    if (mprotect(pages->address, pages->bytes, PROT_READ | PROT_EXEC) == 0)
        std::copy_n(entries, WM_MOST_PROGRAMS, cpu->compiled);
    return WM_OK;
}

#endif
