/* The unit of an SBML model's time, which only labels its pictures. */
#include "compute/core/common.h"
#include "compute/formula/model/sbml_model.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

/* Level 3 names the unit in the model, and earlier levels redefine the unit `time`. Their default of seconds is not
 * taken, since a model that says nothing often means another. NaN if there is none, or it is not a length of time. */
static double seconds_in_unit(Model_t *sbml)
{
    const char *id = SBase_getLevel((const SBase_t *)sbml) < 3 ? "time" : Model_getTimeUnits(sbml);
    if (!id)
        return NAN;
    if (strcmp(id, "second") == 0)
        return 1;
    UnitDefinition_t *definition = Model_getUnitDefinitionById(sbml, id);
    if (!definition || UnitDefinition_getNumUnits(definition) != 1)
        return NAN;
    const Unit_t *unit = UnitDefinition_getUnit(definition, 0);
    if (!Unit_isSecond(unit) || Unit_getExponentAsDouble(unit) != 1)
        return NAN;
    return Unit_getMultiplier(unit) * pow(10, Unit_getScale(unit));
}

void wm_sbml_take_time_unit(wm_model *model, Model_t *sbml)
{
    static const struct {
        double seconds;
        const char *symbol;
    } units[] = {{1e-9, "ns"}, {1e-6, "µs"}, {1e-3, "ms"}, {1, "s"}, {60, "min"}, {3600, "h"}, {86400, "d"}};
    const double seconds = seconds_in_unit(sbml);
    if (!(seconds > 0 && isfinite(seconds)))
        return;
    snprintf(model->time_unit, sizeof model->time_unit, "%.9g s", seconds);
    for (size_t i = 0; i < WM_COUNT(units); i++)
        if (fabs(seconds / units[i].seconds - 1) < 1e-9)
            wm_text_copy(model->time_unit, sizeof model->time_unit, units[i].symbol);
}
