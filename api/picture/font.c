/* Pango's objects are not safe to share, and each font map loads its own fonts. So the process has one layout, which
 * threads take turns at. It is made for the first picture, and a server that draws none never looks for fonts. */
#include "api/picture/font.h"

#include "compute/core/common.h"

#include <fontconfig/fontconfig.h>
#include <math.h>
#include <pango/pangocairo.h>
#include <pthread.h>
#include <stdio.h>

/* Fontconfig finds another font for each character that this one lacks. */
static const char FAMILY[] = "DejaVu Sans,sans-serif";
static const double CAPITAL_HEIGHT = 0.73; /* as a share of its size */

enum { MOST_CHARACTERS = 48 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static PangoLayout *shared_layout;

wm_status wm_font_check(wm_error *err)
{
    pthread_mutex_lock(&lock);
    const FcFontSet *fonts = FcConfigGetFonts(NULL, FcSetSystem);
    const bool has_font = fonts && fonts->nfont > 0;
    pthread_mutex_unlock(&lock);
    if (has_font)
        return WM_OK;
    return wm_fail(err, WM_INTERNAL, NULL,
                   "the server has no font to label a picture with; install one, such as the package "
                   "fonts-dejavu-core, and restart it");
}

/* Without hinting, text has the same shape upright and turned, whatever the system's settings for screens are. */
static PangoLayout *new_layout(void)
{
    PangoFontMap *fonts = pango_cairo_font_map_new();
    PangoContext *context = pango_font_map_create_context(fonts);
    cairo_font_options_t *options = cairo_font_options_create();
    cairo_font_options_set_antialias(options, CAIRO_ANTIALIAS_GRAY);
    cairo_font_options_set_hint_style(options, CAIRO_HINT_STYLE_NONE);
    pango_cairo_context_set_font_options(context, options);
    PangoLayout *layout = pango_layout_new(context);
    pango_layout_set_single_paragraph_mode(layout, TRUE);
    cairo_font_options_destroy(options);
    g_object_unref(context);
    g_object_unref(fonts);
    return layout;
}

/* Takes the lock, which the caller gives back. */
static PangoLayout *lock_layout(const char *text, wm_font_style style)
{
    pthread_mutex_lock(&lock);
    if (!shared_layout)
        shared_layout = new_layout();
    PangoFontDescription *font = pango_font_description_new();
    pango_font_description_set_family_static(font, FAMILY);
    pango_font_description_set_absolute_size(font, style.size * PANGO_SCALE);
    pango_font_description_set_weight(font, style.bold ? PANGO_WEIGHT_BOLD : PANGO_WEIGHT_NORMAL);
    pango_layout_set_font_description(shared_layout, font);
    pango_font_description_free(font);
    char *valid = g_utf8_make_valid(text, -1);
    pango_layout_set_text(shared_layout, g_strdelimit(valid, "\t\n\r", ' '), -1);
    g_free(valid);
    return shared_layout;
}

static int width_of(PangoLayout *layout)
{
    int width;
    pango_layout_get_pixel_size(layout, &width, NULL);
    return width;
}

double wm_font_width(const char *text, double size)
{
    const int width = width_of(lock_layout(text, (wm_font_style){size}));
    pthread_mutex_unlock(&lock);
    return width;
}

/* Keeps at most so many characters at each end, and never parts a letter from its accents. */
static wm_font_label without_middle(const char *name, const char *end, long kept)
{
    const char *head_end = g_utf8_offset_to_pointer(name, kept), *tail = g_utf8_offset_to_pointer(end, -kept);
    while (head_end > name && g_unichar_ismark(g_utf8_get_char(head_end)))
        head_end = g_utf8_prev_char(head_end);
    while (tail < end && g_unichar_ismark(g_utf8_get_char(tail)))
        tail = g_utf8_next_char(tail);
    wm_font_label label;
    snprintf(label.text, sizeof label.text, "%.*s…%s", (int)(head_end - name), name, tail);
    return label;
}

wm_font_label wm_font_shorten(const char *name, double width, double size)
{
    char *valid = g_utf8_make_valid(name, -1);
    const long length = g_utf8_strlen(valid, -1);
    wm_font_label label;
    wm_text_copy(label.text, sizeof label.text, valid);
    bool fits = length <= MOST_CHARACTERS && wm_font_width(valid, size) <= width;
    for (long kept = (WM_MIN(length, MOST_CHARACTERS) - 1) / 2; kept > 0 && !fits; kept--) {
        label = without_middle(valid, valid + strlen(valid), kept);
        fits = wm_font_width(label.text, size) <= width;
    }
    g_free(valid);
    return label;
}

/* The text starts at a whole pixel, which keeps it sharp. */
void wm_font_draw(wm_canvas *canvas, wm_canvas_point at, const char *text, wm_font_style style)
{
    PangoLayout *layout = lock_layout(text, style);
    const double width = width_of(layout), before = style.align * width, drop = CAPITAL_HEIGHT * style.size / 2;
    const wm_canvas_point start = {round(style.upwards ? at.x + drop : at.x - before),
                                   round(style.upwards ? at.y + before : at.y + drop)};
    const wm_canvas_point end = {start.x + (style.upwards ? 0 : width), start.y - (style.upwards ? width : 0)};
    const double reach = 1.5 * style.size;
    cairo_t *mask = wm_canvas_mask(canvas, start, end, reach);
    cairo_save(mask);
    cairo_translate(mask, start.x, start.y);
    cairo_rotate(mask, style.upwards ? -M_PI / 2 : 0);
    cairo_rectangle(mask, -reach, -reach, width + 2 * reach, 2 * reach); /* a pile of accents may go further */
    cairo_clip(mask);
    cairo_move_to(mask, 0, 0);
    pango_cairo_show_layout_line(mask, pango_layout_get_line_readonly(layout, 0));
    cairo_new_path(mask);
    cairo_restore(mask);
    pthread_mutex_unlock(&lock);
}
