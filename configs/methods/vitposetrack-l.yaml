extends: vitposetrack
description: ViTPoseTrack-L
typical_ms: 1330
settings: {network: vit-l}
training:
  presets:
    paper:
      start: vitpose-l
      epochs: 300
      drops: [210]
      batch: 64
      learning_rate: 0.0005
      weight_decay: 0.0001
      warmup: 0.01
      clipping: 0.1
      example_ms: 700
      megabytes: 1350
      settings:
        {template: 112, search: 224, template_factor: 2.0, search_factor: 4.0,
         width: 512, encoders: 8, decoders: 1, history: 8, views: 0}
