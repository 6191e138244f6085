/* Device memory: closed to the host, filled with NaN when new, and fenced so that any overrun is caught. */
#pragma once

#include <cstddef>

namespace emulator
{

class device_memory
{
  public:
    device_memory(size_t size, bool from_pool);
    ~device_memory();
    device_memory(const device_memory &) = delete;
    device_memory &operator=(const device_memory &) = delete;

    char *data() const; /* null if there was not enough */
    bool holds(const void *address, size_t size) const;
    void set_open(bool open) const;

  private:
    char *mapping = nullptr;
    size_t bytes;
    bool pooled;
};

} // namespace emulator
