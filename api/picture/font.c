#include "api/picture/font.h"

#include "compute/core/common.h"
#include "compute/core/number.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

/* Glyphs stand on y = 0, with small letters 10 high and capitals 14. "M x y" moves and "L x y" draws a line.
 * "A x y rx ry from to" draws on to an arc round (x, y) between two angles in degrees, and "O" begins a stroke with
 * one. */
typedef struct {
    double width;
    const char *path;
} glyph;

static const glyph glyphs[] = {
    [' '] = {3, ""},
    ['!'] = {0.5, "M0.25 14 L0.25 4 O0.25 0.3 0.3 0.3 0 360"},
    ['"'] = {4, "M0.5 14 L0.5 10 M3.5 14 L3.5 10"},
    ['#'] = {10, "M2 0 L4 14 M6 0 L8 14 M0.5 9.5 L10 9.5 M0 4.5 L9.5 4.5"},
    ['%'] = {11, "O2.5 11 2.5 3 0 360 O8.5 3 2.5 3 0 360 M1 0 L10 14"},
    ['&'] = {11, "M11 0 A4.5 11.4 2.5 2.6 215 -40 A4 3.7 4 3.7 130 310 L10.5 7"},
    ['\''] = {1, "M0.5 14 L0.5 10"},
    ['('] = {3, "O7 6 7 11 125 235"},
    [')'] = {3, "O-4 6 7 11 -55 55"},
    ['*'] = {6, "M3 14 L3 7 M0 12.5 L6 8.5 M0 8.5 L6 12.5"},
    ['+'] = {8, "M0 6 L8 6 M4 2 L4 10"},
    [','] = {1, "M1 1 L0 -3"},
    ['-'] = {6, "M0 6 L6 6"},
    ['.'] = {1, "O0.5 0.5 0.4 0.4 0 360"},
    ['/'] = {6, "M0 -2 L6 14"},
    ['0'] = {8, "O4 7 4 7 0 360"},
    ['1'] = {8, "M1 11.5 L5 14 L5 0"},
    ['2'] = {8, "O4 10.3 3.7 3.7 160 -35 L0 0 L8 0"},
    ['3'] = {8, "O3.8 10.7 3.6 3.3 155 -90 A3.8 3.7 4.2 3.7 90 -155"},
    ['4'] = {8, "M6.3 0 L6.3 14 L0 4 L8.5 4"},
    ['5'] = {8, "M7.3 14 L1.3 14 L0.8 7.6 A3.7 4.4 4.3 4.4 130 -145"},
    ['6'] = {8, "O4 4.3 4 4.3 0 360 M0 4.3 A5.5 6 5.5 8 180 75"},
    ['7'] = {8, "M0 14 L8 14 L2.5 0"},
    ['8'] = {8, "O4 10.8 3.4 3.2 0 360 O4 3.8 4 3.8 0 360"},
    ['9'] = {8, "O4 9.7 4 4.3 0 360 M8 9.7 A2.5 8 5.5 8 0 -105"},
    [':'] = {1, "O0.5 0.5 0.4 0.4 0 360 O0.5 9 0.4 0.4 0 360"},
    [';'] = {1, "M1 1 L0 -3 O0.5 9 0.4 0.4 0 360"},
    ['<'] = {8, "M8 10 L0 6 L8 2"},
    ['='] = {8, "M0 8 L8 8 M0 4 L8 4"},
    ['>'] = {8, "M0 10 L8 6 L0 2"},
    ['?'] = {7, "O3.5 10.7 3.4 3.3 160 -60 L3.5 6 L3.5 4.5 O3.5 0.5 0.4 0.4 0 360"},
    ['@'] = {13, "O6.3 6 2.6 3 0 360 M9 9 A11 5 2 2 180 360 A6.5 6 6.5 7 0 300"},
    ['A'] = {11, "M0 0 L5.5 14 L11 0 M1.8 4.5 L9.2 4.5"},
    ['B'] = {9, "M0 0 L0 14 A5 10.7 3.3 3.3 90 -90 L0 7.4 A5.3 3.7 3.7 3.7 90 -90 L0 0"},
    ['C'] = {10, "O6 7 6 7 45 315"},
    ['D'] = {10, "M0 0 L0 14 A3.5 7 6.5 7 90 -90 L0 0"},
    ['E'] = {8, "M8 14 L0 14 L0 0 L8 0 M0 7.3 L7 7.3"},
    ['F'] = {8, "M8 14 L0 14 L0 0 M0 7.3 L7 7.3"},
    ['G'] = {11, "O6 7 6 7 45 330 L11.2 6.5 L6.5 6.5"},
    ['H'] = {10, "M0 0 L0 14 M10 0 L10 14 M0 7.3 L10 7.3"},
    ['I'] = {0, "M0 0 L0 14"},
    ['J'] = {6, "M6 14 A3 3.5 3 3.5 0 -170"},
    ['K'] = {9, "M0 0 L0 14 M9 14 L0 5 M3 8 L9 0"},
    ['L'] = {8, "M0 14 L0 0 L8 0"},
    ['M'] = {12, "M0 0 L0 14 L6 2 L12 14 L12 0"},
    ['N'] = {10, "M0 0 L0 14 L10 0 L10 14"},
    ['O'] = {12, "O6 7 6 7 0 360"},
    ['P'] = {9, "M0 0 L0 14 A5 10 4 4 90 -90 L0 6"},
    ['Q'] = {12, "O6 7 6 7 0 360 M7.5 3 L12 -1.5"},
    ['R'] = {9, "M0 0 L0 14 A5 10.2 3.8 3.8 90 -90 L0 6.4 M5 6.4 L9 0"},
    ['S'] = {9, "O4.5 10.6 4 3.4 25 270 A4.5 3.6 4.5 3.6 90 -160"},
    ['T'] = {10, "M0 14 L10 14 M5 14 L5 0"},
    ['U'] = {10, "M0 14 A5 5 5 5 180 360 L10 14"},
    ['V'] = {11, "M0 14 L5.5 0 L11 14"},
    ['W'] = {15, "M0 14 L3.7 0 L7.5 13 L11.3 0 L15 14"},
    ['X'] = {10, "M0 0 L10 14 M0 14 L10 0"},
    ['Y'] = {10, "M0 14 L5 6.5 L10 14 M5 6.5 L5 0"},
    ['Z'] = {9, "M0 14 L9 14 L0 0 L9 0"},
    ['['] = {3, "M3 15 L0 15 L0 -3 L3 -3"},
    [']'] = {3, "M0 15 L3 15 L3 -3 L0 -3"},
    ['^'] = {8, "M0 9 L4 14 L8 9"},
    ['_'] = {8, "M0 -3 L8 -3"},
    ['a'] = {7.5, "O4 7 3.5 3 150 0 L7.5 0 M7.5 5.7 A3.3 2.85 3.3 2.85 90 320 L7.5 2.5"},
    ['b'] = {8, "M0 14.5 L0 0 O4 5 4 5 0 360"},
    ['c'] = {7, "O4.2 5 4.2 5 45 315"},
    ['d'] = {8, "M8 14.5 L8 0 O4 5 4 5 0 360"},
    ['e'] = {8, "M0 5.3 L8 5.3 A4 5 4 5 4 320"},
    ['f'] = {5, "M2 0 A5 11.5 3 3 180 80 M0 10 L5 10"},
    ['g'] = {8, "O4 5.2 4 4.8 0 360 M8 10 A4 -0.5 4 3.7 0 -145"},
    ['h'] = {7.5, "M0 14.5 L0 0 O3.75 6.3 3.75 3.7 170 0 L7.5 0"},
    ['i'] = {0.5, "M0.25 0 L0.25 10 O0.25 13.7 0.3 0.3 0 360"},
    ['j'] = {2, "M2 10 A-0.5 -1.5 2.5 2.7 0 -90 O2 13.7 0.3 0.3 0 360"},
    ['k'] = {7, "M0 14.5 L0 0 M6.5 10 L0 4 M2.3 6 L7 0"},
    ['l'] = {0.5, "M0.25 0 L0.25 14.5"},
    ['m'] = {13, "M0 10 L0 0 O3.25 6.5 3.25 3.5 170 0 L6.5 0 O9.75 6.5 3.25 3.5 170 0 L13 0"},
    ['n'] = {7.5, "M0 10 L0 0 O3.75 6.3 3.75 3.7 170 0 L7.5 0"},
    ['o'] = {8.4, "O4.2 5 4.2 5 0 360"},
    ['p'] = {8, "M0 10 L0 -4.2 O4 5 4 5 0 360"},
    ['q'] = {8, "M8 10 L8 -4.2 O4 5 4 5 0 360"},
    ['r'] = {4.5, "M0 10 L0 0 O4 5.5 4 4.5 180 80"},
    ['s'] = {7, "O3.5 7.55 3.2 2.45 25 270 A3.5 2.55 3.5 2.55 90 -160"},
    ['t'] = {5, "M1.8 13 A4.3 2.5 2.5 2.5 180 290 M0 10 L5 10"},
    ['u'] = {7.5, "M0 10 A3.75 3.7 3.75 3.7 180 350 M7.5 10 L7.5 0"},
    ['v'] = {8, "M0 10 L4 0 L8 10"},
    ['w'] = {12, "M0 10 L3 0 L6 9.5 L9 0 L12 10"},
    ['x'] = {7.5, "M0 0 L7.5 10 M0 10 L7.5 0"},
    ['y'] = {8, "M0 10 L4.2 0 M8 10 L3 -3.3 L2 -4.1 L0.7 -4.2"},
    ['z'] = {7, "M0 10 L7 10 L0 0 L7 0"},
};

enum { LONGEST_END = 16 }; /* in bytes, of a name that has lost its middle */

static const double CAPITAL = 14, GAP = 3.4, WEIGHT = 1.6, ARC_STEP_DEGREES = 15;

typedef struct {
    wm_canvas *canvas;
    wm_canvas_point origin, at; /* of the glyph, and of the pen, on the canvas */
    double scale;
    bool upwards;
} pen;

static const glyph micro = {7.5, "M0 -4.2 L0 10 A3.75 3.7 3.75 3.7 180 350 M7.5 10 L7.5 0"},
                   degree = {5, "O2.5 11.5 2.5 2.5 0 360"};

/* For each character from U+00C0 to U+017F, the letter that it is with its accent left off. */
static const char unaccented[] = "AAAAAAACEEEEIIIIDNOOOOOxOUUUUY?saaaaaaaceeeeiiiidnooooo?ouuuuy?y"
                                 "AaAaAaCcCcCcCcDdDdEeEeEeEeEeGgGgGgGgHhHhIiIiIiIiIi??JjKkkLlLlLlL"
                                 "lLlNnNnNnnNnOoOoOoOoRrRrRrSsSsSsSsTtTtTtUuUuUuUuUuUuWwYyYZzZzZzs";
enum { FIRST_ACCENTED = 0xC0, FIRST_WITH_COMMA = 0x218 };
_Static_assert(sizeof unaccented - 1 == 0x180 - FIRST_ACCENTED, "a letter for each character");

/* The glyph of the text's first character, which it moves past. */
static const glyph *take_glyph(const char **text)
{
    const wm_span rest = {*text, strnlen(*text, 4)};
    const unsigned char index = (unsigned char)**text;
    const size_t length = wm_utf8_length(rest);
    *text += WM_MAX(length, 1);
    if (wm_span_starts(rest, "\u00B5") || wm_span_starts(rest, "\u03BC"))
        return &micro;
    if (wm_span_starts(rest, "\u00B0"))
        return &degree;
    const size_t code = length == 2 ? (index & 0x1FU) << 6 | ((unsigned char)rest.data[1] & 0x3FU) : 0;
    if (code >= FIRST_ACCENTED && code - FIRST_ACCENTED < sizeof unaccented - 1)
        return &glyphs[(int)unaccented[code - FIRST_ACCENTED]];
    if (code >= FIRST_WITH_COMMA && code < FIRST_WITH_COMMA + 4) /* Romanian's */
        return &glyphs[(int)"SsTt"[code - FIRST_WITH_COMMA]];
    return &glyphs[index < WM_COUNT(glyphs) && glyphs[index].path ? index : '?'];
}

static wm_canvas_point on_canvas(const pen *p, double x, double y)
{
    return p->upwards ? (wm_canvas_point){p->origin.x - y * p->scale, p->origin.y - x * p->scale}
                      : (wm_canvas_point){p->origin.x + x * p->scale, p->origin.y - y * p->scale};
}

static void go(pen *p, double x, double y, bool drawing)
{
    const wm_canvas_point to = on_canvas(p, x, y);
    if (drawing)
        wm_canvas_stroke(p->canvas, p->at, to, WEIGHT * p->scale);
    p->at = to;
}

static void stroke_glyph(pen *p, const char *path)
{
    for (const char *end = path + strlen(path); path < end;) {
        const char command = *path++;
        const bool is_arc = command == 'A' || command == 'O';
        double n[6] = {0};
        for (int i = 0; i < (is_arc ? 6 : 2); i++) {
            path = wm_number_read(path, end, &n[i]);
            path += path < end;
        }
        const int steps = (int)ceil(fabs(n[5] - n[4]) / ARC_STEP_DEGREES);
        for (int step = 0; step <= steps; step++) {
            const double angle = (n[4] + (n[5] - n[4]) * step / WM_MAX(steps, 1)) * M_PI / 180;
            go(p, n[0] + n[2] * cos(angle), n[1] + n[3] * sin(angle), step > 0 || command == 'L' || command == 'A');
        }
    }
}

double wm_font_width(const char *text, double size)
{
    double width = 0;
    while (*text) {
        const glyph *g = take_glyph(&text);
        width += g->width + (*text ? GAP : 0);
    }
    return width * size / CAPITAL;
}

bool wm_font_is_legible(const char *text)
{
    size_t shown = 0, missing = 0;
    while (*text) {
        const glyph *g = take_glyph(&text);
        missing += g == &glyphs['?'];
        shown += g != &glyphs['?'] && g != &glyphs[' '];
    }
    return shown > missing;
}

static bool is_inside_character(char byte)
{
    return ((unsigned char)byte & 0xC0) == 0x80;
}

wm_font_label wm_font_shorten(const char *name, double width, double size)
{
    const size_t length = strlen(name);
    wm_font_label label;
    wm_text_copy(label.text, sizeof label.text, name);
    if (length <= 2 * LONGEST_END + 3 && wm_font_width(name, size) <= width)
        return label;
    for (size_t end = WM_MIN(LONGEST_END, length / 2); end > 0; end--) {
        size_t head = end, tail = length - end;
        while (head > 0 && is_inside_character(name[head]))
            head--;
        while (is_inside_character(name[tail]))
            tail++;
        snprintf(label.text, sizeof label.text, "%.*s...%.*s", (int)head, name, LONGEST_END, name + tail);
        if (wm_font_width(label.text, size) <= width)
            break;
    }
    return label;
}

void wm_font_stroke(wm_canvas *canvas, wm_canvas_point at, const char *text, wm_font_style style)
{
    pen p = {canvas, at, at, style.size / CAPITAL, style.upwards};
    p.origin = on_canvas(&p, -style.align * wm_font_width(text, CAPITAL), -CAPITAL / 2);
    while (*text) {
        const glyph *g = take_glyph(&text);
        stroke_glyph(&p, g->path);
        p.origin = on_canvas(&p, g->width + GAP, 0);
    }
}
