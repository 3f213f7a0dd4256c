extends: match-dinov2
description: Nearest neighbour of each keypoint's CleanDIFT feature, with the species as caption
backbone: cleandift
backbone_settings: {caption: "{species}"}
typical_ms: 9500
