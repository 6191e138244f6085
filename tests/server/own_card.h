/* An emulated card that the test can watch, and share with the server. */
#pragma once

#include "tests/emulator/card.h"
#include "tests/support/server.h"
#include "tests/support/shared_file.h"

static const size_t MB = 1 << 20, CARD_BYTES = 2048 * MB;

static emulated_card *card;

#define GET(member) __atomic_load_n(&card->member, __ATOMIC_SEQ_CST)
#define SET(member, value) __atomic_store_n(&card->member, value, __ATOMIC_SEQ_CST)

/* Returns the setting that gives a server this card. */
static inline const char *own_card(void)
{
    if (!card)
        card = map_shared_file(server_file("card"), sizeof *card);
    cr_assert_not_null(card);
    return text(CARD_VARIABLE "=%s", server_file("card"));
}
