/* Lettering for labels. It is drawn in strokes, so that the server needs no font file. */
#pragma once

#include "api/picture/canvas.h"

typedef struct {
    double size;  /* the height of a capital, in pixels */
    double align; /* the share of the text that lies before its place: 0.5 centres it */
    bool upwards;
} wm_font_style;

double wm_font_width(const char *text, double size);

/* Whether most of the text's characters show as themselves, and not as question marks. An empty text is not. */
bool wm_font_is_legible(const char *text);

/* A user's name for something, with room to add a few words. */
typedef struct {
    char text[56];
} wm_font_label;

/* A name of over 35 bytes, or wider than `width`, loses its middle, since names that begin alike mostly differ at the
 * end. */
wm_font_label wm_font_shorten(const char *name, double width, double size);

/* `at` is half a capital above the base line. The text is UTF-8. Latin letters lose their accents. Characters other
 * than those, ASCII's usual ones, micro and degree show as question marks. */
void wm_font_stroke(wm_canvas *canvas, wm_canvas_point at, const char *text, wm_font_style style);
