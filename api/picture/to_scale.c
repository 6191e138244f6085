#include "api/picture/to_scale.h"

static wm_scale centred(wm_scale range, double span)
{
    const double middle = range.from / 2 + range.to / 2;
    return wm_scale_over(middle - span / 2, middle + span / 2, 0);
}

wm_plot_frame wm_to_scale_frame(const wm_picture *picture, wm_to_scale_size size, wm_poller *poller)
{
    const wm_array *values = &picture->values;
    const size_t stride = values->shape[values->rank - 1], count = wm_array_count(values);
    wm_scale x = WM_NO_RANGE, y = WM_NO_RANGE;
    for (size_t at = 0; at < count && (at == 0 || !wm_poll(poller, 2)); at += stride) {
        x = wm_scale_widen(x, wm_picture_cell(values, at));
        y = wm_scale_widen(y, wm_picture_cell(values, at + 1));
    }
    const double across = fmin((x.to - x.from) * picture->x_stretch, 1e308), down = fmin(y.to - y.from, 1e308);
    const double per_pixel = fmax(fmax(across, down) / size.side, 1e-200);
    wm_plot_frame frame = {
        .title = picture->title,
        .width = (int)fmax(across / per_pixel + 2 * size.margin, WM_LEAST_MAP_SIDE),
        .height = (int)fmax(down / per_pixel + 2 * size.margin, fmax(size.least_height, WM_LEAST_MAP_SIDE)),
    };
    frame.x = (wm_plot_frame_axis){picture->x.label, centred(x, frame.width * per_pixel / picture->x_stretch)};
    frame.y = (wm_plot_frame_axis){picture->y.label, centred(y, frame.height * per_pixel)};
    return frame;
}

wm_canvas_point wm_to_scale_place(const wm_picture *picture, const wm_plot_frame *frame, size_t index)
{
    const size_t at = index * picture->values.shape[picture->values.rank - 1];
    return wm_plot_frame_place(frame, wm_picture_cell(&picture->values, at), wm_picture_cell(&picture->values, at + 1));
}
