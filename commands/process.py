"""`facsline process`."""

from typing import Annotated

import typer

from ..facs import InputError, OutputError
from .options import Backend, NeutralFace, OwnModels, Smooth, Switch
from .startup import load_analyzer
from .terminal import complain, say


def process(
    inputs: Annotated[list[str], typer.Argument(help="Videos, pictures, or folders of them.")],
    out: Annotated[str, typer.Option(help="A CSV for one input, or a folder for a CSV each.")],
    smooth: Smooth = Switch.ON,
    model: OwnModels = None,
    profile: NeutralFace = None,
    backend: Backend = "auto",
) -> None:
    """Write the AU curves of videos and pictures to CSV files."""
    analyzer = load_analyzer(smooth is Switch.ON, model, profile, backend)
    from ..realtime.tally import counted
    from .destinations import check_outputs, names_folder, pair_up, prepare_in_folder
    from .one_file import process_file

    pairs = pair_up(inputs, out)
    check_outputs(pairs.values(), [profile] if profile else [])
    failed = []
    for path, output in pairs.items():
        try:
            if names_folder(out):
                prepare_in_folder(output, path)
            process_file(analyzer, path, output)
        except (InputError, OutputError) as error:
            complain(str(error))
            failed.append(str(path))
            # A disk that cannot be written will fail for every other input too.
            if isinstance(error, OutputError) and error.__cause__:
                raise typer.Exit(1) from None
    if len(pairs) > 1:
        problems = f" With errors: {', '.join(failed)}" if failed else ""
        say(f"Finished {len(pairs) - len(failed)} of {counted(len(pairs), 'input')}.{problems}")
    if failed:
        raise typer.Exit(1)
