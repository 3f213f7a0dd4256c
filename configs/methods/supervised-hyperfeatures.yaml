extends: supervised-dinov2
description: A matcher trained on frozen Diffusion Hyperfeatures, prompted with heatmaps
backbone: hyperfeatures
tuned_on: []
typical_ms: 123000
training:
  preset: paper
  unasked: false
  baseline: match-hyperfeatures
  frame_ms: 120000
  frame_megabytes: 3.15
