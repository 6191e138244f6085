/* Fibers for x86-64 and aarch64, which AddressSanitizer is told about. swapcontext would make a system call at each
 * switch. */
#pragma once

#include <cstddef>

namespace emulator
{

struct fiber {
    void *stack_pointer = nullptr;
    const void *stack = nullptr;
    size_t stack_bytes = 0;
};

/* The calling thread's own stack, as a fiber to come back to. */
fiber fiber_of_thread();

/* `entry` must call fiber_entered first, and never return. */
fiber fiber_make(char *stack, size_t bytes, void (*entry)());
void fiber_entered();

void fiber_switch(fiber &from, const fiber &to, bool for_good);

/* Stacks for one block's threads, borrowed from a pool. */
class stacks
{
  public:
    static constexpr size_t BYTES = (64 << 10) + 192; /* not a power of two, to spread over the cache */
    static constexpr unsigned MOST = 1024;

    stacks();
    ~stacks();
    stacks(const stacks &) = delete;
    stacks &operator=(const stacks &) = delete;

    char *operator[](unsigned thread) const
    {
        return memory + thread * BYTES;
    }

  private:
    char *memory;
};

} // namespace emulator
