/* The user's own names and units, from a request's files to its picture. */
#include "api/input.h"
#include "tests/support/pixels.h"

#include <stdio.h>

TestSuite(picture_labels, .timeout = 120);

/* `parts` are names and contents in turn. */
static wm_picture picture_of(const char *name, const char *shown, const char *rename, const char *const *parts)
{
    wm_buffer form = {0};
    for (; *parts; parts += 2)
        for (const char *const *text =
                 WM_CHOICES("--b\r\nContent-Disposition: form-data; name=", parts[0], "\r\n\r\n", parts[1], "\r\n");
             *text; text++)
            wm_buffer_text(&form, *text);
    wm_buffer_text(&form, "--b--\r\n");
    wm_error err;
    const size_t size = form.size;
    const wm_input_body body = {{wm_arena_adopt(test_arena(), &form, &err), size},
                                "multipart/form-data; boundary=b",
                                .most_bytes = 1 << 20,
                                .rename = rename};
    const wm_problem *problem = wm_problem_find(name);
    wm_record input;
    cr_assert_eq(wm_decode_input(problem, (wm_query){0}, body, &input, &(wm_cost){0}, test_arena(), &err), WM_OK, "%s",
                 err.detail);
    struct wm_entry *stored = wm_arena_zeros(test_arena(), input.count + 1, sizeof *stored, &err);
    memcpy(stored, input.entries, input.count * sizeof *stored);
    const wm_record *result = solve_stored(name, stored + input.count, stored);
    wm_picture picture;
    cr_assert_eq(wm_problem_picture(problem, result, shown, &picture, test_arena(), &err), WM_OK);
    return picture;
}

/* x decays at the rate k. */
static const char *sbml(int level, const char *attribute, const char *id, const char *unit)
{
    char *text = (char *)zeros(200), definition[300] = "";
    if (id)
        snprintf(definition, sizeof definition,
                 "<listOfUnitDefinitions><unitDefinition id='%s'><listOfUnits><unit "
                 "%s/></listOfUnits></unitDefinition></listOfUnitDefinitions>",
                 id, unit);
    snprintf(text, 1600,
             "<sbml xmlns='http://www.sbml.org/sbml/level%d/version2%s' level='%d' version='2'><model %s>%s"
             "<listOfParameters><parameter id='x' value='4' constant='false'/><parameter id='k' value='1' "
             "constant='true'/></listOfParameters>"
             "<listOfRules><rateRule variable='x'><math xmlns='http://www.w3.org/1998/Math/MathML'>"
             "<apply><times/><cn>-1</cn><ci>k</ci><ci>x</ci></apply></math></rateRule></listOfRules></model></sbml>",
             level, level == 3 ? "/core" : "", level, attribute, definition);
    return text;
}

static const char DECAY[] = "x' = -k*x; x = 4; k = 1";

static const char *time_of_ode(const char *model, const char *times)
{
    return picture_of("ode", "values", NULL, WM_CHOICES("model", model, "times", times)).x.label;
}

Test(picture_labels, a_model_has_the_unit_of_time_that_it_or_its_times_state_and_no_other)
{
    const char *hours = sbml(2, "", "time", "kind='second' multiplier='3600'");
    cr_expect_str_eq(time_of_ode(hours, "[0, 1]"), "time (h)");
    cr_expect_str_eq(time_of_ode(sbml(3, "timeUnits='second'", NULL, NULL), "[0, 1]"), "time (s)");
    cr_expect_str_eq(
        time_of_ode(sbml(3, "timeUnits='u'", "u", "kind='second' exponent='1' scale='-3' multiplier='1'"), "[0, 1]"),
        "time (ms)");
    cr_expect_str_eq(time_of_ode(sbml(2, "", "time", "kind='second' multiplier='30'"), "[0, 1]"), "time (30 s)");
    cr_expect_str_eq(time_of_ode(sbml(2, "", "time", "kind='dimensionless'"), "[0, 1]"), "time");
    cr_expect_str_eq(time_of_ode(sbml(2, "", NULL, NULL), "[0, 1]"), "time");
    cr_expect_str_eq(time_of_ode(sbml(3, "", "time", "kind='second' exponent='1' scale='0' multiplier='60'"), "[0, 1]"),
                     "time");
    cr_expect_str_eq(time_of_ode(DECAY, "Age [years]\n0\n1\n"), "Age [years]");
    cr_expect_str_eq(time_of_ode(DECAY, "value\n0\n1\n"), "time");
}

static wm_picture fit(const char *model, const char *data, const char *rename)
{
    return picture_of("fit", "fitted", rename,
                      WM_CHOICES("model", model, "data", data, "unknowns", "name,low,high\nk,0.1,10\n", "starts", "1"));
}

Test(picture_labels, a_fit_has_the_headers_of_its_data)
{
    const char *hours = sbml(2, "", "time", "kind='second' multiplier='3600'");
    cr_expect_str_eq(fit(DECAY, "Time (h),x\n1,2\n2,1\n", NULL).x.label, "Time (h)");
    cr_expect_str_eq(fit(DECAY, "{\"time [min]\": [1, 2], \"x\": [2, 1]}", NULL).x.label, "time [min]");
    cr_expect_str_eq(fit(DECAY, "Time,x\nmin,mM\n1,2\n2,1\n", NULL).x.label, "Time (min)");
    cr_expect_str_eq(fit(DECAY, "Time (h:mm:ss),x\n0:00:01,2\n0:00:02,1\n", NULL).x.label, "time (s)");
    cr_expect_str_eq(fit(DECAY, "Time,x\n1,2\n2,1\n", NULL).x.label, "time");
    cr_expect_str_eq(fit(DECAY, "Time (h:mm:ss),x\n1,2\n2,1\n", NULL).x.label, "time");
    cr_expect_str_eq(fit(hours, "Time,x\n1,2\n2,1\n", NULL).x.label, "time (h)");
    const wm_picture renamed = fit(DECAY, "Zeit (d),Menge (mg)\n1,2\n2,1\n", "Zeit:time,Menge:x");
    cr_expect_str_eq(renamed.x.label, "Zeit (d)");
    cr_expect_str_eq(renamed.line_labels.items[0], "Menge (mg)");
}

static wm_picture bar(const char *shown, const char *sides)
{
    return picture_of("conduction", shown, NULL,
                      WM_CHOICES("conductivity", "[[1, 1], [1, 1]]", "capacity", "1", "initial", "0", "times",
                                 "t (s)\n0\n1\n", "sides", sides));
}

Test(picture_labels, a_field_is_what_the_headers_of_its_boundaries_agree_on)
{
    const wm_picture history = bar("history", "side,Temperature (°C)\nleft,1\n");
    cr_expect_str_eq(history.x.label, "t (s)");
    cr_expect_str_eq(history.y.label, "temperature (°C)");
    cr_expect_str_eq(bar("field", "side,voltage\nleft,1\n").colour_label, "voltage");
    cr_expect_str_eq(bar("field", "side,h (W/m2K),ambient [K]\nleft,1,300\n").colour_label, "field (K)");
    cr_expect_str_eq(bar("field", "side,held (°C),h,ambient (K)\nleft,1,,\nright,,1,300\n").colour_label, "field");
}

static wm_picture bodies(const char *positions, const char *masses)
{
    return picture_of(
        "nbody", "trajectory", NULL,
        WM_CHOICES("positions", positions, "masses", masses, "steps", "1", "dt", "0.01", "save_every", "1"));
}

Test(picture_labels, a_legend_has_the_names_of_the_bodies)
{
    const char *masses = "name,mass\nSun,9\nThe farthest of all the planets,1\n";
    const wm_picture named = bodies("name,x,y\nThe farthest of all the planets,1,0\nSun,0,0\n", masses);
    const wm_picture numbered = bodies("[[1, 0], [0, 0]]", "[1, 9]");
    cr_expect_str_eq(named.line_labels.items[1], "Sun");
    cr_expect_str_eq(bodies("[[0, 0], [1, 0]]", masses).line_labels.items[0], "Sun");
    cr_expect_eq(numbered.line_labels.count, 0);
    cr_expect_gt(draw(named).width, draw(numbered).width + 100);
}
