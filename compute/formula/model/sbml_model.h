/* From libSBML's document to our model. */
#pragma once

#include "compute/formula/model/model.h"

#include <sbml/SBMLTypes.h>

/* `text` is what the document was parsed from. Only a document that passes this may be read into a model. */
wm_status wm_sbml_check_document(const wm_model *model, SBMLDocument_t *document, const char *text, wm_error *err);
wm_status wm_sbml_take_document(wm_model *model, SBMLDocument_t *document, wm_error *err);

/* Where an element's opening tag ends in the user's text. */
wm_source_place wm_sbml_place(const void *element);

void wm_sbml_take_time_unit(wm_model *model, Model_t *sbml);

/* Where a formula stands, which decides what its names mean. */
typedef struct {
    wm_model *model;
    wm_source_place place;                /* of its element, since MathML's own have none */
    const FunctionDefinition_t *function; /* whose body it is, or NULL */
    const char *reaction;                 /* whose kinetic law it is, or NULL */
} wm_math_scope;

/* NULL gives a formula that is absent. */
wm_status wm_sbml_take_math(const wm_math_scope *scope, const ASTNode_t *math, wm_formula *formula, wm_error *err);

/* The symbol of a reaction's own parameter, which is called `reaction.name`. Unless `adds`, it is WM_NONE if there is
 * no such parameter. */
wm_status wm_sbml_local(const wm_math_scope *scope, const char *name, bool adds, uint32_t *symbol, wm_error *err);
