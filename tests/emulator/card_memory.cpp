#include "card_memory.h"

#include "../support/shared_file.h"

#include <algorithm>
#include <cstdlib>
#include <mutex>

namespace emulator
{

static std::mutex lock;
static size_t outside_pool, reserved, used, unseen;

emulated_card &card()
{
    static emulated_card own;
    static void *const shared =
        std::getenv(CARD_VARIABLE) ? map_shared_file(std::getenv(CARD_VARIABLE), sizeof own) : &own;
    return *static_cast<emulated_card *>(shared);
}

static size_t unclaimed()
{
    const size_t claimed = outside_pool + reserved + __atomic_load_n(&card().neighbour_bytes, __ATOMIC_SEQ_CST);
    return CARD_BYTES - std::min(claimed, CARD_BYTES);
}

static void publish()
{
    __atomic_store_n(&card().held_bytes, outside_pool + reserved, __ATOMIC_SEQ_CST);
}

static bool grow(size_t &account, size_t bytes)
{
    if (const size_t ambush = __atomic_exchange_n(&card().ambush_bytes, 0, __ATOMIC_SEQ_CST))
        __atomic_store_n(&card().neighbour_bytes, ambush, __ATOMIC_SEQ_CST);
    if (bytes > unclaimed())
        return false;
    account += bytes;
    publish();
    return true;
}

size_t free_bytes()
{
    const std::lock_guard<std::mutex> held(lock);
    return unclaimed();
}

bool take_from_card(size_t bytes)
{
    const std::lock_guard<std::mutex> held(lock);
    __atomic_add_fetch(&card().slow_allocations, 1, __ATOMIC_SEQ_CST);
    return grow(outside_pool, bytes);
}

bool take_from_pool(size_t bytes)
{
    const std::lock_guard<std::mutex> held(lock);
    if (!grow(reserved, bytes - std::min(bytes, reserved - used)))
        return false;
    used += bytes;
    return true;
}

void return_to_card(size_t bytes)
{
    const std::lock_guard<std::mutex> held(lock);
    outside_pool -= bytes;
    publish();
}

void return_to_pool(size_t bytes)
{
    const std::lock_guard<std::mutex> held(lock);
    used -= bytes;
    unseen += bytes;
}

void note_synchronisation()
{
    const std::lock_guard<std::mutex> held(lock);
    unseen = 0;
}

size_t pool_bytes()
{
    const std::lock_guard<std::mutex> held(lock);
    return reserved;
}

void trim_pool(size_t keep_bytes)
{
    const std::lock_guard<std::mutex> held(lock);
    reserved = std::min(reserved, std::max(keep_bytes, used + unseen));
    publish();
}

} // namespace emulator
