/* Decides what becomes of a word: the table's name, or the work of another handler. */
#ifndef ADA_PORT_WORDS_H
#define ADA_PORT_WORDS_H

#include "port/state.h"

/* Fills the porter's filters with the words that matter. */
void ada_words_fill(ada_porter *porter);

/* `word` is the present token without its splices, as for every handler. */
void ada_words_port(ada_pass *self, ada_token word);

#endif
