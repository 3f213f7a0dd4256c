extends: match-dinov2
description: Nearest neighbour of each keypoint's one-step Diffusion Hyperfeature, with the species as caption
backbone: hyperfeatures-one-step
backbone_settings: {caption: "{species}"}
typical_ms: 5000
