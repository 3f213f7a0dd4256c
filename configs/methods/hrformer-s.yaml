extends: hrnet-w32
description: HRFormer-S, an HRNet of windowed attention
citation: "Yuan et al., HRFormer: High-Resolution Transformer for Dense Prediction, NeurIPS 2021"
typical_ms: 300
settings: {network: hrformer-s}
training:
  presets:
    imagenet: &paper
      start: hrformer-s-imagenet
      epochs: 210
      drops: [170, 200]
      batch: 64
      learning_rate: 0.0005
      weight_decay: 0.01
      warmup: 0.003
      example_ms: 450
      megabytes: 32
      settings: &changes
        {rotation: 40, zoom: 0.5, half_body: 0.3, frozen: 0, keep_head: false}
    coco: {<<: *paper, start: hrformer-s-coco}
    ap10k: {<<: *paper, start: hrformer-s-ap10k}
    low-data: {<<: *paper, start: hrformer-s-ap10k, settings: {<<: *changes, keep_head: true}}
