#include "device_memory.h"

#include <sanitizer/asan_interface.h>

#include <atomic>
#include <cstring>
#include <sys/mman.h>

namespace emulator
{

static constexpr size_t PAGE = 4096, FENCE = 16 * PAGE;
static std::atomic<size_t> used;

static size_t whole_pages(size_t bytes)
{
    return (bytes + PAGE - 1) / PAGE * PAGE;
}

device_memory::device_memory(size_t size) : bytes(size)
{
    if (size > TOTAL_BYTES - used)
        return;
    void *mapped = mmap(nullptr, whole_pages(size) + 2 * FENCE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapped == MAP_FAILED)
        return;
    mapping = static_cast<char *>(mapped);
    used += size;
    set_open(true);
    std::memset(mapping + FENCE, 0xFF, size);
    set_open(false);
    ASAN_POISON_MEMORY_REGION(data() + size, whole_pages(size) - size);
}

device_memory::~device_memory()
{
    if (!mapping)
        return;
    ASAN_UNPOISON_MEMORY_REGION(data(), whole_pages(bytes));
    munmap(mapping, whole_pages(bytes) + 2 * FENCE);
    used -= bytes;
}

size_t device_memory::used_bytes()
{
    return used;
}

char *device_memory::data() const
{
    return mapping ? mapping + FENCE : nullptr;
}

bool device_memory::holds(const void *address, size_t size) const
{
    const char *first = static_cast<const char *>(address);
    return first >= data() && first + size <= data() + bytes;
}

void device_memory::set_open(bool open) const
{
    mprotect(data(), whole_pages(bytes), open ? PROT_READ | PROT_WRITE : PROT_NONE);
}

} // namespace emulator
