extends: simplebaseline
description: HRNet-W32, which finds a skeleton in each animal's box
citation: Sun et al., Deep High-Resolution Representation Learning for Human Pose Estimation, CVPR 2019
typical_ms: 220
settings: {network: hrnet-w32, deconvolutions: []}
training:
  presets:
    imagenet: &paper
      start: hrnet-w32-imagenet
      epochs: 210
      drops: [170, 200]
      batch: 64
      learning_rate: 0.0005
      weight_decay: 0
      warmup: 0.003
      example_ms: 330
      megabytes: 115
      settings: &changes
        {rotation: 40, zoom: 0.5, half_body: 0.3, frozen: 0, keep_head: false}
    coco: {<<: *paper, start: hrnet-w32-coco}
    ap10k: {<<: *paper, start: hrnet-w32-ap10k}
    low-data: {<<: *paper, start: hrnet-w32-ap10k, settings: {<<: *changes, keep_head: true}}
