/* Input tables whose columns the user names. */
#include "api/documents.h"
#include "api/formats/npy.h"
#include "api/input.h"
#include "api/schema.h"
#include "tests/support/solve.h"

#include <math.h>
#include <stdio.h>
#include <string.h>
#include <zlib.h>

TestSuite(other_columns, .timeout = 60);

typedef struct {
    wm_value parameters, data, unknowns;
} input;

static const wm_field set_columns[] = {
    {"name", .kind = WM_TEXT, .help = "a label"}, {"id", .kind = WM_TEXT, .help = "a label"}, {0}};
static const wm_field data_columns[] = {{"time", .kind = WM_REAL, .flags = WM_REQUIRED, WM_AT_LEAST(0), .help = "when"},
                                        {0}};
static const wm_field fields[] = {
    {WM_FIELD(input, parameters, WM_TABLE), .flags = WM_OTHER_COLUMNS, .columns = set_columns, .help = "sets"},
    {WM_FIELD(input, data, WM_TABLE), .flags = WM_OTHER_COLUMNS | WM_MISSING, .columns = data_columns,
     .help = "points"},
    {WM_FIELD(input, unknowns, WM_TABLE), .columns = data_columns, .help = "only declared columns"},
    {0},
};

static wm_status check(void *values, wm_cost *cost, wm_arena *scratch, wm_error *err)
{
    return WM_OK;
}

static const wm_problem problem = {.name = "sets", .inputs = fields, .check = check};

/* Sends the file as a form's part. An href in its place stands for `output`, or else for the file `stored`. */
typedef struct {
    const char *file, *expected, *rename, *field;
    size_t size;
    const wm_value *output;
    const char *stored;
} sent;

static wm_status try_send(sent s, wm_record *record, wm_error *err)
{
    wm_buffer form = {0};
    wm_buffer_text(&form, "--b\r\nContent-Disposition: form-data; name=\"");
    wm_buffer_text(&form, s.field ? s.field : "parameters");
    wm_buffer_text(&form, "\"\r\n\r\n");
    wm_buffer_append(&form, s.file, s.size ? s.size : strlen(s.file));
    wm_buffer_text(&form, "\r\n--b--\r\n");
    const size_t size = form.size;
    const wm_input_body body = {{wm_arena_adopt(test_arena(), &form, err), size},
                                "multipart/form-data; boundary=b",
                                .most_bytes = 1 << 20,
                                .rename = s.rename};
    wm_input_request request;
    WM_TRY(wm_input_read(&request, &problem, (wm_query){0}, body, test_arena(), err));
    if (s.output)
        WM_TRY(wm_input_read_output(&request, request.references, s.output, err));
    if (s.stored)
        WM_TRY(wm_input_read_file(&request, request.references, wm_span_of(s.stored), false, err));
    return wm_input_accept(&request, record, &(wm_cost){0}, err);
}

static void append(void *buffer, const void *bytes, size_t size)
{
    wm_buffer_append(buffer, bytes, size);
}

/* The table as a solver gets it, from the store. */
static wm_table stored_table(const wm_record *record)
{
    wm_buffer bytes = {0};
    wm_error err;
    wm_record back;
    wm_record_write(record, append, &bytes);
    const wm_span copy = {memcpy(zeros(bytes.size / 8 + 1), bytes.data, bytes.size), bytes.size};
    wm_buffer_free(&bytes);
    cr_assert_eq(wm_record_read(&back, copy, test_arena(), &err), WM_OK);
    cr_assert(back.count == 1 && back.entries->value.kind == WM_TABLE);
    return back.entries->value.table;
}

/* As in "k=1,2 name='A','B' ". */
static void write_table(FILE *to, wm_table table)
{
    for (const wm_column *column = table.columns; column < table.columns + table.width; column++) {
        cr_assert_eq(wm_column_count(column), table.rows);
        cr_assert(wm_column_is_text(column) || (column->numbers.dtype == WM_FLOAT64 && column->numbers.rank == 1));
        fprintf(to, "%s%s", column == table.columns ? "" : " ", column->name);
        for (size_t row = 0; row < table.rows; row++) {
            fputc(row ? ',' : '=', to);
            if (wm_column_is_text(column))
                fprintf(to, "'%s'", column->texts.items[row]);
            else
                fprintf(to, "%g", wm_array_get(&column->numbers, row));
        }
    }
}

/* An expected text that begins with ! is part of a refusal. */
static void expect(const sent *cases)
{
    for (const sent *s = cases; s->file; s++) {
        wm_record record;
        wm_error err = {0};
        char got[400] = "";
        if (try_send(*s, &record, &err) != WM_OK) {
            cr_expect(*s->expected == '!' && strstr(err.detail, s->expected + 1), "%s: %s", s->file, err.detail);
            continue;
        }
        FILE *to = fmemopen(got, sizeof got, "w");
        write_table(to, stored_table(&record));
        fclose(to);
        cr_expect_str_eq(got, s->expected, "%s: %s", s->file, got);
    }
}

#define EXPECT(...) expect((const sent[]){__VA_ARGS__, {0}})
#define PLAIN "K=1.5,3 k=2,4"

Test(other_columns, a_file_reads_alike_however_it_was_saved)
{
    EXPECT({"K,k\n1.5,2\n3,4\n", PLAIN}, {"\xEF\xBB\xBF K ; k \r\n1,5;2\r\n3;4", PLAIN},
           {"K\tk\n1.5\t2\n3\t4\n", PLAIN}, {"K k\n1.5 2\n3 4\n", PLAIN}, {"K,k,\n1.5,2,\n,,\n3,4,\n\n", PLAIN},
           {",,\n,K,k\n,1.5,2\n,3,4\n", PLAIN}, {"Sets by name\nK,k\n1.5,2\n3,4\n", PLAIN},
           {"K,k\nmM,1/s\n1.5,2\n3,4\n", PLAIN}, {"# run,name\n# K,k\n1.5,2\n3,4\n", PLAIN},
           {",K,k\n0,1.5,2\n1,3,4\n", PLAIN}, {",K,k\n17,1.5,2\n5,3,4\n", PLAIN},
           {"Unnamed: 0,K,k\n0,1.5,2\n1,3,4\n", PLAIN}, {"\"\",\"K\",\"k\"\n\"a\",1.5,2\n\"b\",3,4\n", PLAIN},
           {"\"K\" \"k\"\n\"1\" 1.5 2\n\"2\" 3 4\n", PLAIN}, {"K,k\n\"1,5\",2\n3,4\n", PLAIN},
           {"{\"K\": [1.5, 3], \" k \": [2, 4]}", PLAIN}, {"[{\"K\": 1.5, \"k\": 2}, {\"k\": 4, \"K\": 3}]", PLAIN},
           {"{\"K\": [1.5, 3], \"k\": 2}", "K=1.5,3 k=2,2"}, {"{\"k\": 2}", "k=2"}, {"k\n2\n", "k=2"},
           {"/v1/data/abc", PLAIN, .stored = "K,k\n1.5,2\n3,4\n"});
}

Test(other_columns, any_name_is_a_column_and_only_an_exact_one_is_declared)
{
    EXPECT(
        {"rate_id,n,index,label\n0,1,0,5\n1,2,1,6\n", "rate_id=0,1 n=1,2 index=0,1 label=5,6"},
        {"V1,V2\n1,2\n", "V1=1 V2=2"}, {"Na\n1\n2\n", "Na=1,2"}, {"NA,Inf,err\n1,2,3\n", "NA=1 Inf=2 err=3"},
        {"m,g\n1,2\n3,4\n", "m=1,3 g=2,4"}, {"k,total\n1,2\n", "k=1 total=2"},
        {"k,NAME\n1,well 1\n2,\n3\n", "k=1,2,3 name='well 1','',''"}, {"Id,name\n1.5,7\n2,8\n", "Id=1.5,2 name=7,8"},
        {"Id;k\n1,5;7\n2;8\n", "Id=1.5,2 k=7,8"}, {"Id,id\n1,7\n2,b\n", "Id=1,2 id='7','b'"},
        {"{\"ID\": [7, 8], \"Name\": [\"a\", null]}", "ID=7,8 name='a',''"},
        {"Name,name,k\na,b,1\n", "!columns 1 and 2 are both named \"name\""},
        {"set name,k\na,1\n", "!row 2, column 1 (set name) is \"a\", not a finite number; if the column is not data"});
}

Test(other_columns, rename_names_a_column_or_sets_it_aside)
{
    EXPECT({"Well,Rate (1/s),note\nA,1,x\n", "name='A' k_On=1", "Well:name,Rate (1/s):k_On,note:"},
           {"K,k\n1,2\n", "k=1 K=2", "K:k,k:K"}, {"K,k\n1,2\n", "K=1", "k:"}, {",k\n0.5,2\n", "x=0.5 k=2", ":x"},
           {"{\"a\": [1], \"b\": [[]]}", "k=1", "a:k,b:"}, {"K,k\n1,2\n", "!both named \"k\"", "K:k"},
           {"k\n1\n", "!no columns", "k:"}, {"k\n1\n", "!no table of this request has a header \"j\"", "j:k"});
}

Test(other_columns, a_refusal_has_the_place_and_the_cause)
{
    EXPECT(
        {"k,x,k\n1,2,3\n", "!columns 1 and 3 are both named \"k\""}, {"k,k\n1,2\n", "!both named \"k\""},
        {"1,2\n3,4\n", "!has no header row: row 1"}, {"a,1,2\nb,3,4\n", "!has no header row"},
        {"k,x\n1,2\n3,\n", "!row 3, column 2 (x) is empty"}, {"k,x\nn.d.,2\n3,4\n", "!row 2, column 1 (k) is \"n.d.\""},
        {"k,x\n1,2\n3,inf\n", "!row 3, column 2 (x) is \"inf\""}, {"k\n1\n\n2\n", "!row 3 is empty"},
        {"k,x\n1,2\n3\n", "!row 3 has 1 cell"}, {"k,x\n1,2\n3,4,5\n", "!row 3 has 3 cells"},
        {"k,,x\n1,2,3\n", "!column 2 has no name"}, {",k\n0.5,2\n0.7,3\n", "!column 1 has no name"},
        {"k\n1,5\n2,25\n", "!decimal=comma"}, {"k,x\n", "!no data"}, {"", "!is an empty file"},
        {"name,k\na,1\nb,2\nTotal,3\n", "!row 4 is labelled \"Total\""}, {"[[1, 2], [3, 4]]", "!columns have no names"},
        {"[1]", "!columns have no names"}, {"\x93NUMPY\x01", "!is an NPY array"}, {"{\"k\": []}", "!no rows"},
        {"{\"k\": [1, null]}", "!row 2, column k is missing"}, {"{\"k\": [1], \"k\": [2]}", "!twice"},
        {"[{\"k\": 1}, {\"k\": 2, \"x\": 3}]", "!row 1, column x is missing"},
        {"[{\"k\": 1, \"x\": 3}, {\"k\": 2}]", "!row 2, column x is missing"},
        {"{\"k\": [1, 2], \"x\": [1]}", "!x has 1 values, but k has 2"});
}

Test(other_columns, declared_columns_keep_their_own_rules)
{
    EXPECT({"Time,A1,A2\n0,1,\n1,NA,2\n", "time=0,1 A1=1,nan A2=nan,2", .field = "data"},
           {"time,A1\n0,1\n,2\n", "!row 3, column 1 (time) is empty", .field = "data"},
           {"time,A1\n-1,1\n", "!time must be at least 0", .field = "data"},
           {"t,A1\n0,1\n", "!needs the column time", .field = "data"},
           {"Time (s),note\n3,a\n", "time=3", .field = "unknowns"}, {"3\n4\n", "!no header row", .field = "unknowns"});
}

Test(other_columns, another_jobs_table_is_spread_over_its_rows)
{
    const wm_column columns[] = {{"set", {WM_INT64, 1, {2}, (int64_t[]){0, 1}}, .repeat = 2},
                                 {"time", {WM_FLOAT64, 1, {2}, (double[]){5, 6}}},
                                 {"k", {WM_FLOAT64, 2, {2, 2}, (double[]){1, 2, 3, 4}}},
                                 {"name", .texts = {(const char *[]){"a", "b"}, 2}},
                                 {"gap", {WM_FLOAT64, 1, {4}, (double[]){1, 2, NAN, 4}}}};
    const wm_value table = wm_table_value((wm_table){4, 5, columns}), array = wm_array_value(columns[2].numbers);
    const char *href = "/v1/jobs/abc/result/series.csv";
    EXPECT({href, "set=0,0,1,1 time=5,6,5,6 k=1,2,3,4 name='a','b','a','b'", "gap:", .output = &table},
           {href, "!row 3, column gap is missing", .output = &table},
           {href, "!columns have no names", .output = &array});
}

static void put_number(wm_buffer *to, uint64_t number, size_t size)
{
    wm_buffer_append(to, &number, size);
}

/* A zip archive of the two columns, which has only the numbers that a reader needs. */
static sent npz_of(wm_column first, wm_column second, const char *expected)
{
    wm_buffer file = {0}, directory = {0};
    for (const wm_column *column = &first; column; column = column == &first ? &second : NULL) {
        const wm_npy_header header = wm_npy_header_of(&column->numbers);
        const size_t cells = wm_array_bytes(&column->numbers);
        char local[80] = "PK\3\4", entry[80] = "PK\1\2";
        const size_t name = (size_t)sprintf(local + 30, "%s.npy", column->name);
        const uLong crc = crc32_z(crc32_z(0, (const Bytef *)header.bytes, header.size), column->numbers.data, cells);
        local[26] = entry[28] = (char)name;
        memcpy(entry + 16, (uint32_t[]){(uint32_t)crc, (uint32_t)(header.size + cells)}, 8);
        memcpy(entry + 42, &file.size, 4);
        memcpy(entry + 46, local + 30, name);
        wm_buffer_append(&directory, entry, 46 + name);
        wm_buffer_append(&file, local, 30 + name);
        wm_buffer_append(&file, header.bytes, header.size);
        wm_buffer_append(&file, column->numbers.data, cells);
    }
    const size_t start = file.size;
    wm_buffer_append(&file, directory.data, directory.size);
    wm_buffer_append(&file, (char[12]){"PK\5\6"}, 12);
    put_number(&file, directory.size, 4);
    put_number(&file, start, 6);
    wm_buffer_free(&directory);
    const size_t size = file.size;
    return (sent){wm_arena_adopt(test_arena(), &file, &(wm_error){0}), expected, .size = size};
}

Test(other_columns, an_npz_file_has_a_vector_for_each_column)
{
    const wm_column first = {"K", {WM_FLOAT64, 1, {2}, (double[]){1.5, 3}}};
    double cells[] = {1, INFINITY};
    EXPECT(npz_of(first, (wm_column){"k", {WM_INT32, 1, {2}, (int32_t[]){2, 4}}}, PLAIN),
           npz_of(first, (wm_column){"Id", first.numbers}, "K=1.5,3 Id=1.5,3"), npz_of(first, first, "!both named"),
           npz_of(first, (wm_column){"k", {WM_FLOAT64, 1, {2}, cells}}, "!row 2, column k is \"inf\""),
           npz_of(first, (wm_column){"k", {WM_FLOAT64, 1, {1}, cells}}, "!k has 1 values, but K has 2"),
           npz_of(first, (wm_column){"k", {WM_FLOAT64, 2, {2, 1}, cells}}, "!k must be a 1-D array"));
}

Test(other_columns, thousands_of_columns_keep_their_order)
{
    enum { WIDTH = 4000, ROWS = 30 };
    char *file = (char *)zeros((size_t)WIDTH * (ROWS + 1) + 1), *end = file;
    for (int row = -1; row < ROWS; row++)
        for (int i = 0; i < WIDTH; i++)
            end += sprintf(end, row < 0 ? "k%d%c" : "%d%c", WM_MAX(row, 0) * WIDTH + i, i + 1 < WIDTH ? ',' : '\n');
    wm_record record;
    wm_error err;
    cr_assert_eq(try_send((sent){file}, &record, &err), WM_OK, "%s", err.detail);
    const wm_table table = stored_table(&record);
    cr_assert(table.rows == ROWS && table.width == WIDTH);
    cr_assert_str_eq(table.columns[WIDTH - 1].name, "k3999");
    for (size_t i = 0; i < (size_t)ROWS * WIDTH; i++)
        cr_assert_eq(wm_array_get(&table.columns[i % WIDTH].numbers, i / WIDTH), (double)i);
}

Test(other_columns, the_job_describes_the_table)
{
    wm_record record;
    wm_error err;
    wm_buffer out = {0};
    cr_assert_eq(try_send((sent){",k,Name,note\n0,1,a,x\n", .rename = "note:"}, &record, &err), WM_OK, "%s",
                 err.detail);
    wm_document_input(&out, &record);
    wm_buffer_append(&out, "", 1);
    cr_assert_str_eq(out.data, "{\"parameters\":{\"shape\":[1,2],\"columns\":{\"name\":\"Name\",\"k\":\"k\"},"
                               "\"set_aside\":[\"row 1, the header\",\"column 1, labels with no header\","
                               "\"unused column: \\\"note\\\"\"]}}");
    wm_buffer_free(&out);
}

static void expect_schema(wm_schema_use use, const char *part)
{
    wm_tree tree = wm_tree_open();
    wm_buffer out = {0};
    wm_schema_of_field(&tree, tree.root, fields, use);
    wm_tree_write(&tree, &out);
    cr_expect(memmem(out.data, out.size, part, strlen(part)), "%.*s", (int)out.size, out.data);
    wm_buffer_free(&out);
}

Test(other_columns, the_schema_has_each_form)
{
    expect_schema(WM_SCHEMA_INPUT, "[{\"type\":\"array\",\"items\":{\"type\":\"object\"}},{\"type\":\"object\"}]");
    expect_schema(WM_SCHEMA_INPUT, "\"x-other-columns\":true,\"x-href\":true");
    expect_schema(WM_SCHEMA_BODY, "{\"type\":\"object\"},{\"$ref\":\"#/components/schemas/Href\"}]");
    expect_schema(WM_SCHEMA_FORM, "\"format\":\"binary\"");
    expect_schema(WM_SCHEMA_QUERY, "{\"$ref\":\"#/components/schemas/Href\"}");
}
