"""Made-up weights that depend only on their names, so that two implementations can share them."""

import zlib

import cv2
import numpy as np
import torch

PICTURE = cv2.resize(
    np.random.default_rng(0).integers(0, 256, (15, 20, 3), np.uint8),
    (400, 300),
    interpolation=cv2.INTER_LINEAR_EXACT,
)
BOX = np.array([120.0, 90, 280, 200])


@torch.no_grad()
def fill_by_name(model):
    noise = torch.from_numpy(np.random.default_rng(0).standard_normal(2**23 + 99, np.float32))
    for name, tensor in model.state_dict().items():
        if not tensor.is_floating_point():
            continue
        start = zlib.crc32(name.encode()) % (len(noise) - tensor.numel() + 1)
        values = noise[start : start + tensor.numel()].view(tensor.shape)
        if tensor.ndim > 1:
            tensor.copy_(values / tensor[0].numel() ** 0.5)
        elif name.endswith(("weight", "running_var", "gamma")):
            tensor.copy_(0.7 + 0.1 * values.tanh())
        else:
            tensor.copy_(0.02 * values)
    return model
