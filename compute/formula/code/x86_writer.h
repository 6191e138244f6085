/* Writes a straight line of operations as AVX2 or AVX-512 code. A subclass says where each value is in memory, and
 * writes what surrounds the line. Only C++ files include this.
 *
 * Xbyak encodes the instructions. What is ours is the use of registers: they cache the values in memory, and when all
 * are taken the value that is needed last gives way (Belady's rule, which a straight line of code allows exactly).
 *
 * The code is written to pages that are not executable, which then become executable and not writable. */
#pragma once

#include <optional>

extern "C" {
#include "compute/formula/code/x86.h"
#include "compute/formula/lookup.h"
}

#define XBYAK_NO_EXCEPTION
#include <xbyak/xbyak.h>

struct wm_code_pages {
    void *address;
    size_t bytes;
};

/* They last as long as the arena. Only those that are written take memory. */
wm_status wm_code_pages_map(wm_code_pages **pages, size_t bytes, wm_arena *arena, wm_error *err);

class wm_x86_writer : public Xbyak::CodeGenerator
{
  public:
    /* An operation of AVX-512 code alone: the vector that begins so many lanes into its first operand, and goes on into
     * its second. The third is that count. */
    static constexpr uint32_t SLIDE = WM_OP_WRITE + 1;

    struct shape {
        const wm_interpreter *level;
        bool is_single;
        uint32_t named_slots, slots; /* a result in a named slot is stored at once */
        uint32_t pooled;             /* how many numbers the pool has before our own */
    };

    wm_x86_writer(const wm_code_pages &pages, shape of) : Xbyak::CodeGenerator(pages.bytes, pages.address), at(of)
    {
    }

    /* Call once, before any line is written. */
    wm_status make_room(size_t longest_line, wm_arena *arena, wm_error *err);

    /* Call once, after the last. `can_run` is false if the system lets no program make memory executable. */
    static wm_status finish(const wm_code_pages &pages, bool *can_run, wm_error *err);

  protected:
    static constexpr int FIRST_CACHE = 2; /* the registers below are scratch, and carry the operands of library calls */

    const shape at;

    /* Where a slot or a number of the pool is. Unless `is_operand`, a number is about to be loaded into all lanes. */
    virtual Xbyak::Address memory(uint32_t place, bool is_operand) = 0;

    /* Writes a call for a CALL or for a library function, whose operands are in the first two registers. */
    virtual void write_call(const wm_instruction &in) = 0;

    /* Is told of each value that is stored in a named slot. */
    virtual void after_store(const Xbyak::Xmm &)
    {
    }

    bool is_wide() const
    {
        return at.level->lanes == 8;
    }

    Xbyak::Xmm vector(int index) const
    {
        return is_wide() ? Xbyak::Xmm(Xbyak::Zmm(index)) : Xbyak::Xmm(Xbyak::Ymm(index));
    }

    /* Takes a register out of use, for the subclass's own or to hold a number of the pool throughout. The lines that
     * are written afterwards may have no calls. */
    Xbyak::Xmm set_aside();
    void hold(uint32_t place);

    /* It finds nothing in the registers but what they hold throughout. */
    void write_line(const wm_instruction *line, uint32_t length);

    /* A callee may use every vector register. */
    void call_out(size_t function);

  private:
    static constexpr uint32_t NEVER = WM_NONE;

    /* When an instruction's operands, and then its result, are next needed. */
    struct next_uses {
        uint32_t of[4];
    };

    struct cached {
        uint32_t place = WM_NONE, next_use = NEVER;
        bool is_dirty = false; /* memory does not have it */
    };

    /* An instruction's last operand may be in memory. Find it only once the other registers have been taken. */
    struct last_operand {
        Xbyak::Xmm in_register;
        std::optional<Xbyak::Address> in_memory;

        operator const Xbyak::Operand &() const
        {
            return in_memory ? static_cast<const Xbyak::Operand &>(*in_memory) : in_register;
        }
    };

    uint32_t *upcoming = nullptr; /* an item for each slot and each number */
    uint8_t *holders = nullptr;   /* the same: the register that last held it */
    next_uses *uses = nullptr;    /* an item for each instruction */

    cached registers[32];
    int cache_end = is_wide() ? 32 : 16; /* the registers from here up are set aside */
    uint32_t unused = 0;                 /* a bit for each register that holds nothing */
    uint32_t locked = 0;                 /* a bit for each register that the current instruction needs */
    uint32_t mask_holds = WM_NONE;       /* the slot whose truth is also in k1 */

    size_t item_of(uint32_t place) const;
    Xbyak::Address own(wm_x86_own_number which, bool is_operand = true);
    void find_next_uses(const wm_instruction *line, uint32_t length);
    int find(uint32_t place) const;
    void spill(int r);
    int take_register(cached value);
    void forget_all();
    void spread(const Xbyak::Xmm &to, const Xbyak::Address &number);
    void load_from_memory(const Xbyak::Xmm &to, uint32_t place);
    void load(const Xbyak::Xmm &to, uint32_t place);
    Xbyak::Xmm in_register(uint32_t place);
    last_operand anywhere(uint32_t place);
    void release_operands(const wm_instruction &in, const next_uses &next);
    Xbyak::Xmm take_result(const wm_instruction &in, const next_uses &next);

    void write_library(const wm_instruction &in, const next_uses &next);
    void write_store(const wm_instruction &in, const next_uses &next);
    void write_select(const wm_instruction &in, const next_uses &next);
    void write_comparison(const Xbyak::Xmm &result, const Xbyak::Xmm &a, const Xbyak::Operand &b, uint8_t predicate);
    void write_binary(const wm_instruction &in, const next_uses &next);
    void write_unary(const wm_instruction &in, const next_uses &next);
    void write_instruction(const wm_instruction &in, const next_uses &next);
};
