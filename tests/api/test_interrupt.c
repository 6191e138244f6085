/* Long work asks its interrupt, stops when that is set, and grows linearly. Work is measured by counting the calls. */
#include "api/formats/array_text.h"
#include "api/formats/png.h"
#include "api/formats/table_text.h"
#include "api/tables/csv.h"
#include "compute/core/picture_routes.h"
#include "tests/support/decode.h"

#include <string.h>
#define ZLIB_CONST
#include <zlib.h>

TestSuite(interrupt, .timeout = 120);

typedef struct {
    size_t calls;
    size_t set_at; /* the call from which it is set, or 0 for none */
} counter;

static bool count_call(void *context)
{
    counter *c = context;
    return ++c->calls >= c->set_at && c->set_at > 0;
}

static wm_interrupt counting(counter *c)
{
    return (wm_interrupt){count_call, c};
}

/* A body that is `head`, then `unit` many times, then `middle`, then `second_unit` as many times, then `tail`. */
typedef struct {
    const char *problem, *head, *unit, *tail, *middle, *second_unit;
} pattern;

static wm_span expand(pattern p, size_t repeats)
{
    wm_buffer text = {0};
    wm_buffer_text(&text, p.head);
    for (size_t i = 0; i < repeats; i++)
        wm_buffer_text(&text, p.unit);
    wm_buffer_text(&text, p.middle ? p.middle : "");
    for (size_t i = 0; p.second_unit && i < repeats; i++)
        wm_buffer_text(&text, p.second_unit);
    wm_buffer_text(&text, p.tail);
    const size_t size = text.size;
    return (wm_span){wm_arena_adopt(test_arena(), &text, &(wm_error){0}), size};
}

static wm_status decode_for(const char *problem, wm_input_body body, counter *c, wm_error *err)
{
    wm_arena arena = {0};
    wm_readings readings = {0};
    body.interrupt = counting(c);
    body.content_type = wm_span_starts(body.bytes, "--B") ? "multipart/form-data; boundary=B" : NULL;
    const wm_status status = wm_decode_body(body, wm_problem_find(problem)->inputs, &readings, &arena, err);
    wm_arena_free(&arena);
    return status;
}

#define PART "\r\n--B\r\nContent-Disposition: form-data; name=values\r\n\r\nnull"

static const pattern long_bodies[] = {
    {"scan", "", "\n\n\n\n", "1\n"},
    {"scan", "", "# a\n", "1\n"},
    {"scan", "", "1.5\n", ""},
    {"scan", "", "1.5,", "1\n"},
    {"scan", "1\n", ",,,,", "\n"},
    {"scan", "a,b,", "note,", "1\n", "z\n1,1,", "a,"},
    {"scan", "", "ab,c,", "z\nb,c\nd,e\nf,g\n1,2\n"},
    {"scan", "ncols 1\nnrows 1\n", "1 1 ", "\n"},
    {"scan", "[", "1,1,", "1]"},
    {"scan", "[", "[1],", "[1]]"},
    {"scan", "{", "\"values\":null,", "\"values\":1}"},
    {"scan", "--B\r\n", "a: b\r\n", "\r\n--B--"},
    {"scan", "--B\r\nContent-Disposition: form-data; name=values\r\n\r\n1", PART, "\r\n--B--"},
    {"scan", "", "\x80\x80\x80\x80", "\n1\n"},
    {"tsp", "name,x,y\n", "a,1,2\n", ""},
    {"tsp", "[", "{\"x\":1,\"y\":2},", "{\"x\":1,\"y\":2}]"},
    {"tsp", "{\"type\":\"MultiPoint\",\"coordinates\":[", "[1,1],", "[1,1]]}"},
    {"tsp", "NAME: a\nEDGE_WEIGHT_SECTION\n", "1 1 ", "\n"},
};

Test(interrupt, decoding_grows_linearly_and_stops_at_any_call)
{
    const size_t repeats = 20000;
    for (size_t i = 0; i < WM_COUNT(long_bodies); i++) {
        const pattern p = long_bodies[i];
        const wm_input_body body = {expand(p, repeats)};
        counter once = {0}, doubled = {0};
        wm_error err;
        cr_assert_neq(decode_for(p.problem, body, &once, &err), WM_CANCELLED);
        decode_for(p.problem, (wm_input_body){expand(p, 2 * repeats)}, &doubled, &err);
        cr_assert(doubled.calls > once.calls && doubled.calls <= 2 * once.calls + 3 && once.calls > 0,
                  "case %zu: %zu calls, and %zu for twice the body", i, once.calls, doubled.calls);
        for (size_t call = 1; call <= once.calls; call += 1 + once.calls / 8) {
            counter stopping = {.set_at = call};
            cr_assert_eq(decode_for(p.problem, body, &stopping, &err), WM_CANCELLED, "case %zu, call %zu", i, call);
            cr_assert(stopping.calls == call && err.status == WM_CANCELLED, "case %zu, call %zu", i, call);
        }
    }
}

Test(interrupt, a_short_body_never_asks)
{
    counter c = {.set_at = 1};
    cr_assert_eq(decode_for("scan", (wm_input_body){wm_span_of("x\n1\n2\n")}, &c, &(wm_error){0}), WM_OK);
    cr_assert_eq(c.calls, 0);
}

/* The search for a heading reads rows several times, and finds them cut short once it has been stopped. */
Test(interrupt, csv_may_be_stopped_at_any_cell)
{
    static const char *const files[] = {"Survey, May\n\nname,lat (deg),lon,note\n,deg,deg,\nA,1,2,x\n# b\nB,3,4,y\n",
                                        ";A;B;C\nA;x\nB;1,5;x\nC;2;\"3\";x\n", "# x y\n1 2\n3 4\n"};
    const wm_field *field = wm_fields_main(wm_problem_find("tsp")->inputs);
    for (size_t i = 0; i < WM_COUNT(files); i++) {
        wm_poller poller = {.stopped = true};
        wm_status status = WM_OK;
        wm_error err;
        for (size_t allowed = 1; poller.stopped; allowed += 3) {
            wm_arena arena = {0};
            poller = (wm_poller){counting(&(counter){.set_at = 1}), WM_POLL_INTERVAL - allowed};
            const wm_table_reader reader = {field, .arena = &arena, .reading = &(wm_reading){0}, .poller = &poller};
            status = wm_csv_read(&reader, wm_span_of(files[i]), &err);
            wm_arena_free(&arena);
            cr_assert(poller.stopped || allowed > strlen(files[i]));
        }
        cr_assert_eq(status, WM_OK, "%s", err.detail);
    }
}

static wm_span gzipped(wm_span text)
{
    z_stream z = {.next_in = (const Bytef *)text.data, .avail_in = (uInt)text.size, .avail_out = (uInt)text.size};
    const char *out = (char *)(z.next_out = wm_arena_alloc(test_arena(), text.size, 1, &(wm_error){0}));
    cr_assert_eq(deflateInit2(&z, 1, Z_DEFLATED, MAX_WBITS + 16, 8, Z_DEFAULT_STRATEGY), Z_OK);
    cr_assert_eq(deflate(&z, Z_FINISH), Z_STREAM_END);
    deflateEnd(&z);
    return (wm_span){out, z.total_out};
}

Test(interrupt, inflation_ends_at_its_limit_and_can_be_tried_again)
{
    const wm_span file = gzipped(expand((pattern){"", "", "\n\n\n\n\n\n\n\n", "1\n"}, 1 << 20));
    const char *before = wm_arena_text(test_arena(), file, &(wm_error){0});
    counter capped = {0}, whole = {0}, stopping = {.set_at = 2};
    wm_error err;
    cr_assert_eq(decode_for("scan", (wm_input_body){file, .most_bytes = 1 << 20}, &capped, &err), WM_TOO_LARGE);
    cr_assert_eq(memcmp(before, file.data, file.size), 0);
    cr_assert_eq(decode_for("scan", (wm_input_body){file, .most_bytes = 1 << 24}, &whole, &err), WM_OK, "%s",
                 err.detail);
    cr_assert(capped.calls <= 8 && whole.calls > 32);
    cr_assert_eq(decode_for("scan", (wm_input_body){file, .most_bytes = 1 << 24}, &stopping, &err), WM_CANCELLED);
}

Test(interrupt, npy_that_needs_converting_stops)
{
    static const char *const heads[] = {"{'descr':'|u1','fortran_order':True ,'shape':(400,400)}",
                                        "{'descr':'|u1','fortran_order':False,'shape':(400,400)}"};
    for (size_t i = 0; i < WM_COUNT(heads); i++) {
        char *file = (char *)zeros(30000);
        char *cells = stpcpy(stpcpy(file, "\x93NUMPY\x01") + 3, heads[i]);
        file[8] = (char)strlen(heads[i]);
        const wm_input_body body = {{file, (size_t)(cells - file) + 160000}};
        cr_assert_eq(decode_for("poisson", body, &(counter){0}, &(wm_error){0}), WM_OK);
        cr_assert_eq(decode_for("poisson", body, &(counter){.set_at = 3}, &(wm_error){0}), WM_CANCELLED);
    }
}

static void assert_refused_with(pattern p, size_t repeats, const char *words)
{
    wm_error err;
    cr_assert_eq(decode_for(p.problem, (wm_input_body){expand(p, repeats)}, &(counter){0}, &err), WM_INVALID_INPUT);
    cr_assert_not_null(strstr(err.detail, words), "%s", err.detail);
}

Test(interrupt, small_bodies_that_would_swell_are_refused_at_once)
{
    assert_refused_with((pattern){"tsp", "{\"y\":1,\"x\":[1,2],\"name\":\"", "a", "\"}"}, 101, "more than 100 bytes");
    /* The bad cell in the last row is never reached. */
    assert_refused_with((pattern){"tsp", "", "7,", "7\n1\n1,2\n1,?,3\n"}, 1000, "row 2 is shorter");
}

Test(interrupt, writers_of_text_stop)
{
    enum { ROWS = 100000 };
    const wm_array array = {WM_FLOAT64, 2, {ROWS, 1}, zeros(ROWS)}, numbers = {WM_FLOAT64, 1, {ROWS}, array.data};
    const wm_column columns[] = {{.name = "lat", .numbers = numbers}, {.name = "lon", .numbers = numbers}};
    void (*const of_arrays[])(wm_buffer *, const wm_array *, wm_interrupt) = {wm_array_write_json, wm_array_write_csv};
    void (*const of_tables[])(wm_buffer *, const wm_table *, wm_interrupt) = {wm_table_write_json, wm_table_write_csv,
                                                                              wm_table_write_geojson};
    for (size_t i = 0; i < WM_COUNT(of_arrays) + WM_COUNT(of_tables); i++) {
        wm_buffer out[2] = {0};
        for (size_t set_at = 0; set_at < 2; set_at++) {
            counter c = {.set_at = set_at};
            if (i < WM_COUNT(of_arrays))
                of_arrays[i](&out[set_at], &array, counting(&c));
            else
                of_tables[i - WM_COUNT(of_arrays)](&out[set_at], &(wm_table){ROWS, 2, columns}, counting(&c));
        }
        cr_assert(!out[0].failed && out[1].failed && out[1].size < out[0].size / 2, "writer %zu", i);
        wm_buffer_free(&out[0]);
        wm_buffer_free(&out[1]);
    }
}

static wm_status write_png(const wm_picture *picture, counter *c)
{
    wm_arena arena = {0};
    wm_buffer file = {0};
    const wm_status status = wm_png_write(&file, picture, counting(c), &arena, &(wm_error){0});
    cr_assert_eq(file.data != NULL, status == WM_OK);
    wm_buffer_free(&file);
    wm_arena_free(&arena);
    return status;
}

Test(interrupt, every_picture_stops_and_reads_each_cell_only_a_few_times)
{
    enum { CELLS = 1200000 };
    double *cells = zeros(CELLS);
    static const wm_colour black = {0};
    wm_picture_mark *marks = (wm_picture_mark *)zeros(CELLS / 20 * sizeof *marks / sizeof(double));
    for (size_t i = 0; i < CELLS / 20; i++)
        marks[i].kind = WM_MARK_STOP;
    wm_picture_route route = {"van", 0, CELLS / 20};
    const wm_picture_routes map = {marks, &route, 1}, timeline = {marks, &route, 1, .is_timeline = true};
    const wm_picture pictures[] = {
        {WM_PICTURE_MAP, "", {WM_FLOAT64, 2, {1, CELLS}, cells}},
        {WM_PICTURE_MAP, "", {WM_FLOAT64, 2, {CELLS / 2, 2}, cells}, .contours = {cells, cells, 20}},
        {WM_PICTURE_MAP, "", {WM_FLOAT64, 2, {CELLS / 1000, 1000}, cells}, .part = &(wm_picture_part){{1, 1}}},
        {WM_PICTURE_LINES, "", {WM_FLOAT64, 2, {1, CELLS}, cells}},
        {WM_PICTURE_LINES,
         "",
         {WM_FLOAT64, 2, {2, CELLS / 2}, cells},
         .line_labels = {&route.name, 1},
         .curve_values = cells},
        {WM_PICTURE_PATHS, "", {WM_FLOAT64, 3, {1, CELLS / 4, 2}, cells}, .x_stretch = 1},
        {WM_PICTURE_ROUTE, "", {WM_FLOAT64, 2, {CELLS / 20, 2}, cells}, .x_stretch = 1, .routes = &map},
        {WM_PICTURE_ROUTE, "", {WM_FLOAT64, 2, {CELLS / 20, 3}, cells}, .routes = &timeline},
        {WM_PICTURE_PATHS, "", {WM_FLOAT64, 3, {CELLS / 60, 3, 2}, cells}, .x_stretch = 1},
        {WM_PICTURE_CELLS, "", {WM_UINT8, 2, {4, CELLS}, cells}, .palette = {&black, 1}},
    };
    for (size_t i = 0; i < WM_COUNT(pictures); i++) {
        counter whole = {0};
        cr_assert_eq(write_png(&pictures[i], &whole), WM_OK, "picture %zu", i);
        cr_assert(whole.calls >= 4 && whole.calls < 8 * CELLS / WM_POLL_INTERVAL, "picture %zu: %zu", i, whole.calls);
        for (size_t call = 1; call <= whole.calls; call += 1 + whole.calls / 4) {
            counter stopping = {.set_at = call};
            cr_assert(write_png(&pictures[i], &stopping) == WM_CANCELLED && stopping.calls == call, "picture %zu", i);
        }
    }
}
