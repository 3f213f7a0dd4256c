description: A matcher trained on frozen DINOv2 features, prompted with heatmaps of the keypoints
kind: feature matcher
loader: faunabench.methods.supervised.tracker:Supervised
licence: Apache-2.0
citation: Promptable Animal Pose Tracking Across Species, ECCV 2026 Workshop on CV4Ecology
requires: [torch]
backbone: dinov2
needs: {single_prompt: true, frames_between: false}
tuned_on: [synthetic clips]
typical_ms: 35
training:
  learner: faunabench.methods.supervised.learner:PairLearner
  unasked: true
  baseline: match-dinov2
  frame_ms: 25
  frame_megabytes: 0.2
  presets:
    small:
      epochs: 3
      examples: 160
      batch: 4
      learning_rate: 0.003
      weight_decay: 0.05
      clips: 24
      validation_clips: 6
      example_ms: 20
      megabytes: 2
      settings: &small
        side: 224
        tokens: 32
        width: 96
        depth: 2
        temperature: 0.05
        dropout: 0
        prompt_encoder: true
        any_reference: true
    medium:
      epochs: 8
      examples: 640
      batch: 4
      learning_rate: 0.003
      weight_decay: 0.05
      clips: 1000
      validation_clips: 50
      example_ms: 20
      megabytes: 2
      settings: {<<: *small, dropout: 0.1}
    # RoMa v2's matcher at its own size, for a GPU.
    paper:
      epochs: 50
      batch: 16
      learning_rate: 0.0001
      example_ms: 2000
      megabytes: 380
      settings: {<<: *small, width: 768, depth: 12, temperature: 0.1, any_reference: false}
