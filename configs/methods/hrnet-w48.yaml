extends: hrnet-w32
description: HRNet-W48
typical_ms: 380
settings: {network: hrnet-w48}
training:
  presets:
    imagenet: &paper
      start: hrnet-w48-imagenet
      epochs: 210
      drops: [170, 200]
      batch: 64
      learning_rate: 0.0005
      weight_decay: 0
      warmup: 0.003
      example_ms: 570
      megabytes: 255
      settings: &changes
        {rotation: 40, zoom: 0.5, half_body: 0.3, frozen: 0, keep_head: false}
    coco: {<<: *paper, start: hrnet-w48-coco}
    ap10k: {<<: *paper, start: hrnet-w48-ap10k}
    low-data: {<<: *paper, start: hrnet-w48-ap10k, settings: {<<: *changes, keep_head: true}}
