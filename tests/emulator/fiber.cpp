#include "fiber.h"

#include <sanitizer/asan_interface.h>
#include <sanitizer/common_interface_defs.h>

#include <mutex>
#include <new>
#include <pthread.h>
#include <sys/mman.h>
#include <vector>

/* Pushes the registers that a call must keep, changes stacks, and pops the other fiber's. */
extern "C" void emulator_swap_stacks(void **save, void *load);
__asm__(".pushsection .text\n"
        "emulator_swap_stacks:\n"
        "  push %rbp; push %rbx; push %r12; push %r13; push %r14; push %r15\n"
        "  mov %rsp, (%rdi)\n"
        "  mov %rsi, %rsp\n"
        "  pop %r15; pop %r14; pop %r13; pop %r12; pop %rbx; pop %rbp\n"
        "  ret\n"
        ".popsection");

namespace emulator
{

fiber fiber_of_thread()
{
    pthread_attr_t attributes;
    void *stack = nullptr;
    size_t bytes = 0;
    pthread_getattr_np(pthread_self(), &attributes);
    pthread_attr_getstack(&attributes, &stack, &bytes);
    pthread_attr_destroy(&attributes);
    return {nullptr, stack, bytes};
}

fiber fiber_make(char *stack, size_t bytes, void (*entry)())
{
    ASAN_UNPOISON_MEMORY_REGION(stack, bytes);

    /* Six registers, the address to "return" to, and one word that aligns the stack as a call would. */
    void **frame = reinterpret_cast<void **>(stack + bytes) - 8;
    std::fill_n(frame, 8, nullptr);
    frame[6] = reinterpret_cast<void *>(entry);
    return {frame, stack, bytes};
}

void fiber_entered()
{
    __sanitizer_finish_switch_fiber(nullptr, nullptr, nullptr);
}

__attribute__((no_sanitize("address", "undefined"))) void fiber_switch(fiber &from, const fiber &to, bool for_good)
{
    void *fake_stack = nullptr;
    __sanitizer_start_switch_fiber(for_good ? nullptr : &fake_stack, to.stack, to.stack_bytes);
    emulator_swap_stacks(&from.stack_pointer, to.stack_pointer);
    __sanitizer_finish_switch_fiber(fake_stack, nullptr, nullptr);
}

static std::mutex pool_lock;
static std::vector<char *> pool;

stacks::stacks() : memory(nullptr)
{
    const std::lock_guard<std::mutex> held(pool_lock);
    if (!pool.empty()) {
        memory = pool.back();
        pool.pop_back();
        return;
    }
    void *mapped =
        mmap(nullptr, MOST * BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (mapped == MAP_FAILED)
        throw std::bad_alloc();
    memory = static_cast<char *>(mapped);
}

stacks::~stacks()
{
    const std::lock_guard<std::mutex> held(pool_lock);
    pool.push_back(memory);
}

} // namespace emulator
