/* The sizes of pixels and voxels that TIFF files record, and what conduction makes of them. */
#include "tests/support/images.h"

#include <string.h>
#include <tiff.h>

#define IMAGEJ "ImageJ=1.54f\nimages=2\nslices=2\n"
#define OME(sizes) "<OME><Image><Pixels SizeZ=\"2\" " sizes "/></Image></OME>"

typedef struct {
    size_t pages;
    const char *description;
    uint32_t across, down, unit; /* the resolution tags; there are none if `across` is 0 */
    const char *note;            /* NULL if nothing is to be reported */
    bool is_unequal;
} sized_file;

static const sized_file files[] = {
    {2, NULL},
    {2, IMAGEJ, 1, 1, RESUNIT_NONE},
    {2, IMAGEJ "spacing=nan\n", 1, 1, RESUNIT_NONE},
    {1, NULL, 100, 100, RESUNIT_INCH, "pixel: 0.000254,0.000254 (y and x, in metres)"},
    {1, NULL, 100, 50, RESUNIT_CENTIMETER, "pixel: 0.0002,0.0001 (y and x, in metres)", true},
    {2, NULL, 1, 2, RESUNIT_NONE, "voxel: ?,0.5,1 (z, y and x)", true},
    {2, IMAGEJ "unit=inch\n", 72, 72, RESUNIT_INCH, "?,0.000352778,0.000352778"},
    {2, IMAGEJ "unit=micron\nspacing=0.33333\n", 3, 3, RESUNIT_NONE, "3.3333e-07,3.33333e-07,3.33333e-07"},
    {2, IMAGEJ "unit=\\u00B5m\nspacing=2.0\n", 2, 2, RESUNIT_NONE, "2e-06,5e-07,5e-07 (z, y and x, in metres)", true},
    {2, IMAGEJ "unit=mm\n", 4, 4, RESUNIT_NONE, "0.001,0.00025,0.00025", true},
    {2, IMAGEJ "unit=um\nzunit=nm\nspacing=500\n", 2, 2, RESUNIT_NONE, "5e-07,5e-07,5e-07"},
    {2, IMAGEJ "spacing=3\n", .note = "voxel: 3,1,1 (z, y and x)", .is_unequal = true},
    {1, "ImageJ=1.54f\nunit=nm\nspacing=50\n", 1, 1, RESUNIT_NONE, "pixel: 1e-09,1e-09"},
    {2, OME("PhysicalSizeX=\"0.5\" PhysicalSizeY=\"0.5\" PhysicalSizeZ=\"1.5\""), .note = "1.5e-06,5e-07,5e-07",
     .is_unequal = true},
    {2, OME("PhysicalSizeX=\"2\" PhysicalSizeY=\"2\" PhysicalSizeZ=\"2000\" PhysicalSizeZUnit=\"nm\""),
     .note = "2e-06,2e-06,2e-06"},
};

static wm_span tiff_for(const sized_file *file)
{
    const tiff_sketch plain = {2, 2, {"\1\1\1\1", 4}};
    tiff_sketch pages[] = {plain, plain};
    pages[0].description = file->description;
    if (file->across) {
        pages[0].tags[0] = (tiff_tag){TIFFTAG_XRESOLUTION, file->across};
        pages[0].tags[1] = (tiff_tag){TIFFTAG_YRESOLUTION, file->down};
        pages[0].tags[2] = (tiff_tag){TIFFTAG_RESOLUTIONUNIT, file->unit};
    }
    return tiff_of(pages, file->pages);
}

static wm_status accept_for_conduction(wm_reading image, wm_value spacing, wm_error *err)
{
    wm_readings readings = {0};
    image.name = "conductivity";
    cr_assert_eq(wm_readings_add(&readings, image, test_arena(), err), WM_OK);
    cr_assert_eq(wm_readings_add(&readings, (wm_reading){"effective", wm_text("x")}, test_arena(), err), WM_OK);
    if (spacing.kind != WM_ABSENT)
        cr_assert_eq(wm_readings_add(&readings, (wm_reading){"spacing", spacing}, test_arena(), err), WM_OK);
    return wm_problem_accept(wm_problem_find("conduction"), &readings, &(wm_record){0}, &(wm_cost){0},
                             (wm_interrupt){0}, test_arena(), err);
}

Test(pixel_sizes, a_recorded_size_is_reported_and_conduction_needs_a_spacing_if_its_sides_differ)
{
    for (size_t i = 0; i < WM_COUNT(files); i++) {
        const wm_reading image = read_image(as_numbers, tiff_for(&files[i]));
        const char *note = image.understood && image.understood->note_count ? image.understood->set_aside[0] : "";
        cr_expect(files[i].note ? strstr(note, files[i].note) != NULL : !*note, "case %zu: %s", i, note);
        wm_error err = {0};
        cr_expect_eq(accept_for_conduction(image, wm_real(1), &err), WM_OK, "case %zu: %s", i, err.detail);
        const wm_status status = accept_for_conduction(image, (wm_value){0}, &err);
        cr_expect_eq(status, files[i].is_unequal ? WM_INVALID_INPUT : WM_OK, "case %zu: %s", i, err.detail);
        if (files[i].is_unequal)
            cr_expect(strcmp(err.field, "spacing") == 0 && strstr(err.detail, strstr(note, ": ") + 2), "%s",
                      err.detail);
    }
}
