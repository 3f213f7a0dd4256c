extends: match-dinov2
description: Nearest neighbour of each keypoint's CleanDIFT feature, with an empty caption
backbone: cleandift
typical_ms: 9500
