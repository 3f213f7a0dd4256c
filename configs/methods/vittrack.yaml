description: ViTTrack, a box tracker on a ViT-B of its own. The marks move with the box
loader: faunabench.methods.boxes.vittrack:VitTrack
licence: Apache-2.0
citation: "Yang et al., APTv2: Benchmarking Animal Pose Estimation and Tracking with a Large-scale Dataset and Beyond, 2023"
requires: [torch, timm]
libraries: [timm]
torch_only: true
needs: {forward_only: true}
typical_ms: 190
settings: {network: vit-b}
training:
  learner: faunabench.methods.boxes.learner:TrackLearner
  preset: paper
  presets:
    paper:
      start: vit-b-mae
      epochs: 300
      drops: [210]
      batch: 64
      learning_rate: 0.0005
      weight_decay: 0.0001
      warmup: 0.01
      clipping: 0.1
      example_ms: 650
      megabytes: 460
      settings:
        {template: 112, search: 224, template_factor: 2.0, search_factor: 4.0,
         width: 512, encoders: 8, decoders: 1, history: 8, views: 0, frozen: 0, backbone_rate: 0.1}
