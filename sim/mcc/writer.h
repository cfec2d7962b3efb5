/* Writes pieces of the device's IR as the host's: with one address space, and with names that no
 * host code has. */
#ifndef ADA_MCC_WRITER_H
#define ADA_MCC_WRITER_H

#include "ir.h"

typedef struct {
    const char *image; /* the symbol of the source's tables */
    int arch;
    bool is_module;   /* that symbol is exported */
    bool relocatable; /* other objects may use its functions and variables */
    bool has_checks;  /* it gets the checked form too */
    bool debugs;
    int optimisation; /* the level at which the result is compiled: 0, 1 or 3 */
} ada_lowering;

typedef struct {
    ada_ir_module *module;
    ada_lowering how;
    bool checked; /* which form is being written */
    /* In a function: its number, and the instructions that compute the addresses that move. */
    unsigned function, temporaries;
    ada_buffer prologue;
    bool failed; /* memory ran out */
} ada_writer;

/* The symbol's name in the present form, with its @. */
void ada_write_name(const ada_writer *self, const ada_ir_symbol *symbol, ada_buffer *out);

/* The name of something that belongs to a symbol, such as its "place". */
void ada_write_name_of(const ada_ir_symbol *symbol, const char *role, ada_buffer *out);

/* Such as "internal ". Only a relocatable build keeps what the symbol had. */
void ada_write_linkage(const ada_writer *self, const ada_ir_symbol *symbol, ada_buffer *out);

/* Copies a line, or a part of one. Outside a function, it must name no variable that moves. */
void ada_write_text(ada_writer *self, ada_span text, ada_buffer *out);

/* The same for an instruction: a constant that has such a variable in it goes to the prologue. */
void ada_write_instruction(ada_writer *self, ada_span text, ada_buffer *out);

void ada_write_pointer_to(ada_writer *self, ada_span type, ada_buffer *out);

/* A constant for the size of a type, with its `i64`. */
void ada_write_size_of(ada_writer *self, ada_span type, ada_buffer *out);

#endif
