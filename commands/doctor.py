"""`facsline doctor`."""

import platform
from importlib import metadata
from typing import TYPE_CHECKING

from ..facs import VERSION, EngineError, install_line
from .options import OwnModels
from .startup import EXTRAS, has_extra, load_models
from .terminal import say

if TYPE_CHECKING:
    from ..engines import ModelSet

_LIBRARIES = ("ai-edge-litert", "av", "numpy", "onnxruntime", "opencv-python-headless", "torch")


def doctor(model: OwnModels = None) -> None:
    """Report the cameras, back ends and versions on this machine, and what to do next."""
    models = load_models(model)
    from ..realtime.sources.camera import camera_names

    say(f"facsline {VERSION}, Python {platform.python_version()}, {platform.platform()}")
    found = {each.name.lower().replace("_", "-"): each.version for each in metadata.distributions()}
    say("Libraries: " + ", ".join(f"{name} {found[name]}" for name in _LIBRARIES if name in found))
    say(f"Model: {models.sha256[:12]}, {len(models.aus)} AUs")
    say("Extras")
    for extra in EXTRAS:
        say(f"  {extra}: {'installed' if has_extra(extra) else f'missing. {install_line(extra)}'}")
    say("Cameras")
    cameras = camera_names()
    for line in [f"--camera {n}: {name}" for n, name in cameras.items()] or ["none found"]:
        say(f"  {line}")
    if not _report_backends(models):
        say(f"Next: facsline compile{f' --model {model}' if model else ''}")
    elif cameras:
        say(f"Next: facsline live --camera {min(cameras)}")
    else:
        say("Next: facsline process VIDEO --out curves.csv")


def _report_backends(models: ModelSet) -> bool:
    """Whether the best back end here is the one in use."""
    from ..engines import choose_engine
    from ..engines.backends import NAMES, open_backend

    say("Back ends")
    usable = []
    for name in NAMES:
        try:
            environment = open_backend(name).environment()
        except EngineError as error:
            say(f"  {name}: not available. {error}")
        else:
            usable.append(name)
            say(f"  {name}: available; " + ", ".join(" ".join(e) for e in environment.items()))
    engine = choose_engine(models, "auto", lambda why: say(f"  {why}"))
    say(f"In use: {engine}")
    return engine.sha256 is not None and engine.backend == usable[0]
