"""Sets the trained network's scale, on photos that it has not seen.

Least squares pulls an uncertain reading towards the usual value, which is 0. So a trained network
rises in the right place, but by too little.
"""

import math

import numpy as np
import torch
from numpy.typing import NDArray

from facsline.engines.network import SHARPNESS, AuNetwork, SmallNet
from facsline.facs import AU_NAMES
from facsline.train.augment import as_tensor
from facsline.train.data.crops import MARGIN_PX

_GAIN = 1.15
_FALSE_SHARE, _FALSE_SHARES = 0.04, {"AU01": 0.06, "AU02": 0.06, "AU05": 0.03}
"""Of the faces coded without an AU, those that may read 1 or more. Brows differ so much at rest
that a stricter share would hide a full movement in a face whose own are low. Looking into a
lens raises the lids, which few of these photos show."""
_MAX_SHIFT = 0.8
_ONE = math.log(math.expm1(SHARPNESS)) / SHARPNESS
"""What the soft zero turns into a reading of 1."""
_MOUTH = np.isin(list(AU_NAMES), ["AU12", "AU25"])


@torch.no_grad()
def anchored(trained: AuNetwork, crops: NDArray[np.uint8], coded: NDArray[np.float32]) -> SmallNet:
    """`trained` without its hints' outputs. `crops` have margins, and `coded` their levels."""
    network = SmallNet(len(AU_NAMES)).eval()
    shapes = network.state_dict()
    network.load_state_dict(
        {k: v[: len(shapes[k])] if v.ndim else v for k, v in trained.state_dict().items()}
    )
    *_, weights, biases = network.parameters()
    served = as_tensor(crops[:, MARGIN_PX:-MARGIN_PX, MARGIN_PX:-MARGIN_PX], torch.device("cpu"))
    features = torch.cat([network.features_and_intensities(part)[0] for part in served.split(64)])
    weights.mul_(_GAIN)
    biases.mul_(_GAIN)
    linear = (features[:, 0] @ weights.flatten(1).T + biases).numpy()
    # Half of the photos smile or speak, and some AUs are mistaken only in the other half.
    calm = (coded[:, _MOUTH] <= 1).all(axis=1)
    for column, au in enumerate(AU_NAMES):
        absent, share = coded[:, column] == 0, _FALSE_SHARES.get(au, _FALSE_SHARE)
        edges = [np.quantile(linear[rows, column], 1 - share) for rows in (absent, absent & calm)]
        biases[column] += min(_ONE - float(max(edges)), _MAX_SHIFT)
    return network
