/* A schema gives each field's plain form. The looser forms that requests may also use are in docs/reference/api.md. */
#include "api/schema.h"

#include "api/href.h"
#include "api/images/image.h"
#include "compute/core/group.h"

#include <stdio.h>

bool wm_schema_shows(const wm_field *field)
{
    return !(field->flags & WM_HIDDEN);
}

static bool is_json_request(wm_schema_use use)
{
    return use == WM_SCHEMA_INPUT || use == WM_SCHEMA_BODY;
}

static void add_bounds(wm_tree *tree, cJSON *schema, const wm_field *field)
{
    if (field->min.kind)
        wm_tree_number(tree, schema, field->min.kind == WM_OPEN ? "exclusiveMinimum" : "minimum", field->min.value);
    if (field->max.kind)
        wm_tree_number(tree, schema, field->max.kind == WM_OPEN ? "exclusiveMaximum" : "maximum", field->max.value);
}

/* Lists nested `rank` deep; a single number if that is 0. */
static void describe_nested(wm_tree *tree, cJSON *schema, const wm_field *field, int rank, wm_schema_use use)
{
    for (int depth = 0; depth < rank; depth++) {
        wm_tree_text(tree, schema, "type", "array");
        schema = wm_tree_object(tree, schema, "items");
    }
    const bool real = field->dtype == WM_FLOAT64 || field->dtype == WM_FLOAT32;
    const char *type = field->dtype == WM_BOOL ? "boolean" : real && field->kind != WM_INTEGER ? "number" : "integer";
    const char *other = field->dtype == WM_BOOL         ? "number"
                        : field->flags & WM_MISSING     ? "null"
                        : field->flags & WM_OR_BOOLEANS ? "boolean"
                                                        : NULL;
    if (other && is_json_request(use)) {
        cJSON *types = wm_tree_list(tree, schema, "type");
        wm_tree_text(tree, types, NULL, type);
        wm_tree_text(tree, types, NULL, other);
    } else {
        wm_tree_text(tree, schema, "type", type);
    }
    add_bounds(tree, schema, field);
}

static const char *type_of_column(const wm_field *column)
{
    if (column->kind == WM_BOOLEAN)
        return "boolean";
    return column->kind == WM_TEXT ? "string" : column->kind == WM_INTEGER ? "integer" : "number";
}

/* NULL ends `texts`. If it is NULL itself, nothing is added. */
static void add_texts(wm_tree *tree, cJSON *parent, const char *name, const char *const *texts)
{
    cJSON *list = texts ? wm_tree_list(tree, parent, name) : NULL;
    for (; texts && *texts; texts++)
        wm_tree_text(tree, list, NULL, *texts);
}

static void add_spellings(wm_tree *tree, cJSON *about, const wm_field *column)
{
    const char *const *lists[] = {column->spellings, column->exact_spellings};
    cJSON *list = lists[0] || lists[1] ? wm_tree_list(tree, about, "spellings") : NULL;
    for (size_t i = 0; i < 2; i++)
        for (const char *const *spelling = lists[i]; spelling && *spelling; spelling++)
            wm_tree_text(tree, list, NULL, *spelling);
}

/* Headers are matched loosely, which JSON Schema cannot say, so the columns are listed beside it. */
static void list_columns(wm_tree *tree, cJSON *schema, const wm_field *columns)
{
    cJSON *list = wm_tree_list(tree, schema, "x-columns");
    for (const wm_field *column = columns; column->name; column++) {
        cJSON *about = wm_tree_object(tree, list, NULL);
        wm_tree_text(tree, about, "name", column->name);
        wm_tree_text(tree, about, "type", type_of_column(column));
        wm_tree_text(tree, about, "description", column->help);
        wm_tree_add(tree, about, "required", cJSON_CreateBool(column->flags & WM_REQUIRED));
        add_spellings(tree, about, column);
        cJSON *forms = column->forms ? wm_tree_list(tree, about, "forms") : NULL;
        for (unsigned form = 0; column->forms >> form; form++)
            if (column->forms >> form & 1)
                wm_tree_number(tree, forms, NULL, form + 1);
        if (column->unit)
            wm_tree_text(tree, about, "unit", column->unit);
        if (column->flags & WM_TIME_AXIS)
            wm_tree_add(tree, about, "clock", cJSON_CreateTrue());
    }
}

static void add_format(wm_tree *tree, cJSON *list, const char *name, const char *const *media_types,
                       const char *const *endings)
{
    cJSON *about = wm_tree_object(tree, list, NULL);
    wm_tree_text(tree, about, "name", name);
    add_texts(tree, about, "media_types", media_types);
    add_texts(tree, about, "endings", endings);
}

/* The formats that an input takes besides those that all take: its problem's own, and for a grid, images. */
static void list_formats(wm_tree *tree, cJSON *schema, const wm_field *field)
{
    const bool takes_images = wm_image_suits(field);
    cJSON *list = field->readers || takes_images ? wm_tree_list(tree, schema, "x-formats") : NULL;
    for (const wm_reader *const *reader = field->readers; reader && *reader; reader++)
        add_format(tree, list, (*reader)->name, (*reader)->media_types, (*reader)->endings);
    for (const wm_image_format *image = wm_image_formats; takes_images && image->name; image++)
        add_format(tree, list, image->name, image->media_types, image->endings);
}

static void add_table_forms(wm_tree *tree, cJSON *choices)
{
    cJSON *rows = wm_tree_object(tree, choices, NULL);
    wm_tree_text(tree, rows, "type", "array");
    wm_tree_text(tree, wm_tree_object(tree, rows, "items"), "type", "object");
    wm_tree_text(tree, wm_tree_object(tree, choices, NULL), "type", "object");
}

static bool has_href_form(const wm_field *field, wm_schema_use use)
{
    return wm_href_suits(field) && use != WM_SCHEMA_INPUT && use != WM_SCHEMA_OUTPUT;
}

static void describe_href(wm_tree *tree, cJSON *schema)
{
    wm_tree_text(tree, schema, "$ref", "#/components/schemas/Href");
}

/* The object in which to describe the field's one other form. */
static cJSON *beside_href(wm_tree *tree, cJSON *schema, const wm_field *field, wm_schema_use use)
{
    if (!has_href_form(field, use))
        return schema;
    cJSON *choices = wm_tree_list(tree, schema, "anyOf"), *other = wm_tree_object(tree, choices, NULL);
    describe_href(tree, wm_tree_object(tree, choices, NULL));
    return other;
}

static void describe_numbers(wm_tree *tree, cJSON *schema, const wm_field *field, wm_schema_use use)
{
    const bool list = (field->flags & WM_LIST) && is_json_request(use), href = has_href_form(field, use);
    const bool is_array = field->kind == WM_ARRAY || field->kind == WM_GROUP;
    const unsigned lists = is_array && use != WM_SCHEMA_QUERY ? field->ranks : list ? WM_RANK(1) : 0;
    const unsigned ranks = lists | (!is_array || (field->flags & WM_OR_NUMBER) ? WM_RANK(0) : 0);
    const bool table = field->columns && is_json_request(use), named = field->flags & WM_NAMED;
    cJSON *choices = (ranks & (ranks - 1)) || table || named || href ? wm_tree_list(tree, schema, "anyOf") : NULL;
    for (int rank = 0; rank <= WM_MAX_RANK; rank++)
        if (ranks & WM_RANK(rank))
            describe_nested(tree, choices ? wm_tree_object(tree, choices, NULL) : schema, field, rank, use);
    if (table)
        add_table_forms(tree, choices);
    if (named)
        wm_tree_text(tree, wm_tree_object(tree, choices, NULL), "type", "string");
    if (href)
        describe_href(tree, wm_tree_object(tree, choices, NULL));
}

static void describe_column(wm_tree *tree, cJSON *list, const wm_field *column)
{
    wm_tree_text(tree, list, "description", column->help);
    wm_tree_text(tree, list, "type", "array");
    cJSON *types = wm_tree_list(tree, wm_tree_object(tree, list, "items"), "type");
    wm_tree_text(tree, types, NULL, type_of_column(column));
    wm_tree_text(tree, types, NULL, "null");
    if (column->unit)
        wm_tree_text(tree, list, "x-unit", column->unit);
}

/* An object of equal lists. Which columns a result has depends on its input. */
static void describe_table(wm_tree *tree, cJSON *schema, const wm_field *table)
{
    static const wm_field other = {.kind = WM_REAL, .help = "numbers, under a name from the input"};
    wm_tree_text(tree, schema, "type", "object");
    cJSON *properties = wm_tree_object(tree, schema, "properties");
    for (const wm_field *column = table->columns; column->name; column++)
        describe_column(tree, wm_tree_object(tree, properties, column->name), column);
    if (table->flags & WM_OTHER_COLUMNS)
        describe_column(tree, wm_tree_object(tree, schema, "additionalProperties"), &other);
}

/* An object with an array for each member. */
static void describe_group(wm_tree *tree, cJSON *schema, const wm_field *group, wm_schema_use use)
{
    wm_tree_text(tree, schema, "type", "object");
    cJSON *names = wm_tree_object(tree, schema, "propertyNames");
    wm_tree_text(tree, names, "pattern", "^[A-Za-z_][A-Za-z0-9_]*$");
    wm_tree_number(tree, names, "maxLength", WM_LONGEST_MEMBER_NAME);
    wm_tree_number(tree, schema, "maxProperties", WM_MAX_MEMBERS);
    describe_numbers(tree, wm_tree_object(tree, schema, "additionalProperties"), group, use);
}

void wm_schema_of_field(wm_tree *tree, cJSON *schema, const wm_field *field, wm_schema_use use)
{
    if (use != WM_SCHEMA_QUERY)
        wm_tree_text(tree, schema, "description", field->help);
    const bool is_long = field->flags & WM_LONG_TEXT;
    const bool has_cells = field->kind == WM_ARRAY || field->kind == WM_TABLE || field->kind == WM_GROUP;
    if ((has_cells || is_long) && use == WM_SCHEMA_FORM) {
        cJSON *file = beside_href(tree, schema, field, use);
        wm_tree_text(tree, file, "type", "string");
        wm_tree_text(tree, file, "format", "binary");
    } else if (has_cells && use == WM_SCHEMA_QUERY && !(field->flags & WM_OR_NUMBER)) {
        describe_href(tree, schema);
    } else if (field->kind == WM_GROUP) {
        describe_group(tree, beside_href(tree, schema, field, use), field, use);
    } else if (field->kind == WM_TABLE && is_json_request(use)) {
        cJSON *choices = wm_tree_list(tree, schema, "anyOf");
        add_table_forms(tree, choices);
        if (has_href_form(field, use))
            describe_href(tree, wm_tree_object(tree, choices, NULL));
    } else if (field->kind == WM_TABLE) {
        describe_table(tree, schema, field);
    } else if (field->kind == WM_TEXTS) {
        wm_tree_text(tree, schema, "type", "array");
        wm_tree_text(tree, wm_tree_object(tree, schema, "items"), "type", "string");
    } else if ((field->flags & WM_WORDS) && is_json_request(use)) {
        /* Not anyOf, in which clients take the type `array` to mean that a text is a file's name. */
        cJSON *types = wm_tree_list(tree, schema, "type");
        wm_tree_text(tree, types, NULL, "string");
        wm_tree_text(tree, types, NULL, "array");
        wm_tree_text(tree, wm_tree_object(tree, schema, "items"), "type", "string");
    } else if (field->kind == WM_TEXT || field->kind == WM_BOOLEAN) {
        wm_tree_text(tree, schema, "type", field->kind == WM_TEXT ? "string" : "boolean");
    } else {
        describe_numbers(tree, schema, field, use);
    }
    if (is_long)
        wm_tree_text(tree, schema, "contentMediaType", "text/plain");
    add_texts(tree, schema, "enum", field->choices);
    const wm_value preset = wm_field_preset(field);
    if (preset.kind != WM_ABSENT)
        wm_tree_value(tree, schema, "default", &preset);
    if (field->columns && is_json_request(use))
        list_columns(tree, schema, field->columns);
    if ((field->flags & WM_OTHER_COLUMNS) && is_json_request(use))
        wm_tree_add(tree, schema, "x-other-columns", cJSON_CreateTrue());
    if (use != WM_SCHEMA_OUTPUT && use != WM_SCHEMA_QUERY)
        list_formats(tree, schema, field);
    if (field->unit)
        wm_tree_text(tree, schema, "x-unit", field->unit);
    if (wm_href_suits(field) && use != WM_SCHEMA_OUTPUT && use != WM_SCHEMA_QUERY)
        wm_tree_add(tree, schema, "x-href", cJSON_CreateTrue());
    if (field->flags & WM_MAIN)
        wm_tree_add(tree, schema, "x-main", cJSON_CreateTrue());
    if (field->flags & WM_PICTURED)
        wm_tree_add(tree, schema, "x-picture", cJSON_CreateTrue());
}

static void describe_member(wm_tree *tree, cJSON *schema, const wm_field *group, wm_schema_use use)
{
    wm_field member = *group;
    member.kind = WM_ARRAY;
    wm_schema_of_field(tree, schema, &member, use);
    wm_tree_text(tree, schema, "x-group", group->name);
}

/* A group's members under their whole names, which is how a result has them and how a form sends them one by one. */
static void add_member_pattern(wm_tree *tree, cJSON *patterns, const wm_field *group, wm_schema_use use)
{
    char pattern[128];
    snprintf(pattern, sizeof pattern, "^%s[.][A-Za-z_][A-Za-z0-9_]*$", group->name);
    cJSON *schema = cJSON_AddObjectToObject(patterns, pattern); /* which copies the name */
    tree->failed |= !schema;
    describe_member(tree, schema, group, use);
}

void wm_schema_of_fields(wm_tree *tree, cJSON *schema, const wm_field *fields, wm_schema_use use)
{
    wm_tree_text(tree, schema, "type", "object");
    cJSON *properties = wm_tree_object(tree, schema, "properties"), *patterns = NULL, *required = NULL;
    for (const wm_field *field = fields; field->name; field++) {
        const bool is_group = field->kind == WM_GROUP;
        if (wm_schema_shows(field) && !(is_group && use == WM_SCHEMA_OUTPUT))
            wm_schema_of_field(tree, wm_tree_object(tree, properties, field->name), field, use);
        if (wm_schema_shows(field) && is_group) {
            patterns = patterns ? patterns : wm_tree_object(tree, schema, "patternProperties");
            add_member_pattern(tree, patterns, field, use);
        }
        if (field->flags & WM_REQUIRED) {
            required = required ? required : wm_tree_list(tree, schema, "required");
            wm_tree_text(tree, required, NULL, field->name);
        }
    }
    if (use != WM_SCHEMA_OUTPUT)
        wm_tree_add(tree, schema, "additionalProperties", cJSON_CreateFalse());
}

static void add_heading(wm_tree *tree, cJSON *to, const wm_problem *problem)
{
    wm_tree_text(tree, to, "name", problem->name);
    wm_tree_text(tree, to, "summary", problem->summary);
}

void wm_document_problems(wm_buffer *out)
{
    wm_tree tree = wm_tree_open();
    cJSON *list = wm_tree_list(&tree, tree.root, "problems");
    for (const wm_problem *const *problem = wm_problems; *problem; problem++)
        add_heading(&tree, wm_tree_object(&tree, list, NULL), *problem);
    wm_tree_write(&tree, out);
}

void wm_document_problem(wm_buffer *out, const wm_problem *problem)
{
    wm_tree tree = wm_tree_open();
    add_heading(&tree, tree.root, problem);
    wm_schema_of_fields(&tree, wm_tree_object(&tree, tree.root, "input"), problem->inputs, WM_SCHEMA_INPUT);
    cJSON *output = wm_tree_object(&tree, tree.root, "output");
    wm_schema_of_fields(&tree, output, problem->outputs, WM_SCHEMA_OUTPUT);

    /* A client that reads only `properties` then finds all of the example's result there. */
    cJSON *properties = cJSON_GetObjectItemCaseSensitive(output, "properties");
    for (const char *const *name = problem->example_members; name && *name; name++)
        describe_member(&tree, wm_tree_object(&tree, properties, *name), wm_group_of(problem->outputs, *name),
                        WM_SCHEMA_OUTPUT);
    wm_tree_add(&tree, tree.root, "example", cJSON_CreateRaw(problem->example));
    wm_tree_write(&tree, out);
}
