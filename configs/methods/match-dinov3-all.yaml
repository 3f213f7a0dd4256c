extends: match-dinov2
description: Nearest neighbour of each keypoint's DINOv3 feature, from all layers
backbone: dinov3
backbone_settings: {layers: [all]}
typical_ms: 90
