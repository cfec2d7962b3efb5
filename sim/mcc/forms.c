#include "forms.h"

#include "base/text.h"

#include <ctype.h>
#include <stdlib.h>

#define PRIVATE_SUFFIX ".checked"

/* The template in sim/kernel.hpp by which the plain form names a checked kernel. */
static const char entry[] = "16run_checked_form";

typedef struct {
    const char *text;
    size_t length;
} span;

typedef struct {
    span name;
    bool variable;
} symbol;

/* Where each kind of section of the checked form goes. Without their groups, none is dropped in
 * favour of another object's. Its constructors must not run: the plain form's do. */
static const struct section {
    const char *prefix, *directive;
    bool variables;
} sections[] = {
    {".text", ".text", false},
    {".rodata", ".section .rodata", false},
    {".gcc_except_table", ".section .rodata", false},
    {".data.rel.ro", ".data", false},
    {".bss", ".bss", true},
    {".tbss", ".section .tbss", true},
    {".tdata", ".section .tdata", true},
    {"", ".data", true},
};

static const struct {
    const char *names, *replacement;
} calls[] = {
    {"memcpy memmove __memcpy_chk __memmove_chk __asan_memcpy __asan_memmove", "memmove"},
    {"memset __memset_chk __asan_memset", "memset"},
    {"malloc _Znwm _Znam", "malloc"},
    {"free _ZdlPv _ZdlPvm _ZdaPv _ZdaPvm", "free"},
};

static bool is_in(span word, const char *list) {
    return word.length && ada_text_in(word.text, word.length, list);
}

static bool starts(span word, const char *prefix) {
    return ada_text_starts(word.text, word.length, prefix);
}

static bool is_symbol_byte(char c) {
    return isalnum((unsigned char)c) || c == '_' || c == '.' || (unsigned char)c > 127;
}

static span take_line(span *rest) {
    const char *end = memchr(rest->text, '\n', rest->length);
    const span line = {rest->text, end ? (size_t)(end - rest->text) + 1 : rest->length};
    *rest = (span){line.text + line.length, rest->length - line.length};
    return line;
}

/* The next word after `previous` that is outside strings; at the end of the line, an empty one. */
static span next_word(span line, span previous) {
    const char *end = line.text + line.length;
    const char *at = previous.text ? previous.text + previous.length : line.text;
    for (bool quoted = false; at < end && (quoted || !is_symbol_byte(*at)); at++) {
        quoted = quoted != (*at == '"');
        at += quoted && *at == '\\' && at + 1 < end;
    }
    span word = {at, 0};
    while (at + word.length < end && (is_symbol_byte(at[word.length]) || at[word.length] == '$')) {
        word.length++;
    }
    return word;
}

static bool is_label(span word) {
    return word.length && word.text[word.length] == ':';
}

/* The symbol that the line defines or describes, or an empty word. */
static span subject_of(span line) {
    const span first = next_word(line, (span){0});
    if (is_in(first, ".comm .lcomm .local .set .equ .weakref .type .size .weak .globl .hidden")) {
        return next_word(line, first);
    }
    return is_label(first) ? first : (span){0};
}

/* The section that the line starts, or NULL. */
static const struct section *section_of(span line) {
    span name = next_word(line, (span){0});
    if (!is_in(name, ".section .text .data .bss")) {
        return NULL;
    }
    name = is_in(name, ".section") ? next_word(line, name) : name;
    const struct section *found = sections;
    while (!starts(name, found->prefix)) {
        found++;
    }
    return found;
}

static int compare(const void *left, const void *right) {
    const span a = ((const symbol *)left)->name;
    const span b = ((const symbol *)right)->name;
    return ada_text_compare(a.text, a.length, b.text, b.length);
}

static void list_symbols(const ada_buffer *assembly, ada_buffer *symbols) {
    const struct section *section = sections;
    for (span rest = {assembly->data, assembly->length}; rest.length;) {
        const span line = take_line(&rest);
        const span first = next_word(line, (span){0});
        const struct section *started = section_of(line);
        const bool reserves = is_in(first, ".comm .lcomm");
        section = started ? started : section;
        if (is_label(first) || reserves || is_in(first, ".set .equ .weakref")) {
            const symbol found = {subject_of(line), reserves || section->variables};
            if (found.name.text && !isdigit(*found.name.text)) {
                ada_buffer_add(symbols, &found, sizeof found);
            }
        }
    }
    if (symbols->length) {
        qsort(symbols->data, ADA_ITEM_COUNT(*symbols, symbol), sizeof(symbol), compare);
    }
}

static const symbol *find(const ada_buffer *symbols, span name) {
    return symbols->length ? bsearch(&(symbol){.name = name}, symbols->data,
                                     ADA_ITEM_COUNT(*symbols, symbol), sizeof(symbol), compare)
                           : NULL;
}

typedef struct {
    ada_buffer plain, checked; /* of symbol */
    ada_buffer *out;
} joiner;

static void write_word(const joiner *self, span word, bool private) {
    ada_buffer_add(self->out, word.text, word.length);
    ada_buffer_add_text(self->out, private ? PRIVATE_SUFFIX : "");
}

static void write_plain_word(const joiner *self, span word, bool is_subject) {
    write_word(self, word,
               !is_subject && memmem(word.text, word.length, entry, strlen(entry)) &&
                   find(&self->checked, word));
}

/* Writes the name in observe/bounds.c that stands for the sanitizer's or libc's, if there is one.
 */
static bool write_call(ada_buffer *out, span word) {
    for (size_t i = 0; i < ADA_COUNT(calls); i++) {
        if (is_in(word, calls[i].names)) {
            return ada_buffer_format(out, "ada_sim_checked_%s", calls[i].replacement);
        }
    }
    const char *call = word.text + strlen("__asan_");
    if (starts(word, "__asan_load") || starts(word, "__asan_store")) {
        const int length = (int)strspn(call, "loadstore0123456789N");
        return ada_buffer_format(out, "ada_sim_checked_%.*s", length, call);
    }
    return starts(word, "__asan_") && ada_buffer_add_text(out, "ada_sim_checked_nothing");
}

static void write_checked_word(const joiner *self, span word, bool is_subject) {
    const symbol *own = find(&self->checked, word);
    /* Names with a dot are the compiler's, and may mean other things in the two forms. */
    const bool shared =
        own && own->variable && !memchr(word.text, '.', word.length) && find(&self->plain, word);
    if (own || !write_call(self->out, word)) {
        write_word(self, word, own && (is_subject || !shared));
    }
}

static void write_line(const joiner *self, span line, void (*write)(const joiner *, span, bool)) {
    const span subject = subject_of(line);
    const char *copied = line.text;
    span word = next_word(line, (span){0});
    word = is_label(word) ? word : next_word(line, word); /* an instruction is no symbol */
    for (; word.text && word.length; word = next_word(line, word)) {
        if (word.text == line.text || (word.text[-1] != '%' && word.text[-1] != '@')) {
            ada_buffer_add(self->out, copied, (size_t)(word.text - copied));
            write(self, word, word.text == subject.text);
            copied = word.text + word.length;
        }
    }
    ada_buffer_add(self->out, copied, (size_t)(line.text + line.length - copied));
}

bool ada_mcc_join_forms(const ada_buffer *plain, const ada_buffer *checked, ada_buffer *out) {
    joiner self = {.out = out};
    list_symbols(plain, &self.plain);
    list_symbols(checked, &self.checked);
    for (span rest = {plain->data, plain->length}; rest.length;) {
        const span line = take_line(&rest);
        if (memmem(line.text, line.length, entry, strlen(entry)) && !section_of(line) &&
            !is_in(next_word(line, (span){0}), ".size")) {
            write_line(&self, line, write_plain_word);
        } else {
            ada_buffer_add(out, line.text, line.length);
        }
    }
    ada_buffer_add_text(out, "\n.text\n");
    for (span rest = {checked->data, checked->length}; rest.length;) {
        const span line = take_line(&rest);
        const struct section *section = section_of(line);
        if (section) {
            ada_buffer_format(out, "%s\n", section->directive);
        } else if (!is_in(next_word(line, (span){0}), ".globl .weak .hidden .protected .internal "
                                                      ".type .size .file .ident .addrsig "
                                                      ".addrsig_sym")) {
            write_line(&self, line, write_checked_word);
        }
    }
    const bool failed = out->failed || self.plain.failed || self.checked.failed;
    ada_buffer_free(&self.plain);
    ada_buffer_free(&self.checked);
    return !failed;
}
