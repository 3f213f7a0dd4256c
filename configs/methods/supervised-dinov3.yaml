extends: supervised-dinov2
description: A matcher trained on two layers of frozen DINOv3 features, prompted with heatmaps
backbone: dinov3
backbone_settings: {layers: [5, 8]}
tuned_on: []
typical_ms: 700
training: {preset: paper, unasked: false, baseline: match-dinov3, frame_ms: 80, frame_megabytes: 0.6}
