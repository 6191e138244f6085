/* A problem's help is made from its schemas, so a new problem needs no change here. */
#include "help.h"

#include "arguments.h"
#include "help_columns.h"
#include "job_options.h"
#include "schema.h"
#include "terminal.h"

#include <stdlib.h>
#include <string.h>

enum { INDENT = 26 };

void help_overview(FILE *to, const command *table)
{
    fputs("warpmill solves numerical problems on a warpmill server.\n\n"
          "  warpmill run tsp cities.tsp\n"
          "  warpmill run poisson --source charge.npy -o field.png\n"
          "  warpmill help poisson\n\n"
          "Commands:\n",
          to);
    for (const command *each = table; each->name; each++)
        fprintf(to, "  %-9s %s\n", each->name, each->summary);
    fputs("\nThe server is $WARPMILL_URL, or http://localhost:8080, and its token is $WARPMILL_TOKEN.\n\n"
          "Exit codes:\n"
          "  0  done                         3  no server answered, or it stayed busy\n"
          "  1  the job failed or was        4  the token was refused, or may not do this\n"
          "     cancelled                    5  the job has not ended\n"
          "  2  bad input                    6  a file could not be written\n",
          to);
}

void help_command(const command *about)
{
    printf("Usage: warpmill %s %s%s[OPTION]...\n\n%s.\n", about->name, about->operands, *about->operands ? " " : "",
           about->summary);
    if (about->options & WITH(EXAMPLE)) {
        puts("\nFILE is the problem's main input, or a JSON object of fields; - is standard input.\n"
             "An array is an NPY, CSV or JSON file, a list such as 1,2,3, or JSON such as [[1,2],[3,4]].\n"
             "A grid may also be a PNG or TIFF image.\n"
             "A field that has columns also takes a table: CSV with a header, or JSON objects.\n"
             "In place of a file, give an href: what warpmill upload printed, or /v1/jobs/ID/result[/NAME]\n"
             "for the output of another job, which need not have ended.\n"
             "warpmill problems lists the problems, and warpmill help PROBLEM shows the fields of one.");
        puts("\nJob options:");
        for (const job_option *option = job_options; option->name; option++)
            print_wrapped(option->help, printf("  %s", option->usage), 24);
    }
    if (about->label_replaces_words)
        puts("Give --label in place of ids for all your jobs that have that label.");
    puts("\nOptions:");
    list_options(about->options | COMMON_OPTIONS);
}

/* The schema of one number, however deep the lists around it. */
static const cJSON *cell_of(const cJSON *field)
{
    const cJSON *forms = member(field, "anyOf");
    const cJSON *cell = forms && forms->child ? forms->child : field;
    while (member(cell, "items"))
        cell = member(cell, "items");
    return cell;
}

static void write_notes(FILE *to, const cJSON *field)
{
    static const char *const bounds[][2] = {
        {"minimum", "at least"}, {"exclusiveMinimum", "above"}, {"maximum", "at most"}, {"exclusiveMaximum", "below"}};
    const cJSON *choice = NULL, *preset = member(field, "default");
    const char *before = " (";
    if (*text_of(field, "x-unit")) {
        fprintf(to, "%sin %s", before, text_of(field, "x-unit"));
        before = "; ";
    }
    cJSON_ArrayForEach (choice, member(field, "enum")) {
        fprintf(to, "%s%s", before, cJSON_IsString(choice) ? choice->valuestring : "");
        before = !choice->next ? "; " : choice->next->next ? ", " : " or ";
    }
    for (size_t i = 0; i < COUNT(bounds); i++) {
        if (member(cell_of(field), bounds[i][0])) {
            fprintf(to, "%s%s %.12g", before, bounds[i][1], number_of(cell_of(field), bounds[i][0]));
            before = "; ";
        }
    }
    if (preset) {
        fprintf(to, "%sdefault %s", before,
                cJSON_IsString(preset)   ? preset->valuestring
                : cJSON_IsNumber(preset) ? phrase_number(preset->valuedouble, 15).text
                : cJSON_IsTrue(preset)   ? "true"
                                         : "false");
        before = "; ";
    }
    fputs(*before == ';' ? ")" : "", to);
}

static void describe(const cJSON *field, const char *if_main, bool required, int column)
{
    char *text = NULL;
    FILE *to = open_memstream(&text, &(size_t){0});
    if (!to)
        return;
    fprintf(to, "%s%s%s", required ? "required: " : "", cJSON_IsTrue(member(field, "x-main")) ? if_main : "",
            text_of(field, "description"));
    write_notes(to, field);
    if (fclose(to) == 0)
        print_wrapped(text, column, INDENT);
    free(text);
}

static int print_flag(const cJSON *field)
{
    char flag[80];
    snprintf(flag, sizeof flag, "%s", field->string);
    for (char *bar; (bar = strchr(flag, '_'));)
        *bar = '-';
    if (schema_takes(field, "boolean"))
        return print_safely(stdout, "  --%s, --no-%s", flag, flag);
    if (schema_takes_index_or_name(field))
        return print_safely(stdout, "  --%s NAME|N", flag);
    if (schema_is_long_text(field))
        return print_safely(stdout, "  --%s FILE", flag);
    if (schema_is_group(field))
        return print_safely(stdout, "  --%s.NAME FILE", flag);
    if (schema_takes_number_or_grid(field))
        return print_safely(stdout, "  --%s X|FILE", flag);
    const bool list = schema_takes(field, "array");
    return print_safely(stdout, "  --%s %s", flag,
                        schema_takes(field, "number")    ? (list ? "X[,X...]" : "X")
                        : schema_takes(field, "integer") ? (list ? "N[,N...]" : "N")
                        : list                           ? "FILE"
                                                         : "TEXT");
}

void help_problem(const cJSON *problem)
{
    const cJSON *field = NULL;
    const char *name = text_of(problem, "name");
    print_wrapped(text_of(problem, "summary"), print_safely(stdout, "%s:", name), (int)strlen(name) + 2);
    puts("\nFields:");
    cJSON_ArrayForEach (field, schema_fields(problem, "input")) {
        describe(field, "the main input: ", has_text(member(member(problem, "input"), "required"), field->string),
                 print_flag(field));
        help_input_columns(field, INDENT);
    }
    puts("\nResult:");
    cJSON_ArrayForEach (field, schema_fields(problem, "output")) {
        if (member(field, "x-group")) /* one of the example's, which its group stands for */
            continue;
        describe(field, "the main output: ", false, print_safely(stdout, "  %s", field->string));
        help_output_columns(field, INDENT);
    }
    cJSON_ArrayForEach (field, member(member(problem, "output"), "patternProperties"))
        describe(field, "", false, print_safely(stdout, "  %s.NAME", text_of(field, "x-group")));
    puts("\nA file given with no flag is the main input. warpmill run --help lists the options.");
    print_safely(stdout, "Try: warpmill run %s --example", name);
    putchar('\n');
}
