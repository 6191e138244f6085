/* Frames for pictures whose `values` are points, with x and y first along the last axis. */
#pragma once

#include "api/picture/line.h"

enum { WM_MAP_SIDE = 720, WM_LARGEST_MAP_SIDE = 1200, WM_LEAST_MAP_SIDE = 240 };

/* In pixels. The points span `side` along their longer axis, and have `margin` round them. */
typedef struct {
    int side, margin, least_height;
} wm_to_scale_size;

/* A frame round all the points, with the same scale on both axes. It is yet to be drawn. */
wm_plot_frame wm_to_scale_frame(const wm_picture *picture, wm_to_scale_size size, wm_poller *poller);

/* Where a point lies, once the frame has been drawn. */
wm_canvas_point wm_to_scale_place(const wm_picture *picture, const wm_plot_frame *frame, size_t index);
