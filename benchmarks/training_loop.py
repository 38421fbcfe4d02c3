"""The KBSS loop's rate, beside that of a bare forward and backward pass on a batch in memory.

python -m benchmarks.training_loop DATA CACHE
"""

import copy
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import torch

from facsline.engines import load_model
from facsline.engines.network import AuNetwork, PaperNet, with_outputs
from facsline.train.data import CropCache, place_labels, read_labels
from facsline.train.kbss.objective import FRAMES_A_TUPLE, best_device, has_bfloat16
from facsline.train.kbss.settings import FROM_SCRATCH, FROM_SHIPPED, Settings
from facsline.train.kbss.trainer import Progress, fit
from facsline.train.split import Split, hold_out


def _rates(
    network: AuNetwork, split: Split, settings: Settings, checks: bool
) -> tuple[float, float]:
    """Images a second. The two take turns step by step, so that a slow minute slows both."""
    device, images = best_device(), settings.batch * FRAMES_A_TUPLE
    bare = copy.deepcopy(network).train(settings.from_scratch)
    bare.to(device, memory_format=torch.channels_last)  # type: ignore[call-overload]
    crops = 255 * torch.rand(images, 1, 64, 64, device=device)
    bare_s = began = 0.0

    def bare_step(progress: Progress) -> None:
        nonlocal bare_s, began
        if not progress.step:
            began = time.perf_counter()
        else:
            torch.get_device_module(device).synchronize()
            start = time.perf_counter()
            with torch.autocast(device.type, torch.bfloat16, enabled=has_bfloat16(device)):
                total = bare(crops).sum()
            total.backward()
            torch.get_device_module(device).synchronize()
            bare_s += time.perf_counter() - start

    with tempfile.TemporaryDirectory() as folder:
        held_out = split.held_out if checks else []
        fit(network, ["AU12"], split.training, held_out, settings, Path(folder, "c"), bare_step)
        loop_s = time.perf_counter() - began - bare_s
    return images * settings.steps / loop_s, images * settings.steps / bare_s


def main(data: Path, cache: Path) -> None:
    shipped, codings = load_model(), read_labels(data, ["AU12"])
    clips = place_labels(codings, CropCache(shipped.crop, cache).load(c.clip for c in codings))
    split = hold_out(clips, 0.3, seed=0)
    start = with_outputs(shipped.network, [shipped.aus.index("AU12")])
    # Ten checks would outweigh 20 steps of a run that normally has 3,000.
    cases = {
        "From the shipped model, a whole run": (start, FROM_SHIPPED, True),
        "The paper's network, 20 steps": (PaperNet(1), replace(FROM_SCRATCH, steps=20), False),
    }
    print("\n| Images a second | Loop | Bare | Share |\n|---|---|---|---|")
    for name, (network, settings, checks) in cases.items():
        loop, bare = _rates(network, split, settings, checks)
        print(f"| {name} | {loop:.0f} | {bare:.0f} | {loop / bare:.0%} |", flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
