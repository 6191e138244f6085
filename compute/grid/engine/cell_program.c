#include "compute/grid/engine/cell_program.h"

double wm_program_operations(const wm_cell_program *program)
{
    enum { QUOTIENT = 12, LIBRARY_CALL = 100 };
    double operations = 0;
    for (const wm_instruction *at = wm_code_program(program->code, 0); at->op != WM_OP_RETURN; at++)
        operations += wm_op_is_library((int)at->op)                    ? LIBRARY_CALL
                      : at->op == WM_OP_DIVIDE || at->op == WM_OP_SQRT ? QUOTIENT
                                                                       : 1;
    return operations;
}
