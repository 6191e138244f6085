/* The tables of fit, as instruments and people save them. The numbers in these files are made up. */
#include "api/input.h"
#include "compute/problems/fit/tables.h"
#include "tests/support/solve.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

TestSuite(measurements, .timeout = 60);

/* With no model, so that any names will do. */
typedef struct {
    wm_value data, curves, unknowns, observe, lines;
} input;

static const wm_field fields[] = {
    {WM_FIELD(input, data, WM_TABLE), .flags = WM_FIT_DATA_FLAGS, .columns = wm_fit_data_columns},
    {WM_FIELD(input, curves, WM_TABLE), .flags = WM_FIT_CURVE_FLAGS, .columns = wm_fit_curve_columns},
    {WM_FIELD(input, unknowns, WM_TABLE), .columns = wm_fit_unknown_columns},
    {WM_FIELD(input, observe, WM_TEXT)},
    {WM_FIELD(input, lines, WM_ARRAY), .ranks = WM_RANK(1), .dtype = WM_INT64},
    {0},
};

static wm_status check(void *values, wm_cost *cost, wm_arena *scratch, wm_error *err)
{
    return WM_OK;
}

static const wm_problem problem = {.name = "tables", .inputs = fields, .adopt = wm_fit_adopt, .check = check};

/* `expected` is the table `field`, or after a ! part of a refusal. `reported` is part of what was set aside. */
typedef struct {
    const char *file, *expected, *reported, *curves, *rename, *field;
    bool is_plate;
} sent;

static void add_part(wm_buffer *form, const char *name, wm_span content)
{
    wm_buffer_text(form, "--b\r\nContent-Disposition: form-data; name=");
    wm_buffer_text(form, name);
    wm_buffer_text(form, "\r\n\r\n");
    wm_buffer_append(form, content.data, content.size);
    wm_buffer_text(form, "\r\n");
}

static wm_status try_send(const sent *s, wm_record *record, wm_error *err)
{
    wm_buffer form = {0};
    add_part(&form, s->field, wm_span_of(s->file));
    if (s->is_plate || s->curves || strcmp(s->field, "curves") == 0)
        add_part(&form, "observe", wm_span_of("signal"));
    if (s->curves)
        add_part(&form, "curves", wm_span_of(s->curves));
    wm_buffer_text(&form, "--b--\r\n");
    const size_t size = form.size;
    const wm_input_body body = {{wm_arena_adopt(test_arena(), &form, err), size},
                                "multipart/form-data; boundary=b",
                                .most_bytes = 1 << 20,
                                .rename = s->rename};
    return wm_decode_input(&problem, (wm_query){0}, body, record, &(wm_cost){0}, test_arena(), err);
}

/* As in "time=1,2 curve='A','B'", with _ for a missing cell. */
static void write_table(FILE *to, wm_table table)
{
    for (const wm_column *column = table.columns; column < table.columns + table.width; column++) {
        cr_assert_eq(wm_column_count(column), table.rows);
        fprintf(to, "%s%s", column == table.columns ? "" : " ", column->name);
        for (size_t row = 0; row < table.rows; row++) {
            fputc(row ? ',' : '=', to);
            if (wm_column_is_text(column))
                fprintf(to, "'%s'", column->texts.items[row]);
            else if (isnan(wm_array_get(&column->numbers, row)))
                fputc('_', to);
            else
                fprintf(to, "%.10g", wm_array_get(&column->numbers, row));
        }
    }
}

static void expect_one(sent s)
{
    wm_record record;
    wm_error err = {0};
    s.field = s.field ? s.field : "data";
    if (try_send(&s, &record, &err) != WM_OK) {
        cr_expect(*s.expected == '!' && strstr(err.detail, s.expected + 1), "%s: %s", s.file, err.detail);
        return;
    }
    const wm_value *value = wm_record_find(&record, s.field);
    char got[400] = "", report[2000] = "";
    FILE *to = fmemopen(got, sizeof got, "w");
    write_table(to, value->table);
    fclose(to);
    cr_expect_str_eq(got, s.expected, "%s: %s", s.file, got);
    to = fmemopen(report, sizeof report, "w");
    for (size_t i = 0; value->understood && i < value->understood->note_count; i++)
        fprintf(to, "%s | ", value->understood->set_aside[i]);
    fclose(to);
    cr_expect(!s.reported || strstr(report, s.reported), "%s: %s", s.file, report);
}

#define EXPECT(...)                                                               \
    for (const sent *each = (const sent[]){__VA_ARGS__, {0}}; each->file; each++) \
    expect_one(*each)

#define PLAIN "time=0,60 A=1.5,3"

Test(measurements, the_time_is_matched_loosely_and_other_headers_exactly)
{
    EXPECT({"Time,A\n0,1.5\n60,3\n", PLAIN}, {"Time [s],A\n0,1.5\n60,3\n", PLAIN},
           {"time (min);A\n0;1,5\n60;3\n", PLAIN}, {"Elapsed Time\tA\n0\t1.5\n60\t3\n", PLAIN},
           {"time A\n0 1.5\n60 3\n", PLAIN}, {"# time,A\n0,1.5\n60,3\n", PLAIN},
           {",time,A\n0,0,1.5\n1,60,3\n", PLAIN, "labels"}, {"\"time\" \"A\"\n\"1\" 0 1.5\n\"2\" 60 3\n", PLAIN},
           {"time,A\ns,mM\n0,1.5\n60,3\n", PLAIN, "row 2, units"}, {"time,A,\n0,1.5,\n\n60,3,\n,,\n", PLAIN},
           {"Time course,of A\nTime,10:15:00\ntime,A\n0,1.5\n60,3\n", PLAIN, "rows 1 to 2, titles"},
           {"{\"Time (s)\": [0, 60], \"A\": [1.5, 3]}", PLAIN}, {"Zeit,A\n0,1.5\n60,3\n", PLAIN, .rename = "Zeit:time"},
           {"Time,t,A\n9,0,1.5\n8,60,3\n", PLAIN, "\"Time\"", .rename = "t:time"},
           {"lag_time,time,a,A\n5,0,1,2\n", "lag_time=5 time=0 a=1 A=2"},
           {"time,1,2.5\n0,3,4\n1,5,6\n", "time=0,1 1=3,5 2.5=4,6"},
           {"Kinetic read,A\n0:00:00,1.5\n0:01:00,3\n", PLAIN},
           {"Kinetic read,A\n1,1.5\n2,3\n", "!the number of a read"},
           {"Time [s],Time [h],A\n0,0,1\n", "!may both be time"},
           {"Time [s],Time [h],A\n0,0,1.5\n60,1,3\n", PLAIN, .rename = "Time [h]:"},
           {"t,A\n0,1\n", "!needs the column time"});
}

Test(measurements, clock_times_are_seconds)
{
    EXPECT({"time,A\n1:30:00,1\n0:00:05.5,2\n26:00:01,3\n-0:00:30,4\n", "time=5400,5.5,93601,-30 A=1,2,3,4",
            "clock times"},
           {"time,A\n1.02:30:00,1\n\"1 day, 2:30:00\",2\n2 days 02:30:00,3\n", "time=95400,95400,181800 A=1,2,3"},
           {"time;A\n0:00:05,5;1,5\n", "time=5.5 A=1.5"}, {"time,A\n0,1.5\n0:01:00,3\n", PLAIN},
           {"{\"time\": [\"0:00:00\", \"00:01:00\"], \"A\": [1.5, 3]}", PLAIN}, {"time,A\n0s,1.5\n60s,3\n", PLAIN},
           {"time,A\n0 h,1\n0 h 5 min,2\n1 h,3\n", "time=0,300,3600 A=1,2,3"},
           {"time,A\n0:60:00,1\n", "!row 2, column 1 (time) is \"0:60:00\", but minutes"},
           {"time,A\n0:00:60,1\n", "!exceed 59"}, {"time,A\n1.24:00:00,1\n", "!hours 23"},
           {"time,A\n1:00:00 PM,1\n", "!row 2, column 1"}, {"time,A\n1:2:3:4,1\n", "!row 2, column 1"},
           {"time,A\n-1 days +23:59:00,1\n", "!row 2, column 1"},
           {"time,A\n0,1\n5 min,2\n", "!row 3, column 1 (time) is \"5 min\", but units are not converted"});
}

Test(measurements, a_time_with_two_readings_is_settled_by_its_column_or_refused)
{
    EXPECT(
        {"time,A\n0:00,1\n1:30,2\n",
         "!row 3, column 1 (time) is \"1:30\", which may be hours and minutes, or minutes and"},
        {"time,A\n0:00,1\n59:30,2\n1:00:00,3\n", "time=0,3570,3600 A=1,2,3"},
        {"time,A\n23:00,1\n23:30,2\n24:00:00,3\n", "!may be hours and minutes"},
        {"time,A\n0:30,1\n1:00:00,2\n1:30,3\n", "!may be hours and minutes"},
        {"time,A\n1:30.5,1\n2:00,2\n", "time=90.5,120 A=1,2"}, {"time (h:mm),A\n1:30,1\n", "time=5400 A=1"},
        {"Time [mm:ss],A\n90:30,1\n", "time=5430 A=1"},
        {"time,A\n600,1\n1200,2\n0:30:00,3\n", "time=600,1200,1800 A=1,2,3"},
        {"time,A\n30,1\n45,2\n1:00:00,3\n", "!row 2, column 1 (time) is \"30\", which may be seconds or another unit"},
        {"time,A\n23:50:00,1\n1.0069,2\n", "!may be seconds or another unit"},
        {"time (s),A\n30,1\n1:00:00,2\n", "time=30,3600 A=1,2"},
        {"Time (min),A\n0:01:00,1\n", "!rename=Time (min):time"}, {"time_h,A\n0:01:00,1\n", "!another unit"},
        {"Time (min),A\n0:01:00,1\n", "time=60 A=1", .rename = "Time (min):time"},
        {"time,A\n23:40:00,1\n23:50:00,2\n0:00:00,3\n", "!row 4 may be that of the next day"},
        {"time,A\n23:40:00,1\n23:50:00,2\n0:00:00,\n", "time=85200,85800 A=1,2"},
        {"time,k,A\n23:40:00,1,1\n23:50:00,1,2\n0:00:00,2,3\n", "time=85200,85800,0 k=1,1,2 A=1,2,3"});
}

Test(measurements, missing_cells_are_counted_and_damaged_ones_refused)
{
    EXPECT({"time,A,B\n0:00:00,OVRFLW,OVER\n0:01:00,,2\n0:02:00,NA,#SAT\n", "time=0,60,120 A=_,_,_ B=_,2,_",
            "5 cells with no value, left out"},
           {"time,A\n0,?????\n1,Overflow\n2,n/a\n3,#N/A\n4,nan\n5,-\n6,7\n", "time=0,1,2,3,4,5,6 A=_,_,_,_,_,_,7",
            "6 cells"},
           {"[{\"time\": 0, \"A\": \"OVRFLW\"}, {\"time\": 1, \"A\": null}, {\"time\": 2}, {\"time\": 3, \"A\": 1}]",
            "time=0,1,2,3 A=_,_,_,1", "3 cells"},
           {"time,A\n0,1.5\nNA,NA\n60,3\n", PLAIN, "1 row with no time and no value"},
           {"time,A\n0,1.5\n60,3\n120,\n", PLAIN, "1 row at the end with no value"},
           {"time,A\n0,1\n1,inf\n", "!row 3, column 2 (A) is \"inf\""},
           {"time,A\n0,<LOD\n1,2\n", "!row 2, column 2 (A) is \"<LOD\""},
           {"time,A\n0,1\n1,2..1\n", "!row 3, column 2 (A)"}, {"time,A\n0,1\n1,n.d.\n", "!row 3, column 2 (A)"},
           {"{\"time\": [0, 1], \"A\": [1, true]}", "!row 2, column A is \"true\""},
           {"time,A\n0,1\ninf,2\n", "!row 3, column 1"},
           {"time,A\n0,1\n,2\n", "!row 3, column 1 (time) has no time, but \"A\" has a value"},
           {"time,A\nNA,1\n1,2\n", "!row 2, column 1 (time) has no time"},
           {"time,A\nx,1\n1,2\n", "!row 2, column 1 (time) is \"x\""},
           {"time,1,2\nx,3,4\n1,5,6\n", "!row 2, column 1 (time) is \"x\""},
           {"time,A\n0,1\n1,2\nMean,1.5\n", "!row 4, column 1"}, {"time,A\n0,\n1,\n", "!no points"},
           {"time,A,B\n0,1,2\n1,3\n2,4,5\n", "!row 3 has 2 cells"}, {"time,A\n0,1\n1,2,5\n", "!row 3 has 3 cells"},
           {"time,A,note\n0,1,x\n1,2,5,\n", "!row 3 has 4 cells", .curves = "curve\nA\n"},
           {"time;A\n0;1,5\n1;2.25\n", "!decimal comma"}, {"time,A,note\n0,1,ok\n", "!rename=note:"});
}

Test(measurements, names_of_curves_stay_text)
{
    EXPECT(
        {"curve,time,y\n1,0,5\n02,0,6\n", "curve='1','02' time=0,0 y=5,6"},
        {"{\"curve\": [1, 2], \"time\": 0, \"y\": 5}", "curve='1','2' time=0,0 y=5,5"},
        {"Curve,time,y\n#1,0:00:01,NA\nrat,0:00:01,NA\n\ndog,0:00:02,6\n", "curve='#1','rat','dog' time=1,1,2 y=_,_,6"},
        {"curve,time,y\na,0,5\n,1,6\n", "!row 3, column 1 (curve) is empty"},
        {"curve,time,y\na,0,5\na,x,6\n", "!row 3, column 2"}, {"curve\nA1\nH7\n", "curve='A1','H7'", .field = "curves"},
        {"curve\nwell 1\nwell 2\n", "curve='well 1','well 2'", .field = "curves"},
        {"Layout\nWell;total\n1;1,5\n2;3\nmean;4\n", "curve='1','2','mean' total=1.5,3,4", .field = "curves"},
        {"curve,well\nA,1\n", "curve='A' well=1", .field = "curves"},
        {"curve,k\nA,NA\n", "!row 2, column 2 (k)", .field = "curves"});
}

#define UNTIDY "Time,T° 440,A1,A2,,A3,A3,note\n0,37.0 °C,1.5,,7,<LOD,1,\n60,37.1 °C,3,,x,2,2,shaken\n"

Test(measurements, columns_that_curves_does_not_list_may_hold_anything)
{
    EXPECT({UNTIDY, "time=0,60 A1=1.5,3", "4 columns that curves does not list: number 5, \"A3\", \"A3\", \"note\"",
            "curve\nA1\n"},
           {UNTIDY, "time=0,60 A1=1.5,3 A2=_,_", "instrument's own, not a curve: \"T° 440\"", "curve\na01\nA2\n"},
           {UNTIDY, "!row 2, column 2 (T° 440)", .curves = "curve\nT° 440\n"},
           {UNTIDY, "!columns 6 and 7 are both named", .curves = "curve\nA3\n"},
           {UNTIDY, "!row 3 lists \"H7\", but data has no such column; it has \"A1\", \"A2\"",
            .curves = "curve\nA1\nH7\n"},
           {UNTIDY, "!a second time", .curves = "curve\nA1\nA01\n"},
           {UNTIDY, "!column 5 has no name", .is_plate = true},
           {"time,A,note\n0,1.5,lid off\n60,3\n", PLAIN, .curves = "curve\nA\n"},
           {"time,A,B\n0,1.5,1\n,,2\n60,3,3\n", PLAIN, .curves = "curve\nA\n"},
           {"time,0.50,1\n0,1,2\n", "time=0 0.50=1 1=2", .curves = "{\"curve\": [0.5, 1.0]}"},
           {"{\"time\": [0, 60], \"A\": [1.5, 3], \"B\": [\"x\", [1]]}", PLAIN, "\"B\"", "curve\nA\n"});
}

Test(measurements, without_curves_only_the_instruments_own_columns_are_left_out)
{
    const char *const own[] = {"\"T° 440,480\"", "Temp. [°C]",   "Temperature(¡C)", "T (°C)", "Chamber temp",
                               "Cycle Nr.",      "Kinetic read", "time_h",          "Index"};
    for (size_t i = 0; i < sizeof own / sizeof *own; i++) {
        char file[100];
        snprintf(file, sizeof file, "Time,%s,A,B\n0,1,1.5,\n60,2,3,OVRFLW\n", own[i]);
        expect_one((sent){file, PLAIN, "1 column with no values: \"B\"", .is_plate = true});
    }
    EXPECT({"time,37 °C,high temp,T1,NO\n0,1,2,3,4\n", "time=0 37 °C=1 high temp=2 T1=3 NO=4", .is_plate = true},
           {"time,Temperature\n0,90\n", "time=0 Temperature=90", .is_plate = true},
           {"time,Temperature,A1\n0,37,\n", "!no points", .is_plate = true},
           {"time,Temperature,A\n0,37,1\n", "time=0 Temperature=37 A=1"});
}

#define WELLS "time=0,600,1200 A1=0.101,0.25,_ A2=0.099,0.3,1.5"

Test(measurements, a_block_is_found_among_settings_and_results)
{
    EXPECT(
        /* In the manner of BioTek's Gen5, as text in Windows-1252 and as a spreadsheet saves it */
        {"\r\nSoftware Version\t3.10\r\n\r\nPlate Number\tPlate 1\r\nDate\t3/4/2025\r\nTime\t9:05:11 AM\r\nReader "
         "Type:\tH1\r\n\r\n"
         "Start Kinetic\tRuntime 0:40:00 (HH:MM:SS), Interval 0:10:00, 5 "
         "Reads\r\n\r\nLayout\r\n\t1\t2\t3\r\nA\tSPL1\tSPL2\t\tWell ID\r\n\r\n"
         "600\r\n\r\nTime\tT\xB0 "
         "600\tA1\tA2\tA3\r\n0:00:00\t37.0\t0.101\t0.099\t\r\n0:10:00\t37.0\t0.25\t0.3\t\r\n0:20:00\t37.1\tOVRFLW\t1."
         "5\t\r\n"
         "0:00:00\t0.0\t\t\t\r\n0:00:00\r\n\r\nResults\r\n\t1\t2\t3\r\nA\t1.2\t3.4\t\tMax V "
         "[600]\r\n\t0:10:00\t0:12:00\t?????\tLagtime [600]\r\n",
         WELLS,
         "titles that begin \"Software Version 3.10\" | row 17, the header | rows with only a time, from row 22 | row "
         "24, \"Results\"",
         .is_plate = true},
        {"Date,3/4/2025,,,\nTime,09:05:11,,,\n,,,,\n\"440,480\",,,,\n,,,,\n,Time,\"T° "
         "440,480\",A1,A2\n,0:00:00,37,0.101,0.099\n,0:10:00,37,0.25,0.3\n"
         ",0:20:00,37,OVRFLW,1.5\n,0:00:00,,,\n,,,,\nResults,,,,\n,Well,Max V,Lag "
         "Time,\n,A1,1.2,0:10:00,\n,A2,3.4,0:12:00,\n",
         WELLS, "rows 1 to 4, titles", .is_plate = true},
        /* Tecan's i-control */
        {"Application: i-control;;;;\nTime:;09:05:11;;;\nIntegration Time;;;20;µs\nLag Time;;;0;µs\nStart "
         "Time:;04.03.2025 09:05:11;;;\n;;;;\n"
         "Cycle Nr.;Time [s];Temp. [°C];A1;A2\n1;0;36,9;0,101;0,099\n2;600;37;0,25;0,3\n3;1200;37;OVER;1,5\n4;;;;\nEnd "
         "Time:;09:25:40;;;\n",
         WELLS, "\"Cycle Nr.\", \"Temp. [°C]\"", .is_plate = true},
        /* SoftMax Pro */
        {"##BLOCKS= "
         "1\nPlate:\tPlate1\t1.3\tTimeFormat\tKinetic\tAbsorbance\tRaw\tFALSE\t3\t1200\t600\nTime\tTemperature(¡C)"
         "\tA1\tA2\tA3\t\n"
         "00:00:00\t37.00\t0.101\t0.099\t\t\n00:10:00\t37.00\t0.25\t0.3\t\t\n00:20:00\t37.00\t#SAT\t1.5\t\t\n\n~"
         "End\nOriginal Filename: a; Date Last Saved: 3/4/2025\n",
         WELLS, "\"~End\"", .is_plate = true},
        /* BMG's MARS, with the wells in columns */
        {"User: USER,Test run no.: 7\n\nWell,,A1,A2\nContent,Time [s],Sample X1,Sample X1\nRaw Data,0,0.101,0.099\nRaw "
         "Data,600,0.25,0.3\nRaw Data,1200,overflow,1.5\n",
         WELLS, "rows 3 and 4, the header", .is_plate = true},
        {"time,A\n0,1.5\n60,3\n\nk,rate\n1,2\n", PLAIN, "row 5, \"k,rate\", and all"},
        {"time,A\n0,1.5\n60,3\nmeasured on Tuesday\n", PLAIN, "row 4"});
}

Test(measurements, rows_keep_their_lines_when_others_are_dropped)
{
    wm_record record;
    wm_error err;
    cr_assert_eq(try_send(&(sent){"Title\ntime,A\n0,1\nNA,NA\n\n2,3\n4,\n", .field = "data"}, &record, &err), WM_OK);
    const wm_array lines = wm_record_find(&record, "lines")->array;
    cr_assert_eq(lines.shape[0], 2);
    cr_assert_arr_eq(lines.data, ((int64_t[]){3, 6}), 2 * sizeof(int64_t));
}

Test(measurements, text_that_mentions_time_is_no_header)
{
    EXPECT({"Mode,Time resolved\nWavelength,440\nGain,100\nFlashes,10\nHeight,2\nElapsed time,1\n0,1.5\n60,3\n",
            "time=0,60 1=1.5,3", "rows 1 to 5"},
           {"User,Date,Time\nadmin,3/4/2025,09:05:11\n\ntime,A\n0,1.5\n60,3\n", PLAIN},
           {"Plate 1\nTime [s]\tA\tB\n0\t1.5\t\n60\t3\t\n", PLAIN, .is_plate = true},
           {"Time\tA\n0\t1.5\n60\t3\n\n600\n\t1\t2\nA\t0.1\t0.2\n", PLAIN, "row 5, \"600\""},
           {"time,0,60\n10 uM,1,2\n20 uM,3,4\n", "time=0,60 10 uM=1,2 20 uM=3,4"});
}

Test(measurements, no_reading_is_lost_in_a_footer)
{
    EXPECT({"440\nTime,A1\n0,1\n1,2\n\n480\nTime,A1\n0,3\n1,4\n", "!a block of readings at row 2 and another at row 7"},
           {"time,A\n0,1\n1,2\ntime,A\n2,3\n3,4\n", "!at row 1 and another at row 4"},
           {"time,A\n0,1\nplate taken out\n1,2\n",
            "!row 3, \"plate taken out\", is not data, but the data seems to go on in row 4"},
           {"A,time\n1,0\n2,1\n3\n", "!row 4 has 1 cell"}, {"time,A\n0,1\n\nsecond day\n\n1,2\n", "!go on in row 6"},
           {"time,A\n0,1\n\nx,2\n2,3\n", "!go on in row 5"},
           {"time,0,1,2\nA1,1,2,3\nlid off\nA2,4,5,6\n", "!go on in row 4"});
}

Test(measurements, wells_may_be_rows)
{
    EXPECT({"Mode,Absorbance,,\nStart Time:,3/4/2025 9:05,,\n,,,\nCycle Nr.,1,2,3,4\nTime [s],0,600,1200,\nTemp. "
            "[°C],37,37,37,\nA1,0.101,0.25,OVER,\nA2,0.099,0.3,1.5,\n\nEnd Time:,3/4/2025 9:25\n",
            WELLS, "row 5 has the times", .is_plate = true},
           {"Well;Content;Raw Data;Raw Data;Raw Data\n;Time;0 h;0 h 10 min;0 h 20 min\nA1;Sample "
            "X1;0,101;0,25;\nA2;Sample X2;0,099;0,3;1,5\nA3;Blank B;x;1;1\n",
            WELLS, "1 cell with no value", "well\nA1\nA2\n"},
           {"Well Row,Well "
            "Col,Content,Raw,Raw,Raw\n,,Time,0:00:00,0:10:00,0:20:00\nA,1,X1,0.101,0.25,NA\nA,2,X2,0.099,0.3,1.5\n",
            WELLS, .is_plate = true},
           {"time,0,1,2\nA1,1,2..1,3\n", "!row 2, column 3 (A1) is \"2..1\""},
           {"well,0,60\nA1,1,2\nA2,3,4\n", "!put the word time before them"},
           {"time,0,1,x\nA1,1,2,3\n", "!row 1, column 4 (time)"},
           {"time,0,1,2\nA1,1,2,3\nA2,1,2\n", "!row 3 has 3 cells"},
           {"time,0,1,2\nA1,1,2,3,4\n", "!beyond the last time"},
           {"time,0,1,2\nA1,1,2,3\nA1,4,5,6\n", "!rows 2 and 3 are both named"},
           {"time,0,1,0,1\nA1,1,2,3,4\n", "!the times start again at row 1, column 4"},
           {"Time,0,1\nA1,1,2\n\nTime,0,1\nA1,3,4\n", "!at row 1 and another at row 4"});
}

Test(measurements, unknowns_have_no_column_that_is_ignored_unasked)
{
    const sent cases[] = {
        {"name,low,high,start,each\na,1,2,,TRUE\nb,1,2,1.5,no\ntotal,1,2,,\n",
         "name='a','b','total' low=1,1,1 high=2,2,2 start=_,1.5,_ each=1,0,0"},
        {"Parameter;Lower bound;Max;Each;Unit\nk;0,5;2;Yes;1/s\n", "name='k' low=0.5 high=2 each=1", "\"Unit\""},
        {"[{\"name\": \"a\", \"low\": 1, \"high\": 2, \"each\": true}, {\"name\": \"b\", \"low\": 1, \"high\": 2}]",
         "name='a','b' low=1,1 high=2,2 each=1,0"},
        {"name,low,high,each\nk,1,2,2\n", "!row 2, column 4 (each) is \"2\", not true or false"},
        {"name,low,high,eahc\nk,1,2,true\n", "!unknown column \"eahc\"; if it is each"},
        {"name,low,high,strat\nk,1,2,1\n", "!if it is start"},
        {"name,low,high,fixed\nk,1,2,1\n", "name='k' low=1 high=2", .rename = "fixed:"},
        {"name,low,high,start,each,fixed\nk,1,2,1,0,true\n", "!unknown column \"fixed\""},
        {"name,low,high,start\nk,1,2,inf\n", "!row 2, column 4 (start)"},
        {"name,low,high\nk,,2\n", "!row 2, column 2 (low) is empty"}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        sent s = cases[i];
        s.field = "unknowns";
        expect_one(s);
    }
}
