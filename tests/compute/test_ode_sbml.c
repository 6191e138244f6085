/* SBML, on small models whose answers are known in closed form. */
#include "tests/support/models.h"

#include <math.h>

TestSuite(ode_sbml, .timeout = 300);

#define MATH(body) "<math xmlns='http://www.w3.org/1998/Math/MathML'>" body "</math>"
#define TIME "<csymbol definitionURL='http://www.sbml.org/sbml/symbols/time'>t</csymbol>"
#define AFTER(time) MATH("<apply><geq/>" TIME "<cn>" time "</cn></apply>")
#define PARAMETER(id, value) "<parameter id='" id "' value='" value "' constant='false'/>"
#define X_IS_ZERO "<listOfParameters>" PARAMETER("x", "0") "</listOfParameters>"
#define RULE(kind, body) "<listOfRules><" kind " variable='x'>" MATH(body) "</" kind "></listOfRules>"
#define SETS_X(body) \
    "<listOfEventAssignments><eventAssignment variable='x'>" MATH(body) "</eventAssignment></listOfEventAssignments>"

static const char *level_3(const char *content)
{
    return formatted("<?xml version='1.0' encoding='ISO-8859-1'?>\n"
                     "<sbml xmlns='http://www.sbml.org/sbml/level3/version2/core' level='3' version='2'>\n"
                     "<model name='\xC2\xB5'>%s</model></sbml>",
                     content);
}

/* In a compartment of size 2, an amount of 6 of S decays by a local constant that hides the global one. */
static const char *decay(const char *species, const char *reference, const char *more)
{
    return level_3(formatted(
        "<listOfCompartments><compartment id='c' size='2' constant='false'/></listOfCompartments>"
        "<listOfSpecies><species id='S' compartment='c' initialAmount='6' constant='false' %s/></listOfSpecies>"
        "<listOfParameters>" PARAMETER("k", "100") PARAMETER(
            "half",
            "0.5") "<parameter id='unused' constant='true'/></listOfParameters>%s"
                   "<listOfReactions><reaction id='J' reversible='false'><listOfReactants><speciesReference "
                   "species='S' constant='false' %s/>"
                   "</listOfReactants><kineticLaw>" MATH(
                       "<apply><times/><ci>k</ci><ci>S</ci></apply>") "<listOfLocalParameters><localParameter id='k' "
                                                                      "value='1'/></listOfLocalParameters></"
                                                                      "kineticLaw></reaction></listOfReactions>",
        species, more, reference));
}

Test(ode_sbml, species_follow_their_units_compartments_and_stoichiometries)
{
    const char *plain = "hasOnlySubstanceUnits='false' boundaryCondition='false'", *once = "stoichiometry='1'";
    const char *growing = "<listOfRules><rateRule variable='c'>" MATH("<cn>2</cn>") "</rateRule></listOfRules>";
    const char *timed = "<listOfRules><assignmentRule variable='n'>" MATH(TIME) "</assignmentRule></listOfRules>";
    const struct {
        const char *model, *name;
        double value;
    } cases[] = {
        {decay(plain, once, ""), "S", 3 * exp(-0.5)},
        {decay(plain, once, ""), "amount(S)", 6 * exp(-0.5)},
        {decay(plain, once, ""), "J.k", 1},
        {decay(plain, "stoichiometry='4'", ""), "J", 3 * exp(-2)},
        {decay("hasOnlySubstanceUnits='true' boundaryCondition='false'", once, ""), "concentration(S)", 3 * exp(-1)},
        {decay("hasOnlySubstanceUnits='false' boundaryCondition='true'", once, growing), "S", 1.5},
        {decay(formatted("%s conversionFactor='half'", plain), once, ""), "S", 3 * exp(-0.25)},
        {decay(plain, once, growing), "amount(S)", 6 * M_SQRT1_2},
        {decay(plain, "id='n'", timed), "S", 3 * exp(-0.25)},
    };
    for (size_t i = 0; i < WM_COUNT(cases); i++)
        cr_expect_float_eq(value_at_one(cases[i].model, cases[i].name), cases[i].value, 1e-8, "case %zu", i);
}

Test(ode_sbml, mathml_has_its_standard_meanings)
{
    const struct {
        const char *math;
        double value;
    } cases[] = {
        {"<apply><log/><cn>100</cn></apply>", 2},
        {"<apply><log/><logbase><cn>2</cn></logbase><cn>8</cn></apply>", 3},
        {"<apply><root/><degree><cn>3</cn></degree><cn>8</cn></apply>", 2},
        {"<apply><plus/><apply><times/></apply><apply><plus/></apply><cn type='rational'>1<sep/>4</cn></apply>", 1.25},
        {"<apply><lt/><cn>1</cn><cn>3</cn><cn>2</cn></apply>", 0},
        {"<apply><quotient/><cn>-7</cn><cn>2</cn></apply>", -3},
        {"<apply><eq/><cn type='e-notation'>1.1<sep/>-5</cn><cn>0.000011</cn></apply>", 1},
        {"<piecewise><piece><cn>1</cn><false/></piece><otherwise><exponentiale/></otherwise></piecewise>", M_E},
        {formatted("<apply><plus/>%s</apply>", repeated("<cn>1</cn>", 1000)), 1000},
    };
    for (size_t i = 0; i < WM_COUNT(cases); i++) {
        const char *model = level_3(
            formatted(X_IS_ZERO "<listOfRules><assignmentRule variable='x'><math "
                                "xmlns='http://www.w3.org/1998/Math/MathML'>%s</math></assignmentRule></listOfRules>",
                      cases[i].math));
        cr_expect_float_eq(value_at_one(model, "x"), cases[i].value, 1e-15, "case %zu", i);
    }
}

/* The first event sets x to 1. The second is triggered with it, and adds 10 to what x then was, or now is. */
static const char *two_events(const char *uses_trigger_time, const char *is_persistent)
{
    return level_3(formatted(
        X_IS_ZERO
        "<listOfEvents><event useValuesFromTriggerTime='true'><trigger initialValue='true' "
        "persistent='true'>" AFTER("0.5") "</trigger>" SETS_X(
            "<cn>1</cn>") "</event><event useValuesFromTriggerTime='%s'><trigger initialValue='true' "
                          "persistent='%s'>" MATH("<apply><and/><apply><geq/>" TIME
                                                  "<cn>0.5</cn></apply><apply><lt/><ci>x</ci><cn>1</cn></apply></"
                                                  "apply>") "</trigger>" SETS_X("<apply><plus/><ci>x</ci><cn>10</"
                                                                                "cn></apply>") "</event></"
                                                                                               "listOfEvents>",
        uses_trigger_time, is_persistent));
}

Test(ode_sbml, events_at_one_time_see_and_cancel_each_other_as_their_attributes_say)
{
    cr_expect_eq(value_at_one(two_events("true", "true"), "x"), 10);
    cr_expect_eq(value_at_one(two_events("false", "true"), "x"), 11);
    cr_expect_eq(value_at_one(two_events("true", "false"), "x"), 1);
}

Test(ode_sbml, what_is_not_supported_is_refused_by_name)
{
    const char *event = X_IS_ZERO
        "<listOfEvents><event useValuesFromTriggerTime='true'><trigger initialValue='true' persistent='true'>" AFTER(
            "1") "</trigger>";
    assert_bad_model(
        level_3(X_IS_ZERO "<listOfRules><algebraicRule>" MATH("<ci>x</ci>") "</algebraicRule></listOfRules>"),
        "algebraic rules");
    assert_bad_model(level_3(formatted("%s<delay>" MATH("<cn>1</cn>") "</delay></event></listOfEvents>", event)),
                     "delay");
    assert_bad_model(level_3(formatted("%s<priority>" MATH("<cn>1</cn>") "</priority></event></listOfEvents>", event)),
                     "priority");
    assert_bad_model(
        level_3(X_IS_ZERO RULE(
            "rateRule",
            "<apply><csymbol definitionURL='http://www.sbml.org/sbml/symbols/rateOf'>r</csymbol><ci>x</ci></apply>")),
        "rateOf");
    assert_bad_model(
        "<sbml xmlns='http://www.sbml.org/sbml/level3/version1/core' level='3' version='1' "
        "xmlns:q='http://www.sbml.org/sbml/level3/version1/qual/version1' q:required='true'><model/></sbml>",
        "package qual");
}

/* x grows at the rate 2, in a file that declares comp and fbc. */
static const char *with_packages(const char *content)
{
    return formatted("<sbml xmlns='http://www.sbml.org/sbml/level3/version1/core' level='3' version='1' "
                     "xmlns:c='http://www.sbml.org/sbml/level3/version1/comp/version1' c:required='true' "
                     "xmlns:f='http://www.sbml.org/sbml/level3/version1/fbc/version2' f:required='false'>"
                     "<model f:strict='false'>%s%s</model></sbml>",
                     X_IS_ZERO RULE("rateRule", "<cn>2</cn>"), content);
}

Test(ode_sbml, a_package_is_refused_only_where_it_changes_the_model)
{
    const char *port = "<c:listOfPorts><c:port c:id='p' c:idRef='x'/></c:listOfPorts>";
    cr_expect_float_eq(value_at_one(with_packages(port), "x"), 2, 1e-12);
    assert_bad_model(with_packages("<c:listOfSubmodels><c:submodel c:id='s' c:modelRef='m'/></c:listOfSubmodels>"),
                     "package comp");
    assert_bad_model(with_packages("<f:listOfObjectives f:activeObjective='o'><f:objective f:id='o' f:type='maximize'/>"
                                   "</f:listOfObjectives>"),
                     "package fbc");
}

/* COPASI has written such files. */
Test(ode_sbml, a_drawing_of_the_wrong_level_is_passed_over)
{
    const char *model =
        "<sbml xmlns='http://www.sbml.org/sbml/level2/version4' level='2' version='4' "
        "xmlns:layout='http://www.sbml.org/sbml/level3/version1/layout/version1' layout:required='false'>"
        "<model><layout:listOfLayouts/>" X_IS_ZERO RULE("rateRule", "<cn>2</cn>") "</model></sbml>";
    cr_expect_float_eq(value_at_one(model, "x"), 2, 1e-12);
}

Test(ode_sbml, a_broken_or_hostile_file_is_refused_with_its_place)
{
    assert_bad_model(level_3(X_IS_ZERO "\n" RULE("rateRule", "<ci>y</ci>")), "line 4, column 36: y has no value");
    assert_bad_model(level_3("\n\n<listOfRules>"), "line 5");
    assert_bad_model("<html><body>Not found</body></html>", "line 1, column 1: expected the element <sbml>");
    assert_bad_model("<!-- \xC3\xA9 --><!DOCTYPE sbml [<!ENTITY a 'b'>]><sbml>&a;</sbml>",
                     "line 1, column 11: SBML may not have a DOCTYPE");
    const char *nested = formatted("%s<cn>1</cn>%s", repeated("<apply><abs/>", 210), repeated("</apply>", 210));
    assert_bad_model(
        level_3(formatted(X_IS_ZERO "<listOfRules><rateRule variable='x'><math "
                                    "xmlns='http://www.w3.org/1998/Math/MathML'>%s</math></rateRule></listOfRules>",
                          nested)),
        "nested at most 200 deep");
}
