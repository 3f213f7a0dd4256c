extends: vitpose
description: ViTPose-L
typical_ms: 850
settings: {network: vit-l}
training:
  presets:
    imagenet: &paper
      start: vit-l-mae
      epochs: 210
      drops: [170, 200]
      batch: 64
      learning_rate: 0.0005
      weight_decay: 0
      warmup: 0.003
      example_ms: 1275
      megabytes: 1234
      settings: &changes
        {rotation: 40, zoom: 0.5, half_body: 0.3, frozen: 0, layer_decay: 0.8, keep_head: false}
    coco: {<<: *paper, start: vit-l-coco}
    ap10k: {<<: *paper, start: vit-l-ap10k}
    low-data: {<<: *paper, start: vit-l-ap10k, settings: {<<: *changes, keep_head: true}}
