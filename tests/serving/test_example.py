import string

import torch

from support import ROOT, TORCHADA, run


def test_piecewise_decoding_gives_the_eager_tokens_while_graphs_rotate(tmp_path):
    from tokenizers import Tokenizer, models
    from transformers import GPT2Config, GPT2LMHeadModel, PreTrainedTokenizerFast

    letters = {letter: index for index, letter in enumerate(string.ascii_lowercase)}
    tokenizer = PreTrainedTokenizerFast(tokenizer_object=Tokenizer(models.BPE(letters, [])))
    tokenizer.save_pretrained(tmp_path)
    torch.manual_seed(0)
    sizes = {"vocab_size": 26, "n_embd": 32, "n_head": 4, "n_layer": 2}
    config = GPT2Config(**sizes, initializer_range=0.5, bos_token_id=None, eos_token_id=None)
    model = GPT2LMHeadModel(config).eval()
    model.save_pretrained(tmp_path)
    prompt = torch.tensor([tokenizer.encode("piecewisely")])
    expected = tokenizer.decode(model.generate(prompt, max_new_tokens=16, do_sample=False)[0])
    assert len(set(expected.split()[11:])) > 3

    script = ROOT / "examples/decode.py", "--model", tmp_path, "--prompt", "piecewisely"
    result = run(TORCHADA, "run", "--sim", *script, env={"TORCHADA_GRAPH_EXEC_CAP": 2})
    assert result.stdout.splitlines() == [expected, "6 graphs gave the eager tokens."]
