extends: vittrack
description: ViTPoseTrack-B, one ViT that tracks each animal's box and finds its skeleton
kind: pose estimator
loader: faunabench.methods.boxes.vittrack:VitPoseTrack
needs: {optional_boxes: true}
typical_ms: 470
settings: {flip_test: true}
training:
  learner: faunabench.methods.boxes.learner:PoseTrackLearner
  presets:
    paper:
      start: vitpose
      epochs: 300
      drops: [210]
      batch: 64
      learning_rate: 0.0005
      weight_decay: 0.0001
      warmup: 0.01
      clipping: 0.1
      example_ms: 350
      megabytes: 480
      settings:
        {template: 112, search: 224, template_factor: 2.0, search_factor: 4.0,
         width: 512, encoders: 8, decoders: 1, history: 8, views: 0}
