extends: follow
description: follow, with a learned correction that takes any keypoints
loader: faunabench.methods.follow.trained:FollowTrained
typical_ms: 95
training:
  learner: faunabench.methods.follow.learner:CorrectionLearner
  unasked: true
  baseline: follow
  starts_as_baseline: true
  frame_ms: 130
  frame_megabytes: 0.7
  presets:
    small:
      epochs: 4
      examples: 200
      batch: 4
      learning_rate: 0.01
      weight_decay: 0.05
      clips: 12
      validation_clips: 6
      example_ms: 5
      megabytes: 0.2
      settings: &small {rank: 64, width: 32, span: 14, rollouts: 1}
    medium:
      epochs: 8
      examples: 800
      batch: 8
      learning_rate: 0.01
      weight_decay: 0.05
      clips: 1000
      validation_clips: 50
      example_ms: 5
      megabytes: 0.2
      passes: 4
      settings: {<<: *small, rollouts: 4}
