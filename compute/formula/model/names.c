#include "compute/formula/model/names.h"

#include "compute/formula/model/expression.h"

wm_status wm_name_refuse_reserved(const wm_scanner *s, wm_lexeme word, wm_error *err)
{
    return wm_model_refuse(s->model, word.place, err, "%.*s is a word of the language, so it cannot be a name",
                           WM_QUOTE(word.text));
}

wm_status wm_name_read(wm_scanner *s, wm_lexeme *word, wm_error *err)
{
    *word = s->next;
    if (word->kind != WM_WORD)
        return wm_scanner_refuse(s, "a name", err);
    if (wm_word_is_reserved(word->text))
        return wm_name_refuse_reserved(s, *word, err);
    return wm_scanner_advance(s, err);
}

wm_status wm_symbol_read(wm_scanner *s, uint32_t *symbol, wm_error *err)
{
    const bool is_boundary = wm_scanner_at(s, "$");
    wm_lexeme word;
    if (is_boundary)
        WM_TRY(wm_scanner_advance(s, err));
    WM_TRY(wm_name_read(s, &word, err));
    WM_TRY(wm_model_name(s->model, word.text, word.place, symbol, err));
    WM_MODEL_SYMBOL(s->model, *symbol)->is_boundary |= is_boundary;
    WM_MODEL_SYMBOL(s->model, *symbol)->is_species |= is_boundary;
    return WM_OK;
}
