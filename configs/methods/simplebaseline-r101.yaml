extends: simplebaseline
description: SimpleBaseline on ResNet-101
typical_ms: 200
settings: {network: resnet101}
training:
  presets:
    imagenet: &paper
      start: resnet101-imagenet
      epochs: 210
      drops: [170, 200]
      batch: 64
      learning_rate: 0.0005
      weight_decay: 0
      warmup: 0.003
      example_ms: 300
      megabytes: 213
      settings: &changes
        {rotation: 40, zoom: 0.5, half_body: 0.3, frozen: 0, keep_head: false}
    coco: {<<: *paper, start: resnet101-coco}
    ap10k: {<<: *paper, start: resnet101-ap10k}
    low-data: {<<: *paper, start: resnet101-ap10k, settings: {<<: *changes, keep_head: true}}
