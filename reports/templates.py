"""Fills in a page's template. Whatever a user wrote stays text."""

from collections.abc import Callable
from pathlib import Path

import jinja2


def template_beside(module: str, **filters: Callable[..., object]) -> jinja2.Template:
    """The .html file of the same name as the module at that path."""
    environment = jinja2.Environment(autoescape=True, undefined=jinja2.StrictUndefined)
    environment.filters |= filters
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    return environment.from_string(Path(module).with_suffix(".html").read_text("utf-8"))
