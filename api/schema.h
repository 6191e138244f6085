/* Field tables as JSON Schema, and the catalogue of problems that is made of them. */
#pragma once

#include "api/tree.h"
#include "compute/run/problem.h"

typedef enum {
    WM_SCHEMA_INPUT,  /* a JSON request body */
    WM_SCHEMA_FORM,   /* a multipart body, where arrays are files */
    WM_SCHEMA_QUERY,  /* a query string, where a scalar has just one form */
    WM_SCHEMA_OUTPUT, /* a result */
} wm_schema_use;

bool wm_schema_shows(const wm_field *field);

/* Each fills the object `schema`. */
void wm_schema_of_field(wm_tree *tree, cJSON *schema, const wm_field *field, wm_schema_use use);
void wm_schema_of_fields(wm_tree *tree, cJSON *schema, const wm_field *fields, wm_schema_use use);

void wm_document_problems(wm_buffer *out);
void wm_document_problem(wm_buffer *out, const wm_problem *problem);
