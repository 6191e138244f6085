/* The command line. */
#pragma once

#include "compute/grid/strip_solver.h"

typedef enum { WM_USE_AUTO, WM_USE_CPU, WM_USE_CUDA } wm_device_choice;

typedef struct {
    const char *answer; /* to --help or --version; if it is set, nothing else is */
    const wm_strip_solver *solver;
    const char *request_path, *folder;
    wm_device_choice device;
    int threads; /* 0 if not given */
    int depth;
    wm_compiling compiling;
} wm_arguments;

wm_status wm_arguments_read(wm_arguments *arguments, int count, char **words, wm_arena *arena, wm_error *err);
