#include "api/images/tiff_pixel_size.h"

#include "compute/core/common.h"
#include "compute/core/number.h"
#include "compute/core/words.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

enum { Z, Y, X, AXES };

/* Files hold sizes as rounded decimals and as ratios, so those within this share of each other count as equal. */
static const double EQUAL_WITHIN = 1e-3;
static const double INCH = 0.0254, CENTIMETRE = 0.01, MICROMETRE = 1e-6;

typedef struct {
    double number; /* NaN if there is none */
    double unit;   /* in metres; NaN if it is not known */
} length;

/* What follows `key`, up to the end of the line or a quotation mark; `data` is NULL if the key is not there. */
static wm_span value_of(const char *text, const char *key)
{
    const char *found = strstr(text, key);
    return found ? (wm_span){found + strlen(key), strcspn(found + strlen(key), "\"\r\n")} : (wm_span){0};
}

static double positive_or_nan(double number)
{
    return number > 0 && isfinite(number) ? number : NAN;
}

static double number_of(const char *text, const char *key, double otherwise)
{
    const wm_span value = value_of(text, key);
    double number;
    return value.data && wm_word_number(value, &number) ? positive_or_nan(fabs(number)) : otherwise;
}

static double unit_of(const char *text, const char *key, double otherwise)
{
    /* The micro sign comes in UTF-8, in Latin-1, as Greek mu, as ImageJ's escape and as XML's. */
    const struct {
        double metres;
        const char *const *spellings;
    } units[] = {
        {MICROMETRE,
         WM_CHOICES("micron", "microns", "um", "\u00B5m", "\xB5m", "\u03BCm", "\\u00B5m", "&#181;m", "&#xB5;m")},
        {1e-9, WM_CHOICES("nm")},
        {1e-3, WM_CHOICES("mm")},
        {CENTIMETRE, WM_CHOICES("cm")},
        {1, WM_CHOICES("m", "meter")},
        {INCH, WM_CHOICES("inch", "in")},
    };
    const wm_span value = value_of(text, key);
    for (size_t i = 0; value.data && i < WM_COUNT(units); i++)
        if (wm_word_is_among(value, units[i].spellings))
            return units[i].metres;
    return value.data ? NAN : otherwise;
}

/* A resolution counts pixels in a unit of length. */
static void read_tags(const wm_tiff_file *file, length *lengths)
{
    float across = 0, down = 0;
    uint16_t code = RESUNIT_INCH; /* TIFF's default */
    TIFFGetField(file->tiff, TIFFTAG_XRESOLUTION, &across);
    TIFFGetField(file->tiff, TIFFTAG_YRESOLUTION, &down);
    TIFFGetField(file->tiff, TIFFTAG_RESOLUTIONUNIT, &code);
    const double unit = code == RESUNIT_INCH ? INCH : code == RESUNIT_CENTIMETER ? CENTIMETRE : NAN;
    lengths[Z] = (length){NAN, NAN};
    lengths[Y] = (length){1 / positive_or_nan(down), unit};
    lengths[X] = (length){1 / positive_or_nan(across), unit};
}

/* ImageJ leaves out a depth of 1, so in a file that names its unit, no `spacing` means that. Inches are the exception:
 * they come from a drawing's dots per inch, which say nothing of depth. */
static void read_imagej(const char *text, length *lengths)
{
    const bool has_unit = value_of(text, "\nunit=").data, has_width = !isnan(lengths[X].number);
    const double unit = unit_of(text, "\nunit=", has_width ? lengths[X].unit : NAN);
    lengths[Z] =
        (length){number_of(text, "\nspacing=", has_unit && unit != INCH ? 1 : NAN), unit_of(text, "\nzunit=", unit)};
    lengths[Y] = (length){has_width ? lengths[Y].number : 1, unit_of(text, "\nyunit=", unit)};
    lengths[X] = (length){has_width ? lengths[X].number : 1, unit};
}

static void read_ome(const char *text, length *lengths)
{
    for (int axis = Z; axis < AXES; axis++) {
        char key[32], unit_key[32];
        snprintf(key, sizeof key, "PhysicalSize%c=\"", "ZYX"[axis]);
        snprintf(unit_key, sizeof unit_key, "PhysicalSize%cUnit=\"", "ZYX"[axis]);
        lengths[axis] = (length){number_of(text, key, NAN), unit_of(text, unit_key, MICROMETRE)};
    }
}

wm_pixel_size wm_tiff_read_pixel_size(const wm_tiff_file *file, bool is_imagej)
{
    const char *text = "";
    TIFFGetField(file->tiff, TIFFTAG_IMAGEDESCRIPTION, &text);
    length lengths[AXES];
    read_tags(file, lengths);
    if (is_imagej)
        read_imagej(text, lengths);
    else if (strstr(text, "<OME") && strstr(text, "PhysicalSizeX=\""))
        read_ome(text, lengths);
    wm_pixel_size size = {.is_in_metres = true};
    for (int axis = Z; axis < AXES; axis++)
        size.is_in_metres &= isnan(lengths[axis].number) || !isnan(lengths[axis].unit);
    for (int axis = Z; axis < AXES; axis++)
        size.lengths[axis] = lengths[axis].number * (size.is_in_metres ? lengths[axis].unit : 1);
    return size;
}

wm_status wm_pixel_size_report(const wm_image_reader *reader, wm_pixel_size size, wm_error *err)
{
    const bool is_stack = reader->reading->value.array.rank == 3;
    double least = INFINITY, most = 0;
    char list[AXES * WM_NUMBER_BYTES] = "";
    for (int axis = is_stack ? Z : Y; axis < AXES; axis++) {
        const size_t used = strlen(list);
        least = fmin(least, size.lengths[axis]);
        most = fmax(most, size.lengths[axis]);
        if (isnan(size.lengths[axis]))
            snprintf(list + used, sizeof list - used, "%s?", used ? "," : "");
        else
            snprintf(list + used, sizeof list - used, "%s%.6g", used ? "," : "", size.lengths[axis]);
    }
    if (most == 0 || (least == 1 && most == 1 && !size.is_in_metres)) /* as programs write for no size at all */
        return WM_OK;
    char text[sizeof list + 64];
    snprintf(text, sizeof text, "%s (%sy and x%s)", list, is_stack ? "z, " : "",
             size.is_in_metres ? ", in metres" : "");
    WM_TRY(wm_image_set_aside(reader, err, "the size of a %s: %s", is_stack ? "voxel" : "pixel", text));
    if (most <= least * (1 + EQUAL_WITHIN))
        return WM_OK;
    const char *kept = wm_arena_text(reader->arena, wm_span_of(text), err);
    return kept ? wm_readings_add(&reader->reading->extras, (wm_reading){"unequal_spacing", wm_text(kept)},
                                  reader->arena, err)
                : WM_UNAVAILABLE;
}
