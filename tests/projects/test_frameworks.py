"""Code that we did not write. One process does every job, since its imports are the slow part."""

import json
import zipfile

import pytest

from support import FETCHED, TORCHADA, run, write

JOBS = """
    import json, sys, traceback
    import torch
    from torch import nn

    MODEL = sys.argv[1]

    def watch(model):
        seen = set()
        model.register_forward_pre_hook(lambda m, args: seen.add(str(args[0].device)))
        return seen

    def generation():
        from transformers import AutoModelForCausalLM, AutoTokenizer
        prompt = AutoTokenizer.from_pretrained(MODEL)("The graphics card", return_tensors="pt")
        def generate(model):
            seen = watch(model.lm_head)
            tokens = model.generate(**prompt.to(model.device), max_new_tokens=12, do_sample=False)
            return [sorted(seen), tokens[0].tolist()]
        model = AutoModelForCausalLM.from_pretrained(MODEL)
        results = {"cpu": generate(model), "to": generate(model.to("cuda"))}
        del model
        mapped = AutoModelForCausalLM.from_pretrained(MODEL, device_map="cuda")
        return results | {"device_map": generate(mapped)}

    def trainer():
        from transformers import GPT2Config, GPT2LMHeadModel, Trainer, TrainingArguments
        model = GPT2LMHeadModel(GPT2Config(vocab_size=16, n_embd=16, n_layer=1, n_head=2))
        seen, text = watch(model.lm_head), torch.arange(16)
        arguments = TrainingArguments(
            "trainer", max_steps=20, learning_rate=0.02, logging_steps=1, fp16=True,
            report_to=[], disable_tqdm=True,
        )
        job = Trainer(model, arguments, train_dataset=[{"input_ids": text, "labels": text}] * 16)
        job.train()
        job.save_model()
        losses = [entry["loss"] for entry in job.state.log_history if "loss" in entry]
        return [sorted(seen), losses[0], job.evaluate(job.train_dataset)["eval_loss"]]

    def regression():
        x = torch.randn(32, 4)
        return torch.utils.data.DataLoader(list(zip(x, x.sum(1, keepdim=True))), batch_size=32)

    def accelerate():
        from accelerate import Accelerator
        from accelerate.state import AcceleratorState
        AcceleratorState._reset_state(True)
        accelerator, model, losses = Accelerator(mixed_precision="bf16"), nn.Linear(4, 1), []
        seen = watch(model)
        model, optimizer, loader = accelerator.prepare(
            model, torch.optim.SGD(model.parameters(), lr=0.1), regression()
        )
        for x, y in list(loader) * 20:
            loss = nn.functional.mse_loss(model(x), y)
            optimizer.zero_grad()
            accelerator.backward(loss)
            optimizer.step()
            losses.append(loss.item())
        return [sorted(seen), losses[0], losses[-1]]

    def lightning():
        import lightning
        losses = []
        class Model(lightning.LightningModule):
            def __init__(self):
                super().__init__()
                self.layer = nn.Linear(4, 1)
            def training_step(self, batch):
                loss = nn.functional.mse_loss(self.layer(batch[0]), batch[1])
                losses.append(loss.item())
                return loss
            def configure_optimizers(self):
                return torch.optim.SGD(self.parameters(), lr=0.1)
        model = Model()
        seen = watch(model.layer)
        lightning.Trainer(
            accelerator="gpu", devices=1, max_epochs=20, precision="16-mixed", logger=False,
            enable_progress_bar=False,
        ).fit(model, regression())
        return [sorted(seen), losses[0], losses[-1]]

    def safetensors():
        from safetensors.torch import load_file, save_file
        save_file({"x": torch.arange(3, device="cuda")}, "x.safetensors")
        loaded = load_file("x.safetensors", device="cuda:1")["x"]
        return [str(loaded.device), loaded.tolist()]

    results = {}
    for job in (generation, trainer, accelerate, lightning, safetensors):
        torch.manual_seed(0)
        try:
            results[job.__name__] = job()
        except Exception:
            results[job.__name__] = {"error": traceback.format_exc()}
    json.dump(results, open("results.json", "w"))
"""


@pytest.fixture(scope="module")
def result_of(tmp_path_factory):
    folder = tmp_path_factory.mktemp("frameworks")
    script = write(folder / "jobs.py", JOBS)
    run(TORCHADA, "run", "--sim", script, FETCHED / "distilgpt2", cwd=folder)
    results = json.loads((folder / "results.json").read_text())

    def result(job):
        assert "error" not in results[job], results[job]["error"]
        return results[job]

    return result


@pytest.mark.parametrize("placed_by", ["to", "device_map"])
def test_greedy_generation_gives_the_cpus_tokens(result_of, placed_by):
    results = result_of("generation")
    devices, tokens = results["cpu"]
    assert devices == ["cpu"]
    assert len(tokens) > 12
    assert results[placed_by] == [["cuda:0"], tokens]


@pytest.mark.parametrize("framework", ["trainer", "accelerate", "lightning"])
def test_a_training_framework_trains_on_the_card(result_of, framework):
    devices, first_loss, last_loss = result_of(framework)
    assert "cuda:0" in devices
    assert "cpu" not in devices
    assert last_loss < first_loss / 2


def test_trainer_uses_both_cards_as_it_does_on_nvidia(result_of):
    assert result_of("trainer")[0] == ["cuda:0", "cuda:1"]


def test_what_trainer_saves_opens_on_plain_torch(result_of, tmp_path_factory):
    (saved,) = tmp_path_factory.getbasetemp().glob("frameworks[0-9]*/trainer/training_args.bin")
    with zipfile.ZipFile(saved) as archive:
        pickled = archive.read("training_args/data.pkl")
    assert b"cuda" in pickled and b"musa" not in pickled


def test_safetensors_loads_onto_the_card(result_of):
    assert result_of("safetensors") == ["cuda:1", [0, 1, 2]]
