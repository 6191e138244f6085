/* The bytes of a checkpoint's file: a label, which is its outline, and then the solver's state as one large array. The
 * hash in the row is the state's. The label need only be the one that this process would write. */
#pragma once

#include "server/store/file_layout.h"

typedef struct {
    char text[64];
} wm_checkpoint_label;

wm_checkpoint_label wm_checkpoint_label_for(bool on_gpu);

wm_file_writer wm_checkpoint_file_write;
