#ifdef __x86_64__

#include "compute/formula/code/x86_writer.h"

#include <algorithm>
#include <sys/mman.h>
#include <utility>

/* The form of an instruction for the line's type of number. */
#define TYPED(name, ...) (at.is_single ? name##ps(__VA_ARGS__) : name##pd(__VA_ARGS__))

namespace
{

int operand_count(const wm_instruction &in)
{
    return in.op == wm_x86_writer::SLIDE ? 2 : wm_op_operands(static_cast<int>(in.op));
}

void unmap(void *context)
{
    const auto *pages = static_cast<wm_code_pages *>(context);
    munmap(pages->address, pages->bytes);
}

} // namespace

wm_status wm_code_pages_map(wm_code_pages **pages, size_t bytes, wm_arena *arena, wm_error *err)
{
    *pages = static_cast<wm_code_pages *>(wm_arena_alloc(arena, 1, sizeof **pages, err));
    if (!*pages)
        return WM_UNAVAILABLE;
    if (arena->meter && !arena->meter->take(arena->meter->owner, bytes))
        return wm_fail_memory(err);
    **pages = {mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), bytes};
    return (*pages)->address == MAP_FAILED ? wm_fail_memory(err) : wm_arena_defer(arena, unmap, *pages, err);
}

wm_status wm_x86_writer::make_room(size_t longest_line, wm_arena *arena, wm_error *err)
{
    const size_t items = size_t{at.slots} + at.pooled;
    upcoming = static_cast<uint32_t *>(wm_arena_alloc(arena, items, sizeof(uint32_t), err));
    holders = static_cast<uint8_t *>(wm_arena_zeros(arena, items, 1, err));
    uses = static_cast<next_uses *>(wm_arena_alloc(arena, longest_line, sizeof(next_uses), err));
    return upcoming && holders && uses ? WM_OK : WM_UNAVAILABLE;
}

wm_status wm_x86_writer::finish(const wm_code_pages &pages, bool *can_run, wm_error *err)
{
    if (const int fault = Xbyak::GetError()) {
        Xbyak::ClearError();
        return wm_fail(err, WM_INTERNAL, nullptr, "the model could not be assembled: %s",
                       Xbyak::ConvertErrorToString(fault));
    }
    *can_run = mprotect(pages.address, pages.bytes, PROT_READ | PROT_EXEC) == 0;
    return WM_OK;
}

size_t wm_x86_writer::item_of(uint32_t place) const
{
    return place & WM_POOLED ? at.slots + (place - WM_POOLED) : place;
}

Xbyak::Address wm_x86_writer::own(wm_x86_own_number which, bool is_operand)
{
    return memory(WM_POOLED + at.pooled + which, is_operand);
}

void wm_x86_writer::find_next_uses(const wm_instruction *line, uint32_t length)
{
    std::fill_n(upcoming, at.slots + at.pooled, NEVER);
    for (uint32_t i = length; i-- > 0;) {
        const wm_instruction &in = line[i];
        const int count = operand_count(in);
        if (count > 0)
            uses[i].of[3] = std::exchange(upcoming[item_of(in.result)], NEVER);
        for (int k = 0; k < count; k++)
            uses[i].of[k] = upcoming[item_of(in.operands[k])];
        for (int k = 0; k < count; k++)
            upcoming[item_of(in.operands[k])] = i;
    }
}

int wm_x86_writer::find(uint32_t place) const
{
    const int r = holders[item_of(place)];
    return registers[r].place == place ? r : -1;
}

void wm_x86_writer::spill(int r)
{
    if (registers[r].is_dirty)
        vmovapd(memory(registers[r].place, true), vector(r));
    registers[r].is_dirty = false;
}

int wm_x86_writer::take_register(cached value)
{
    int best = unused ? __builtin_ctz(unused) : -1;
    if (best < 0) {
        uint32_t latest = 0;
        best = FIRST_CACHE;
        for (int r = FIRST_CACHE; r < cache_end; r++) {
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

void wm_x86_writer::forget_all()
{
    std::fill_n(registers, cache_end, cached());
    unused = ~0U >> (32 - cache_end) & ~0U << FIRST_CACHE;
    mask_holds = WM_NONE;
}

Xbyak::Xmm wm_x86_writer::set_aside()
{
    registers[--cache_end] = cached();
    return vector(cache_end);
}

void wm_x86_writer::hold(uint32_t place)
{
    load(set_aside(), place);
    registers[cache_end].place = place;
    holders[item_of(place)] = static_cast<uint8_t>(cache_end);
}

/* AVX-512 spreads a number over the lanes as it reads it. For AVX2 the pool has a whole vector of each. */
void wm_x86_writer::spread(const Xbyak::Xmm &to, const Xbyak::Address &number)
{
    if (!is_wide())
        vmovapd(to, number);
    else if (at.is_single)
        vbroadcastss(to, number);
    else
        vbroadcastsd(static_cast<const Xbyak::Ymm &>(to), number);
}

void wm_x86_writer::load_from_memory(const Xbyak::Xmm &to, uint32_t place)
{
    if (place & WM_POOLED)
        spread(to, memory(place, false));
    else
        vmovupd(to, memory(place, true));
}

void wm_x86_writer::load(const Xbyak::Xmm &to, uint32_t place)
{
    const int r = find(place);
    return r >= 0 ? vmovapd(to, vector(r)) : load_from_memory(to, place);
}

Xbyak::Xmm wm_x86_writer::in_register(uint32_t place)
{
    int r = find(place);
    if (r < 0) {
        r = take_register({place});
        load_from_memory(vector(r), place);
    }
    locked |= 1U << r;
    return vector(r);
}

wm_x86_writer::last_operand wm_x86_writer::anywhere(uint32_t place)
{
    const int r = find(place);
    return r >= 0 ? last_operand{vector(r), std::nullopt} : last_operand{vector(0), memory(place, true)};
}

/* Notes when the operands are next needed, and frees the registers of those that never are. */
void wm_x86_writer::release_operands(const wm_instruction &in, const next_uses &next)
{
    for (int k = 0; k < operand_count(in); k++) {
        const int r = find(in.operands[k]);
        if (r >= 0 && r < cache_end && next.of[k] == NEVER) {
            registers[r] = cached();
            unused |= 1U << r;
        } else if (r >= 0) {
            registers[r].next_use = next.of[k];
        }
    }
}

Xbyak::Xmm wm_x86_writer::take_result(const wm_instruction &in, const next_uses &next)
{
    release_operands(in, next);
    const int r = take_register({in.result, next.of[3], true});
    mask_holds = mask_holds == in.result ? WM_NONE : mask_holds;
    return vector(r);
}

void wm_x86_writer::call_out(size_t function)
{
    for (int r = FIRST_CACHE; r < cache_end; r++)
        spill(r);
    forget_all();
    mov(rax, function);
    call(rax);
}

void wm_x86_writer::write_library(const wm_instruction &in, const next_uses &next)
{
    for (int k = 0; k < operand_count(in); k++)
        load(vector(k), in.operands[k]);
    release_operands(in, next);
    write_call(in);
    vmovapd(take_result(in, next), vector(0));
}

void wm_x86_writer::write_store(const wm_instruction &in, const next_uses &next)
{
    const Xbyak::Xmm value = in_register(in.operands[0]);
    vmovapd(memory(in.result, true), value);
    after_store(value);
    release_operands(in, next);
    mask_holds = mask_holds == in.result ? WM_NONE : mask_holds;
}

/* The truth 1.0 has its third bit from the top set, which a shift makes the sign that AVX2 blends by. */
void wm_x86_writer::write_select(const wm_instruction &in, const next_uses &next)
{
    if (!is_wide()) {
        vpslld(ymm0, in_register(in.operands[0]), 2);
    } else if (mask_holds != in.operands[0]) {
        const Xbyak::Xmm condition = in_register(in.operands[0]);
        at.is_single ? vptestmd(k1, condition, condition) : vptestmq(k1, condition, condition);
        mask_holds = in.operands[0];
    }
    const Xbyak::Xmm otherwise = in_register(in.operands[2]);
    const last_operand then = anywhere(in.operands[1]);
    const Xbyak::Xmm result = take_result(in, next);
    if (is_wide())
        TYPED(vblendm, result | k1, otherwise, then);
    else
        TYPED(vblendv, result, otherwise, then, ymm0);
}

void wm_x86_writer::write_comparison(const Xbyak::Xmm &result, const Xbyak::Xmm &a, const Xbyak::Operand &b,
                                     uint8_t predicate)
{
    if (is_wide()) {
        TYPED(vcmp, k1, a, b, predicate);
        spread(result | k1 | T_z, own(WM_X86_ONE, false));
    } else {
        TYPED(vcmp, result, a, b, predicate);
        TYPED(vand, result, result, own(WM_X86_ONE));
    }
}

void wm_x86_writer::write_binary(const wm_instruction &in, const next_uses &next)
{
    constexpr uint8_t EQUAL = 0, LESS = 0x11, AT_MOST = 0x12;
    const bool commutes = in.op == WM_OP_ADD || in.op == WM_OP_MULTIPLY || in.op == WM_OP_AND || in.op == WM_OP_OR;
    const bool swaps = commutes && find(in.operands[0]) < 0 && (find(in.operands[1]) >= 0 || next.of[1] < next.of[0]);
    if (in.op == SLIDE) {
        const Xbyak::Xmm low = in_register(in.operands[0]), high = in_register(in.operands[1]);
        const auto lanes = static_cast<uint8_t>(in.operands[2]);
        const Xbyak::Xmm result = take_result(in, next);
        return at.is_single ? valignd(result, high, low, lanes) : valignq(result, high, low, lanes);
    }
    const Xbyak::Xmm a = in_register(in.operands[swaps]);
    const last_operand b = anywhere(in.operands[!swaps]);
    const Xbyak::Xmm result = take_result(in, next);
    switch (in.op) {
    case WM_OP_ADD:
        return TYPED(vadd, result, a, b);
    case WM_OP_SUBTRACT:
        return TYPED(vsub, result, a, b);
    case WM_OP_MULTIPLY:
        return TYPED(vmul, result, a, b);
    case WM_OP_DIVIDE:
        return TYPED(vdiv, result, a, b);
    case WM_OP_MIN:
        return TYPED(vmin, result, a, b);
    case WM_OP_MAX:
        return TYPED(vmax, result, a, b);
    case WM_OP_AND:
        return TYPED(vand, result, a, b);
    case WM_OP_OR:
        return TYPED(vor, result, a, b);
    default:
        mask_holds = in.result;
        return write_comparison(result, a, b, in.op == WM_OP_LESS ? LESS : in.op == WM_OP_EQUAL ? EQUAL : AT_MOST);
    }
}

/* The ROUGH operations are only ever float64. */
void wm_x86_writer::write_unary(const wm_instruction &in, const next_uses &next)
{
    constexpr uint8_t DOWN = 9, UP = 10;
    const Xbyak::Xmm a = in_register(in.operands[0]), result = take_result(in, next);
    switch (in.op) {
    case WM_OP_COPY:
        return vmovapd(result, a);
    case WM_OP_NEGATE:
        return TYPED(vxor, result, a, own(WM_X86_SIGN));
    case WM_OP_ABS:
        return TYPED(vand, result, a, own(WM_X86_ALL_BUT_SIGN));
    case WM_OP_NOT:
        return TYPED(vxor, result, a, own(WM_X86_ONE));
    case WM_OP_SQRT:
        return TYPED(vsqrt, result, a);
    case WM_OP_ROUGH_INVERSE:
        spread(vector(0), own(WM_X86_INVERSE, false));
        return vpsubq(result, vector(0), a);
    case WM_OP_ROUGH_LOG2:
        vpsrlq(result, a, WM_LOG_SHIFT);
        return vorpd(result, result, own(WM_X86_LOG));
    case WM_OP_ROUGH_EXP2:
        return vpsllq(result, a, WM_LOG_SHIFT);
    default:
        const uint8_t way = in.op == WM_OP_FLOOR ? DOWN : UP;
        return is_wide() ? TYPED(vrndscale, result, a, way) : TYPED(vround, result, a, way);
    }
}

void wm_x86_writer::write_instruction(const wm_instruction &in, const next_uses &next)
{
    const int count = operand_count(in);
    locked = 0;
    for (int k = 0; k < count; k++) {
        const int r = find(in.operands[k]);
        locked |= r < 0 ? 0 : 1U << r;
    }
    if (in.op == WM_OP_CALL)
        write_call(in);
    else if (wm_op_is_library(static_cast<int>(in.op)))
        write_library(in, next);
    else if (in.result < at.named_slots)
        write_store(in, next);
    else if (count == 3)
        write_select(in, next);
    else if (count == 2)
        write_binary(in, next);
    else
        write_unary(in, next);
}

void wm_x86_writer::write_line(const wm_instruction *line, uint32_t length)
{
    find_next_uses(line, length);
    forget_all();
    for (uint32_t i = 0; i < length; i++)
        write_instruction(line[i], uses[i]);
}

#endif
