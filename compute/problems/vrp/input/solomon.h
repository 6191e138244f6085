/* Solomon's files of stops with time windows, and Li and Lim's of pickups and deliveries, which were made from them. */
#pragma once

#include "compute/core/reader.h"

extern const wm_reader wm_solomon_reader;
