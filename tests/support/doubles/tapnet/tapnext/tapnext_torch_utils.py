import numpy as np
import torch


def restore_model_from_jax_checkpoint(model, ckpt_path):
    for name, values in np.load(ckpt_path).items():
        getattr(model, name).data.copy_(torch.from_numpy(values))
    return model
