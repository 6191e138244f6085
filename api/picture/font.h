/* Lettering for labels. It is drawn in strokes, so that the server needs no font file. */
#pragma once

#include "api/picture/canvas.h"

typedef struct {
    double size;  /* the height of a capital, in pixels */
    double align; /* the share of the text that lies before its place: 0.5 centres it */
    bool upwards;
} wm_font_style;

double wm_font_width(const char *text, double size);

/* `at` is half a capital above the base line. Characters beyond ASCII's usual ones show as question marks. */
void wm_font_stroke(wm_canvas *canvas, wm_canvas_point at, const char *text, wm_font_style style);
