#include "tests/support/decode.h"

#include <math.h>
#include <stdio.h>
#include <string.h>
#include <uchar.h>

TestSuite(csv, .timeout = 60);

#define GRID CELLS(1.5, 2, -3, 4, 5e-7, 600)

static request file(const char *text)
{
    return (request){wm_span_of(text)};
}

Test(csv, one_table_as_many_programs_save_it)
{
    static const char *const files[] = {
        "1.5,2,-3\n4,5e-7,600",
        "\357\273\2771.5,2,-3\r\n4,5E-07,600\r\n\x1A",
        "1.5, +2, -3,\r4, 5.0D-07, 6e+2,\r",
        "1,5;2;-3\n4;5,00E-07;600\n",
        "sep=;\n1.5;2;-3\n4;0.0000005;600\n",
        "1,5\t2\t\u22123\n4\t5e-7\t600\xC2\xA0\n",
        "   1.5   2 \t -3  # first\n   4  5e-7   600\n",
        "\"1.5\",\"2\",\"-3\"\n\"\",\"\",\"\"\n\"4\",\"5e-7\",\"600\"\n",
        "# by savetxt, \"twice\n#########\n1.5,2,-3\n\n# 7,8,9\n4,5e-7,600\n,,\n",
        "Run 4,,\n,,\n1.5,2,-3\n4,5e-7,600\n",
        "Run 4 of 2024\n1.5 2 -3\n4 5e-7 600\n",
        "Run 4, in March\nTemperature,37\n\"a, left\",b,\"c\n(mM)\"\n1.5,2,-3\n4,5e-7,600\n",
        "2024,,\na,b,c\nM,M,s\n1.5,2,-3\n4,5e-7,600\n",
        "[mM],[s],[K]\n1.5,2,-3\n4,5e-7,600\n",
        "first row,1.5,2,-3\nNA,4,5e-7,600\n",
        "Probe;a;b;c\nK\xF6ln, Nord;1,5;2;-3\nM\xFCnchen;4;5e-7;600\n",
        ",0,1,2\n0,1.5,2,-3\n1,4,5e-7,600\n",
        "Run 4, in March\n\"\",10,20,30\n5,1.5,2,-3\n9,4,5e-7,600\n",
        "\"V1\" \"V2\" \"V3\"\n\"7\" 1.5 2 -3\n\"9\" 4 5e-7 600\n",
        "     a     b    c\n0  1.5     2   -3\n1    4  5e-7  600\n",
        ",,,,\n,,1.5,2,-3\n,,4,5e-7,600\n",
        ",,a,b,c\n,1,1.5,2,-3\n,2,4,5e-7,600\n",
    };
    for (size_t i = 0; i < WM_COUNT(files); i++) {
        const sample got = decode(file(files[i]));
        cr_assert_eq(wm_array_count(&got.table.array), 6, "%s", files[i]);
        assert_cells(&got.table, 2, 3, GRID);
    }
}

Test(csv, utf16_in_either_order_with_or_without_a_mark)
{
    static const char16_t text[] = u"\uFEFFµ\t𝛼\tc\r\n1.5\t2\t−3\r\n4\t5e-7\t600\r\n";
    for (size_t form = 0; form < 4; form++) {
        const size_t skipped = 2 * (form / 2), size = sizeof text - 2 - skipped;
        char bytes[sizeof text];
        for (size_t i = 0; i < size; i++)
            bytes[i] = ((const char *)text)[skipped + (i ^ form % 2)];
        const sample got = decode((request){{bytes, size}});
        assert_cells(&got.table, 2, 3, GRID);
        assert_refused((request){{bytes, size - 1}}, WM_MALFORMED, "", "mid-character");
    }
}

Test(csv, a_vector_is_a_row_or_a_column)
{
    static const char *const files[] = {"1.5,2,-3",         "1.5\n2\n-3\n",    "start (M)\n1.5\n\n2\n-3\n",
                                        "c,1.5,2,-3\n",     "1,5;\n2;\n-3;\n", ",0\n0,1.5\n1,2\n2,-3\n",
                                        "a,1.5\nb,2\nc,-3", "1.5 2 -3\n"};
    for (size_t i = 0; i < WM_COUNT(files); i++) {
        const sample got = decode(file(files[i]));
        assert_cells(&got.table, 3, 0, GRID);
    }
}

Test(csv, the_only_column_is_data_even_if_it_counts_like_an_index)
{
    const sample got = decode(file("lengths\n,1\n,2\n,3\n"));
    assert_cells(&got.table, 3, 0, CELLS(1, 2, 3));
}

Test(csv, a_mistake_is_never_taken_for_a_title_a_label_or_a_comment)
{
    static const char *const cases[][2] = {
        {"1,2,3\n4,,6\n", "row 2, column 2 is empty"},
        {"title\n\n1,2,3\n4,5\n", "row 4 has 2 values, row 3 has 3"},
        {"1,2\n4,5,6\n", "row 1 has 2 values, row 2 has 3"},
        {"1,oops,3\n4,5,6\n", "row 1, column 2 is \"oops\""},
        {"oops,2,3\n4,5,6\n", "row 1, column 1 is \"oops\""},
        {"x,y,z\n-,-,-\n4,5,6\n", "row 2, column 1"},
        {"1,2,3\n,5,6\n", "row 2, column 1 is empty"},
        {"a,b,c\n,2,3\n4,5,6\n", "row 2, column 1 is empty"},
        {"1,2,3\n#N/A,5,6\n7,8,9\n", "row 2, column 1 is \"#N/A\""},
        {"#DIV/0!,#REF!,#NAME?\n4,5,6\n", "row 1, column 1 is \"#DIV/0!\""},
        {"####,2,3\n4,5,6\n", "row 1, column 1"},
        {"NA,NA,NA\n4,5,6\n", "row 1, column 1 is \"NA\""},
        {"1,2,3\na,b,c\n4,5,6\n", "row 2, column 1 is \"a\""},
        {"A,1\nB,2\nC,oops\nD,4\n", "row 3, column 2"},
        {",a,b\nA,,\nB,1,2\n", "row 2, column 2 is empty"},
        {"1\n2\noops\n4\n", "row 3, column 1"},
        {"\"1,200\"\n2\n3\n", "row 1, column 1 is \"1,200\""},
        {"c\n1\n\"\"\n3\n", "row 3, column 1 is empty"},
        {"1,2\n3,1e999\n", "row 2, column 2"},
        {"1,2\n3,4\nTotal\n", "row 3"},
        {"\"1,5\",2\n3,4\n", "semicolons"},
        {"1;2\n3;1.234,5\n", "thousands"},
        {"1.200;2,5\n3;4\n", "row 1, column 1 is \"1.200\", but row 1, column 2 is \"2,5\""},
        {"950\t1,200\n3\t4\n", "row 1, column 2 is \"1,200\""},
        {"1,5\n0,05\n", "decimal comma"},
        {"a,1,2\nb,3,4\nTOTAL,4,6\n\n", "row 3 is labelled"},
        {"# nothing\n,,\n", "no data"},
    };
    for (size_t i = 0; i < WM_COUNT(cases); i++)
        assert_refused(file(cases[i][0]), WM_INVALID_INPUT, "table", cases[i][1]);
    assert_refused(file("1,2\n3,\"4\n"), WM_MALFORMED, "table", "row 2, column 2 opens a quote");
    assert_refused(BODY("PK\3\4rest of a workbook"), WM_MALFORMED, "table", ".xlsx");
}

Test(csv, a_first_row_that_counts_from_zero_needs_the_option)
{
    request sent = file("0,1,2\n1.5,2,-3\n4,5e-7,600\n");
    assert_refused(sent, WM_INVALID_INPUT, "table", "header=true");
    assert_refused(file("0\n5\n6\n"), WM_INVALID_INPUT, "table", "header=true");
    sent.header = WM_HEADER_PRESENT;
    sample got = decode(sent);
    assert_cells(&got.table, 2, 3, GRID);
    sent.header = WM_HEADER_ABSENT;
    got = decode(sent);
    assert_cells(&got.table, 3, 3, CELLS(0, 1, 2, 1.5, 2, -3, 4, 5e-7, 600));
    got = decode(file("0.0,1.0\n5,6\n"));
    assert_cells(&got.table, 2, 2, CELLS(0, 1, 5, 6));
}

static wm_status solve_file(const char *text, const wm_record **result, wm_error *err)
{
    wm_record input;
    WM_TRY(wm_decode_input(wm_problem_find("tsp"), (wm_query){0}, (wm_body){wm_span_of(text)}, &input, &(wm_cost){0},
                           test_arena(), err));
    input.entries[input.count].name = NULL;
    for (size_t i = 0; i < input.count; i++)
        if (input.entries[i].value.kind == WM_TEXT && !input.entries[i].value.given)
            input.entries[i].value.kind = WM_ABSENT;
    *result = solve(cpu(), "tsp", input.entries);
    return WM_OK;
}

Test(csv, a_sheet_of_cities_gives_their_names_in_order)
{
    const double quarter = 6371.0088 * M_PI / 2;
    const struct {
        const char *text, *last_name;
        double length;
    } cases[] = {
        {",X,Y,\"\"\"Z\"\"\"\nX,0,2,9\nY,2,0,6\n\"\"\"Z\"\"\",9,6,0\n", "\"Z\"", 17},
        {"a,b,K\xF6ln\n-,2,9\n2,-,6\n9,6,-\n", "Köln", 17},
        {",2,9\n2,,6\n9,6,\n", NULL, 17},
        {",a,b,c\na,,,\nb,2,,\nc,9,6,\n", "c", 17},
        {"Miles\nfrom,a,b,c\na,,2,9\nb,,,6\nc,,,\n", "c", 17},
        {"0,2,9\n,0,6\n,,0\n", NULL, 17},
        {"0,1,2\n1,0,6\n2,6,0\n", NULL, 9},
        {"id,Y,note,X\n7,0,home,0\n8,0,,3\n9,4,far away,3\n", "9", 12},
        {"1,0,0\n2,3,0\n3,3,4\n4,0,4\n", "4", 14},
        {"Lon;Lat;Name\n0;0;a\n90,0;0;b\n0;90;pole\n", "pole", 3 * quarter},
    };
    for (size_t i = 0; i < WM_COUNT(cases); i++) {
        const wm_record *result = NULL;
        wm_error err;
        cr_assert_eq(solve_file(cases[i].text, &result, &err), WM_OK, "%s: %s", cases[i].text, err.detail);
        cr_assert_float_eq(output(result, "length")->real, cases[i].length, 1e-9, "%s", cases[i].text);
        const wm_value *names = wm_record_find(result, "names");
        cr_assert_str_eq(names ? names->texts.items[names->texts.count - 1] : "",
                         cases[i].last_name ? cases[i].last_name : "");
    }

    static const char *const refused[][2] = {{",a,b\nb,0,1\na,1,0\n", "two orders"},
                                             {"name,x,y\na,1,2\nb,?,3\n", "row 2 below the header has \"?\""},
                                             {",a,b\na,0,far\nb,1,0\n", "row 2, column 3 is \"far\""},
                                             {",,\n2,,\n9,6,\n", "a city may be missing"},
                                             {"0,2,92,0,69,6,0", "--data-binary"}};
    for (size_t i = 0; i < WM_COUNT(refused); i++) {
        const wm_record *result = NULL;
        wm_error err;
        cr_assert_eq(solve_file(refused[i][0], &result, &err), WM_INVALID_INPUT);
        cr_assert_not_null(strstr(err.detail, refused[i][1]), "%s", err.detail);
    }
}
