description: TAPIR, matching each frame and then refining along time
loader: faunabench.adapters.tapir:Tapir
upstream: tapnet
licence: Apache-2.0
citation: >-
  Doersch et al., TAPIR: Tracking Any Point with per-frame Initialization and temporal Refinement,
  ICCV 2023
requires: [torch, einshape, tree]
weights:
  repository: https://storage.googleapis.com/dm-tapnet
  file: tapir_checkpoint_panning.pt
  megabytes: 124
trained_on: [Kubric]
needs: {later_frames: true, max_frames: 300, full_precision: true}
# Checkpoints do not store the temperature. 20 is what upstream's torch notebooks leave it at.
settings: {side: 256, pyramid_level: 0, extra_convs: false, softmax_temperature: 20.0}
typical_ms: 150
