"""The paper's search for weights and margins (its section 4.1), with Optuna's sampler."""

from collections.abc import Callable

import optuna

from .settings import Knowledge

_WEIGHTS = [0.01, 0.1, 1.0]
_GRID = {
    **dict.fromkeys(["rel", "ord", "sym", "con"], _WEIGHTS),
    "alpha": [0.1, 0.5, 1.0],
    "beta": [0.01, 0.05, 0.1],
    "eta": [0.1, 0.5, 1.0],
}
"""It has 2,187 points, too many to try each."""


def search(
    error_of: Callable[[Knowledge], float], first: Knowledge, trials: int, seed: int
) -> Knowledge:
    """The best of `first` and `trials` points of the grid. A seed gives the same points again."""
    errors = {first: error_of(first)}

    def objective(trial: optuna.Trial) -> float:
        point = Knowledge(**{name: trial.suggest_categorical(name, _GRID[name]) for name in _GRID})
        if point not in errors:
            errors[point] = error_of(point)
        return errors[point]

    # Not `study.optimize`, which logs a traceback on Ctrl-C.
    optuna.logging.set_verbosity(optuna.logging.WARNING)
    study = optuna.create_study(sampler=optuna.samplers.TPESampler(seed=seed))
    for _ in range(trials):
        trial = study.ask()
        study.tell(trial, objective(trial))
    return min(errors, key=errors.__getitem__)
