/* The emulated card, as the test sees it from outside the server: a file that both map, named by EMULATOR_CARD. Through
 * it the test plays the driver and another program. */
#pragma once

#include <stddef.h>

#define CARD_VARIABLE "EMULATOR_CARD"

/* Read and write the members atomically. */
typedef struct {
    size_t start_error;          /* what a process gets when it first asks for the devices, and keeps getting */
    size_t neighbour_bytes;      /* the other program's memory */
    size_t ambush_bytes;         /* which it sets to this just before the server's next allocation */
    size_t held_bytes;           /* what the server has taken from the card, in use or not */
    size_t slow_allocations;     /* its calls of cudaMalloc */
    size_t up_bytes, down_bytes; /* that have crossed the bus */
} emulated_card;
