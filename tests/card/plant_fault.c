/* Preloaded into the server, this gives it a real sticky CUDA error. Whenever the file that PLANT_FAULT_WHEN names
 * appears, it is removed, and a kernel in the server's own context writes through a null pointer. */
#include <dlfcn.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static const char KERNEL[] = ".version 6.0\n.target sm_70\n.address_size 64\n"
                             ".entry fault() { .reg .u64 nowhere; mov.u64 nowhere, 0; st.global.u64 [nowhere], 1; }";

/* Every function of the driver returns 0 for success. Its header is not needed to build. */
#define CALL(name, parameters, ...) ((int(*) parameters)dlsym(driver, "cu" #name))(__VA_ARGS__)

static int launch_fault(void)
{
    void *driver = dlopen("libcuda.so.1", RTLD_LAZY), *context = NULL, *module = NULL, *kernel = NULL;
    return !driver || CALL(DevicePrimaryCtxRetain, (void **, int), &context, 0) ||
           CALL(CtxSetCurrent, (void *), context) || CALL(ModuleLoadData, (void **, const char *), &module, KERNEL) ||
           CALL(ModuleGetFunction, (void **, void *, const char *), &kernel, module, "fault") ||
           CALL(LaunchKernel, (void *, int, int, int, int, int, int, int, void *, void *, void *), kernel, 1, 1, 1, 1,
                1, 1, 0, NULL, NULL, NULL);
}

static void *watch(void *path)
{
    for (;; usleep(10000))
        if (unlink(path) == 0 && launch_fault() != 0)
            fputs("the faulty kernel could not be launched\n", stderr);
    return NULL;
}

/* The thread takes no signals, since the server waits for its own. */
__attribute__((constructor)) static void start_watching(void)
{
    sigset_t all, before;
    pthread_t thread;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    pthread_create(&thread, NULL, watch, getenv("PLANT_FAULT_WHEN"));
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}
