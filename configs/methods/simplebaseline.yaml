description: SimpleBaseline on ResNet-50, which finds a skeleton in each animal's box
kind: pose estimator
loader: faunabench.methods.topdown.estimator:TopDown
licence: Apache-2.0
citation: Xiao et al., Simple Baselines for Human Pose Estimation and Tracking, ECCV 2018
requires: [torch, timm]
libraries: [timm]
torch_only: true
needs: {boxes: true, frames_between: false}
typical_ms: 130
settings:
  network: resnet50
  size: [256, 256]
  deconvolutions: [256, 256, 256]
  alignment: classic
  sigma: 2.0
  softmax: false
  flip_test: true
training:
  learner: faunabench.methods.topdown.learner:PoseLearner
  pairs: false
  preset: imagenet
  presets:
    imagenet: &paper
      start: resnet50-imagenet
      epochs: 210
      drops: [170, 200]
      batch: 64
      learning_rate: 0.0005
      weight_decay: 0
      warmup: 0.003
      example_ms: 200
      megabytes: 136
      settings: &changes
        {rotation: 40, zoom: 0.5, half_body: 0.3, frozen: 0, keep_head: false}
    coco: {<<: *paper, start: resnet50-coco}
    ap10k: {<<: *paper, start: resnet50-ap10k}
    low-data: {<<: *paper, start: resnet50-ap10k, settings: {<<: *changes, keep_head: true}}
