/* SBML's elements to symbols, reactions and events. Units, constraints, notes and annotations do not change a model's
 * course, and are passed over. A rule, a trigger or an assignment with no MathML has no effect, as the standard says.
 */
#include "compute/formula/model/sbml_model.h"

#define SYMBOL(index) WM_MODEL_SYMBOL(model, index)
#define refuse(element, ...) wm_model_refuse(model, wm_sbml_place(element), err, __VA_ARGS__)

static wm_status symbol_of(wm_model *model, const void *element, const char *id, uint32_t *symbol, wm_error *err)
{
    if (!id || !*id)
        return refuse(element, "this %s does not name what it concerns", SBase_getElementName(element));
    return wm_model_name(model, wm_span_of(id), wm_sbml_place(element), symbol, err);
}

/* Elements are declared before any formula is read, so a name that is known already is a repeat. */
static wm_status declare(wm_model *model, const void *element, const char *id, uint32_t *symbol, wm_error *err)
{
    if (id && wm_model_find(model, wm_span_of(id)) != WM_NONE)
        return refuse(element, "two elements have the id %.60s", id);
    return symbol_of(model, element, id, symbol, err);
}

/* For an element that refers to another. */
static wm_status find(wm_model *model, const void *element, const char *id, uint32_t *symbol, wm_error *err)
{
    *symbol = id ? wm_model_find(model, wm_span_of(id)) : WM_NONE;
    return *symbol != WM_NONE ? WM_OK
                              : refuse(element, "this %s refers to \"%.60s\", which the model does not have",
                                       SBase_getElementName(element), id ? id : "");
}

static wm_formula number_formula(wm_model *model, double number)
{
    const wm_formula formula = wm_formula_begin(model);
    wm_model_add_number(model, number);
    return wm_formula_end(model, formula);
}

static wm_status take_math(wm_model *model, const void *element, const ASTNode_t *math, wm_formula *formula,
                           wm_error *err)
{
    return wm_sbml_take_math(&(wm_math_scope){model, wm_sbml_place(element)}, math, formula, err);
}

static wm_status take_value(wm_model *model, const void *element, const char *id, bool is_set, double value,
                            wm_error *err)
{
    uint32_t index = 0;
    WM_TRY(declare(model, element, id, &index, err));
    if (is_set)
        SYMBOL(index)->start = number_formula(model, value);
    return WM_OK;
}

static wm_status take_species(wm_model *model, Model_t *sbml, const Species_t *species, wm_error *err)
{
    uint32_t index = 0;
    WM_TRY(declare(model, species, Species_getId(species), &index, err));
    wm_symbol *symbol = SYMBOL(index);
    WM_TRY(find(model, species, Species_getCompartment(species), &symbol->compartment, err));
    const char *conversion = Species_isSetConversionFactor(species) ? Species_getConversionFactor(species)
                             : Model_isSetConversionFactor(sbml)    ? Model_getConversionFactor(sbml)
                                                                    : NULL;
    if (conversion)
        WM_TRY(find(model, species, conversion, &symbol->conversion, err));
    const Compartment_t *compartment = Model_getCompartmentById(sbml, Species_getCompartment(species));
    const bool is_in_point = compartment && Compartment_getSpatialDimensionsAsDouble(compartment) == 0 &&
                             !Compartment_isSetSize(compartment);
    symbol->compartment = is_in_point ? WM_NONE : symbol->compartment;
    symbol->is_species = true;
    symbol->is_amount = Species_getHasOnlySubstanceUnits(species) || is_in_point;
    symbol->is_boundary = Species_getBoundaryCondition(species) || Species_getConstant(species);

    const bool has_amount = Species_isSetInitialAmount(species);
    if (!has_amount && !Species_isSetInitialConcentration(species))
        return WM_OK;
    const wm_formula start = wm_formula_begin(model);
    wm_model_add_number(model,
                        has_amount ? Species_getInitialAmount(species) : Species_getInitialConcentration(species));
    if (has_amount != symbol->is_amount && !is_in_point) {
        wm_model_add_symbol(model, symbol->compartment, symbol->place);
        wm_model_add_builtin(model, has_amount ? "/" : "*", 2, symbol->place);
    }
    symbol->start = wm_formula_end(model, start);
    return WM_OK;
}

static SpeciesReference_t *participant_of(Reaction_t *reaction, unsigned index)
{
    const unsigned reactants = Reaction_getNumReactants(reaction);
    return index < reactants ? Reaction_getReactant(reaction, index) : Reaction_getProduct(reaction, index - reactants);
}

static bool has_stoichiometry(const SpeciesReference_t *reference)
{
    return SBase_getLevel((const SBase_t *)reference) < 3 || SpeciesReference_isSetStoichiometry(reference);
}

static double stoichiometry_of(const SpeciesReference_t *reference)
{
    return SpeciesReference_getStoichiometry(reference) / SpeciesReference_getDenominator(reference);
}

/* A reference that has an id is a symbol, whose value is the stoichiometry. */
static wm_status declare_reaction(wm_model *model, Reaction_t *reaction, wm_error *err)
{
    uint32_t index = 0;
    if (Reaction_isSetFast(reaction) && Reaction_getFast(reaction))
        return refuse(reaction, "fast reactions are not supported");
    WM_TRY(declare(model, reaction, Reaction_getId(reaction), &index, err));
    SYMBOL(index)->is_reaction = true;
    const SpeciesReference_t *reference = NULL;
    for (unsigned i = 0; (reference = participant_of(reaction, i)); i++)
        if (SpeciesReference_isSetId(reference))
            WM_TRY(take_value(model, reference, SpeciesReference_getId(reference), has_stoichiometry(reference),
                              stoichiometry_of(reference), err));
    return WM_OK;
}

static wm_status declare_all(wm_model *model, Model_t *sbml, wm_error *err)
{
    for (unsigned i = 0; i < Model_getNumCompartments(sbml); i++) {
        const Compartment_t *c = Model_getCompartment(sbml, i);
        WM_TRY(take_value(model, c, Compartment_getId(c), Compartment_isSetVolume(c), Compartment_getSize(c), err));
    }
    for (unsigned i = 0; i < Model_getNumParameters(sbml); i++) {
        const Parameter_t *p = Model_getParameter(sbml, i);
        WM_TRY(take_value(model, p, Parameter_getId(p), Parameter_isSetValue(p), Parameter_getValue(p), err));
    }
    for (unsigned i = 0; i < Model_getNumSpecies(sbml); i++)
        WM_TRY(take_species(model, sbml, Model_getSpecies(sbml, i), err));
    for (unsigned i = 0; i < Model_getNumReactions(sbml); i++)
        WM_TRY(declare_reaction(model, Model_getReaction(sbml, i), err));
    return WM_OK;
}

static wm_status take_participant(wm_model *model, SpeciesReference_t *reference, wm_participant participant,
                                  wm_error *err)
{
    WM_TRY(find(model, reference, SpeciesReference_getSpecies(reference), &participant.species, err));
    const StoichiometryMath_t *math = SpeciesReference_getStoichiometryMath(reference);
    WM_TRY(take_math(model, reference, math ? StoichiometryMath_getMath(math) : NULL, &participant.stoichiometry, err));
    if (SpeciesReference_isSetId(reference)) {
        const uint32_t own = wm_model_find(model, wm_span_of(SpeciesReference_getId(reference)));
        if (participant.stoichiometry.count) {
            SYMBOL(own)->rule = participant.stoichiometry;
            SYMBOL(own)->start = (wm_formula){0};
        }
        const wm_formula begun = wm_formula_begin(model);
        wm_model_add_symbol(model, own, wm_sbml_place(reference));
        participant.stoichiometry = wm_formula_end(model, begun);
    } else if (!participant.stoichiometry.count) {
        if (!has_stoichiometry(reference) && !SYMBOL(participant.species)->is_boundary)
            return refuse(reference, "the stoichiometry of %.60s is not given",
                          wm_symbol_name(model, participant.species));
        participant.stoichiometry = number_formula(model, stoichiometry_of(reference));
    }
    wm_buffer_append(&model->parts[WM_PARTICIPANTS], &participant, sizeof participant);
    return WM_OK;
}

static wm_status take_reaction(wm_model *model, Reaction_t *reaction, wm_error *err)
{
    const uint32_t index = wm_model_find(model, wm_span_of(Reaction_getId(reaction)));
    SpeciesReference_t *reference = NULL;
    for (unsigned i = 0; (reference = participant_of(reaction, i)); i++)
        WM_TRY(take_participant(model, reference,
                                (wm_participant){index, .is_product = i >= Reaction_getNumReactants(reaction)}, err));
    KineticLaw_t *law = Reaction_getKineticLaw(reaction);
    if (!law)
        return WM_OK;
    const wm_math_scope scope = {model, wm_sbml_place(law), .reaction = Reaction_getId(reaction)};
    for (unsigned i = 0; i < KineticLaw_getNumParameters(law); i++) {
        const Parameter_t *parameter = KineticLaw_getParameter(law, i);
        uint32_t local = 0;
        if (!Parameter_isSetId(parameter))
            return refuse(parameter, "this parameter has no id");
        WM_TRY(wm_sbml_local(&scope, Parameter_getId(parameter), true, &local, err));
        if (Parameter_isSetValue(parameter))
            SYMBOL(local)->start = number_formula(model, Parameter_getValue(parameter));
    }
    wm_formula rate;
    WM_TRY(wm_sbml_take_math(&scope, KineticLaw_getMath(law), &rate, err));
    SYMBOL(index)->rule = rate;
    return WM_OK;
}

static wm_status take_function(wm_model *model, const FunctionDefinition_t *function, wm_error *err)
{
    uint32_t index = 0;
    wm_formula body;
    WM_TRY(symbol_of(model, function, FunctionDefinition_getId(function), &index, err));
    WM_TRY(wm_sbml_take_math(&(wm_math_scope){model, wm_sbml_place(function), function},
                             FunctionDefinition_getBody(function), &body, err));
    SYMBOL(index)->body = body;
    SYMBOL(index)->arity = FunctionDefinition_getNumArguments(function);
    return WM_OK;
}

static wm_status take_initial_assignment(wm_model *model, const InitialAssignment_t *assignment, wm_error *err)
{
    uint32_t index = 0;
    wm_formula value;
    WM_TRY(find(model, assignment, InitialAssignment_getSymbol(assignment), &index, err));
    WM_TRY(take_math(model, assignment, InitialAssignment_getMath(assignment), &value, err));
    if (value.count && !SYMBOL(index)->is_reaction)
        SYMBOL(index)->start = value;
    return WM_OK;
}

static wm_status take_rule(wm_model *model, const Rule_t *rule, wm_error *err)
{
    uint32_t index = 0;
    wm_formula formula;
    if (Rule_isAlgebraic(rule))
        return Rule_isSetMath(rule) ? refuse(rule, "algebraic rules are not supported") : WM_OK;
    WM_TRY(find(model, rule, Rule_getVariable(rule), &index, err));
    WM_TRY(take_math(model, rule, Rule_getMath(rule), &formula, err));
    wm_symbol *symbol = SYMBOL(index);
    if (formula.count && (symbol->rule.count || symbol->slope.count))
        return refuse(rule, "%.60s already has a rule or a kinetic law", wm_symbol_name(model, index));
    if (formula.count)
        *(Rule_isRate(rule) ? &symbol->slope : &symbol->rule) = formula;
    if (symbol->rule.count)
        symbol->start = (wm_formula){0};
    return WM_OK;
}

static wm_status take_event(wm_model *model, Event_t *element, wm_error *err)
{
    const Trigger_t *trigger = Event_getTrigger(element);
    if (!trigger || !Trigger_isSetMath(trigger))
        return WM_OK;
    const ASTNode_t *delay = Event_isSetDelay(element) ? Delay_getMath(Event_getDelay(element)) : NULL;
    if (delay && !(ASTNode_isNumber(delay) && ASTNode_getValue(delay) == 0))
        return refuse(element, "an event with a delay is not supported");
    if (Event_isSetPriority(element) && Priority_getMath(Event_getPriority(element)))
        return refuse(element, "an event's priority is not supported");
    const bool is_level_3 = SBase_getLevel((const SBase_t *)element) >= 3;
    wm_model_event event = {.first_assignment = WM_ITEM_COUNT(wm_assignment, model->parts[WM_ASSIGNMENTS]),
                            .may_fire_at_start = is_level_3 && !Trigger_getInitialValue(trigger),
                            .can_be_cancelled = is_level_3 && !Trigger_getPersistent(trigger),
                            .reads_late = !Event_getUseValuesFromTriggerTime(element)};
    WM_TRY(take_math(model, trigger, Trigger_getMath(trigger), &event.trigger, err));
    for (unsigned i = 0; i < Event_getNumEventAssignments(element); i++) {
        const EventAssignment_t *each = Event_getEventAssignment(element, i);
        wm_assignment assignment = {.place = wm_sbml_place(each)};
        WM_TRY(find(model, each, EventAssignment_getVariable(each), &assignment.target, err));
        WM_TRY(take_math(model, each, EventAssignment_getMath(each), &assignment.value, err));
        if (assignment.value.count) {
            wm_buffer_append(&model->parts[WM_ASSIGNMENTS], &assignment, sizeof assignment);
            event.assignment_count++;
        }
    }
    wm_buffer_append(&model->parts[WM_EVENTS], &event, sizeof event);
    return WM_OK;
}

wm_status wm_sbml_take_document(wm_model *model, SBMLDocument_t *document, wm_error *err)
{
    Model_t *sbml = SBMLDocument_getModel(document);
    if (!sbml)
        return refuse(document, "this SBML has no model");
    wm_sbml_take_time_unit(model, sbml);
    WM_TRY(declare_all(model, sbml, err));
    for (unsigned i = 0; i < Model_getNumFunctionDefinitions(sbml); i++)
        WM_TRY(take_function(model, Model_getFunctionDefinition(sbml, i), err));
    for (unsigned i = 0; i < Model_getNumReactions(sbml); i++)
        WM_TRY(take_reaction(model, Model_getReaction(sbml, i), err));
    for (unsigned i = 0; i < Model_getNumInitialAssignments(sbml); i++)
        WM_TRY(take_initial_assignment(model, Model_getInitialAssignment(sbml, i), err));
    for (unsigned i = 0; i < Model_getNumRules(sbml); i++)
        WM_TRY(take_rule(model, Model_getRule(sbml, i), err));
    for (unsigned i = 0; i < Model_getNumEvents(sbml); i++)
        WM_TRY(take_event(model, Model_getEvent(sbml, i), err));
    return WM_OK;
}
