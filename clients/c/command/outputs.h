/* Saving a job's outputs where each -o says. */
#pragma once

#include "invocation.h"

warpmill_status save_outputs(const invocation *call, const warpmill_job *job);
