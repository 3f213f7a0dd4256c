import cv2
import numpy as np
import torch
from lookalike import Network, greys


class Net(Network):
    def __init__(self, seqlen, init_weights=True):
        super().__init__()
        assert seqlen == 16
        assert not init_weights, "this would download ImageNet weights"

    def forward_sliding(self, images, iters, sw, is_training):
        self.insist(images.cuda())
        assert images.shape[1] >= 3
        assert not is_training
        first, *others = greys(images.permute(0, 1, 3, 4, 2))
        solver = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_MEDIUM)
        flows = [np.zeros((*first.shape, 2), np.float32)]
        for picture in others:
            flows.append(solver.calc(first, picture, flows[-1].copy()))
        motion = torch.from_numpy(np.stack(flows)).permute(0, 3, 1, 2)[None]
        return motion, torch.full_like(motion, 0.9), None, None
