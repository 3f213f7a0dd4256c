extends: hrformer-s
description: HRFormer-B
typical_ms: 800
settings: {network: hrformer-b}
training:
  presets:
    imagenet: &paper
      start: hrformer-b-imagenet
      epochs: 210
      drops: [170, 200]
      batch: 64
      learning_rate: 0.0005
      weight_decay: 0.01
      warmup: 0.003
      example_ms: 1200
      megabytes: 174
      settings: &changes
        {rotation: 40, zoom: 0.5, half_body: 0.3, frozen: 0, keep_head: false}
    coco: {<<: *paper, start: hrformer-b-coco}
    ap10k: {<<: *paper, start: hrformer-b-ap10k}
    low-data: {<<: *paper, start: hrformer-b-ap10k, settings: {<<: *changes, keep_head: true}}
