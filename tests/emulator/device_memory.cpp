#include "device_memory.h"

#include "card_memory.h"

#include <sanitizer/asan_interface.h>

#include <cstring>
#include <new>
#include <sys/mman.h>
#include <unistd.h>

namespace emulator
{

static constexpr size_t FENCE = 64 << 10; /* a whole number of pages on any host */

static size_t whole_pages(size_t bytes)
{
    const size_t page = getpagesize();
    return (bytes + page - 1) / page * page;
}

device_memory::device_memory(size_t size, bool from_pool) : bytes(size), pooled(from_pool)
{
    if (!(pooled ? take_from_pool(size) : take_from_card(size)))
        return;
    void *mapped = mmap(nullptr, whole_pages(size) + 2 * FENCE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapped == MAP_FAILED)
        throw std::bad_alloc();
    mapping = static_cast<char *>(mapped);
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
    (pooled ? return_to_pool : return_to_card)(bytes);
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
