/* The commands `upload` and `data`. */
#pragma once

#include "invocation.h"

warpmill_status upload_files(invocation *call);
warpmill_status list_data(invocation *call);
