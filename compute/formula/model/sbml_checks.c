/* Refuses a document that is not valid SBML, or that needs a package which is not supported. */
#include "compute/formula/model/sbml_model.h"

#include <sbml/xml/XMLNamespaces.h>
#include <string.h>

/* The parser was given one line before the user's. */
static wm_source_place users_place(unsigned line, unsigned column)
{
    return (wm_source_place){line > 1 ? line - 1 : 1, column};
}

wm_source_place wm_sbml_place(const void *element)
{
    return users_place(SBase_getLine(element), SBase_getColumn(element));
}

/* Tools declare comp and fbc in plain kinetic models too, to mark ports or give chemical formulas. Only submodels, and
 * the objective of a flux balance, change what the model does. */
static bool changes_model(wm_span package, const char *text)
{
    if (wm_span_is(package, "comp"))
        return strstr(text, "listOfSubmodels");
    if (wm_span_is(package, "fbc"))
        return strstr(text, "listOfObjectives");
    return !wm_span_is(package, "core") && !wm_span_is(package, "layout") && !wm_span_is(package, "render") &&
           !wm_span_is(package, "groups") && !wm_span_is(package, "l3v2extendedmath");
}

static wm_status check_packages(const wm_model *model, SBMLDocument_t *document, const char *text, wm_error *err)
{
    const XMLNamespaces_t *spaces = SBMLDocument_getNamespaces(document);
    for (int i = 0; spaces && i < XMLNamespaces_getLength(spaces); i++) {
        wm_span uri = wm_span_of(XMLNamespaces_getURI(spaces, i));
        static const char LEVEL_3[] = "http://www.sbml.org/sbml/level3/";
        if (!wm_span_starts(uri, LEVEL_3))
            continue;
        uri = wm_span_from(uri, strlen(LEVEL_3));
        wm_span_split(&uri, '/');
        const wm_span package = wm_span_split(&uri, '/');
        if (changes_model(package, text))
            return wm_model_refuse(model, wm_sbml_place(document), err, "the SBML package %.*s is not supported",
                                   WM_QUOTE(package));
    }
    return WM_OK;
}

/* libSBML files these under the core's own rules, so only the message tells them apart. */
static bool is_about_drawing(const XMLError_t *error)
{
    const unsigned id = XMLError_getErrorId(error);
    const char *message = XMLError_getMessage(error);
    return (id == NotSchemaConformant || id == UnrecognizedElement) && message &&
           (strcasestr(message, "layout") || strcasestr(message, "render"));
}

/* Many published models break a rule about notes, annotations, units or drawings, which changes nothing here. */
static bool is_harmless(const SBMLError_t *fault)
{
    const XMLError_t *error = (const XMLError_t *)fault;
    const unsigned id = XMLError_getErrorId(error), category = XMLError_getCategory(error);
    return !(XMLError_isError(error) || XMLError_isFatal(error)) || is_about_drawing(error) ||
           (id >= MissingAnnotationNamespace && id < InvalidModelSBOTerm) ||
           (id >= NotesNotInXHTMLNamespace && id <= OnlyOneNotesElementAllowed) || id == InvalidSBOTermSyntax ||
           id == InvalidMetaidSyntax || id == EmptyListElement || id == EmptyListInReaction ||
           id == EmptyListInKineticLaw || (id > SBMLCodesUpperBound && category != LIBSBML_CAT_XML);
}

static wm_status check_errors(const wm_model *model, SBMLDocument_t *document, wm_error *err)
{
    for (unsigned i = 0; i < SBMLDocument_getNumErrors(document); i++) {
        const SBMLError_t *fault = SBMLDocument_getError(document, i);
        if (is_harmless(fault))
            continue;
        const XMLError_t *error = (const XMLError_t *)fault;
        const wm_span message = wm_span_trim(wm_span_of(XMLError_getMessage(error)));
        const char *last_line = memrchr(message.data, '\n', message.size);
        const wm_span detail = wm_span_trim(wm_span_from(message, last_line ? (size_t)(last_line - message.data) : 0));
        const wm_source_place place = users_place(XMLError_getLine(error), XMLError_getColumn(error));
        return wm_model_refuse(model, place, err, "this is not valid SBML (%s): %.*s", XMLError_getShortMessage(error),
                               (int)detail.size, detail.data);
    }
    return WM_OK;
}

wm_status wm_sbml_check_document(const wm_model *model, SBMLDocument_t *document, const char *text, wm_error *err)
{
    WM_TRY(check_packages(model, document, text, err));
    return check_errors(model, document, err);
}
