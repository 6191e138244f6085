/* Who has how much of the card's memory: the pool, blocks from cudaMalloc, and another program. */
#pragma once

#include "card.h"

namespace emulator
{

constexpr size_t CARD_BYTES = size_t{2} << 30;

emulated_card &card();
size_t free_bytes();

/* Each fails if the card has too little left. */
bool take_from_card(size_t bytes);
bool take_from_pool(size_t bytes);

void return_to_card(size_t bytes);

/* The pool can reuse such bytes at once, but can be trimmed of them only after note_synchronisation. */
void return_to_pool(size_t bytes);
void note_synchronisation();

size_t pool_bytes();
void trim_pool(size_t keep_bytes);

} // namespace emulator
