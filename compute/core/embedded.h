/* Files that the build compiles into the program, as a table whose last item has no name. See cmake/assets.cmake. */
#pragma once

typedef struct {
    const char *name;
    const char *text, *end; /* the file's bytes, and the zero byte that follows them */
} wm_embedded_file;
