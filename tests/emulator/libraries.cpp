/* Loading and launching what the stand-in for NVRTC makes: a shared library, after its size. */
#include "cuda_runtime.h"

#include <dlfcn.h>
#include <string>
#include <sys/mman.h>
#include <unistd.h>
#include <vector>

/* The file stays open, since the loader knows a library by its path. */
struct emulated_library {
    int file;
    void *handle;
};

cudaError_t cudaLibraryLoadData(cudaLibrary_t *library, const void *image, void *jit_options, void *jit_values,
                                unsigned jit_count, void *options, void *values, unsigned count)
{
    uint64_t bytes = 0;
    std::memcpy(&bytes, image, sizeof bytes);
    const int file = memfd_create("kernel", MFD_CLOEXEC);
    const bool is_written =
        write(file, static_cast<const char *>(image) + sizeof bytes, bytes) == static_cast<ssize_t>(bytes);
    void *handle = is_written ? dlopen(("/proc/self/fd/" + std::to_string(file)).c_str(), RTLD_NOW) : nullptr;
    if (!handle)
        return cudaErrorInvalidValue;
    *library = new emulated_library{file, handle};
    return cudaSuccess;
}

cudaError_t cudaLibraryGetKernel(cudaKernel_t *kernel, cudaLibrary_t library, const char *name)
{
    *kernel = static_cast<cudaKernel_t>(dlsym(library->handle, (std::string(name) + "_entry").c_str()));
    return *kernel ? cudaSuccess : cudaErrorInvalidValue;
}

/* A library with inline variables can never be unloaded, so its path must not be used again either. */
cudaError_t cudaLibraryUnload(cudaLibrary_t library)
{
    delete library;
    return cudaSuccess;
}

cudaError_t cudaLaunchKernel(const void *kernel, emulated_dim3 grid, emulated_dim3 block, void **arguments,
                             size_t shared_bytes, cudaStream_t stream)
{
    const auto *entry = static_cast<const emulated_kernel *>(kernel);
    const char *first = static_cast<const char *>(*arguments);
    return emulator::launch(
        [entry, copy = std::vector<char>(first, first + entry->argument_bytes)] { entry->call(copy.data()); },
        dim3(grid.x), dim3(block.x), shared_bytes, false, stream);
}
