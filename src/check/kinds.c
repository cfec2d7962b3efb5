#include "check/kinds.h"

#include "check/cuda.h"

static const char source_suffixes[] =
    "h hpp cu cuh cpp cc c cxx c++ hh hxx h++ inl inc ipp tpp tcc txx ixx cppm cuinl";
static const char template_suffixes[] = "in jinja jinja2 j2 def tmpl tpl template mako";

/* The first row that matches holds. */
static const struct {
    ada_file_kind kind;
    const char *suffixes;
    const char *names;
} rows[] = {
    {ADA_KIND_SETUP_PY, "", "setup.py"},
    {ADA_KIND_PYTHON, "py pyw pyx", ""},
    {ADA_KIND_SOURCE, source_suffixes, ""},
    {ADA_KIND_NOTEBOOK, "ipynb", ""},
    {ADA_KIND_MANIFEST, "", "pyproject.toml pixi.toml Pipfile"},
    {ADA_KIND_SETUP_CFG, "", "setup.cfg"},
    {ADA_KIND_METADATA, "", "PKG-INFO METADATA"},
    {ADA_KIND_CMAKE, "cmake", "CMakeLists.txt"},
    {ADA_KIND_BINARY, "so ptx cubin fatbin engine", "*.so.*"},
    {ADA_KIND_DATA,
     "md rst txt html css js json jsonl csv tsv xml svg png jpg jpeg gif webp bmp ico pdf wav mp3 "
     "mp4 "
     "flac npy npz pt pth pkl bin safetensors onnx parquet gz zip tar whl pyc pyi lock log patch "
     "diff "
     "mu muh hip",
     ".clang-format .clang-tidy .clangd"},
    {ADA_KIND_SHELL, "sh bash zsh slurm sbatch mk dockerfile",
     "Dockerfile* Containerfile* Makefile GNUmakefile"},
};

bool ada_is_source_name(const char *path) {
    return ada_suffix_in(path, source_suffixes);
}

static ada_span suffix_of(ada_span name) {
    ada_span suffix = ada_span_after_last(name, '.');
    return suffix.text == name.text ? (ada_span){ada_span_end(name), 0} : suffix;
}

static bool is_requirements(ada_span path, ada_span name) {
    ada_span folder = ada_span_between(path.text, name.text - (name.text > path.text));
    return ada_span_like(suffix_of(name), "txt in pip") &&
           (ada_span_like(name, "*requirements* *constraints*") ||
            ada_span_like(ada_span_after_last(folder, '/'), "requirements"));
}

static ada_file_kind kind_in_rows(ada_span name) {
    for (size_t i = 0; i < ADA_COUNT(rows); i++) {
        if (ada_span_like(suffix_of(name), rows[i].suffixes) ||
            ada_span_like(name, rows[i].names)) {
            return rows[i].kind;
        }
    }
    return ADA_KIND_UNKNOWN;
}

ada_file_kind ada_kind_of_name(ada_span path) {
    ada_span name = ada_span_after_last(path, '/');
    ada_span suffix = suffix_of(name);
    if (is_requirements(path, name)) {
        return ADA_KIND_REQUIREMENTS;
    }
    if (!ada_span_like(suffix, template_suffixes)) {
        return kind_in_rows(name);
    }
    /* No parser would take a template of JSON or TOML. */
    ada_file_kind made = kind_in_rows(ada_span_between(name.text, suffix.text - 1));
    switch (made) {
    case ADA_KIND_SOURCE:
        return ADA_KIND_TEMPLATE;
    case ADA_KIND_NOTEBOOK:
    case ADA_KIND_MANIFEST:
    case ADA_KIND_BINARY:
        return ADA_KIND_UNKNOWN;
    default:
        return made;
    }
}

ada_file_kind ada_kind_of_text(ada_span path, ada_span start) {
    ada_span name = ada_span_after_last(path, '/');
    start = ada_span_between(start.text + ada_bom_length(start.text, start.length),
                             ada_span_end(start));
    ada_span first_line = ada_span_trim(ada_span_before(start, "\r\n"));
    if (ada_span_starts(first_line, "#!")) {
        return ada_span_like(first_line, "*python*")                 ? ADA_KIND_PYTHON
               : ada_span_like(first_line, "*/sh* *bash* *zsh* *sh") ? ADA_KIND_SHELL
                                                                     : ADA_KIND_UNKNOWN;
    }
    if (ada_span_like(suffix_of(name), "yml yaml")) {
        bool conda = ada_span_starts(start, "dependencies:") ||
                     ada_span_find(start, "\ndependencies:") ||
                     ada_span_find(start, "\rdependencies:") || ada_span_like(name, "meta.yaml");
        return conda                              ? ADA_KIND_CONDA
               : ada_span_like(name, "*compose*") ? ADA_KIND_SHELL
                                                  : ADA_KIND_UNKNOWN;
    }
    bool template = ada_span_like(suffix_of(name), template_suffixes);
    return template && ada_find_cuda(start) ? ADA_KIND_TEMPLATE : ADA_KIND_UNKNOWN;
}
