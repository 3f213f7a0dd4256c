extends: match-dinov2
description: Nearest neighbour of each keypoint's DINOv3 feature, from the last layer
backbone: dinov3
typical_ms: 80
