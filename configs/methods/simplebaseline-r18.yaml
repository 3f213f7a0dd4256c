extends: simplebaseline
description: A small SimpleBaseline on ResNet-18 with skip connections, which trains on a CPU
tuned_on: [synthetic clips]
typical_ms: 15
settings:
  network: resnet18
  size: [160, 128]
  deconvolutions: [128, 64, 64]
  alignment: centres
  sigma: 1.0
  softmax: true
  skips: true
training:
  preset: small
  presets:
    small:
      start: resnet18-imagenet
      epochs: 2
      examples: 2400
      batch: 8
      learning_rate: 0.004
      validation_clips: 30
      example_ms: 20
      megabytes: 50
      settings:
        {rotation: 8, zoom: 0.12, half_body: 0, tint: 0.2, frozen: 0, backbone_rate: 1.0,
         keep_head: false}
