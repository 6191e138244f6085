/* The bands that hold the middle 50% and 95% of many sets, round their median's line. */
#pragma once

#include "api/picture/line.h"

/* Widens the range to hold the row's values and its bands, if it has any. */
wm_scale wm_bands_range(const wm_picture *picture, size_t row, wm_scale range, wm_poller *poller);

/* Tints the row's bands, times `factor`, in a panel that is WM_PLOT_WIDTH wide. */
void wm_bands_tint(const wm_picture *picture, size_t row, double factor, wm_colour colour, const wm_plot_frame *panel,
                   wm_canvas *canvas, wm_poller *poller);

/* In the frame's footer. */
void wm_bands_draw_key(const wm_plot_frame *frame, wm_canvas *canvas);
