"""Errors that a user can act on. Each message is one line that names the cause and the remedy."""


class FacslineError(Exception):
    """The base of every error that facsline raises on purpose."""


class InputError(FacslineError):
    """A video, picture, camera or stream cannot be read."""


class DamagedInputError(InputError):
    """Part of a file could not be read. Raised after every readable frame has been delivered."""


class OutageError(InputError):
    """A camera or stream is not there, or has stopped. It may come back."""


class LabelError(InputError):
    """Labels, or another table, that cannot be used. Each problem names its file and row."""

    def __init__(self, problems: list[str]) -> None:
        super().__init__("\n".join(problems))
        self.problems = problems


class Problem(ValueError):
    """What is wrong with one cell or row, and the remedy. The reader adds the file and row."""


class OutputError(FacslineError):
    """A result cannot be written."""


class ModelError(FacslineError):
    """A model file is missing, damaged or too new."""


class EngineError(FacslineError):
    """A back end is missing, or its engine does not give the model's values."""


class TrainingError(FacslineError):
    """A model cannot be trained as asked."""


def install_line(extra: str) -> str:
    return f"In facsline's folder, run: pip install -e '.[{extra}]'"
