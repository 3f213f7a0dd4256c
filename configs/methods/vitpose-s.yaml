extends: vitpose
description: A small ViTPose on DINOv2-S, which trains on a CPU
tuned_on: [synthetic clips]
typical_ms: 45
settings:
  network: dinov2-s
  size: [168, 126]
  deconvolutions: [128, 64]
  alignment: centres
  sigma: 1.0
  softmax: true
training:
  preset: small
  presets:
    small:
      start: dinov2-s
      epochs: 2
      examples: 1600
      batch: 4
      learning_rate: 0.005
      validation_clips: 30
      example_ms: 35
      megabytes: 90
      settings:
        {rotation: 8, zoom: 0.12, half_body: 0, tint: 0.2, frozen: 8, backbone_rate: 0.04,
         keep_head: false}
