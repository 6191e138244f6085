/* What conduction accepts and refuses, and what its solver is then given. Nothing here is solved. */
#include "api/formats/npy.h"
#include "api/input.h"
#include "compute/problems/conduction/conditions.h"
#include "tests/support/solve.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

TestSuite(conduction_input, .timeout = 120);

#define QUERY(...) ((const char *const[]){__VA_ARGS__, NULL})

#define IMAGE "image", "[[0, 1, 1], [0, 0, 1]]"
#define ARRAY "conductivity", "[[1, 2, 3], [4, 5, 6]]"
#define SOLIDS "materials", "label,conductivity,capacity\n0,1,1\n1,2,1\n"
#define HELD "sides", "side,held\nleft,1\n"
#define IN_TIME "t_end", "1", "initial", "0"

static const wm_problem *conduction(void)
{
    return wm_problem_find("conduction");
}

static void append(void *buffer, const void *bytes, size_t size)
{
    wm_buffer_append(buffer, bytes, size);
}

/* `pairs` has names and texts in turn. `image`, if it is not NULL, is a reading that a file's reader made. */
static wm_status try_accept(const char *const *pairs, const wm_reading *image, wm_conduction_input *in, wm_error *err)
{
    wm_parameter items[12];
    size_t count = 0;
    wm_buffer form = {0};
    for (; *pairs; pairs += 2) {
        char head[100];
        snprintf(head, sizeof head, "--cut\r\nContent-Disposition: form-data; name=\"%s\"\r\n\r\n", pairs[0]);
        if (!strchr(pairs[1], '\n')) {
            items[count++] = (wm_parameter){pairs[0], wm_span_of(pairs[1])};
            continue;
        }
        wm_buffer_text(&form, head);
        wm_buffer_text(&form, pairs[1]);
        wm_buffer_text(&form, "\r\n");
    }
    wm_buffer_text(&form, "--cut--\r\n");
    const size_t size = form.size;
    const wm_input_body body = {
        {wm_arena_adopt(test_arena(), &form, err), size}, "multipart/form-data; boundary=cut", .most_bytes = 1 << 20};
    wm_input_request request;
    wm_record record;
    WM_TRY(wm_input_read(&request, conduction(), (wm_query){items, count}, body, test_arena(), err));
    if (image)
        WM_TRY(wm_readings_add(&request.readings, *image, test_arena(), err));
    WM_TRY(wm_input_accept(&request, &record, &(wm_cost){0}, err));

    /* As a worker does, from the stored input. */
    wm_buffer stored = {0};
    wm_record_write(&record, append, &stored);
    const size_t stored_size = stored.size;
    const wm_span bytes = {wm_arena_adopt(test_arena(), &stored, err), stored_size};
    cr_assert_eq(wm_record_read(&record, bytes, test_arena(), err), WM_OK);
    cr_assert_eq(wm_fields_from_record(conduction()->inputs, &record, in, test_arena(), err), WM_OK);
    cr_assert_eq(
        wm_prepare_input(conduction()->prepare, conduction()->inputs, in, (wm_interrupt){0}, test_arena(), err), WM_OK);
    cr_assert_eq(conduction()->check(in, &(wm_cost){0}, test_arena(), err), WM_OK, "%s", err->detail);
    return WM_OK;
}

static wm_conduction_input accept_with(const char *const *pairs, const wm_reading *image)
{
    wm_error err;
    wm_conduction_input in;
    cr_assert_eq(try_accept(pairs, image, &in, &err), WM_OK, "%s", err.detail);
    return in;
}

static const wm_conditions *conditions_of(const char *const *pairs)
{
    return accept_with(pairs, NULL).conditions.product;
}

static void expect_refusal(const char *const *pairs, const wm_reading *image, const char *words)
{
    wm_error err;
    wm_conduction_input in;
    cr_assert_eq(try_accept(pairs, image, &in, &err), WM_INVALID_INPUT, "no refusal with: %s", words);
    cr_expect(strstr(err.detail, words), "\"%s\" lacks \"%s\"", err.detail, words);
}

Test(conduction_input, reads_every_kind_of_material_and_side)
{
    const wm_conditions *c = conditions_of(QUERY(
        "image", "[[13114890, 255], [7, -3]]", IN_TIME, "materials",
        "# measured at 20 C\n"
        "colour,name,k,kx,ky,source,capacity,temperature,h,ambient temperature\n"
        "#C81E0A,copper,400,,,900*time,3.4e6,,,\n"
        "#0000ff,board,,20,0.4,,2,,,\n"
        "7,,,,,,,273.15+20,,\n"
        "-3,air,,,,,,,15,0.1234567890123456\n"
        "9,spare,1,,,,,,,\n",
        "sides", "side,held,flux,periodic\nLeft,,,true\nright,,,\ntop,,\"max(0, 50 - time)\",\nbottom,30,,false\n"));
    const wm_medium *m = c->materials, *sides = c->sides;
    cr_assert(c->material_count == 5 && c->formula_count == 2);
    cr_assert_arr_eq(c->by_label, ((uint16_t[]){3, 2, 4, 1, 0}), 5 * sizeof(uint16_t));
    cr_assert(m[0].kind == WM_SOLID && m[0].label == 0xC81E0A && m[0].conductivity[2] == 400 && m[0].capacity == 3.4e6);
    cr_assert_str_eq(m[0].label_text, "#c81e0a");
    cr_assert(m[1].conductivity[0] == 20 && m[1].conductivity[1] == 0.4 && isnan(m[1].conductivity[2]));
    cr_assert(m[2].kind == WM_HELD && m[2].amount == 273.15 + 20 && m[2].formula == WM_NO_FORMULA && !*m[2].name);
    cr_assert(m[3].kind == WM_FLUID && m[3].h == 15 && m[3].amount == 0.1234567890123456);
    cr_assert(sides[WM_PART_LEFT].kind == WM_PERIODIC && sides[WM_PART_RIGHT].kind == WM_PERIODIC);
    cr_assert(sides[WM_PART_TOP].kind == WM_FLUX && sides[WM_PART_FRONT].kind == WM_INSULATED);
    cr_assert(sides[WM_PART_BOTTOM].kind == WM_HELD && sides[WM_PART_BOTTOM].amount == 30);

    wm_error err;
    wm_schedule_reader *reader = NULL;
    double values[2];
    cr_assert_eq(wm_schedule_open(&reader, c->schedule, 10, test_arena(), &err), WM_OK);
    cr_assert_eq(wm_schedule_values(reader, 2, values, &err), WM_OK);
    cr_assert(values[m[0].formula] == 1800 && values[sides[WM_PART_TOP].formula] == 48);
}

Test(conduction_input, reads_the_same_table_however_it_was_saved)
{
    static const char *const forms[] = {
        "label,conductivity,held\n0,1.5,\n1,,20.25\n",
        "label;conductivity;held\r\n0;1,5;\r\n1;;20,25\r\n",
        "label\tk (W/m K)\tHeld\tnotes\n#000000\t1.5\t\tbrick\n#000001\t\t20.25\t\n",
        "\"\",\"label\",\"conductivity\",\"held\"\n\"1\",0,1.5,NA\n\"2\",1,NA,20.25\n",
        "label,conductivity,held\n0.0,1.5,nan\n# a pipe\n1.0,nan,81/4\n",
        "[{\"label\": 0, \"conductivity\": 1.5, \"held\": null}, {\"label\": \"0x000001\", \"held\": \"20.25\"}]",
        "{\"label\": [0, 1], \"conductivity\": [1.5, null], \"held\": [null, 20.25]}",
    };
    for (size_t i = 0; i < WM_COUNT(forms); i++) {
        const wm_conditions *c = conditions_of(QUERY(IMAGE, "materials", forms[i], "sides", "[]"));
        cr_assert_eq(c->material_count, 2, "%s", forms[i]);
        cr_expect(c->materials[0].conductivity[0] == 1.5 && c->materials[1].amount == 20.25, "%s", forms[i]);
    }
    cr_assert_eq(conditions_of(QUERY(ARRAY, "sides", "side;held\nleft;0,5\n"))->sides[WM_PART_LEFT].amount, 0.5);
}

Test(conduction_input, keeps_a_row_of_a_colour_that_has_no_number_in_it)
{
    const wm_conditions *c = conditions_of(
        QUERY(IMAGE, IN_TIME, "materials", "label,held,conductivity,capacity\n0,,1,1\n1,,1,1\n#ffffff,2*time,,\n"));
    cr_assert(c->material_count == 3 && c->materials[2].label == 0xFFFFFF && c->materials[2].formula == 0);
}

Test(conduction_input, fills_in_what_depends_on_the_time)
{
    const wm_conduction_input steady = accept_with(QUERY(ARRAY, HELD, "source", "2.5"), NULL);
    cr_assert(steady.tolerance.real == 1e-6 && steady.t_end.kind == WM_ABSENT);
    cr_assert(steady.source.kind == WM_REAL && steady.source.real == 2.5);
    const wm_conduction_input timed =
        accept_with(QUERY(ARRAY, "times", "[0, 2, 7]", "initial", "[[1, 2, 3], [4, 5, 6]]", "capacity", "[3]"), NULL);
    cr_assert(timed.tolerance.real == 1e-4 && timed.t_end.real == 7 && timed.samples.integer == 3);
    cr_assert(timed.initial.kind == WM_ARRAY && timed.capacity.kind == WM_REAL && timed.capacity.real == 3);
}

Test(conduction_input, lets_effective_go_with_periodic_sides_and_unused_rows)
{
    const wm_conduction_input in =
        accept_with(QUERY(IMAGE, "materials", "label,conductivity,held\n0,0,\n1,2,\n2,,5\n", "effective", "all",
                          "sides", "side,periodic\nleft,true\ntop,yes\n"),
                    NULL);
    cr_assert_eq(in.effective.choice, WM_ALONG_ALL);
}

#define REFUSES(words, ...) expect_refusal(QUERY(__VA_ARGS__), NULL, words)

Test(conduction_input, refuses_fields_that_do_not_go_together)
{
    REFUSES("image: is required", HELD);
    REFUSES("materials: is required", IMAGE, HELD);
    REFUSES("conductivity: takes the place", IMAGE, SOLIDS, ARRAY, HELD);
    REFUSES("materials: goes with image", ARRAY, SOLIDS, HELD);
    REFUSES("source: goes with conductivity", IMAGE, SOLIDS, HELD, "source", "1");
    REFUSES("capacity: goes with conductivity", IMAGE, SOLIDS, IN_TIME, "capacity", "1");
    REFUSES("is empty", "conductivity", "[[], []]", HELD);
    REFUSES("row 1, column 2 is -1", "conductivity", "[[1, -1]]", HELD);
    REFUSES("row 1, column 2 is 0.25; labels must be whole", "image", "[[1, 0.25]]", SOLIDS, HELD);
    REFUSES("is 1 by 2, but the part is 2 by 3", ARRAY, HELD, "source", "[[1, 2]]");
    REFUSES("must be one number or a 2-D or 3-D array", ARRAY, HELD, "source", "[1, 2]");
    REFUSES("spacing: has 3 values", ARRAY, HELD, "spacing", "[1, 2, 3]");
    REFUSES("nothing is held", ARRAY, "sides", "side,flux\nleft,1\n");
    REFUSES("nothing is held", IMAGE, "materials", "label,k,held\n0,1,\n1,1,\n2,,5\n");
    REFUSES("initial: is for a job in time", ARRAY, HELD, "initial", "0");
    REFUSES("samples: is for a job in time", ARRAY, HELD, "samples", "5");
    REFUSES("initial: is required", IMAGE, SOLIDS, "t_end", "1");
    REFUSES("capacity: is required", ARRAY, IN_TIME);
    REFUSES("capacity: row 2, column 1 is 0", ARRAY, IN_TIME, "capacity", "[[1, 1, 1], [0, 1, 1]]");
    REFUSES("times: value 1 is -1", IMAGE, SOLIDS, "initial", "0", "times", "[-1, 2]");
    REFUSES("effective: is z", ARRAY, "effective", "z");
    REFUSES("effective: is found from the steady", IMAGE, SOLIDS, IN_TIME, "effective", "x");
    REFUSES("source: cannot go with effective", ARRAY, "effective", "x", "source", "1");
    REFUSES("left must be insulated or periodic", ARRAY, "effective", "y", HELD);
    REFUSES("label 1 is held", IMAGE, "effective", "x", "materials", "label,k,held\n0,1,\n1,,5\n");
    REFUSES("label 0 has a source", IMAGE, "effective", "x", "materials", "label,k,source\n0,1,2\n1,1,0\n");
}

Test(conduction_input, names_the_row_of_materials_that_it_refuses)
{
    static const char *const cases[][2] = {
        {"label,k\n0,1\n1,-2\n", "row 3, column 2 (k) is \"-2\""},
        {"label,k\n0,1\n1,inf\n", "label 1 has an infinite conductivity"},
        {"label,k\n0,1\n1.5,2\n", "the label \"1.5\""},
        {"label,k\n0,1\n#fff,2\n", "the label \"#fff\""},
        {"label,k\n0,1\n1,2\n#000001,3\n", "two rows for one label: label 1, and then label #000001"},
        {"label,name,k,held\n0,,1,\n1,pipe,2,3\n", "label 1 (pipe) has both conductivity and held"},
        {"label,k,source,held\n0,1,,\n1,,2,3\n", "label 1 has both source and held"},
        {"label,k,capacity,h,ambient\n0,1,,,\n1,,2,3,4\n", "label 1 has both capacity and h"},
        {"label,k,h\n0,1,\n1,,3\n", "label 1 has h but no ambient"},
        {"label,k,ambient\n0,1,\n1,,3\n", "label 1 has ambient but no h"},
        {"label,k,h,ambient\n0,1,,\n1,,-3,0\n", "h must be at least 0"},
        {"label,name,k\n0,brick,1\n1,air,\n", "label 1 (air) has no values"},
        {"label,k,source\n0,1,\n1,,5\n", "label 1 is a solid with no conductivity"},
        {"label,k,kx\n0,1,\n1,,5\n", "label 1 is a solid with no conductivity_y"},
        {"label,k,kz\n0,1,\n1,2,5\n", "label 1 has both conductivity and conductivity_z"},
        {"label,k,sorce\n0,1,2\n1,1,2\n", "unknown column \"sorce\"; if it is source"},
        {"label,k,heat capacity (J/kg K)\n0,1,900\n1,1,900\n", "multiply it by the density"},
        {"label,k,held\n0,1,\n1,,true\n", "row 3, column 3 (held) is \"true\""},
        {"label,k,source\n0,1,#N/A\n1,1,\n", "source of label 0 is \"#N/A\""},
        {"label,k,source\n0,1,1/0\n1,1,\n", "source of label 0 is \"1/0\", which is not a finite"},
        {"label,k,source\n0,1,time\n1,1,\n", "label 0 has a formula of time, but the job is steady"},
        {"label,k\n0,1\n", "no row for the label 1, which 3 cells of the image have, the first at row 1, column 2"},
        {"label,k\n0,1\n#010101,1\n", "write 1 in place of #010101"},
    };
    for (size_t i = 0; i < WM_COUNT(cases); i++)
        REFUSES(cases[i][1], IMAGE, HELD, "materials", cases[i][0]);
    REFUSES("label 1 needs a capacity", IMAGE, IN_TIME, "materials", "label,k,capacity\n0,1,1\n1,1,0\n");
    REFUSES("label 0 needs conductivity_z", "image", "[[[0]]]", HELD, "materials", "label,kx,ky\n0,1,1\n");
    REFUSES("label 70000, which 1 cell of the image has, at plane 2, row 1, column 2", "image",
            "[[[0, 1]], [[1, 70000]]]", HELD, SOLIDS);
}

Test(conduction_input, names_the_side_that_it_refuses)
{
    static const char *const cases[][2] = {
        {"side,held\nmiddle,1\n", "the side \"middle\""},
        {"side,held\nleft,1\nLEFT,2\n", "two rows for left"},
        {"side,held,flux\ntop,1,2\n", "top has both held and flux"},
        {"side,held,periodic\ntop,1,true\n", "top has both held and periodic"},
        {"side,h\ntop,1\n", "top has h but no ambient"},
        {"side,held,periodic\nleft,1,\nright,,true\n", "right is periodic, which joins it to left"},
        {"side,held,periodic\ntop,1,\nleft,,true\nright,,false\n", "left is periodic, which joins it to right"},
        {"side,held\nleft,1\nback,0\n", "a 2-D part has no front or back"},
        {"side,held,flx\nleft,1,\ntop,,3\n", "unknown column \"flx\""},
        {"side,held\nleft,(4.5)\n", "may be a formula or a negative number"},
        {"side,held\nleft,20-25\n", "may be a formula or a range"},
        {"side,held\nleft,2*time\n", "left has a formula of time"},
        {"side,held\nleft,sin(omega*time)\n", "omega is not known"},
    };
    for (size_t i = 0; i < WM_COUNT(cases); i++)
        REFUSES(cases[i][1], ARRAY, "sides", cases[i][0]);
}

/* The two cells of an NPY file of this type, as the solver gets them. */
static wm_status try_labels(const char *type, const void *cells, wm_array *image, const void **in_file, wm_error *err)
{
    enum { HEADER_BYTES = 128 };
    const size_t bytes = 2 * (size_t)(type[2] - '0');
    char *file = wm_arena_zeros(test_arena(), HEADER_BYTES + bytes, 1, err);
    memcpy(file, "\x93NUMPY\x01\x00\x76", 10);
    snprintf(file + 10, HEADER_BYTES - 10, "{'descr': '%s', 'fortran_order': False, 'shape': (1, 2), }", type);
    *in_file = memcpy(file + HEADER_BYTES, cells, bytes);
    const wm_field *field = wm_fields_find(conduction()->inputs, "image");
    wm_reading reading = {"image"};
    wm_value value;
    WM_TRY(wm_npy_read((wm_span){file, HEADER_BYTES + bytes}, field, NULL, test_arena(), &reading, err));
    WM_TRY(wm_field_check(field, &reading, &value, test_arena(), err));
    *image = value.array;
    return WM_OK;
}

Test(conduction_input, keeps_labels_in_few_bytes)
{
    const struct {
        const char *type;
        const void *cells;
        double first, second;
        wm_dtype dtype;
        bool is_copied;
    } cases[] = {
        {"|u1", (uint8_t[]){3, 255}, 3, 255, WM_UINT8, false},
        {"|b1", (uint8_t[]){0, 1}, 0, 1, WM_UINT8, false},
        {"|b1", (uint8_t[]){0, 255}, 0, 1, WM_UINT8, true},
        {"|i1", (int8_t[]){-1, 5}, -1, 5, WM_INT32, true},
        {"<u2", (uint16_t[]){0, 255}, 0, 255, WM_UINT8, true},
        {">u2", (uint8_t[]){1, 2, 0, 3}, 258, 3, WM_UINT32, true},
        {"<i4", (int32_t[]){INT32_MIN, 256}, INT32_MIN, 256, WM_INT32, false},
        {"<u4", (uint32_t[]){UINT32_MAX, 0}, UINT32_MAX, 0, WM_UINT32, false},
        {"<i8", (int64_t[]){1, 2}, 1, 2, WM_UINT8, true},
        {"<u8", (uint64_t[]){1, UINT32_MAX}, 1, UINT32_MAX, WM_UINT32, true},
        {"<f4", (float[]){-7, 70000}, -7, 70000, WM_INT32, true},
        {"<f8", (double[]){-0.0, 9}, 0, 9, WM_UINT8, true},
    };
    wm_error err;
    wm_array image;
    const void *in_file = NULL;
    for (size_t i = 0; i < WM_COUNT(cases); i++) {
        cr_assert_eq(try_labels(cases[i].type, cases[i].cells, &image, &in_file, &err), WM_OK, "%s", err.detail);
        cr_expect(image.dtype == cases[i].dtype && (image.data != in_file) == cases[i].is_copied, "case %zu", i);
        cr_expect(wm_array_get(&image, 0) == cases[i].first && wm_array_get(&image, 1) == cases[i].second, "case %zu",
                  i);
    }
    cr_assert_eq(try_labels("<i8", (int64_t[]){-1, UINT32_MAX}, &image, &in_file, &err), WM_INVALID_INPUT);
    cr_assert_eq(try_labels("<u8", (uint64_t[]){0, UINT64_MAX}, &image, &in_file, &err), WM_INVALID_INPUT);
    cr_assert_eq(try_labels("<f4", (float[]){0, 1e30F}, &image, &in_file, &err), WM_INVALID_INPUT);
    cr_assert_eq(try_labels("<f8", (double[]){0, NAN}, &image, &in_file, &err), WM_INVALID_INPUT);
}

/* A drawing with a letter for each pixel, and a slash after each row but the last. The digits are blends of red and
 * blue, from the reddest. */
static const wm_reading *drawing(const char *letters)
{
    static const char known[] = "RBPKW123";
    static const int32_t colours[] = {0xFF0000, 0x0000FF, 0x800080, 0, 0xFFFFFF, 0xC00040, 0x700090, 0x4000C0};
    wm_error err;
    const size_t columns = strcspn(letters, "/");
    wm_array array = {WM_INT32, 2, {(strlen(letters) + 1) / (columns + 1), columns}};
    cr_assert_eq(wm_array_alloc(&array, test_arena(), &err), WM_OK);
    for (int32_t *pixel = array.data; *letters; letters++)
        if (*letters != '/')
            *pixel++ = colours[strchr(known, *letters) - known];
    wm_reading *reading = wm_arena_alloc(test_arena(), 1, sizeof *reading, &err);
    *reading = (wm_reading){"image", wm_array_value(array), .has_colours = true};
    return reading;
}

#define PAINTS "materials", "label,k\n#ff0000,1\n#0000ff,2\n#800080,3\n"

Test(conduction_input, gives_a_smoothed_outline_to_the_nearest_of_its_neighbours)
{
    const struct {
        const char *smooth, *sharp;
        int64_t changed;
    } cases[] = {
        {"RRBB/RRBB", "RRBB/RRBB", 0},
        {"R1BBP/R3BBP/R2BBP", "RRBBP/RBBBP/RBBBP", 3}, /* purple is nearest to them all, but is no neighbour */
        {"R123B/R123B/R123B/R123B", "RRBBB/RRBBB/RRBBB/RRBBB", 12},
        {"B321R/B321R/B321R/B321R", "BBBRR/BBBRR/BBBRR/BBBRR", 12},
    };
    for (size_t i = 0; i < WM_COUNT(cases); i++) {
        const wm_reading *smooth = drawing(cases[i].smooth);
        const wm_array *sharp = &drawing(cases[i].sharp)->value.array;
        const wm_conduction_input in = accept_with(QUERY(PAINTS, HELD), smooth);
        cr_assert_eq(in.smoothed.integer, cases[i].changed);
        cr_assert_arr_eq(in.image.array.data, sharp->data, wm_array_bytes(sharp), "%s", cases[i].smooth);
        cr_assert_arr_eq(smooth->value.array.data, drawing(cases[i].smooth)->value.array.data, wm_array_bytes(sharp));
    }
}

Test(conduction_input, refuses_a_colour_that_is_no_outline)
{
    expect_refusal(QUERY(PAINTS, HELD), drawing("R111B/R111B/R111B/RRR1B"),
                   "#c00040 (label 12582976), which 10 cells of the image have, one of them at row 2, column 3");
    expect_refusal(QUERY(PAINTS, HELD), drawing("12/21"), "no listed colour is near it");
    expect_refusal(QUERY(PAINTS, HELD), drawing("R123123123123"), "no listed colour is near it");
    expect_refusal(QUERY("materials", "label,k\n0,1\n255,2\n", HELD), drawing("KWK/KWK"),
                   "write #ffffff in place of 255");
}

Test(conduction_input, accepts_its_example)
{
    wm_error err;
    wm_record input;
    const wm_input_body body = {wm_span_of(conduction()->example), .most_bytes = 1 << 20};
    cr_assert_eq(wm_decode_input(conduction(), (wm_query){0}, body, &input, &(wm_cost){0}, test_arena(), &err), WM_OK,
                 "%s", err.detail);
    cr_assert_eq(wm_record_find(&input, "materials")->table.rows, 3);
}
