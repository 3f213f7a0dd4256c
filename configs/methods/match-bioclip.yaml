extends: match-dinov2
description: Nearest neighbour of each keypoint's BioCLIP feature, from the last four layers
backbone: bioclip
typical_ms: 80
