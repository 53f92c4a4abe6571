"""The training loop. It saves as it goes, and takes up where it stopped."""

import time
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import torch
from huggingface_hub import hf_hub_download
from safetensors.torch import load_file

from intent_gate.reader.inputs import Pieces
from training import corpus, losses
from training.lessons import Lessons, as_written
from training.network import BASE, Reader

ENCODER_RATE, HEAD_RATE = 1e-4, 1e-3
WARM_UP = 100
SAVE_EVERY = 100
MEASURE_EVERY = 500


def train(checkpoint: Path, steps: int) -> Reader:
    torch.manual_seed(0)
    reader, pieces = Reader(), Pieces(Path(hf_hub_download(BASE, "tokenizer.json")))
    reader.encoder.start_from(load_file(hf_hub_download(BASE, "model.safetensors")))
    learning = {n: p for n, p in reader.named_parameters() if p.requires_grad}
    groups = [
        [p for n, p in learning.items() if n.startswith("encoder.layers") == is_base]
        for is_base in (True, False)
    ]
    optimizer = torch.optim.AdamW([{"params": g} for g in groups], betas=(0.9, 0.98), fused=True)
    done = 0
    if checkpoint.exists():
        saved = torch.load(checkpoint)
        reader.load_state_dict(saved["reader"])
        optimizer.load_state_dict(saved["optimizer"])
        done = saved["step"]

    catalogs = corpus.read_catalogs()
    held_out = [catalog for catalog in catalogs if catalog.is_held_out]
    seen = [
        c for c in (*catalogs, corpus.read_bundled()) if not c.is_held_out for _ in range(c.repeats)
    ]
    lessons = Lessons(seen, corpus.read_phrases(), seed=done)
    totals: dict[str, float] = defaultdict(float)
    started = time.monotonic()
    for step, lesson in zip(range(done + 1, steps + 1), lessons, strict=False):
        pace = min(step / WARM_UP, 1, (steps + 1 - step) / (0.6 * steps))
        for group, rate in zip(optimizer.param_groups, (ENCODER_RATE, HEAD_RATE), strict=True):
            group["lr"] = rate * pace
        result = losses.run(reader.train(), pieces, lesson)
        torch.stack([*result.losses.values()]).sum().backward()
        torch.nn.utils.clip_grad_norm_(learning.values(), 5)
        optimizer.step()
        optimizer.zero_grad()
        for name, loss in result.losses.items():
            totals[name] += loss.item() / SAVE_EVERY
        if step % SAVE_EVERY == 0 or step == steps:
            state = {"reader": reader.state_dict(), "optimizer": optimizer.state_dict()}
            torch.save({**state, "step": step}, scratch := checkpoint.with_suffix(".part"))
            scratch.replace(checkpoint)
            report = " ".join(f"{name} {total:.2f}" for name, total in totals.items())
            print(f"step {step}, {time.monotonic() - started:.0f} s: {report}", flush=True)
            totals.clear()
        if step % MEASURE_EVERY == 0 or step == steps:
            _measure(reader, pieces, held_out)
    return reader.eval()


@torch.no_grad()
def _measure(reader: Reader, pieces: Pieces, catalogs: Sequence[corpus.Catalog]) -> None:
    marks = defaultdict(list)
    for catalog in catalogs:
        for name, found in losses.run(reader.eval(), pieces, as_written(catalog)).marks.items():
            marks[name] += found
    shares = (f"{name} {sum(m) / len(m):.1%}" for name, m in sorted(marks.items()) if m)
    print(f"  {len(catalogs)} catalogs held out:", ", ".join(shares), flush=True)
