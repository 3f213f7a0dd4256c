extends: match-dinov2
description: Nearest neighbour of each keypoint's one-step Diffusion Hyperfeature, with an empty caption
backbone: hyperfeatures-one-step
typical_ms: 5000
