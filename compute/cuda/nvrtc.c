#include "compute/cuda/nvrtc.h"

#include "compute/core/common.h"
#include "compute/core/embedded.h"
#include "compute/cpu/child.h"

#include <cuda_runtime_api.h>
#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>

static const double MOST_COMPILING_S = 60;
static const size_t MOST_COMPILING_BYTES = 4ULL << 30;

extern const wm_embedded_file wm_kernel_headers[];

/* What the child gets before the source. */
typedef struct {
    int architecture;
    bool wants_cubin;
} order;

/* The one that goes with this build's runtime. */
static void *open_library(void)
{
    char name[32];
    snprintf(name, sizeof name, "libnvrtc.so.%d", CUDART_VERSION / 1000);
    return dlopen(name, RTLD_LAZY | RTLD_LOCAL);
}

static bool is_present;

static void look_for_library(void)
{
    void *library = open_library();
    is_present = library != NULL;
    if (library)
        dlclose(library);
}

bool wm_nvrtc_is_present(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, look_for_library);
    return is_present;
}

/* Every function of NVRTC returns 0 for success. Its header is not needed to build. */
#define CALL(library, name, parameters, ...) ((int(*) parameters)dlsym(library, "nvrtc" #name))(__VA_ARGS__)

/* The newest architecture that it knows and that the GPU can run. */
static int choose_architecture(void *library, int wanted)
{
    int count = 0, known[256], best = wanted;
    if (CALL(library, GetNumSupportedArchs, (int *), &count) || count > (int)WM_COUNT(known) ||
        CALL(library, GetSupportedArchs, (int *), known))
        return wanted;
    for (int i = 0; i < count; i++)
        best = known[i] <= wanted ? known[i] : best;
    return best;
}

static wm_status take_bytes(void *library, void *program, const char *what, wm_buffer *bytes, wm_error *err)
{
    char measure[32], get[32];
    snprintf(measure, sizeof measure, "nvrtcGet%sSize", what);
    snprintf(get, sizeof get, "nvrtcGet%s", what);
    size_t size = 0;
    char *room = ((int (*)(void *, size_t *))dlsym(library, measure))(program, &size)
                     ? NULL
                     : wm_buffer_reserve(bytes, size + 1);
    if (!room || ((int (*)(void *, char *))dlsym(library, get))(program, room))
        return wm_fail(err, WM_INTERNAL, NULL, "%s failed", get);
    bytes->size = size;
    room[size] = '\0';
    return WM_OK;
}

static wm_status compile_in_child(wm_span input, wm_buffer *output, wm_error *err)
{
    order asked;
    memcpy(&asked, input.data, sizeof asked);
    void *library = open_library(), *program = NULL;
    if (!library)
        return wm_fail(err, WM_INTERNAL, NULL, "NVRTC cannot be opened: %s", dlerror());
    const char *names[16], *texts[16];
    int headers = 0;
    for (; wm_kernel_headers[headers].name; headers++) {
        names[headers] = wm_kernel_headers[headers].name;
        texts[headers] = wm_kernel_headers[headers].text;
    }
    const int architecture = choose_architecture(library, asked.architecture);
    const bool makes_cubin = asked.wants_cubin && architecture == asked.architecture;
    char target[48];
    snprintf(target, sizeof target, "--gpu-architecture=%s_%d", makes_cubin ? "sm" : "compute", architecture);
    const char *options[] = {target, "--std=c++17", "--fmad=false", "--device-as-default-execution-space"};
    if (CALL(library, CreateProgram, (void **, const char *, const char *, int, const char **, const char **), &program,
             input.data + sizeof asked, "model.cu", headers, texts, names))
        return wm_fail(err, WM_INTERNAL, NULL, "nvrtcCreateProgram failed");
    if (CALL(library, CompileProgram, (void *, int, const char **), program, (int)WM_COUNT(options), options) == 0)
        return take_bytes(library, program, makes_cubin ? "CUBIN" : "PTX", output, err);
    WM_TRY(take_bytes(library, program, "ProgramLog", output, err));
    return wm_fail(err, WM_INTERNAL, NULL, "NVRTC refused a generated kernel: %s", output->data);
}

WM_CHILD_TASK(nvrtc, compile_in_child);

/* Machine code needs NVIDIA's driver to load it. A runtime that works without that is an interpreter of PTX. */
static bool has_driver(void)
{
    void *driver = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD);
    if (driver)
        dlclose(driver);
    return driver != NULL;
}

wm_status wm_nvrtc_compile(wm_span source, int architecture, wm_poller *poller, wm_buffer *image, wm_error *err)
{
    wm_buffer input = {0};
    wm_buffer_append(&input, &(order){architecture, has_driver()}, sizeof(order));
    wm_buffer_append(&input, source.data, source.size);
    wm_buffer_append(&input, "", 1);
    const wm_child_job job = {&wm_child_nvrtc,  {input.data, input.size},
                              MOST_COMPILING_S, MOST_COMPILING_BYTES,
                              poller,           .doing = "compiling the model for the GPU"};
    const wm_status status = input.failed ? wm_fail_memory(err) : wm_child_run(&job, image, err);
    wm_buffer_free(&input);
    return status;
}
