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
#ifdef __aarch64__
/* x19 to x30 and d8 to d15. The return address is x30. */
constexpr int FRAME_WORDS = 20, RETURN_WORD = 11;
__asm__(".pushsection .text\n"
        ".balign 4\n"
        "emulator_swap_stacks:\n"
        "  stp x19, x20, [sp, -160]!; stp x21, x22, [sp, 16]; stp x23, x24, [sp, 32]\n"
        "  stp x25, x26, [sp, 48]; stp x27, x28, [sp, 64]; stp x29, x30, [sp, 80]\n"
        "  stp d8, d9, [sp, 96]; stp d10, d11, [sp, 112]; stp d12, d13, [sp, 128]; stp d14, d15, [sp, 144]\n"
        "  mov x2, sp; str x2, [x0]\n"
        "  mov sp, x1\n"
        "  ldp d8, d9, [sp, 96]; ldp d10, d11, [sp, 112]; ldp d12, d13, [sp, 128]; ldp d14, d15, [sp, 144]\n"
        "  ldp x25, x26, [sp, 48]; ldp x27, x28, [sp, 64]; ldp x29, x30, [sp, 80]\n"
        "  ldp x21, x22, [sp, 16]; ldp x23, x24, [sp, 32]; ldp x19, x20, [sp], 160\n"
        "  ret\n"
        ".popsection");
#else
/* Six registers, the return address, and one word that aligns the stack as a call would. */
constexpr int FRAME_WORDS = 8, RETURN_WORD = 6;
__asm__(".pushsection .text\n"
        "emulator_swap_stacks:\n"
        "  push %rbp; push %rbx; push %r12; push %r13; push %r14; push %r15\n"
        "  mov %rsp, (%rdi)\n"
        "  mov %rsi, %rsp\n"
        "  pop %r15; pop %r14; pop %r13; pop %r12; pop %rbx; pop %rbp\n"
        "  ret\n"
        ".popsection");
#endif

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

    /* The first switch to the fiber "returns" to its entry. */
    void **frame = reinterpret_cast<void **>(stack + bytes) - FRAME_WORDS;
    std::fill_n(frame, FRAME_WORDS, nullptr);
    frame[RETURN_WORD] = reinterpret_cast<void *>(entry);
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
