import torch
from exchange import CHECKPOINT, MARKS, both_ways, finish
from nets.alltracker import Net

torch.Tensor.cuda = lambda tensor: tensor


def track(pictures):
    video = torch.from_numpy(pictures).permute(0, 3, 1, 2)[None].float()
    flows, chances, _, _ = model.forward_sliding(video, iters=4, sw=None, is_training=False)
    x, y = MARKS.astype(int).T
    points = MARKS + flows[0].numpy()[:, :, y, x].swapaxes(1, 2)
    return points, chances[0].numpy()[:, :, y, x].prod(axis=1) >= 0.6


model = Net(16, init_weights=False).eval()
torch.save({"model": model.state_dict()}, CHECKPOINT)
finish(*both_ways(track))
