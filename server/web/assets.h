/* The web page's files, which the build compiles into the program. */
#pragma once

typedef struct {
    const char *name, *text;
} wm_asset;

extern const wm_asset wm_assets[]; /* the last has no name */
