/* A plan as a map, as a timeline and as GeoJSON. */
#include "api/formats/table_text.h"
#include "api/picture/marks.h"
#include "tests/support/pixels.h"
#include "tests/support/vrp_reports.h"

#include <cjson/cJSON.h>

static const wm_colour INK = {34, 34, 34};

static wm_picture picture_of(const hand_day *d, wm_vrp_plan plan)
{
    const plan_report r = report_on(d, plan, true);
    cr_assert_eq(r.status, WM_OK, "%s", r.err.detail);
    wm_picture picture = {0};
    cr_assert_eq(wm_vrp_picture(&r.out, "plan", &picture, test_arena(), &(wm_error){0}), WM_OK);
    return picture;
}

static double middle_x(wm_canvas_box box)
{
    return (box.left + box.right) / 2.0;
}

Test(vrp_output_maps, each_vehicle_has_a_colour_and_the_map_is_to_scale)
{
    hand_day *d = road_day(3, 2);
    d->day.names.count = 0;
    d->points[1] = (wm_point){-40, 0};
    d->points[2] = (wm_point){0, 20};
    d->points[3] = (wm_point){40, -10};
    const wm_picture picture = picture_of(d, plan_from("1: 2 | 0: 1"));
    cr_expect_str_eq(picture.title, "vrp: 2 vehicles, 2 stops served and 1 unserved");
    const wm_canvas canvas = draw(picture);

    /* 80 units span 720 pixels. The legend's samples lie beyond the unserved stop. */
    const wm_canvas_box whole = {0, 0, canvas.width, canvas.height};
    const wm_canvas_box truck = find(&canvas, wm_route_colour(1), (wm_canvas_box){0, 0, 700, canvas.height});
    const wm_canvas_box van = find(&canvas, wm_route_colour(0), (wm_canvas_box){0, 0, 700, canvas.height});
    const int x = (int)middle_x(truck), y = (van.top + van.bottom) / 2;
    cr_expect(abs(x - van.left - 360 - 9) <= 2 && abs(y - truck.top - 180 - 9) <= 2);
    cr_expect(is(&canvas, x - 6, y - 6, INK) && is(&canvas, x + 6, y + 6, INK), "the depot is a square");
    const wm_canvas_box cross = find(&canvas, WM_UNSERVED_GREY, (wm_canvas_box){x + 340, y + 70, x + 380, y + 110});
    cr_expect(fabs(middle_x(cross) - x - 360) <= 2 && abs((cross.top + cross.bottom) / 2 - y - 90) <= 2);
    for (size_t route = 0; route < 2; route++)
        cr_expect_gt(find(&canvas, wm_route_colour(route), whole).right, x + 400, "it is in the legend");
}

Test(vrp_output_maps, places_on_both_sides_of_the_date_line_stay_together)
{
    hand_day *d = road_day(1, 1);
    d->day.metric.norm = WM_HAVERSINE;
    d->points[0] = (wm_point){-16, 179.5};
    d->points[1] = (wm_point){-17, -179.5};
    const wm_picture picture = picture_of(d, plan_from("0: 1"));
    const double expected[] = {179.5, -16, 180.5, -17, 179.5, -16, 179.5, -16};
    cr_assert_eq(picture.values.shape[0], 4);
    cr_expect_eq(worst_error(&picture.values, expected), 0);
}

Test(vrp_output_maps, without_coordinates_it_is_a_timeline)
{
    hand_day *d = road_day(2, 1);
    use_matrix(d);
    d->day.names.count = 0;
    d->stops[1] = (wm_vrp_stop){.service = 20, .latest = 10, .after = WM_NO_STOP, 1, WM_NO_STOP};
    d->types[0].break_duration = 40;
    d->types[0].break_latest = 30;
    const wm_canvas canvas = draw(picture_of(d, plan_from("0: 1 B 2")));

    /* The day is 100 long, with the break from 30 to 70. */
    const wm_canvas_box plot = find_plot(&canvas);
    const wm_canvas_box day = find(&canvas, wm_route_colour(0), plot), rest = find(&canvas, INK, plot);
    const double length = day.right - day.left;
    cr_expect_float_eq((rest.left - day.left) / length, 0.3, 0.005);
    cr_expect_float_eq((rest.right - day.left) / length, 0.7, 0.005);
}

Test(vrp_output_maps, any_number_of_routes_is_drawn_on_a_bounded_canvas)
{
    static const int sizes[] = {0, 1, 21, 199, 200, 5000};
    for (size_t i = 0; i < 4 * WM_COUNT(sizes); i++) {
        const int stops = sizes[i / 4], routes = i % 2 ? stops : 0;
        hand_day *d = road_day(stops, 1);
        d->types[0].count = stops;
        d->types[0].is_numbered = true;
        if (i % 4 >= 2) /* a day with no coordinates, whose every way is as long */
            d->day = (wm_day){d->day.rows,
                              d->stops,
                              d->day.names,
                              1,
                              d->types,
                              2,
                              d->has_skills,
                              .pace = 1,
                              .distances = zeros((size_t)d->day.rows * (size_t)d->day.rows)};
        wm_vrp_plan plan = {routes, (wm_vrp_route *)zeros(2 * (size_t)stops + 1), (int32_t *)zeros((size_t)stops + 1)};
        for (int k = 0; k < routes; k++) {
            plan.routes[k] = (wm_vrp_route){0, k, 1, WM_NO_BREAK};
            plan.stops[k] = k + 1;
        }
        const wm_canvas canvas = draw(picture_of(d, plan));
        cr_expect(canvas.width < 1700 && canvas.height < 1500, "case %zu", i);
        const wm_canvas_box coloured =
            find(&canvas, wm_route_colour((size_t)routes - 1), (wm_canvas_box){0, 0, canvas.width, canvas.height});
        cr_expect(routes == 0 || coloured.right > 0, "case %zu", i);
    }
}

Test(vrp_output_maps, a_depot_does_not_count_among_the_stops_that_are_named)
{
    enum { COUNT = 1 + WM_MOST_NAMED_MARKS + 1 };
    wm_canvas_point at[COUNT];
    wm_picture_mark marks[COUNT];
    wm_placed_mark placed[COUNT];
    for (int i = 0; i < COUNT; i++) {
        at[i] = (wm_canvas_point){50, 50 + 40 * i};
        marks[i] = (wm_picture_mark){i == 0 ? WM_MARK_DEPOT : WM_MARK_STOP, i, "Inn"};
    }
    for (size_t count = COUNT - 1; count <= COUNT; count++) {
        const wm_picture_routes routes = {marks, &(wm_picture_route){"van", 0, count}, 1};
        wm_marks_lay_out(&(wm_route_points){&routes, at, count, {0, 0, 600, 3000}}, placed);
        cr_expect_eq(wm_marks_have_names(&routes, count), count < COUNT);
        cr_expect_str_eq(placed[1].label.text, count < COUNT ? "Inn" : "");
    }
}

Test(vrp_output_maps, labels_overlap_nothing_and_a_crowded_stop_has_its_number_beside_it)
{
    enum { COUNT = WM_MOST_NAMED_MARKS };
    const double *random = noise(2 * (size_t)COUNT, 1);
    wm_canvas_point at[COUNT];
    wm_picture_mark marks[COUNT];
    for (size_t i = 0; i < COUNT; i++) {
        at[i] = (wm_canvas_point){500 * random[2 * i], 400 * random[2 * i + 1]};
        marks[i] = (wm_picture_mark){WM_MARK_STOP, (int)i + 1, "Caf\u00E9 Zeist"};
    }
    at[0] = at[1] = (wm_canvas_point){300, 450};
    at[2] = (wm_canvas_point){590, 490};
    at[3] = (wm_canvas_point){590, 10};
    marks[3].name = "\u6771\u4EAC";
    const wm_picture_routes routes = {marks, &(wm_picture_route){"van", 0, COUNT}, 1};
    wm_placed_mark placed[COUNT];
    wm_marks_lay_out(&(wm_route_points){&routes, at, COUNT, {0, 0, 600, 500}}, placed);
    cr_expect_str_eq(placed[0].label.text, "1 Caf\u00E9 Zeist");
    cr_expect_str_eq(placed[1].label.text, "2 Caf\u00E9 Zeist");
    cr_expect(placed[2].has_number_inside && strcmp(placed[2].label.text, "Caf\u00E9 Zeist") == 0);
    cr_expect_str_eq(placed[3].label.text, "\u6771\u4EAC");
    int labels = 0;
    for (const wm_placed_mark *m = placed; m < placed + COUNT; m++) {
        const wm_canvas_box a = m->label_box;
        if (!*m->label.text)
            continue;
        labels++;
        cr_assert(a.left >= 0 && a.top >= 0 && a.right <= 600 && a.bottom <= 500);
        for (const wm_placed_mark *other = placed; other < placed + COUNT; other++) {
            const wm_canvas_box b = other->label_box;
            const wm_canvas_point p = at[other->point];
            cr_assert(p.x < a.left || p.x > a.right || p.y < a.top || p.y > a.bottom);
            cr_assert(other == m || !*other->label.text || a.right <= b.left || b.right <= a.left ||
                      a.bottom <= b.top || b.bottom <= a.top);
        }
    }
    cr_expect_gt(labels, COUNT * 3 / 4);
}

static void expect_features(const hand_day *d, const char *plan, int count, int index, const char *expected)
{
    const plan_report r = report_on(d, plan_from(plan), true);
    wm_buffer text = {0};
    wm_table_write_geojson(&text, &r.out.plan.table, (wm_interrupt){0});
    cJSON *root = cJSON_ParseWithLength(text.data, text.size), *wanted = cJSON_Parse(expected);
    const cJSON *features = cJSON_GetObjectItem(root, "features");
    cr_expect(cJSON_IsArray(features) && cJSON_GetArraySize(features) == count);
    cr_expect(count == 0 || cJSON_Compare(cJSON_GetArrayItem(features, index), wanted, true), "%.*s", (int)text.size,
              text.data);
    cJSON_Delete(root);
    cJSON_Delete(wanted);
    wm_buffer_free(&text);
}

Test(vrp_output_maps, geojson_has_a_point_for_each_row_and_a_line_for_each_vehicle)
{
    hand_day *d = road_day(2, 2);
    use_matrix(d);
    d->day.points = d->points;
    d->day.metric.norm = WM_HAVERSINE;
    d->points[2].y = 5;
    d->names[2] = "";
    d->types[1].end = WM_NO_STOP;
    expect_features(d, "0: 1 | 1: 2", 7, 4,
                    "{\"type\": \"Feature\", \"geometry\": {\"type\": \"Point\", \"coordinates\": [5, 20]}, "
                    "\"properties\": {\"vehicle\": \"truck\", \"kind\": \"stop\", \"stop\": 2, \"name\": null, "
                    "\"arrival\": 20, \"begin\": 20, \"departure\": 20, \"load\": 0, \"distance\": 20, \"lat\": 20, "
                    "\"lon\": 5}}");
    expect_features(d, "0: 1 | 1: 2", 7, 6,
                    "{\"type\": \"Feature\", \"geometry\": {\"type\": \"LineString\", \"coordinates\": [[0, 0], "
                    "[5, 20]]}, \"properties\": {\"vehicle\": \"truck\", \"stroke\": \"#e66e00\"}}");
    expect_features(d, "", 0, 0, "{}");
}

Test(vrp_output_maps, a_tour_is_numbered_and_named_in_its_own_order)
{
    const double places[] = {0, 0, 1, 1, 1, 0, 0, 1};
    const wm_value names = {.kind = WM_TEXTS, .texts = {(const char *const[]){"home", "far", "east", "north"}, 4}};
    const wm_record *result = solve(cpu(), "tsp", FIELDS({"coordinates", matrix(places, 4, 2)}, {"labels", names}));
    wm_picture picture;
    cr_assert_eq(wm_problem_picture(wm_problem_find("tsp"), result, "tour", &picture, test_arena(), &(wm_error){0}),
                 WM_OK);
    const wm_picture_mark *marks = picture.routes->marks;
    cr_expect(marks[0].kind == WM_MARK_DEPOT && marks[2].number == 3 && marks[4].kind == WM_MARK_NONE);
    cr_expect_str_eq(marks[2].name, "far");
    cr_expect_eq(worst_error(&picture.values, (const double[]){0, 0, 1, 0, 1, 1, 0, 1, 0, 0}), 0);
}
