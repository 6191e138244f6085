/* Text files that the build compiles into the program, as a table whose last item has no name. See cmake/assets.cmake.
 */
#pragma once

typedef struct {
    const char *name, *text;
} wm_embedded_file;
