/* VRPLIB files, with the keywords that CVRPLIB, LKH-3 and PyVRP's collection use. */
#pragma once

#include "compute/core/reader.h"

/* A keyword or a section that changes the problem is obeyed or refused. */
extern const wm_reader wm_vrplib_reader;
