extends: vitposetrack
description: A small ViTPoseTrack on DINOv2-S, which trains on a CPU
tuned_on: [synthetic clips]
typical_ms: 70
settings: {network: dinov2-s}
training:
  preset: small
  frame_megabytes: 0.4
  presets:
    small:
      start: vitpose-s
      epochs: 3
      examples: 2800
      batch: 8
      learning_rate: 0.002
      weight_decay: 0.05
      validation_clips: 30
      example_ms: 10
      megabytes: 92
      settings:
        {template: 84, search: 154, template_factor: 1.6, search_factor: 2.4,
         width: 96, encoders: 1, decoders: 1, history: 4, views: 3}
