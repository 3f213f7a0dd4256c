extends: simplebaseline
description: ViTPose-B, a plain ViT that finds a skeleton in each animal's box
citation: "Xu et al., ViTPose: Simple Vision Transformer Baselines for Human Pose Estimation, NeurIPS 2022"
typical_ms: 280
settings: {network: vit-b, size: [192, 256], deconvolutions: [256, 256], alignment: udp}
training:
  presets:
    imagenet: &paper
      start: vit-b-mae
      epochs: 210
      drops: [170, 200]
      batch: 64
      learning_rate: 0.0005
      weight_decay: 0
      warmup: 0.003
      example_ms: 420
      megabytes: 360
      settings: &changes
        {rotation: 40, zoom: 0.5, half_body: 0.3, frozen: 0, layer_decay: 0.9, keep_head: false}
    coco: {<<: *paper, start: vit-b-coco}
    ap10k: {<<: *paper, start: vit-b-ap10k}
    low-data: {<<: *paper, start: vit-b-ap10k, settings: {<<: *changes, keep_head: true}}
