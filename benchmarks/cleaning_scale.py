"""The time and memory of cleaning one AU, from the feature vectors on, at two sizes.

python -m benchmarks.cleaning_scale
"""

import sys

from .timing import measure

_SIZES = (20_000, 200_000)


def _clean(size: int) -> None:
    import numpy as np

    from facsline.train.wsc.cleaning import Cleaning

    # Like the model's features: 128 rectified mixes of a few causes, one of which is the AU.
    random = np.random.default_rng(0)
    causes = random.standard_normal((size, 16), np.float32)
    features = np.maximum(causes @ random.standard_normal((16, 128), np.float32), 0)
    truth = causes[:, 0] > 0.5
    reading = 2 * causes[:, 0] + random.normal(0, 0.3, size)
    cleaning = Cleaning(features, reading, (truth ^ (random.random(size) < 0.3)).astype(float))
    cleaned = cleaning.by_noise_model()
    cleaning.support(cleaned)
    cleaning.by_cluster_vote()
    if (cleaned == truth).mean() < 0.9:
        raise SystemExit("The labels were not cleaned.")


def main() -> None:
    print("| Feature vectors | Seconds | MB |\n|---|---|---|")
    for size in _SIZES:
        seconds, megabytes = measure([sys.executable, "-m", "benchmarks.cleaning_scale", str(size)])
        print(f"| {size:,} | {seconds:.1f} | {megabytes:.0f} |", flush=True)


if __name__ == "__main__":
    _clean(int(sys.argv[1])) if len(sys.argv) > 1 else main()
