extends: match-dinov2
description: Nearest neighbour of each keypoint's 50-step Diffusion Hyperfeature, with an empty caption
backbone: hyperfeatures
timeout: 7200
typical_ms: 120000
