extends: match-dinov2
description: Nearest neighbour of each keypoint's 50-step Diffusion Hyperfeature, with the species as caption
backbone: hyperfeatures
backbone_settings: {caption: "{species}"}
timeout: 7200
typical_ms: 120000
