/* Vectors and grids in CSV. */
#include "tests/support/decode.h"
#include "tests/support/files.h"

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
        "\"1.5\",\"2\",\"-3\"\n\"4\",\"5e-7\",\"600\"\n",
        "# by savetxt, \"twice\n#########\n1.5,2,-3\n\n# 7 and 8\n4,5e-7,600\n,,\n",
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
        assert_refused((request){{bytes, size - 1}}, WM_INVALID_INPUT, "table", "not a finite number");
    }
}

Test(csv, a_vector_is_a_row_or_a_column)
{
    static const char *const files[] = {
        "1.5,2,-3",        "1.5\n2\n-3\n",           "start (M)\n\n1.5\n2\n-3\n\n", "c,1.5,2,-3\n",
        "1,5;\n2;\n-3;\n", ",0\n0,1.5\n1,2\n2,-3\n", "Run 1\n1.5\n2\n-3\n",         "a,1.5\nb,2\nc,-3",
        "1.5 2 -3\n"};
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
        {"title\n\n1,2,3\n4,5\n", "row 4 has 2 cells, but row 3 has 3"},
        {"1,2\n4,5,6\n", "row 1 has 2 cells, but row 2 has 3"},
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
        {"1,2\n,\n3,4\n", "row 2 is empty"},
        {"1\n\n3\n", "row 2 is empty"},
        {"1,2\n# 7,8\n3,4\n", "row 2, column 1 is \"# 7\""},
        {"#####\n1\n2\n", "row 1, column 1"},
        {"n.d.\n1\n2\n", "row 1, column 1 is \"n.d.\""},
        {"100°C,90°C\n1,2\n", "row 1, column 1 is \"100°C\""},
        {"t,v\n100°C,5\n90°C,6\n", "row 2, column 1 is \"100°C\""},
        {"１.５\n2\n", "row 1, column 1"},
        {"1-May\n2\n", "row 1, column 1"},
        {"conc\nlost\n2\n", "row 2, column 1 is \"lost\""},
        {"site,v\nAsh,lost\nBirch,5\n", "row 2, column 2 is \"lost\""},
        {"Ash,\nBirch,5\n", "row 1, column 2 is empty"},
        {"Ash,1,\nBirch,2,3\n7-Eleven,4,5\n", "row 1, column 3 is empty"},
        {"hot,hot,hot\n0,0,0\n", "text that repeats"},
        {",1,2\n0,3,4\n0,3,4\n", "corner"},
        {",5,1,9\n4,3,4,1\n7,3,4,1\n", "lacks its first cell"},
        {"site,2020,2021\nnorth,1,2\n", "years"},
        {"a,b\n1,2,3\n4,5,6\n", "row 2 has 3 cells, but the header, row 1, has 2"},
        {"site,amount\nAsh,1,200\nBirch,2,400\n", "row 2 has 3 cells"},
        {"a,b,Total\n1,2,3\n", "column 3 is headed \"Total\""},
        {"1.200;2,5\n3;4\n", "row 1, column 1 is \"1.200\", not a finite number; if it has grouped thousands"},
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

Test(csv, a_grid_that_lacks_its_first_cell_is_not_taken_for_one_with_axes)
{
    EXPECT_FILES("scan", {",2,3.25,4\n5,6.5,7,8\n9,10,11.5,12\n13,14,15,16.5\n", "refused: lacks its first cell"},
                 {",2,3,4\n5,6,7,8\n9,10,11,12\n", "refused: lacks its first cell"},
                 {",0.71,0.6\n0.54,0.42,0.64\n0.43,0.89,0.96\n", "refused: lacks its first cell"},
                 {",2,3,4\n5,6,7,8\n9,10,11,12\n", "values 6,7,8;10,11,12", "header=true"},
                 {",0.1,1,10\n5,6,7,8\n30,7,8,9\n60,8,9,9\n", "values 6,7,8;7,8,9;8,9,9"},
                 {",1,2,3\n1,1,2,3\n2,2,4,6\n3,3,6,9\n", "values 1,2,3;2,4,6;3,6,9"},
                 {",0,1\n0,1,2\n1,2,3\n", "values 1,2;2,3"}, {",10,20\nA,1,2\nB,3,4\n", "values 1,2;3,4"});
    EXPECT_FILES("tsp", {",3,5,4\n3,0,4,5\n5,4,0,3\n4,5,3,0\n", "refused: lacks its first cell"},
                 {",3,5,4\n3,0,4,5\n5,4,0,3\n4,5,3,0\n", "distances nan,3,5,4;3,0,4,5;5,4,0,3;4,5,3,0", "header=false"},
                 {",17,40,23\n17,0,4,5\n40,4,0,3\n23,5,3,0\n", "distances 0,4,5;4,0,3;5,3,0 labels 17,40,23"});
}

Test(csv, an_empty_last_column_is_reported)
{
    const wm_understood *report = decode(file("1,2,\n3,4,\n")).table.understood;
    cr_assert_eq(report->note_count, 1);
    cr_assert_str_eq(report->set_aside[0], "the empty cells after column 2");
    cr_assert_eq(decode(file("1,2\n3,4\n")).table.understood->note_count, 0);
    cr_assert_eq(decode(file("1 2 \n3 4 \n")).table.understood->note_count, 0);
    assert_refused(file("a,b,c\n1,2,\n3,4,\n"), WM_INVALID_INPUT, "table", "row 2, column 3 is empty");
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

Test(csv, the_decimal_mark_is_shown_by_the_numbers_or_given)
{
    EXPECT_FILES("scan", {"x\n\"1,500.5\"\n\"1,234,567\"\n1'200\n", "values 1500.5,1234567,1200"},
                 {"a;b\n1.234,5;1\xC2\xA0"
                  "200\n",
                  "values 1234.5,1200"},
                 {"\"1,5\",2\n3,4\n", "values 1.5,2;3,4"}, {"1,5 2,5\n3,5 4\n", "values 1.5,2.5;3.5,4"},
                 {"1,204;2,415\n3;4\n", "values 1.204,2.415;3,4"}, {"1.204\t5\n3\t4\n", "values 1.204,5;3,4"},
                 {"1,204;863\n", "refused: grouped thousands or three decimals"},
                 {"1.200;2.400\n", "refused: decimal=comma for the first"},
                 {"1.200;2.400\n", "values 1200,2400", "decimal=comma"},
                 {"1.200;2.400\n", "values 1.2,2.4", "decimal=point"}, {"0.5;2,25\n", "refused: have a decimal point"},
                 {"1,200\n2,400\n", "refused: one number with grouped thousands"},
                 {"1,200\n2,400\n", "values 1200,2400", "decimal=point"}, {"1, 200\n2, 400\n", "values 1,200;2,400"},
                 {"x\n1 200\n2 400\n", "refused: one number with grouped thousands"},
                 {"1,5\n2,25\n", "refused: one number with a decimal comma"},
                 {"x\n7,5\n2,5\n", "values 7.5,2.5", "decimal=comma"}, {"1,2\n3,4\n", "values 1,2;3,4"});
}

Test(csv, a_column_named_as_an_index_must_count_the_rows)
{
    EXPECT_FILES("scan", {"id,v\n1,5\n2,6\n", "values 5,6"}, {"v,Row index\n5,0\n6,1\n", "values 5,6"},
                 {"#,v\n1,5\n2,6\n", "values 5,6"}, {"# length v\n1 5\n2 6\n", "values 5,6"},
                 {"id,v\nS1,5\nS2,6\n", "values 5,6"}, {"length\n5\n7\n", "values 5,7"},
                 {"date,site,v,Remarks\n2024-01-05,a,5,ok\n2024-01-06,b,6,\n", "values 5,6"},
                 {"id,v\n101,5\n102,6\n", "refused: row 2 has \"101\", not 1"},
                 {"length,c\n0,5\n1,6\n", "refused: row 2 has \"0\", not 1"},
                 {"id,v\n101,5\n102,6\n", "values 5,6", "rename=id:name"},
                 {"length,v\n7,5\n9,6\n", "values 7,5;9,6", "rename=length:value"},
                 {"v,unit\n12,kg\n500,g\n", "refused: rename=unit:"},
                 {"v,unit\n12,kg\n13,kg\n", "values 12,13", "rename=unit:"});
}

Test(csv, a_file_with_a_header_of_its_own_is_read_by_it_or_refused_by_name)
{
#define ESRI "NCOLS 3\nnrows 2\nxllcorner 0\nyllcorner 0\ncellsize 10\n"
    EXPECT_FILES("scan", {ESRI "1 2 3 4\n5 6\n", "values 1,2,3;4,5,6"},
                 {ESRI "1 2 3\n4.5 5.5\n", "refused: but has 5 values"},
                 {ESRI "NODATA_value 0\n1 2 3\n4 0 6\n", "refused: row 8, column 2 is \"0\", the NODATA_value"},
                 {ESRI "1 2 3\n4 -9999 6\n", "refused: NODATA_value"},
                 {"%%MatrixMarket matrix array real general\n2 1\n1\n2\n", "refused: Matrix Market"},
                 {"P2\n2 2\n9\n1 2\n3 4\n", "refused: PGM"});
}

/* A statistical detector takes the first for Latin-1, and the second for UTF-16. */
Test(csv, short_text_is_not_taken_for_another_encoding)
{
    EXPECT_FILES("tsp", {"concentration,x,y\nconcentration (µM),0,0\n", "coordinates 0,0 labels concentration (µM)"},
                 {"\xB0\x43,1,2\n\x8A\x92,3,4\nc,5,6\n", "coordinates 1,2;3,4;5,6 labels °C,Š’,c"});
}
