/* The emulated runtime. A stream does nothing until the host waits for one of its events, and then only as far as that
 * event, so a missing wait gives stale data. Its memory is open only meanwhile.
 *
 * docs/developing/testing.md lists the EMULATOR_ variables that set it up. */
#include "card_memory.h"
#include "cuda_runtime.h"
#include "device_memory.h"
#include "fiber.h"
#include "grid.h"

#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <deque>
#include <list>
#include <map>
#include <mutex>

using emulator::device_memory;

struct emulated_stream {
    std::deque<std::function<void()>> work;
    size_t done = 0;
    std::list<device_memory> memory;
};

struct emulated_event {
    emulated_stream *stream = nullptr;
    size_t after = 0;
};

namespace
{

std::atomic<cudaError_t> sticky{cudaSuccess};
std::atomic<unsigned> launches;
std::mutex pinned_lock;
std::map<const char *, size_t, std::greater<>> pinned;

/* From cudaMalloc and cudaMallocFromPoolAsync. Any stream may use it, so it is always open. */
std::mutex shared_lock;
std::list<device_memory> shared;

unsigned setting(const char *name, unsigned otherwise)
{
    const char *text = std::getenv(name);
    return text ? static_cast<unsigned>(std::strtoul(text, nullptr, 10)) : otherwise;
}

bool has_pools()
{
    return setting("EMULATOR_POOLS", 1) != 0;
}

cudaError_t refuse(cudaError_t code, const char *why)
{
    std::fprintf(stderr, "emulator: %s\n", why);
    return code;
}

cudaError_t enqueue(cudaStream_t stream, std::function<void()> work)
{
    if (!stream)
        return refuse(cudaErrorInvalidValue, "use of the default stream");
    stream->work.push_back(std::move(work));
    return sticky;
}

bool is_pinned(const void *address, size_t bytes)
{
    const std::lock_guard<std::mutex> held(pinned_lock);
    const char *first = static_cast<const char *>(address);
    const auto found = pinned.lower_bound(first);
    return found != pinned.end() && first + bytes <= found->first + found->second;
}

bool is_on_device(cudaStream_t stream, const void *address, size_t bytes)
{
    const auto holds = [&](const device_memory &memory) { return memory.holds(address, bytes); };
    const std::lock_guard<std::mutex> held(shared_lock);
    return stream && (std::any_of(stream->memory.begin(), stream->memory.end(), holds) ||
                      std::any_of(shared.begin(), shared.end(), holds));
}

void run_until(emulated_stream &stream, size_t count)
{
    for (const device_memory &memory : stream.memory)
        memory.set_open(true);
    for (; stream.done < count; stream.done++, stream.work.pop_front())
        stream.work.front()();
    for (const device_memory &memory : stream.memory)
        memory.set_open(false);
}

void run_kernel(const emulator::launch_spec &spec, unsigned number)
{
    if (sticky != cudaSuccess)
        return;
    const char *guilty = std::getenv("EMULATOR_FAULT_IN");
    if (number == setting("EMULATOR_FAULT_AT", 0) ||
        (guilty && std::strstr(spec.kernel.target_type().name(), guilty))) {
        sticky = cudaErrorIllegalAddress;
        return;
    }
    const std::string fault = emulator::run_grid(spec);
    if (!fault.empty())
        sticky = refuse(cudaErrorLaunchFailure, fault.c_str());
}

} // namespace

cudaError_t emulator::launch(std::function<void()> kernel, dim3 grid, dim3 block, size_t shared_bytes, bool cooperative,
                             cudaStream_t stream)
{
    if (grid.x == 0 || block.x == 0 || block.x > stacks::MOST || shared_bytes > 0)
        return refuse(cudaErrorInvalidConfiguration, "an empty or oversized launch, or dynamic shared memory");
    if (cooperative && grid.x > MULTIPROCESSORS * BLOCKS_PER_MULTIPROCESSOR)
        return refuse(cudaErrorCooperativeLaunchTooLarge, "a cooperative grid that cannot all be resident");
    const unsigned number = ++launches;
    const launch_spec spec = {std::move(kernel), grid.x, block.x, cooperative,
                              setting("EMULATOR_SEED", 1) * 7919 + number};
    return enqueue(stream, [spec, number] { run_kernel(spec, number); });
}

const char *cudaGetErrorString(cudaError_t code)
{
    return code == cudaErrorIllegalAddress ? "an illegal memory access was encountered" : "see the emulator's message";
}

cudaError_t cudaGetLastError()
{
    return sticky;
}

cudaError_t cudaDriverGetVersion(int *version)
{
    *version = CUDART_VERSION;
    return cudaSuccess;
}

cudaError_t cudaGetDeviceCount(int *count)
{
    static const auto first_answer =
        static_cast<cudaError_t>(__atomic_load_n(&emulator::card().start_error, __ATOMIC_SEQ_CST));
    if (first_answer != cudaSuccess)
        return first_answer;
    *count = static_cast<int>(setting("EMULATOR_DEVICES", 1));
    return *count > 0 ? cudaSuccess : cudaErrorNoDevice;
}

cudaError_t cudaSetDevice(int ordinal)
{
    return static_cast<unsigned>(ordinal) < setting("EMULATOR_DEVICES", 1) ? cudaSuccess : cudaErrorInvalidDevice;
}

/* All the devices are alike, and share their streams' code. */
cudaError_t cudaGetDevice(int *ordinal)
{
    *ordinal = 0;
    return cudaSuccess;
}

cudaError_t cudaGetDeviceProperties(cudaDeviceProp *properties, int ordinal)
{
    *properties = {"emulated GPU, for tests only", 9, 0, emulator::MULTIPROCESSORS, 1, has_pools(), 0};
    return cudaSetDevice(ordinal);
}

/* An H100's, but that the last device may be given a poorer ratio. */
cudaError_t cudaDeviceGetAttribute(int *value, cudaDeviceAttr attribute, int ordinal)
{
    const bool last = ordinal + 1U == setting("EMULATOR_DEVICES", 1);
    *value = attribute == cudaDevAttrMemoryClockRate          ? 2619000
             : attribute == cudaDevAttrGlobalMemoryBusWidth   ? 5120
             : attribute == cudaDevAttrComputeCapabilityMajor ? 9
             : attribute == cudaDevAttrComputeCapabilityMinor ? 0
             : last                                           ? static_cast<int>(setting("EMULATOR_FLOAT64_RATIO", 2))
                                                              : 2;
    return cudaSetDevice(ordinal);
}

cudaError_t cudaDeviceGetDefaultMemPool(cudaMemPool_t *pool, int ordinal)
{
    *pool = nullptr;
    return has_pools() ? cudaSetDevice(ordinal) : refuse(cudaErrorNotSupported, "this GPU has no memory pools");
}

cudaError_t cudaMemPoolSetAttribute(cudaMemPool_t pool, cudaMemPoolAttr attribute, void *value)
{
    return sticky;
}

cudaError_t cudaMemPoolGetAttribute(cudaMemPool_t pool, cudaMemPoolAttr attribute, void *value)
{
    *static_cast<uint64_t *>(value) = emulator::pool_bytes();
    return attribute == cudaMemPoolAttrReservedMemCurrent ? sticky.load() : cudaErrorInvalidValue;
}

cudaError_t cudaMemPoolTrimTo(cudaMemPool_t pool, size_t keep_bytes)
{
    emulator::trim_pool(keep_bytes);
    return sticky;
}

cudaError_t cudaMemGetInfo(size_t *free_bytes, size_t *total_bytes)
{
    *total_bytes = emulator::CARD_BYTES;
    *free_bytes = emulator::free_bytes();
    return sticky;
}

cudaError_t cudaMallocHost(void **memory, size_t bytes)
{
    const std::lock_guard<std::mutex> held(pinned_lock);
    char *made = new char[bytes];
    pinned[made] = bytes;
    *memory = made;
    return cudaSuccess;
}

cudaError_t cudaFreeHost(void *memory)
{
    const std::lock_guard<std::mutex> held(pinned_lock);
    pinned.erase(static_cast<char *>(memory));
    delete[] static_cast<char *>(memory);
    return sticky;
}

static cudaError_t allocate_shared(void **memory, size_t bytes, bool from_pool)
{
    const std::lock_guard<std::mutex> held(shared_lock);
    *memory = shared.emplace_back(bytes, from_pool).data();
    if (!*memory) {
        shared.pop_back();
        return cudaErrorMemoryAllocation;
    }
    shared.back().set_open(true);
    return sticky;
}

cudaError_t cudaMalloc(void **memory, size_t bytes)
{
    return allocate_shared(memory, bytes, false);
}

cudaError_t cudaMallocFromPoolAsync(void **memory, size_t bytes, cudaMemPool_t pool, cudaStream_t stream)
{
    if (!has_pools())
        return refuse(cudaErrorNotSupported, "this GPU has no memory pools");
    return sticky == cudaSuccess ? allocate_shared(memory, bytes, true) : sticky.load();
}

cudaError_t cudaFree(void *memory)
{
    const std::lock_guard<std::mutex> held(shared_lock);
    shared.remove_if([memory](const device_memory &each) { return each.data() == memory; });
    emulator::note_synchronisation();
    return sticky;
}

cudaError_t cudaMallocAsync(void **memory, size_t bytes, cudaStream_t stream)
{
    if (!has_pools())
        return refuse(cudaErrorNotSupported, "this GPU has no memory pools");
    if (sticky != cudaSuccess || !stream)
        return enqueue(stream, [] {});
    *memory = stream->memory.emplace_back(bytes, true).data();
    if (!*memory)
        stream->memory.pop_back();
    return *memory ? cudaSuccess : cudaErrorMemoryAllocation;
}

cudaError_t cudaFreeAsync(void *memory, cudaStream_t stream)
{
    if (!is_on_device(stream, memory, 1))
        return refuse(cudaErrorInvalidValue, "a free of what this stream did not allocate");
    const auto is_it = [memory](const device_memory &each) { return each.data() == memory; };
    return enqueue(stream, [=] { stream->memory.remove_if(is_it); });
}

cudaError_t cudaMemcpyAsync(void *to, const void *from, size_t bytes, cudaMemcpyKind kind, cudaStream_t stream)
{
    const bool up = kind == cudaMemcpyHostToDevice;
    if (!is_on_device(stream, up ? to : from, bytes))
        return refuse(cudaErrorInvalidValue, "a copy outside this stream's device memory");
    if (!is_pinned(up ? from : to, bytes))
        return refuse(cudaErrorInvalidValue, "an asynchronous copy of pageable memory, which would block");
    __atomic_add_fetch(up ? &emulator::card().up_bytes : &emulator::card().down_bytes, bytes, __ATOMIC_SEQ_CST);
    return enqueue(stream, [=] { std::memcpy(to, from, bytes); });
}

cudaError_t cudaMemsetAsync(void *to, int value, size_t bytes, cudaStream_t stream)
{
    if (!is_on_device(stream, to, bytes))
        return refuse(cudaErrorInvalidValue, "a memset outside this stream's device memory");
    return enqueue(stream, [=] { std::memset(to, value, bytes); });
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t *stream, unsigned flags)
{
    if (!(flags & cudaStreamNonBlocking))
        return refuse(cudaErrorInvalidValue, "a stream that would wait for the default stream");
    *stream = new emulated_stream;
    return cudaSuccess;
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream)
{
    run_until(*stream, stream->done + stream->work.size());
    emulator::note_synchronisation();
    return sticky;
}

cudaError_t cudaStreamDestroy(cudaStream_t stream)
{
    run_until(*stream, stream->done + stream->work.size());
    if (!stream->memory.empty() && sticky == cudaSuccess) {
        refuse(cudaErrorInvalidValue, "device memory was leaked");
        std::abort();
    }
    delete stream;
    return sticky;
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t *event, unsigned flags)
{
    *event = new emulated_event;
    return cudaSuccess;
}

cudaError_t cudaEventDestroy(cudaEvent_t event)
{
    delete event;
    return sticky;
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream)
{
    *event = {stream, stream->done + stream->work.size()};
    return sticky;
}

/* Each query lets the stream do one thing more. */
cudaError_t cudaEventQuery(cudaEvent_t event)
{
    if (!event->stream || event->stream->done >= event->after)
        return sticky;
    run_until(*event->stream, event->stream->done + 1);
    return cudaErrorNotReady;
}

cudaError_t cudaEventSynchronize(cudaEvent_t event)
{
    if (event->stream)
        run_until(*event->stream, event->after);
    return sticky;
}
