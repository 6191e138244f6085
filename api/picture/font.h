/* Text in any script, set by Pango in the system's fonts. It is always plain text, and never markup. A size is that of
 * the font, in pixels. Any thread may call these. */
#pragma once

#include "api/picture/canvas.h"

typedef struct {
    double size;
    double align; /* the share of the text that lies before its place: 0.5 centres it */
    bool upwards, bold;
} wm_font_style;

/* Fails if no font is installed. A picture calls it before it measures or draws any text. */
wm_status wm_font_check(wm_error *err);

double wm_font_width(const char *text, double size);

/* A user's name for something, with room to add a few words. */
enum { WM_FONT_LABEL_BYTES = 224 };
typedef struct {
    char text[WM_FONT_LABEL_BYTES];
} wm_font_label;

/* A name of over 48 characters, or wider than `width`, loses its middle, since names that begin alike mostly differ at
 * the end. */
wm_font_label wm_font_shorten(const char *name, double width, double size);

/* Adds one line of UTF-8 to the canvas's mask. `at` is half a capital above the base line. */
void wm_font_draw(wm_canvas *canvas, wm_canvas_point at, const char *text, wm_font_style style);
