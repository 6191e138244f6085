/* Three loops round a cell program: over slabs, rows and trips. A trip has the program once for each of its vectors.
 *
 * A load that straddles two cache lines costs as much as several that do not, and with AVX-512 every neighbour along a
 * row would. So those are slid out of whole vectors, which the trip's vectors share. */
#ifdef __x86_64__

#include "compute/formula/code/x86_writer.h"

#include <algorithm>
#include <cmath>
#include <cstddef>

extern "C" {
#include "compute/grid/engine/rows.h"
#include "compute/grid/engine/rows_x86.h"
}

namespace
{

/* The slots of a trip. The named ones are each vector's results and taps, and then the whole vectors from one before
 * the trip to one after it, for each tap's row. The others are the program's own, and a slid vector for each tap. */
struct trip_layout {
    const wm_cell_program *program;
    uint32_t vectors, lanes, results, named;
    bool slides;

    trip_layout(const wm_cell_program *of, const wm_interpreter *level)
        : program(of), vectors(static_cast<uint32_t>(wm_x86_trip_bytes(of) / sizeof(double)) / level->lanes),
          lanes(level->lanes << of->is_single), results(wm_program_results(of)), named(of->code->named_slots),
          slides(level->lanes == 8 && vectors > 1)
    {
    }

    uint32_t first_whole() const
    {
        return vectors * named;
    }

    uint32_t first_own() const
    {
        return first_whole() + (slides ? program->tap_count * (vectors + 2) : 0);
    }

    uint32_t first_slid() const
    {
        return first_own() + program->code->slots - named;
    }

    uint32_t slots() const
    {
        return first_slid() + (slides ? program->tap_count : 0);
    }

    /* Taps of one row share the whole vectors of the first of them. */
    uint32_t whole(uint32_t tap, int vector) const
    {
        const wm_tap *taps = program->taps, *first = std::find_if(taps, taps + tap, [&](const wm_tap &other) {
            return other.source == taps[tap].source && std::equal(other.offset, other.offset + WM_X, taps[tap].offset);
        });
        return first_whole() + static_cast<uint32_t>(first - taps) * (vectors + 2) + vector + 1;
    }

    /* The trip's slot for one of the program's. It may add to the line what makes that. */
    uint32_t translate(uint32_t place, int vector, wm_instruction **line, bool *is_slid) const
    {
        if (place & WM_POOLED)
            return place;
        if (place >= named)
            return first_own() + place - named;
        if (place < results || !slides)
            return vector * named + place;
        const uint32_t tap = place - results;
        const int along = program->taps[tap].offset[WM_X], low = vector - (along < 0);
        const uint32_t shift = (lanes + along) % lanes;
        if (shift == 0)
            return whole(tap, vector + along / static_cast<int>(lanes));
        if (!is_slid[tap])
            *(*line)++ = {wm_x86_writer::SLIDE, first_slid() + tap, {whole(tap, low), whole(tap, low + 1), shift}};
        is_slid[tap] = true;
        return first_slid() + tap;
    }

    size_t longest_line() const
    {
        return size_t{vectors} * (wm_code_length(program->code, 0) + (slides ? program->tap_count : 0));
    }

    uint32_t unroll(wm_instruction *line) const
    {
        wm_instruction *end = line;
        for (int vector = 0; vector < static_cast<int>(vectors); vector++) {
            bool is_slid[3 * WM_X86_UNROLLED_PROGRAM] = {};
            for (const wm_instruction *at = wm_code_program(program->code, 0); at->op != WM_OP_RETURN; at++) {
                wm_instruction in = *at;
                for (int k = 0; k < wm_op_operands(static_cast<int>(in.op)); k++)
                    in.operands[k] = translate(in.operands[k], vector, &end, is_slid);
                in.result = translate(in.result, vector, &end, is_slid);
                *end++ = in;
            }
        }
        return static_cast<uint32_t>(end - line);
    }
};

/* Whether it is plain arithmetic on the fields and finite numbers. A branch that is not taken would raise flags all the
 * time, and anything else that it reads might be infinite already. */
bool raises_flags(const wm_cell_program *program)
{
    const wm_code *code = program->code;
    const wm_instruction *line = wm_code_program(code, 0);
    const double *pool = WM_ITEMS(const double, code->pool);
    const auto is_plain = [](const wm_instruction &in) {
        return in.op != WM_OP_SELECT && !wm_op_is_library(static_cast<int>(in.op));
    };
    return program->fields > 0 && program->source_count == program->fields && code->uniforms == 0 &&
           std::all_of(line, line + wm_code_length(code, 0), is_plain) &&
           std::all_of(pool, pool + WM_ITEM_COUNT(double, code->pool),
                       [](double number) { return std::isfinite(number); });
}

class rows_writer final : public wm_x86_writer
{
  public:
    rows_writer(const wm_code_pages &pages, const wm_row_code *of, const trip_layout &slots, wm_simd_level simd)
        : wm_x86_writer(pages, {WM_SIMD_PICK(simd, wm_interpreter_ops), of->program->is_single, slots.first_own(),
                                slots.slots(), WM_ITEM_COUNT(double, of->program->code->pool)}),
          rows(of), trip(slots), routines(WM_SIMD_PICK(simd, wm_row_levels))
    {
    }

    void write_function(const wm_instruction *line, uint32_t length)
    {
        const Xbyak::Reg64 kept[] = {byte_in_plane, pool, slab_list, row_end, batch, frame};
        for (const Xbyak::Reg64 &reg : kept)
            push(reg);
        sub(rsp, 3 * sizeof(size_t)); /* for the loops, and so many that calls find the stack aligned */
        mov(batch, rdi);
        mov(slab_list, rdi);
        mov(pool, ptr[batch + offsetof(wm_row_batch, pool)]);
        mov(frame, ptr[batch + offsetof(wm_row_batch, frame)]);
        choose_registers(line, length);
        write_loops(line, length);
        trusts_flags ? write_flags_verdict() : write_verdict();
        vzeroupper();
        add(rsp, 3 * sizeof(size_t));
        for (size_t i = WM_COUNT(kept); i-- > 0;)
            pop(kept[i]);
        ret();
    }

  private:
    static constexpr int MOST_NAN_SUMS = 4;

    const wm_row_code *rows;
    const trip_layout &trip;
    const wm_row_level *routines;

    /* `slab_list` is the batch's address, plus a pointer for each slab that is done. */
    const Xbyak::Reg64 byte_in_plane = rbx, pool = rbp, slab_list = r12, row_end = r13, batch = r14, frame = r15;

    /* Unless the program calls out, these hold the first few slabs that it uses, and what it fetches next. */
    const Xbyak::Reg64 slab_registers[7] = {rcx, rdx, rsi, rdi, r8, r9, r10}, ahead = r11;
    size_t slabs_held[7] = {};
    int held_count = 0;

    /* Each result times zero is added to one of these, which so becomes a NaN if a result is not finite. A program that
     * calls out has one such sum, in the frame. */
    Xbyak::Xmm zero, nan_sums[MOST_NAN_SUMS];
    int nan_sum_count = 0, next_nan_sum = 0;

    /* In place of that, the processor's own flags serve a program that can leave finite numbers only by raising one. */
    const bool trusts_flags = raises_flags(rows->program);

    wm_slot_address address_of(uint32_t place) const
    {
        const auto vector_bytes = static_cast<ptrdiff_t>(at.level->lanes * sizeof(double));
        if (place < trip.first_whole()) {
            const wm_slot_address first = wm_row_address(rows, place % trip.named);
            return {first.pointer, first.distance + place / trip.named * vector_bytes};
        }
        const uint32_t whole = place - trip.first_whole(), tap = whole / (trip.vectors + 2);
        const wm_slot_address slid = wm_row_address(rows, trip.results + tap);
        const ptrdiff_t along = rows->program->taps[tap].offset[WM_X] * vector_bytes / trip.lanes;
        return {slid.pointer, slid.distance - along + (ptrdiff_t{whole % (trip.vectors + 2)} - 1) * vector_bytes};
    }

    int register_of(size_t slab) const
    {
        return static_cast<int>(std::find(slabs_held, slabs_held + held_count, slab) - slabs_held);
    }

    Xbyak::Address memory(uint32_t place, bool) override
    {
        if (place & WM_POOLED)
            return ptr[pool + size_t{place - WM_POOLED} * WM_LINE_BYTES];
        if (place >= at.named_slots) /* the frame's first vector is the sum that tests for NaN */
            return ptr[frame + size_t{place - at.named_slots + 1} * WM_LINE_BYTES];
        const wm_slot_address cell = address_of(place);
        const int held = register_of(cell.pointer);
        if (held == held_count)
            mov(rax, ptr[slab_list + cell.pointer]);
        return ptr[(held < held_count ? slab_registers[held] : rax) + byte_in_plane + cell.distance];
    }

    void write_call(const wm_instruction &in) override
    {
        mov(edi, in.op);
        call_out(reinterpret_cast<size_t>(at.is_single ? routines->single_library : at.level->library[in.op]));
    }

    void add_product(const Xbyak::Xmm &sum, const Xbyak::Xmm &a, const Xbyak::Xmm &b)
    {
        at.is_single ? vfmadd231ps(sum, a, b) : vfmadd231pd(sum, a, b);
    }

    void after_store(const Xbyak::Xmm &value) override
    {
        if (trusts_flags)
            return;
        if (nan_sum_count > 0)
            return add_product(nan_sums[next_nan_sum++ % nan_sum_count], value, zero);
        vxorpd(vector(0), vector(0), vector(0));
        vmovapd(vector(1), ptr[frame]);
        add_product(vector(1), value, vector(0));
        vmovapd(ptr[frame], vector(1));
    }

    void hold_slab(uint32_t place)
    {
        const size_t slab = address_of(place).pointer;
        if (register_of(slab) == held_count && held_count < static_cast<int>(WM_COUNT(slab_registers)))
            slabs_held[held_count++] = slab;
    }

    void choose_registers(const wm_instruction *line, uint32_t length)
    {
        const auto calls = [](const wm_instruction &in) { return wm_op_is_library(static_cast<int>(in.op)); };
        if (std::any_of(line, line + length, calls)) {
            vxorpd(vector(0), vector(0), vector(0));
            return vmovapd(ptr[frame], vector(0));
        }
        zero = set_aside();
        vxorpd(zero, zero, zero);
        for (; nan_sum_count < (is_wide() ? MOST_NAN_SUMS : 2); nan_sum_count++)
            vmovapd(nan_sums[nan_sum_count] = set_aside(), zero);
        for (uint32_t i = 0; i < std::min(at.pooled, is_wide() ? 10U : 2U); i++)
            hold(WM_POOLED + i);
        hold_slab(0);
        for (uint32_t tap = 0; tap < static_cast<uint32_t>(rows->program->tap_count); tap++)
            hold_slab(trip.results + tap);
    }

    /* A program that calls out keeps its place in the list on the stack. */
    void write_fetches(const Xbyak::Address &kept)
    {
        Xbyak::Label done;
        if (held_count == 0)
            mov(ahead, kept);
        cmp(ahead, ptr[batch + offsetof(wm_row_batch, end_ahead)]);
        jae(done, T_NEAR);
        mov(rax, ptr[ahead]);
        for (int i = 0; i < rows->fetched_lines; i++)
            prefetcht0(ptr[rax + i * size_t{WM_LINE_BYTES}]);
        add(ahead, sizeof(char *));
        if (held_count == 0)
            mov(kept, ahead);
        L(done);
    }

    void write_loops(const wm_instruction *line, uint32_t length)
    {
        const Xbyak::Address slabs_left = qword[rsp], rows_left = qword[rsp + sizeof(size_t)],
                             kept_ahead = qword[rsp + 2 * sizeof(size_t)];
        mov(ahead, ptr[batch + offsetof(wm_row_batch, ahead)]);
        mov(kept_ahead, ahead);
        mov(rax, ptr[batch + offsetof(wm_row_batch, slabs)]);
        mov(slabs_left, rax);
        const uint8_t *next_slab = getCurr();
        for (int i = 0; i < held_count; i++)
            mov(slab_registers[i], ptr[slab_list + slabs_held[i]]);
        mov(rax, ptr[batch + offsetof(wm_row_batch, rows)]);
        mov(rows_left, rax);
        mov(row_end, ptr[batch + offsetof(wm_row_batch, first_byte)]);
        add(row_end, ptr[batch + offsetof(wm_row_batch, row_bytes)]);
        const uint8_t *next_row = getCurr();
        mov(byte_in_plane, row_end);
        sub(byte_in_plane, ptr[batch + offsetof(wm_row_batch, row_bytes)]);
        align(32);
        const uint8_t *next_trip = getCurr();
        write_line(line, length);
        if (rows->fetched_lines > 0)
            write_fetches(kept_ahead);
        add(byte_in_plane, static_cast<uint32_t>(wm_x86_trip_bytes(rows->program)));
        cmp(byte_in_plane, row_end);
        jb(next_trip);
        add(row_end, static_cast<uint32_t>(rows->pitch_bytes));
        dec(rows_left);
        jnz(next_row);
        add(slab_list, sizeof(char *));
        dec(slabs_left);
        jnz(next_slab);
    }

    /* A flag that was up before the call costs only a needless search. */
    void write_flags_verdict()
    {
        constexpr uint32_t INVALID = 1, BY_ZERO = 4, OVERFLOWED = 8, ANY = INVALID | BY_ZERO | OVERFLOWED;
        Xbyak::Label done;
        vstmxcsr(dword[rsp]);
        test(dword[rsp], ANY);
        setnz(al);
        jz(done);
        and_(dword[rsp], ~ANY);
        vldmxcsr(dword[rsp]);
        L(done);
    }

    void write_verdict()
    {
        constexpr uint8_t UNORDERED = 3;
        const Xbyak::Xmm all = vector(0);
        nan_sum_count > 0 ? vmovapd(all, nan_sums[0]) : vmovapd(all, ptr[frame]);
        for (int i = 1; i < nan_sum_count; i++)
            vorpd(all, all, nan_sums[i]);
        if (is_wide()) {
            at.is_single ? vcmpps(k1, all, all, UNORDERED) : vcmppd(k1, all, all, UNORDERED);
            kortestw(k1, k1);
        } else {
            at.is_single ? vcmpps(all, all, all, UNORDERED) : vcmppd(all, all, all, UNORDERED);
            vptest(all, all);
        }
        setnz(al);
    }
};

} // namespace

wm_status wm_x86_compile_rows(wm_row_code *rows, wm_simd_level simd, wm_arena *arena, wm_error *err)
{
    constexpr size_t SLAB_LOADS_BYTES = 24; /* of an instruction, for slabs that no register holds */
    const trip_layout trip(rows->program, WM_SIMD_PICK(simd, wm_interpreter_ops));
    auto *line = static_cast<wm_instruction *>(wm_arena_alloc(arena, trip.longest_line(), sizeof(wm_instruction), err));
    if (!line)
        return WM_UNAVAILABLE;
    const uint32_t length = trip.unroll(line);
    wm_code_pages *pages = nullptr;
    WM_TRY(wm_code_pages_map(&pages, length * (WM_X86_INSTRUCTION_BYTES + SLAB_LOADS_BYTES) + 4096, arena, err));
    rows_writer out(*pages, rows, trip, simd);
    WM_TRY(out.make_room(length, arena, err));
    out.write_function(line, length);
    bool can_run = false;
    WM_TRY(wm_x86_writer::finish(*pages, &can_run, err));
    rows->run = can_run ? out.getCode<wm_row_function *>() : nullptr;
    return WM_OK;
}

#endif
